"""Pianos, sampled and modelled, and their playing."""

import numpy as np
from numba import njit
from numpy.random import Generator

from listener.audio.spectra import RATE, hertz
from trained.sounds import F, Take, gain, log_uniform, noises, rms, soundfonts, wander
from trained.sounds.room import colouring
from trained.sounds.soundfonts import Instrument, Stroke

VELOCITIES, RING_S, MODELLED = (30, 60, 85, 112), 3.0, 14
GRAND, BRIGHT, UNDAMPED = 0, 1, 90


@njit(cache=True, fastmath=True)
def _ring(amplitudes: np.ndarray, turns: np.ndarray, count: int) -> np.ndarray:
    """A sum of dying sinusoids, each given by its complex amplitude and by what one sample multiplies it with."""
    sound = np.zeros(count, F)
    x, y, c, s = amplitudes.real.copy(), amplitudes.imag.copy(), turns.real.copy(), turns.imag.copy()
    for at in range(count):
        total = 0.0
        for mode in range(len(x)):
            x[mode], y[mode] = x[mode] * c[mode] - y[mode] * s[mode], x[mode] * s[mode] + y[mode] * c[mode]
            total += y[mode]
        sound[at] = total
    return sound


def modelled(chance: Generator) -> Instrument:
    """Stiff strings in slightly mistuned pairs, of which one dies fast and one slowly.

    Some have no stiffness, like an electronic keyboard.
    """
    stiffness, strike, sustain = (
        log_uniform(chance, 0.6, 2.5) * (chance.random() < 0.8),
        chance.uniform(0.09, 0.15),
        log_uniform(chance, 0.6, 1.8),
    )
    felt_hz, board_hz, steepness = log_uniform(chance, 450, 1300), chance.uniform(70, 200), chance.uniform(1.5, 3)
    keys = {}
    for pitch in range(22, 109, 3):
        orders = np.arange(1, 49)
        stretch = (
            stiffness * (3e-4 * 2 ** ((pitch - 60) / 8) + 1e-4 * 2 ** ((28 - pitch) / 12)) * chance.uniform(0.7, 1.4)
        )
        partials = hertz(pitch) * orders * np.sqrt((1 + stretch * orders**2) / (1 + stretch))
        orders, partials = orders[partials < 7700], partials[partials < 7700]
        levels = (np.abs(np.sin(np.pi * strike * orders)) + 0.1) / orders ** chance.uniform(0.4, 1)
        levels *= (
            colouring(chance, partials, 2) * gain(chance.normal(0, 4, len(orders))) / (1 + (board_hz / partials) ** 3)
        )
        fading = (0.8 + partials / 500 + 2 ** ((pitch - 72) / 10)) / sustain * chance.lognormal(0, 0.4, len(orders))
        pairs = np.stack([partials, partials * (1 + chance.normal(0, 7e-4) + chance.normal(0, 3e-4, len(orders)))])
        turns = np.exp((2j * np.pi * pairs - fading * [[1.5], [0.3]]) / RATE).ravel()
        modes = levels * [[1], [chance.uniform(0.15, 0.6)]] * np.exp(2j * np.pi * chance.random(len(orders)))
        corners = felt_hz * 2 ** ((pitch - 60) / 24) * np.array([0.6, 1.1, 2.2])
        layers = [
            _ring((modes / (1 + (partials / at) ** steepness)).ravel(), turns, int(RING_S * RATE)) for at in corners
        ]
        level = gain(chance.normal(0, 1.5) - max(pitch - 76, 0) / 4)
        keys[pitch] = [layer * F(level / rms(layer[: RATE // 5])) for layer in layers]
    return keys


def pianos(chance: Generator) -> list[Instrument]:
    """The sampled ones are listed several times, so that they are drawn as often as the modelled ones."""
    sampled = soundfonts.sampled({GRAND: range(21, 109, 2), BRIGHT: range(22, 109, 4)}, VELOCITIES, RING_S)
    return 5 * sampled[::2] + 2 * sampled[1::2] + [modelled(chance) for _ in range(MODELLED)]


def _tuned(chance: Generator) -> np.ndarray:
    """Each key's pitch."""
    keys = np.arange(128)
    offset = chance.uniform(-0.5, 0.5) if chance.random() < 0.4 else chance.normal(0, 0.07)
    return (
        keys
        + offset
        + chance.uniform(0, 0.25) * ((keys - 64) / 44) ** 3
        + chance.normal(0, chance.uniform(0, 0.05), 128)
    )


def _action(chance: Generator, count: int, notes: np.ndarray) -> np.ndarray:
    """The thuds of hammers and dampers."""
    sound, level_db = np.zeros(count, F), chance.triangular(-45, -2, 8)
    for pitch_hz, decay_s, column, less_db in ((120, 0.055, 0, 0), (700, 0.015, 0, 3), (250, 0.02, 1, 14)):
        thud = noises.burst(chance, pitch_hz * log_uniform(chance, 0.6, 1.8), decay_s * log_uniform(chance, 0.5, 2))
        levels_db = notes[:, 3] + chance.normal(level_db - less_db, 3, len(notes))
        noises.scatter(sound, thud, notes[:, column] + chance.normal(0, 0.002, len(notes)), levels_db)
    return sound


def play(piano: Instrument, keys: np.ndarray, chance: Generator, count: int) -> Take:
    """`keys` are rows of onset, offset, pitch and velocity."""
    sound, pitches, sampled = np.zeros(count, F), _tuned(chance), np.array(list(piano))
    borrowed = np.arange(128) + chance.normal(0, 2) + chance.normal(0, 1, 128)
    voicing_db = 2 * wander(chance, 128, 20) + chance.normal(0, 1.5, 128)
    # An echo of each string from the soundboard gives every key a spectrum of its own.
    echo_s, echo = chance.uniform(0.0002, 0.006, 128), chance.uniform(-0.8, 0.8, 128)
    release_s, fading, curve = log_uniform(chance, 0.025, 0.14), chance.uniform(-0.3, 1), chance.uniform(28, 44)
    notes, attack_s = keys.copy(), 0.001 + 0.014 * chance.random() ** 3
    notes[:, 2], notes[:, 3] = pitches[keys[:, 2].astype(int)], curve * np.log10(keys[:, 3] / 70)
    for (start, end, pitch, level_db), (key, velocity) in zip(notes.tolist(), keys[:, 2:].astype(int), strict=True):
        source = sampled[np.abs(sampled - borrowed[key]).argmin()]
        layer = int(np.clip((velocity + chance.normal(0, 10)) / 120, 0, 0.99) * len(piano[source]))
        damping_s = 0.4 if key >= UNDAMPED else release_s * 2 ** ((60 - key) / 36)
        stroke = Stroke(
            start, end, float(pitch - source), float(gain(level_db + voicing_db[key])), damping_s, fading, 0.0, attack_s
        )
        soundfonts.play(sound, piano[source][layer], stroke)
        soundfonts.play(
            sound, piano[source][layer], stroke._replace(start_s=start + echo_s[key], gain=stroke.gain * echo[key])
        )
    notes[:, 1] = np.minimum(notes[:, 1], notes[:, 0] + RING_S - 0.3)
    return Take(sound + _action(chance, count, notes), notes[:, :3])
