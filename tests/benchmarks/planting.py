"""Surprises planted in real performances, for measuring. Nothing is ever trained on them."""

import copy
from typing import NamedTuple

import numpy as np

from listener.hearing.keyboard import SUSTAIN
from streams.files.piece import CONTROL, table

APART_S, OPENING_S = 20.0, 12.0
TOGETHER_S, UNHEARD_S, SHIFT_S, STOP_S = 0.04, 8.0, 2.0, 1.5
ALLOWED_A_MINUTE = 2


class Plant(NamedTuple):
    kind: str
    start: float
    window: float
    """It must be noticed within so many seconds."""
    lasts: float = 0.0


def _chord_at(notes, index):
    """The indices of the notes struck with this one, from the top down, if it is the first of them."""
    start = notes["start"][index]
    if start - notes["start"][index - 1] < TOGETHER_S:
        return np.zeros(0, int)
    chord = np.arange(index, np.searchsorted(notes["start"], start + TOGETHER_S))
    return chord[np.argsort(-notes["pitch"][chord])]


def _lately(notes, start, seconds):
    return notes[slice(*np.searchsorted(notes["start"], [start - seconds, start + TOGETHER_S]))]


def _wrong_note(notes, index, chance):
    unheard = set(range(12)) - set((_lately(notes, notes["start"][index], UNHEARD_S)["pitch"] % 12).tolist())
    for step in chance.permutation([-1, 1]):
        if (notes["pitch"][index] + step) % 12 in unheard:
            notes["pitch"][index] += step
            return 0.15, 0.0
    return None


def top_note(piece, chord, chance):
    notes = piece.notes
    on_top = notes["pitch"][chord[0]] >= np.percentile(_lately(notes, notes["start"][chord[0]], 1.0)["pitch"], 70)
    return _wrong_note(notes, chord[0], chance) if on_top else None


def inner_note(piece, chord, chance):
    return _wrong_note(piece.notes, chance.choice(chord[1:-1]), chance) if len(chord) > 2 else None


def key_shift(piece, chord, chance):
    since = piece.notes["start"] - piece.notes["start"][chord].min()
    piece.notes["pitch"][(since >= 0) & (since < SHIFT_S)] += chance.choice([-1, 1])
    return 0.6, SHIFT_S


def accent(piece, chord, chance):
    notes = piece.notes
    if len(chord) < 2 or notes["velocity"][chord].mean() > np.percentile(notes["velocity"], 40):
        return None
    notes["velocity"][chord] = 124
    return 0.15, 0.0


def stop(piece, chord, chance):
    notes, controls, start = piece.notes, piece.controls, piece.notes["start"][chord].min()
    waits = np.diff(_lately(notes, start, 2.5)["start"], prepend=start - 2.5)
    if waits.max() > 0.5:
        return None
    later = notes["start"] >= start
    notes["end"][~later] = np.minimum(notes["end"][~later], start)
    for column in ("start", "end"):
        notes[column][later] += STOP_S
    pedal = controls["value"][(controls["number"] == SUSTAIN) & (controls["start"] < start)][-1:].tolist()
    controls["start"][controls["start"] >= start] += STOP_S
    lifted = [(start, 1, SUSTAIN, 0)] + [(start + STOP_S, 1, SUSTAIN, value) for value in pedal]
    piece.controls = table([*controls.tolist(), *lifted], CONTROL)
    return STOP_S, STOP_S


def _is_repeat(notes, chord, length=16):
    """Whether the notes up to and through this chord have been played before, in any order."""
    pitches, end = notes["pitch"], chord.max() + 1
    if end < 3 * length:
        return False
    passages = np.sort(np.lib.stride_tricks.sliding_window_view(pitches[: end - length], length), axis=1)
    return (passages == np.sort(pitches[end - length : end])).all(axis=1).any()


def slip_in_key(piece, chord, chance):
    """In a repeated passage, the top note goes to a neighbour that has just been heard."""
    notes, top = piece.notes, chord[0]
    heard = _lately(notes, notes["start"][top], 4.0)["pitch"] % 12
    steps = [step for step in (1, 2, -1, -2) if (notes["pitch"][top] + step) % 12 in heard]
    steps = [step for step in steps if notes["pitch"][top] + step not in notes["pitch"][chord]]
    if not (steps and _is_repeat(notes, chord)):
        return None
    notes["pitch"][top] += chance.choice(steps)
    return 0.15, 0.0


def high_leap(piece, chord, chance):
    """The top note comes two octaves too high."""
    if not 66 < piece.notes["pitch"][chord[0]] < 85:
        return None
    piece.notes["pitch"][chord[0]] += 24
    return 0.15, 0.0


def sudden_hush(piece, chord, chance):
    notes, start = piece.notes, piece.notes["start"][chord].min()
    if np.percentile(_lately(notes, start, 2.0)["velocity"], 30) < 70:
        return None
    notes["velocity"][(notes["start"] >= start) & (notes["start"] < start + 1)] = 20
    return 0.3, 1.0


KINDS = (top_note, inner_note, key_shift, accent, stop)
FURTHER_KINDS = (slip_in_key, high_leap, sudden_hush)


def planted(piece, chance, kinds=KINDS):
    """A bare piece with about three surprises a minute, and where they are."""
    piece, plants, due = copy.deepcopy(piece), [], OPENING_S
    while due < piece.notes["start"][-1] - 6:
        kind = kinds[chance.integers(len(kinds))]
        for index in range(*np.searchsorted(piece.notes["start"], [due, due + APART_S / 2])):
            chord, start = _chord_at(piece.notes, index), piece.notes["start"][index]
            if len(chord) and (spans := kind(piece, chord, chance)):
                plants.append(Plant(kind.__name__, start, *spans))
                break
        due += APART_S
    return piece, plants


def noticed(plants, times, scores):
    """For each plant, whether it outscores all but two of the piece's own moments a minute."""
    since = times - np.array([plant.start for plant in plants]).reshape(-1, 1) + TOGETHER_S
    windows, lasts = (
        np.array([getattr(plant, name) for plant in plants]).reshape(-1, 1) for name in ("window", "lasts")
    )
    own = np.sort(scores[~((since >= 0) & (since <= lasts + 0.2)).any(axis=0)])
    bar = own[-1 - int(ALLOWED_A_MINUTE * np.ptp(times) / 60)]
    return ((since >= 0) & (since <= windows + TOGETHER_S) & (scores > bar)).any(axis=1).tolist()
