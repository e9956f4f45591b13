"""Scores as a pianist might play them, each time differently: tempo, rubato, dynamics, spread, ornaments and pedal."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import minimum_filter1d
from scipy.signal import lfilter

from listener.hearing.keyboard import SUSTAIN
from streams.files.piece import ACCENT, CONTROL, FERMATA, STACCATO, table
from streams.files.timeline import DRUM_CHANNEL
from trained.corpora.annotated import Annotated

STEPS_PER_BEAT = 4


def drift(chance: Generator, count: int, span: float) -> np.ndarray:
    """Noise of unit variance that wanders over about `span` steps."""
    keep = np.exp(-1 / span)
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], chance.normal(size=count), zi=[keep * chance.normal()])[0]


def felt(song: Annotated, chance: Generator) -> np.ndarray:
    """The quarters at which a player feels a pulse. It is often not the written beat, so nothing in the playing may
    give that away: a network would learn the trick, and real playing would then mislead it.
    """
    beats, draw = song.beats, chance.random()
    if draw < 0.25:
        return beats["quarter"][(beats["position"] == 1) | ((beats["position"] == 3) & (beats["per_bar"] == 4))]
    parts = 1 if draw < 0.65 else 3 if is_compound(np.median(np.diff(beats["quarter"]))) else 2
    return np.interp(np.arange(parts * (len(beats) - 1) + 1) / parts, np.arange(len(beats)), beats["quarter"])


def is_compound(beat_quarters: float) -> bool:
    return round(beat_quarters * 8) % 3 == 0


def excerpt(song: Annotated, chance: Generator, beats: int) -> Annotated:
    """About that many beats, from a downbeat."""
    if len(song.beats) <= beats:
        return song
    first = chance.choice(
        np.flatnonzero(song.beats["position"][: len(song.beats) - beats // 2] == song.beats["position"].min())
    )
    kept = song.beats[first : first + beats]
    starts = song.piece.notes["start"]
    return replace(song.only((starts >= kept["quarter"][0]) & (starts < kept["quarter"][-1])), beats=kept)


def _time_map(song: Annotated, chance: Generator, freedom: float, pull: float) -> tuple[np.ndarray, np.ndarray]:
    beats, notes = song.beats, song.piece.notes
    steps = np.arange(STEPS_PER_BEAT * (len(beats) - 1) + 1) / STEPS_PER_BEAT
    quarters = np.interp(steps, np.arange(len(beats)), beats["quarter"])
    quarters[1:-1] += np.diff(quarters)[1:] * chance.uniform(0, 0.9, len(quarters) - 2)
    quarters = np.concatenate([quarters, quarters[-1] + 1 + np.arange(16)])
    lengths, count = np.diff(song.piece.seconds(quarters)), len(quarters) - 1
    # Written tempos are often missing or odd, so the pace is drawn towards one at which the notes are playable.
    onsets_per_s = len(np.unique(notes["start"])) / lengths.sum()
    lengths *= np.exp(chance.normal(-0.05, 0.22)) * (onsets_per_s / 5.5) ** (pull * chance.uniform(0.1, 0.6))
    beat_s = STEPS_PER_BEAT * np.median(lengths)
    lengths *= np.clip(beat_s, 0.22, 2.2) / beat_s
    slowing = sum(
        size * chance.uniform(0.4, 1.4) * drift(chance, count, span * np.exp(chance.normal(0, 0.6)))
        for size, span in ((0.09, 60), (0.07, 8), (0.06, 1.5))
    )
    pulses = np.searchsorted(quarters, felt(song, chance)).clip(0, count)
    breaths = np.zeros(count + 1)
    breaths[pulses] = chance.exponential(0.3, len(pulses)) * (chance.random(len(pulses)) < chance.uniform(0, 0.15))
    breaths[pulses] += chance.uniform(-0.02, 0.06)
    slowing += (
        lfilter([1], [1, -chance.uniform(0.2, 0.85)], breaths[:0:-1])[::-1] + chance.uniform(0, 0.5) * breaths[:-1]
    )
    lengths *= np.exp(freedom * slowing)
    pauses = np.unique(np.searchsorted(quarters, notes["end"][notes["marks"] & FERMATA > 0]).clip(1, count) - 1)
    lengths[pauses] += min(freedom, 1) * chance.uniform(0.2, 1.5, len(pauses))
    return quarters, chance.uniform(0.1, 1) + np.concatenate([[0], np.cumsum(lengths)])


def _voice(song: Annotated, onset: np.ndarray, pulses: np.ndarray, chance: Generator, plain: float) -> None:
    notes, melody = song.piece.notes, song.melody if song.melody is not None else 0
    if chance.random() < plain:  # Either one loudness throughout, or the written dynamics.
        notes["velocity"] = chance.integers(50, 110) if chance.random() < 0.6 else notes["velocity"]
        return
    level = chance.normal(62, 9) + chance.uniform(0.2, 0.8) * (notes["velocity"] - notes["velocity"].mean())
    level += chance.uniform(2, 10) * drift(chance, onset[-1] + 1, 20)[onset] + chance.uniform(2, 7) * chance.normal(
        size=len(notes)
    )
    level += (
        melody * chance.uniform(0, 18)
        + chance.uniform(0, 0.5) * (notes["pitch"] - 64)
        + 8 * (notes["marks"] & ACCENT > 0)
    )
    level += chance.uniform(0, 4) * np.isin(notes["start"].round(4), pulses.round(4))
    level += chance.uniform(0, 7) * drift(chance, onset[-1] + 1, 3)[onset]
    level += chance.uniform(0, 4) * np.log2((notes["end"] - notes["start"]).clip(0.08, 1) / 0.3)
    notes["velocity"] = level.clip(8, 127)


def _touch(song: Annotated, onset: np.ndarray, chance: Generator, looseness: float) -> None:
    notes, count, onsets = song.piece.notes, len(onset), onset[-1] + 1
    lengths = (notes["end"] - notes["start"]) * np.where(notes["marks"] & STACCATO, 0.4, 1)
    lengths *= np.exp(
        chance.uniform(-0.45, 0.03)
        + looseness * (0.2 * drift(chance, onsets, 15)[onset] + 0.2 * chance.normal(size=count))
    ).clip(0.2, 1.15)
    together = 0.007 * looseness * chance.standard_t(4, onsets)
    rolls = (chance.random(onsets) < 0.03 * looseness) * chance.uniform(0.001, 0.005, onsets) * (np.bincount(onset) > 2)
    song.beats["time"] += together[
        onset[np.searchsorted(notes["start"], song.beats["time"] - 1e-6).clip(max=count - 1)]
    ]
    lead = 0 if song.melody is None else chance.uniform(0, 0.02) * (song.melody - 0.5)
    notes["start"] += (
        together[onset]
        + looseness * (chance.normal(0, 0.008, count) - lead)
        + rolls[onset] * (notes["pitch"] - 64).clip(-24, 12)
    )
    notes["start"] = notes["start"].clip(0)
    notes["end"] = notes["start"] + lengths.clip(0.03)


def _ornamented(song: Annotated, chance: Generator) -> Annotated:
    """Grace notes and trills, which the readers leave out of scores but which players put in."""
    notes = song.piece.notes
    if song.melody is None:
        return song
    added = []
    for note in notes[
        song.melody
        & (chance.random(len(notes)) < chance.uniform(0, 0.08))
        & (notes["start"] > 0.2)
        & (notes["pitch"] < 125)
    ]:
        pace, trill = chance.uniform(0.045, 0.09), note["end"] - note["start"] > 0.3 and chance.random() < 0.4
        step = int(chance.integers(1, 3))
        for index, start in enumerate(
            np.arange(note["start"] + pace, note["end"], pace) if trill else [note["start"] - pace]
        ):
            added.append(
                (
                    start,
                    start + chance.uniform(0.6, 1.5) * pace,
                    note["pitch"] + step * (1 - index % 2),
                    max(note["velocity"] - 8, 5),
                    1,
                    0,
                    0,
                )
            )
    return song.with_notes(added, melody=True)


def _pedal(song: Annotated, pulses: np.ndarray, chance: Generator) -> np.ndarray:
    style = chance.random()
    if style < 0.35:
        return table([], CONTROL)
    notes = song.piece.notes
    low = notes["start"][notes["pitch"] <= minimum_filter1d(notes["pitch"], int(chance.integers(3, 14)))]
    changes = low[np.diff(low, prepend=-1) > 0.2] if chance.random() < 0.5 else pulses
    changes = changes[chance.random(len(changes)) < chance.uniform(0.5, 1.1)]
    if len(song.chords) and style < 0.8:
        changes = song.chords["start"]
    lifts = (changes + chance.normal(chance.uniform(-0.05, 0.08), chance.uniform(0.02, 0.08), len(changes))).clip(0)
    used = drift(chance, len(lifts), 10) < chance.normal(0.7, 0.8)
    presses = lifts[used] + chance.uniform(0.06, 0.25, used.sum())
    return table([(time, 1, SUSTAIN, 0) for time in lifts] + [(time, 1, SUSTAIN, 127) for time in presses], CONTROL)


def perform(
    score: Annotated, chance: Generator, plain: float = 0.15, pull: float = 1.0, liberty: float = 1.0
) -> Annotated:
    """`plain` is the chance of a sequencer's dead straight playing, and `pull` how far the written tempo is doubted.

    `liberty` scales rubato and untidiness.
    """
    straight = chance.random() < plain
    times = _time_map(score, chance, 0.0 if straight else liberty * chance.uniform(0.2, 1.5), pull)
    song = score.warped(*times)
    onset = np.unique(song.piece.notes["start"], return_inverse=True)[1]
    _voice(song, onset, np.interp(felt(score, chance), *times), chance, plain)
    _touch(song, onset, chance, 0.0 if straight else liberty * chance.uniform(0.4, 1.4))
    if not len(song.piece.controls) or chance.random() < 0.3:
        song.piece.controls = _pedal(song, np.interp(felt(score, chance), *times), chance)
    return vary(song if straight else _ornamented(song, chance), chance, 0.0)


def paced(song: Annotated, chance: Generator, spread: float) -> Annotated:
    """A performance a little faster or slower. Drums stay on their channel."""
    moved = song.warped(np.array([0, 1e6]), np.array([0, 1e6 * np.exp(chance.normal(0, spread))]))
    moved.piece.notes["channel"] = np.where(song.piece.notes["channel"] == DRUM_CHANNEL, DRUM_CHANNEL, 1)
    return moved


def vary(song: Annotated, chance: Generator, pace: float = 0.12) -> Annotated:
    """A performance moved a little in register, tempo and loudness. Labelled keys and chords move with it."""
    song = paced(song, chance, pace) if pace else song
    notes, shift = song.piece.notes, int(chance.integers(-5, 6))
    notes["pitch"] = (notes["pitch"] + shift).clip(0, 127)
    if pace and chance.random() < 0.5:
        notes["velocity"] = (notes["velocity"] * chance.uniform(0.6, 1.1)).clip(1, 127)
    for labels in (song.keys["label"], song.chords["label"]):
        labels[:] = np.where(labels < 0, labels, labels - labels % 12 + (labels + shift) % 12)
    return song.only(np.argsort(notes["start"], kind="stable"))


def from_the_melody(song: Annotated, chance: Generator) -> Annotated:
    """Without the introduction, or from a later entry of the melody: most people start with the tune."""
    assert song.melody is not None
    starts = song.piece.notes["start"]
    entries = starts[song.melody][np.diff(starts[song.melody], prepend=-1e3) > 3]
    first = entries[0 if chance.random() < 0.6 else chance.integers((len(entries) + 1) // 2)]
    return replace(song.only(starts > first - 0.05), beats=song.beats[song.beats["quarter"] > first - 4])


def from_an_upbeat(song: Annotated, chance: Generator) -> Annotated:
    """From the last beat of an early bar, or from the second half of that beat."""
    downbeats = np.flatnonzero(song.beats["position"][1:16] == 1)
    if not len(downbeats):
        return song
    beats = song.beats[chance.choice(downbeats) :]
    first = beats["quarter"][:2].mean() if chance.random() < 0.3 else beats["quarter"][0]
    return replace(song.only(song.piece.notes["start"] > first - 0.02), beats=beats)


def remixed(song: Annotated, chance: Generator) -> Annotated:
    """A pop song with its tracks rebalanced, played longer or shorter or an octave away, or without its counter-melody."""
    notes, parts = song.piece.notes, song.parts
    assert parts is not None
    for part in np.unique(parts):
        own = notes["velocity"][parts == part]
        noise = chance.normal(0, chance.choice([0, 0, 2, 5]), len(own))
        notes["velocity"][parts == part] = (
            own.mean() + chance.normal(0, 5) + (own - own.mean()) * chance.uniform(0.7, 1.2) + noise
        ).clip(1, 127)
        lengths = (notes["end"] - notes["start"])[parts == part]
        touch = chance.normal(0, 0.15) + chance.normal(0, chance.choice([0, 0.1]), len(own))
        notes["end"][parts == part] = notes["start"][parts == part] + lengths * np.exp(touch)
    if chance.random() < 0.15:
        notes["pitch"][parts == 2] += 12 if chance.random() < 0.4 else -12
    if chance.random() < 0.2:
        notes["pitch"][song.melody] += 12 if notes["pitch"][song.melody].mean() < 71 else -12
    return song.only(parts != 2) if chance.random() < 0.15 else song
