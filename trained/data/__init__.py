"""Readers for the public corpora that the shipped models learn from and are measured on.

Each takes the folder into which the corpora were unpacked.
"""

import zlib
from typing import Literal

Split = Literal["train", "validation", "test"]


def split_of(piece: int | str) -> Split:
    """A tenth of the pieces are for testing and a tenth for choosing settings, by number or by a hash of the name."""
    if isinstance(piece, str):
        piece = zlib.crc32("".join(filter(str.isalpha, piece.lower())).encode("ascii", "ignore"))
    return "test" if piece % 10 == 0 else "validation" if piece % 10 == 1 else "train"
