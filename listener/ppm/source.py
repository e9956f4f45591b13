"""One viewpoint, or a link of several, as integer symbols."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from listener.errors import InputError
from listener.ppm.automaton import SKIP
from listener.ppm.smoothing import OTHER_VALUES, OWN_BITS, OWN_VALUES
from listener.ppm.viewpoints import VIEWPOINTS, Past, Tone, Viewpoint, field_of

Alphabets = Mapping[str, Sequence[int]]
MAX_COMBINATIONS = 1024


class _Half:
    """The parts of a link that are made from the target, or all its other parts."""

    def __init__(self, parts: list[Viewpoint], alphabets: Alphabets, room: int) -> None:
        self.parts, self._alphabets, self._room = parts, alphabets, room
        self._anchors = [part.anchor for part in parts]
        self._fields = [(part.value, field_of(part.made_from)) for part in parts]
        self.ids: dict[tuple, int] = {}
        self.candidates = functools.lru_cache(maxsize=2048)(self._candidates)

    @property
    def most_candidates(self) -> int:
        """Of the distinct ones."""
        attributes = {part.made_from for part in self.parts}
        sizes = (max(len(alphabet(self._alphabets, attribute, False)), 1) for attribute in attributes)
        return min(math.prod(sizes), MAX_COMBINATIONS)

    def id_of(self, values: tuple) -> int:
        """Ids start at 1, since 0 is the end marker's. Once they run out, new values share the last."""
        return (
            self.ids.setdefault(values, len(self.ids) + 1)
            if len(self.ids) < self._room
            else self.ids.get(values, self._room)
        )

    def anchors(self, past: Past, tone: Tone) -> tuple | None:
        """None where a part is undefined."""
        # Plain loops, here and below: for one or two parts they take half the time of a comprehension.
        anchors: tuple = ()
        for anchor_of in self._anchors:
            if (anchor := anchor_of(past, tone)) is None:
                return None
            anchors += (anchor,)
        return anchors

    def observed(self, anchors: tuple, tone: Any) -> int:
        values: tuple = ()
        for value, field in self._fields:
            values += (value(tone[field], anchors[len(values)]),)
        return self.ids.get(values) or self.id_of(values)

    def _candidates(self, anchors: tuple, opening: bool, distinct: bool) -> np.ndarray:
        attributes = list(dict.fromkeys(part.made_from for part in self.parts))
        tried = list(itertools.product(*(alphabet(self._alphabets, attribute, opening) for attribute in attributes)))
        places = [attributes.index(part.made_from) for part in self.parts]
        columns = [
            [part.value(row[place], anchor) for row in tried]
            for part, place, anchor in zip(self.parts, places, anchors, strict=True)
        ]
        ids = [
            self.ids.get(values) or self.id_of(values) for values in (zip(*columns, strict=True) if columns else [()])
        ]
        if distinct and len(set(ids)) > MAX_COMBINATIONS:
            raise InputError(
                f"a link of {', '.join(attributes)} has more than {MAX_COMBINATIONS} values; quantise the music"
            )
        return np.array(sorted(set(ids)) if distinct else ids, np.int32)


def alphabet(alphabets: Alphabets, attribute: str, opening: bool) -> Sequence[int]:
    """The first note's onset is given; a later one is the previous onset plus any gap but 0."""
    if attribute == "onset":
        return (0,) if opening else [gap for gap in alphabets["bioi"] if gap]
    return alphabets[attribute]


class Source:
    def __init__(self, name: str, target: str, alphabets: Alphabets) -> None:
        parts = [VIEWPOINTS[part] for part in name.split(":")]
        self.own = _Half([part for part in parts if part.made_from == target], alphabets, OWN_VALUES - 1)
        self.other = _Half([part for part in parts if part.made_from != target], alphabets, OTHER_VALUES - 1)

    def anchors(self, past: Past, tone: Tone) -> tuple[tuple, tuple] | None:
        own = self.own.anchors(past, tone)
        other = self.other.anchors(past, tone) if self.other.parts else ()
        return None if own is None or other is None else (own, other)

    def symbol(self, past: Past, tone: Tone) -> int:
        if (anchors := self.anchors(past, tone)) is None:
            return SKIP
        return self.own.observed(anchors[0], tone) | self.other.observed(anchors[1], tone) << OWN_BITS

    def every_symbol(self, tones: Iterable[Tone]) -> Iterator[int]:
        past = Past()
        for tone in tones:
            yield self.symbol(past, tone)
            past.add(tone)

    def symbols(self, tones: Iterable[Tone]) -> list[int]:
        """A whole melody's symbols, without the notes on which the viewpoint is undefined."""
        return [symbol for symbol in self.every_symbol(tones) if symbol != SKIP]
