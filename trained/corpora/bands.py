"""Performances spread over channels, as a band's are. The tune is often not the highest part, nor the loudest."""

import numpy as np
from numpy.random import Generator

from trained.corpora import figuration
from trained.corpora.annotated import Annotated
from trained.corpora.labels import bass_of

FREE_CHANNELS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16)


def arranged(song: Annotated, chance: Generator) -> Annotated:
    """Of a bare song. A bass player may take the lowest notes, and an arpeggiator may join in above."""
    if chance.random() < 0.4:
        song = figuration.with_arpeggio(song, chance)
    song = song.only(np.argsort(song.piece.notes["start"], kind="stable"))
    assert song.melody is not None and song.parts is not None
    notes, parts = song.piece.notes, song.parts.copy()
    tune = np.bincount(parts[song.melody]).argmax()
    if chance.random() < 0.6:
        parts[bass_of(song) & (notes["pitch"] < 55) & (parts != tune)] = parts.max() + 1
    for part, channel in zip(np.unique(parts), chance.permutation(FREE_CHANNELS), strict=False):
        own, height = parts == part, np.median(notes["pitch"][parts == part])
        lowered, raised = part == tune and height > 64, part != tune and 55 < height < 76
        notes["pitch"][own] += 12 * (int(raised) - int(lowered)) * (chance.random() < 0.35)
        level = chance.normal(84 if part == tune else 76, 14)
        spread = notes["velocity"][own] - notes["velocity"][own].mean()
        notes["velocity"][own] = (level + spread * chance.choice([0, 1, 1])).clip(10, 127)
        notes["channel"][own] = channel
    notes["pitch"] = notes["pitch"].clip(0, 127)
    return song
