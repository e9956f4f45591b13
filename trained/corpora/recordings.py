"""Real recordings with their notes. They are for measuring and for choosing settings: nothing trains on them."""

from pathlib import Path

import numpy as np

from trained.corpora import Split

FOLDERS = {"piano": "maps_piano", "solo": "bach10_solo", "voice": "ssvd_voice"}


def _piece_of(path: Path) -> str:
    """Without the piano's microphone or the chorale's instrument, so that takes of one piece share a split."""
    if path.parent.name == FOLDERS["voice"]:
        return path.stem.rpartition("_")[2]
    return path.stem.rpartition("_")[0]


def paths(data: Path, instrument: str, split: Split) -> list[Path]:
    """Every third piece is for choosing settings, and the others are for testing."""
    found = sorted((data / "recordings" / FOLDERS[instrument]).glob("*.ogg"))
    validation = sorted(set(map(_piece_of, found)))[::3]
    return [path for path in found if split == ("validation" if _piece_of(path) in validation else "test")]


def notes_of(path: Path) -> np.ndarray:
    """Rows of onset, offset and pitch, which may be fractional."""
    return np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1)
