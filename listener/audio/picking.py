"""From the network's readings, frame by frame, to the beginnings and ends of notes."""

from collections import deque
from typing import NamedTuple

import numpy as np
import scipy

from listener.audio.net import Reading, TranscriberShape
from listener.audio.performer import Dynamics, Tuning
from listener.audio.spectra import FRAME_S, level_db

SAME_NOTE = 0.7
"""Neighbouring pitches whose measurements are this close, in semitones, are hearing one note."""
SILENT, SHORTEST_S = 0.3, 0.06
MOST_TALK, TALK_FADING = 2.0, 7 * FRAME_S
"""A sign of talk lingers through the next syllable or two: its logit is capped, and falls this much a frame."""
SUREST = 0.995
"""Only a key press is certain."""
FILLING_S = 0.07
"""A note's loudness is read from the spectra that end over this long after it began."""
LOOK_AHEAD_S = 1.5 * FRAME_S
"""A peak is known a frame later, and may lie half a frame early."""


class Detection(NamedTuple):
    time: float
    """Seconds since the first sample."""
    pitch: int
    """The semitone meant, in the performer's own tuning."""
    velocity: int
    """0 for a release."""
    confidence: float
    """The chance that a note of this pitch began here. A release repeats its note's, and its `cents`."""
    cents: float
    """From `pitch` up to what was measured, with A at 440 Hz. It passes 50 where the performer's tuning is far off."""


class Picking(NamedTuple):
    """Settings that were chosen on the validation recordings."""

    threshold: float
    """The lowest peak that is a note."""
    smoothing: float
    """The share of a frame's strength that is the last frame's, for onsets that are blurred."""
    slope: float
    bias: float
    """A peak's logit, times `slope` and plus `bias`, is the logit of its confidence."""
    talk: float
    """Where the logit of talk is higher than this, there are no notes."""
    soonest_s: float
    """The least time between two notes of one pitch, or between any two of a single line."""
    tuning_notes: float
    treble_db: float = 0.0
    """How much softer each semitone higher sounds, when it is played as hard."""

    def confidence(self, peak: float) -> float:
        odds = scipy.special.logit(min(peak, SUREST))
        return min(float(scipy.special.expit(self.slope * odds + self.bias)), SUREST)


class _Frame(NamedTuple):
    """By pitch. A note between two semitones is shared by both, so each has its neighbours' shares added."""

    onset: np.ndarray
    strength: np.ndarray
    """What peaks are sought in. For a single line it is the onset of any pitch, since the pitch may yet be in doubt."""
    sounding: np.ndarray
    measured: np.ndarray


class _Held(NamedTuple):
    note: Detection
    row: int


class NotePicker:
    def __init__(self, shape: TranscriberShape, picking: Picking) -> None:
        self._shape, self._picking = shape, picking
        self._pitches = shape.lowest + np.arange(shape.pitches)
        self._neighbours = np.add.outer([-1, 0, 1], np.arange(shape.pitches)) % shape.pitches
        self._frames = deque([_Frame(*np.zeros((4, shape.pitches)))] * 3, 3)
        self._spectra: deque[np.ndarray] = deque(maxlen=round((shape.lag_s - FILLING_S) / FRAME_S))
        self._count, self._talk, self._last_strength = 0, -np.inf, np.zeros(shape.pitches)
        self._held: dict[int, _Held] = {}
        self._tuning, self._dynamics = Tuning(picking.tuning_notes), Dynamics()

    def take(self, reading: Reading, spectrum: np.ndarray) -> list[Detection]:
        """What happened in the frame before this one, in time order."""
        self._frames.append(self._merged(reading))
        self._spectra.append(spectrum)
        time, self._count = self._count * FRAME_S - self._shape.lag_s, self._count + 1
        self._talk = min(max(reading.talk, self._talk - TALK_FADING), MOST_TALK)
        found = self._releases(time)
        for row, shift in self._peaks() if self._talk < self._picking.talk else ():
            found += self._begin(row, max(time + shift * FRAME_S, 0.0))
        return sorted(found, key=lambda detection: (detection.time, detection.velocity > 0, detection.pitch))

    def _merged(self, reading: Reading) -> _Frame:
        measured = (self._pitches + reading.detuning)[self._neighbours]
        agree = np.abs(measured - measured[1]) < SAME_NOTE
        shares = reading.onset[self._neighbours] * agree + 1e-9
        onset = shares.sum(0)
        sounding = (reading.sounding[self._neighbours] * (agree | self._shape.one_at_a_time)).sum(0)
        own = np.full_like(onset, reading.onset.sum()) if self._shape.one_at_a_time else onset
        strength, self._last_strength = own + self._picking.smoothing * (self._last_strength - own), own
        return _Frame(onset, strength, sounding, (shares * measured).sum(0) / onset)

    def _peaks(self) -> list[tuple[int, float]]:
        """Each peak's row, strongest first, and where a parabola puts it, in frames from the middle one."""
        before, now, after = (frame.strength for frame in self._frames)
        rows = np.flatnonzero((now > self._picking.threshold) & (now >= before) & (now > after))
        rows = rows[np.argsort(-self._frames[1].onset[rows], kind="stable")][: 1 if self._shape.one_at_a_time else None]
        shifts = (after - before)[rows] / (2 * (2 * now - before - after)[rows])
        return list(zip(rows.tolist(), np.maximum(shifts - self._picking.smoothing, -0.5).tolist(), strict=True))

    def _begin(self, row: int, time: float) -> list[Detection]:
        """The note, after the release of any that it replaces. Nothing, if it is a second peak of one just begun."""
        frame, picking, single = self._frames[1], self._picking, self._shape.one_at_a_time
        measured = float(frame.measured[row])
        for note, _ in self._held.values():
            if time - note.time < picking.soonest_s and (single or abs(note.pitch + note.cents / 100 - measured) < 0.6):
                return []
        pitch = self._tuning.name(measured)
        replaced = [held for held in self._held if single or held == pitch]
        if any(time - self._held[held].note.time < picking.soonest_s for held in replaced):
            return []
        confidence = picking.confidence(max(each.onset[row] for each in self._frames))
        loudest_db = max(level_db(spectrum, measured) for spectrum in self._spectra)
        velocity = self._dynamics.velocity(loudest_db + picking.treble_db * measured)
        found = [self._release(held, time) for held in replaced]
        self._held[pitch] = _Held(Detection(time, pitch, velocity, confidence, 100 * (measured - pitch)), row)
        return [*found, self._held[pitch].note]

    def _releases(self, time: float) -> list[Detection]:
        """They are put at the frame's start, before any note that begins in it."""
        sounding, start = np.maximum(self._frames[1].sounding, self._frames[2].sounding), time - FRAME_S / 2
        youngest = start - max(SHORTEST_S, self._picking.soonest_s)
        ended = [pitch for pitch, (note, row) in self._held.items() if sounding[row] < SILENT and note.time < youngest]
        return [self._release(pitch, start) for pitch in ended]

    def _release(self, pitch: int, time: float) -> Detection:
        return self._held.pop(pitch).note._replace(time=time, velocity=0)
