"""What the default listener hears as it grows up: each style's songs, in several versions, through the live hearing.

Most notes of a long piece repeat earlier ones, and teach little about what a stranger expects. So long pieces are cut
short, small corpora are heard more often, and many examples are the first few dozen notes of something.
"""

import functools
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from listener.settings import Settings
from trained.corpora import Split, rendering, styles
from trained.corpora.annotated import Annotated
from trained.parallel import in_parallel
from trained.training import heard, variations
from trained.training.melody_examples import Melody

SHORTEST = 6
EXCERPT_NOTES = (15, 70)
PERFORMED, WITH_BEATS, TEMPO_SPREAD = 0.35, 0.3, 0.25


class Diet(NamedTuple):
    """How a style is heard. Each number of versions is a mean for one song."""

    longest: int
    alone: float = 1
    accompanied: float = 0
    excerpts: float = 2
    evened: float = 0
    minor: float = 0
    """The chance that a version of a major tune is in the minor."""
    played: bool = False
    """Its timing is a player's already."""
    weight: int = 1
    """In the counts."""


DIETS = {
    "lieder": Diet(256, accompanied=0.2, evened=0.4),
    "quartets": Diet(180, alone=4, accompanied=0.8, excerpts=0),
    "pop": Diet(384, accompanied=0.2, excerpts=1, evened=0.15, played=True),
    "hymns": Diet(128, alone=4, accompanied=1, evened=1, minor=0.35, weight=4),
    "lead sheets": Diet(256, alone=2, evened=1, weight=2),
    "irish": Diet(128, excerpts=0.8, evened=0.4),
    "jazz": Diet(1024, alone=1.6, played=True),
}


@dataclass
class Song:
    """One piece, heard in several ways."""

    style: str
    alone: list[Melody] = field(default_factory=list)
    accompanied: list[Melody] = field(default_factory=list)
    bass: list[Melody] = field(default_factory=list)
    excerpts: list[Melody] = field(default_factory=list)
    """Short stretches that start a phrase."""
    evened: list[Melody] = field(default_factory=list)


def _stretch(song: Annotated, notes: int, chance: Generator | None = None) -> Annotated:
    """All that sounds with so many melody notes: the first, or with `chance`, from the start of any phrase."""
    starts, quarters = song.piece.notes["start"], song.beats["quarter"]
    onsets = np.sort(starts[song.melody])
    waits = np.diff(onsets, prepend=-1e3)
    first = chance.choice(np.flatnonzero(waits[: -SHORTEST * 2] > 1.9 * np.median(waits))) if chance else 0
    start, end = onsets[first] if chance else starts.min(), onsets[first : first + notes][-1]
    return replace(
        song.only((starts >= start) & (starts <= end)), beats=song.beats[(quarters > start - 4) & (quarters < end + 4)]
    )


def _voices(
    song: Annotated, diet: Diet, chance: Generator, texture: Literal["mono", "auto"] = "mono"
) -> list[list[Melody]]:
    """The melodies and the bass lines that are heard in one performance."""
    if not diet.played and len(song.beats) > 8 and chance.random() < (PERFORMED if texture == "mono" else 0.5):
        played = rendering.perform(song, chance, pull=0.3 if texture == "mono" else 1.0)
    else:
        played = rendering.vary(song.bare(), chance, TEMPO_SPREAD)
    stretches = heard.hear(played.events(with_beats=chance.random() < WITH_BEATS), Settings(texture=texture))
    return [
        [stretch.voices[name] for stretch in stretches if len(stretch.voices[name]) >= SHORTEST]
        for name in ("melody", "bass")
    ]


def _versions(style: str, whole: Annotated, chance: Generator) -> Song:
    song, diet = Song(style), DIETS[style]
    assert whole.melody is not None
    tune = whole.only(whole.melody)
    anywhere = chance if style == "quartets" else None  # A quartet's file holds all its movements.

    def times(mean: float) -> range:
        return range(int(mean + chance.random()))

    def version() -> Annotated:
        return variations.in_the_minor(tune) if chance.random() < diet.minor else tune

    for _ in times(diet.alone):
        song.alone += _voices(_stretch(version(), diet.longest, anywhere), diet, chance)[0]
    for _ in times(diet.accompanied):
        melodies, basses = _voices(_stretch(whole, min(diet.longest, 200), anywhere), diet, chance, "auto")
        song.accompanied += melodies
        song.bass += basses
    for _ in times(diet.excerpts):
        song.excerpts += _voices(_stretch(version(), int(chance.integers(*EXCERPT_NOTES)), chance), diet, chance)[0]
    for _ in times(diet.evened):
        opening = _stretch(version(), int(chance.integers(*EXCERPT_NOTES))).bare()
        song.evened += _voices(variations.evened(opening, chance), diet, chance)[0]
    return song


def _song(data: Path, style: str, path: Path) -> Song | None:
    whole = styles.read(data, style, path)
    chance = np.random.default_rng(zlib.crc32(str(path.relative_to(data)).encode()))
    return _versions(style, whole, chance) if whole else None


def songs(data: Path, split: Split) -> list[Song]:
    return [
        song
        for style, source in styles.STYLES.items()
        for song in in_parallel(functools.partial(_song, data, style), source.paths(data, split), f"Hearing {style}")
        if song and song.alone
    ]
