"""Readers for the public corpora that the shipped models learn from and are measured on.

Each takes the folder into which the corpora were unpacked.
"""

import zlib
from typing import Literal

Split = Literal["train", "validation", "test"]


def split_of(piece: int | str) -> Split:
    """By a hash of the name, a tenth for testing and a tenth for choosing settings; by number, a twentieth for each."""
    if isinstance(piece, int):
        return "test" if piece % 20 == 2 else "validation" if piece % 20 == 1 else "train"
    tenth = zlib.crc32("".join(filter(str.isalpha, piece.lower())).encode("ascii", "ignore")) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"
