"""Corpora that come as CSV, a piece to a file: piano-midi.de, Batik's Mozart, drummers, jazz solos and Irish tunes."""

import csv
from pathlib import Path

import numpy as np

from listener.hearing.keyboard import SUSTAIN
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table
from streams.files.timeline import BEAT, DRUM_CHANNEL
from trained.corpora import Split, split_of
from trained.corpora.annotated import Annotated

SUFFIX = ".notes.csv"
BATIK_VALIDATION = ("kv281", "kv332")
DRUMMERS_KEPT_BACK: dict[str, Split] = {"drummer9": "validation", "drummer5": "test", "drummer6": "test"}


def _work_of(path: Path) -> str:
    """Solos on one jazz standard share a split. Digits become letters, since only letters choose the split."""
    name = path.name.removesuffix(SUFFIX)
    if path.parent.name == "weimar_jazz":
        return name.partition("_")[2]
    return "".join(chr(97 + int(sign)) if sign.isdigit() else sign for sign in name)


def paths(data: Path, corpus: str, split: Split) -> list[Path]:
    return [path for path in sorted((data / corpus).glob(f"*{SUFFIX}")) if split_of(_work_of(path)) == split]


def batik_paths(data: Path, split: Split) -> list[Path]:
    """Nothing trains on these. Two sonatas are for choosing settings, and four for testing."""
    found = sorted((data / "batik_mozart").glob(f"*{SUFFIX}"))
    return [path for path in found if path.name.startswith(BATIK_VALIDATION) == (split == "validation")]


def drummer_paths(data: Path, split: Split) -> list[Path]:
    """Split by drummer, since one drummer's takes are much alike."""
    found = sorted((data / "groove_midi").glob(f"*{SUFFIX}"))
    return [path for path in found if DRUMMERS_KEPT_BACK.get(path.name.partition("_")[0], "train") == split]


def rows_of(path: Path, kind: str) -> list[dict[str, str]]:
    """The piece's `notes`, `beats`, `pedal` or `labels`, if it has them."""
    path = path.with_name(path.name.replace(SUFFIX, f".{kind}.csv"))
    if not path.exists():
        return []
    with path.open(encoding="utf-8") as source:
        return list(csv.DictReader(source))


def _beats(rows: list[dict[str, str]]) -> np.ndarray:
    beats = np.zeros(len(rows), BEAT)
    beats["quarter"] = beats["time"] = [float(row["time_s"]) for row in rows]
    beats["length"] = np.diff(beats["time"], append=beats["time"][-1:] + 0.5)
    upbeat, *bars = np.split(beats, [index for index, row in enumerate(rows) if row["downbeat"] == "1"])
    for bar in bars:
        bar["position"], bar["per_bar"] = np.arange(len(bar)) + 1, len(bar)
    upbeat["per_bar"] = per_bar = max(len(bars[0]) if bars else 0, len(upbeat) + 1)
    upbeat["position"] = np.arange(-len(upbeat), 0) + per_bar + 1
    return beats


def _notes_of(path: Path) -> list[dict[str, str]]:
    return sorted(rows_of(path, "notes"), key=lambda row: float(row["onset_s"]))


def column(path: Path, name: str) -> np.ndarray:
    """Its text for each of the notes that `read` gives."""
    return np.array([row[name] for row in _notes_of(path)])


def read(path: Path) -> Annotated:
    """As a keyboard or a drum kit would send it. A note with no label counts as no melody."""
    rows = _notes_of(path)
    channel = DRUM_CHANNEL if path.parent.name == "groove_midi" else 1
    notes = [
        (float(row["onset_s"]), float(row["offset_s"]), int(row["pitch"]), max(int(row["velocity"]), 1), channel, 0, 0)
        for row in rows
    ]
    pedal = [(float(row["time_s"]), 1, SUSTAIN, 127 * int(row["down"])) for row in rows_of(path, "pedal")]
    piece = Piece(
        str(path), table(notes, NOTE), table([], BAR), table([(0, 1.0)], TEMPO), table(pedal, CONTROL), ["keys"], False
    )
    return Annotated(piece, np.array([row["melody"] == "1" for row in rows]), _beats(rows_of(path, "beats")))
