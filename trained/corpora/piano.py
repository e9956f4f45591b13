"""Solo piano music from piano-midi.de. It has beats and hands, and its melody is found from the hands by rule."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.ndimage import median_filter

from trained.corpora import Split, note_tables
from trained.corpora.annotated import Annotated

TOGETHER_S, LEGATO_S = 0.035, 0.06


def paths(data: Path, split: Split) -> list[Path]:
    return note_tables.paths(data, "piano_midi_de", split)


def _uppermost(notes: np.ndarray) -> np.ndarray:
    """Whether each note has no higher one struck with it or held over it."""
    held_until, found = np.zeros(128), np.zeros(len(notes), bool)
    known = 0
    for index, (start, end, pitch) in enumerate(notes[["start", "end", "pitch"]].tolist()):
        while known < len(notes) and notes["start"][known] < start + TOGETHER_S:
            struck = notes[known]
            held_until[struck["pitch"]] = max(struck["end"] - LEGATO_S, struck["start"] + TOGETHER_S)
            known += 1
        found[index] = held_until[pitch + 1 :].max(initial=0) <= start + min(end - start, LEGATO_S) / 4
    return found


def read(path: Path) -> Annotated:
    """From its first beat to its last. The melody is the top of the right hand, where the hands are known."""
    song, right = note_tables.read(path), note_tables.column(path, "hand") == "R"
    notes, beats = song.piece.notes, song.beats["time"]
    song.melody, song.parts = right.copy(), (~right).astype(int)
    song.melody[right] = _uppermost(notes[right])
    return song.only((notes["start"] >= beats[0]) & (notes["start"] <= beats[-1])).without_unisons()


def with_wider_rubato(song: Annotated, chance: Generator) -> Annotated:
    """The sequenced tempo bends where a pianist's would, but a third as far."""
    times = song.beats["time"]
    lengths = np.diff(times).clip(0.01)
    bends = np.log(lengths / median_filter(lengths, 17, mode="nearest"))
    lengths = lengths * np.exp((chance.uniform(0, 2.2) * bends).clip(-0.25, 0.35))
    bent = times[0] + np.append(0, np.cumsum(lengths))
    warped = song.warped(np.append(times, times[-1] + 60), np.append(bent, bent[-1] + 60))
    warped.beats["length"] = np.append(lengths, lengths[-1])
    return warped
