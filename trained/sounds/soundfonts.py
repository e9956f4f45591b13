"""Single notes sampled from two soundfonts by FluidSynth, and a sampler that plays them at any pitch."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
from numba import njit
from scipy.ndimage import uniform_filter1d
from scipy.signal import resample_poly

from listener.audio.spectra import RATE
from trained.sounds import F, rms

FONTS = ("/usr/share/sounds/sf2/FluidR3_GM.sf2", "/usr/share/sounds/sf3/MuseScore_General_Full.sf3")
"""Where Debian's fluid-soundfont-gm and musescore-general-soundfont put them."""
OVERSAMPLING, TICKS_PER_SECOND, GAP_S, ALL_SOUND_OFF = 2, 960, 0.1, 120

Instrument = dict[int, list[np.ndarray]]
"""By pitch, samples from soft to loud. Each begins at its onset."""


def _render(font: str, notes: Sequence[tuple[int, int, int]], seconds: float) -> np.ndarray:
    """A row for each program, pitch and velocity."""
    track = mido.MidiTrack()
    for program, pitch, velocity in notes:
        track.append(mido.Message("program_change", program=program))
        track.append(mido.Message("note_on", note=pitch, velocity=velocity))
        track.append(mido.Message("control_change", control=ALL_SOUND_OFF, time=round(seconds * TICKS_PER_SECOND)))
        track.append(mido.Message("note_off", note=pitch, time=round(GAP_S * TICKS_PER_SECOND)))
    with tempfile.TemporaryDirectory() as folder:
        mido.MidiFile(tracks=[track]).save(f"{folder}/notes.mid")
        options = f"-niq -R 0 -C 0 -r {OVERSAMPLING * RATE} -T raw -O float -o synth.dynamic-sample-loading=1".split()
        subprocess.run(["fluidsynth", *options, "-F", "sound", font, "notes.mid"], cwd=folder, check=True)
        sound = resample_poly(np.fromfile(Path(folder, "sound"), F)[::2], 1, OVERSAMPLING)
    each = round((seconds + GAP_S) * RATE)
    return np.resize(sound, (len(notes), each))[:, : round(seconds * RATE)]


def _from_onset(sample: np.ndarray) -> np.ndarray:
    """A slow attack is heard to begin when it comes within 16 dB of its early peak."""
    power = uniform_filter1d(sample[: RATE // 4] ** 2, 64)
    return sample[max(np.argmax(power > power.max() / 40) - 48, 0) :].copy()


def sampled(ranges: Mapping[int, range], velocities: Sequence[int], seconds: float) -> list[Instrument]:
    """Each General MIDI program over its range, from both fonts. Each velocity's samples have unit level on average."""
    notes = [(program, pitch, velocity) for program in ranges for pitch in ranges[program] for velocity in velocities]
    instruments = []
    for font in FONTS:
        rendered = map(_from_onset, _render(font, notes, seconds))
        for pitches in ranges.values():
            keys = {pitch: [next(rendered) for _ in velocities] for pitch in pitches}
            instruments.append(levelled({pitch: layers for pitch, layers in keys.items() if rms(layers[0]) > 1e-6}))
    return instruments


def levelled(instrument: Instrument) -> Instrument:
    levels = np.median([[rms(sample[: RATE // 5]) for sample in layers] for layers in instrument.values()], 0)
    return {
        pitch: [one / F(level) for one, level in zip(layers, levels, strict=True)]
        for pitch, layers in instrument.items()
    }


class Stroke(NamedTuple):
    """How a sample is played."""

    start_s: float
    end_s: float
    semitones: float
    gain: float
    release_s: float
    fading: float = 0.0
    """Nepers a second, on top of the sample's own decay."""
    skip_s: float = 0.0
    attack_s: float = 0.001
    vibrato: float = 0.0
    """Semitones either way."""
    vibrato_hz: float = 5.5


@njit(cache=True, fastmath=True, error_model="numpy")
def play(sound: np.ndarray, sample: np.ndarray, stroke: Stroke) -> None:
    """Adds the stroke to `sound`, by cubic interpolation."""
    first, released = int(stroke.start_s * RATE), int(stroke.end_s * RATE)
    place, speed, level = 1 + stroke.skip_s * RATE, 1.0, stroke.gain
    held, damped = np.exp(-stroke.fading / RATE), np.exp(-1 / (stroke.release_s * RATE))
    for at in range(first, min(len(sound), released + int(7 * stroke.release_s * RATE))):
        age, index = at - first, int(place)
        if index + 3 > len(sample):
            return
        if age % 32 == 0:
            speed = 2 ** ((stroke.semitones + stroke.vibrato * np.sin(2 * np.pi * stroke.vibrato_hz * age / RATE)) / 12)
        a, b, c, d, x = sample[index - 1], sample[index], sample[index + 1], sample[index + 2], F(place - index)
        value = b + F(0.5) * x * (c - a + x * (F(2) * a - F(5) * b + F(4) * c - d + x * (F(3) * (b - c) + d - a)))
        sound[at] += value * level * min(1.0, age / (stroke.attack_s * RATE), (len(sample) - index) / 2000)
        place += speed
        level *= held if at < released else damped
