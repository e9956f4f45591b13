"""The keys and chords of jazz solos and Irish tunes, and how well a piece keeps to its key's scale."""

import csv
import functools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from listener.theory import MAJOR_SCALE, named_chord, pitch_class, plain
from trained.corpora import note_tables
from trained.corpora.annotated import UNKNOWN, Annotated, label_at, spans

# The Weimar Jazz Database's symbols, by how they begin. The first that fits is taken.
JAZZ_QUALITIES = {
    **{"m7b5": "m7b5", "-7": "m7", "-": "m", "j7": "maj7", "7": "7", "+7": "7", "+": "aug"},
    **{"o7": "dim7", "o": "dim", "sus": "sus4", "": ""},
}
SCALES = np.array([np.roll(np.isin(np.arange(12), MAJOR_SCALE), key + 3 * (key >= 12)) for key in range(24)])
"""The pitch classes of each key's signature."""
NEIGHBOURING_NOTES, MISFIT = 60, 0.08


@functools.cache
def _index(folder: Path) -> dict[str, dict[str, str]]:
    with (folder / "index.csv").open(encoding="utf-8") as source:
        return {row["piece"]: row for row in csv.DictReader(source)}


def about(path: Path) -> dict[str, str]:
    """The piece's row in its corpus's index."""
    return _index(path.parent)[path.name.removesuffix(note_tables.SUFFIX)]


def _jazz_chord(symbol: str) -> int:
    match = re.match(r"([A-G][#b]?)(.*)", symbol)
    if not match:
        return UNKNOWN
    quality = next(name for start, name in JAZZ_QUALITIES.items() if match[2].startswith(start))
    return plain(named_chord(match[1] + quality))


def jazz_solo(path: Path) -> Annotated:
    """The line alone, with the chords that the band played and the key of the whole tune."""
    song, (tonic, _, mode) = note_tables.read(path), about(path)["key"].partition("-")
    chords = [
        (float(row["time_s"]), _jazz_chord(row["chord"])) for row in note_tables.rows_of(path, "beats") if row["chord"]
    ]
    song.chords = spans(chords)
    if mode not in ("", "chrom"):
        song.keys = spans([(0, pitch_class(tonic) + 12 * (mode in ("min", "dor")))])
    return song


def irish_tune(path: Path) -> Annotated:
    """The corpus gives a tonic but no mode: the commoner third decides, and a tune with neither is minor."""
    song, tonic = note_tables.read(path), int(about(path)["root_pitch_class"])
    degrees = np.bincount((song.piece.notes["pitch"] - tonic) % 12, minlength=12)
    song.keys = spans([(0, tonic + 12 * (degrees[3] >= degrees[4]))])
    return song


def is_modal(song: Annotated) -> bool:
    """Whether another signature fits the notes better than the key's own does, as in the modes and the blues."""
    fits = SCALES[:, song.piece.notes["pitch"] % 12].sum(axis=1)
    return len(song.keys) > 0 and fits[song.keys["label"][0]] < fits.max()


def without_false_keys(song: Annotated) -> Annotated:
    """POP909-CL misses or misplaces some modulations. A key is dropped where another fits the notes far better."""
    notes = song.piece.notes
    keys, order = label_at(song.keys, notes["start"]), np.arange(len(notes))
    totals = SCALES.T[notes["pitch"] % 12].cumsum(axis=0)
    ahead, behind = (totals[(order + way * NEIGHBOURING_NOTES).clip(0, len(notes) - 1)] for way in (1, -1))
    fits = ahead - behind
    false = fits[order, keys] < (1 - MISFIT) * fits.max(axis=1)
    return replace(song, keys=spans(zip(notes["start"], np.where(false, UNKNOWN, keys), strict=True)))
