"""The channels or parts of a piece, and which of them is taken for the melody."""

import numpy as np

from listener.hearing.keyboard import Press
from listener.hearing.part_cues import MAX_PARTS, PART

Name = tuple[int, int]
"""An instrument's channel, and a part of a file."""
LOYALTY, MEMORY_NOTES = 2.0, 12
"""A part takes the melody over once it has had twice as many of the last dozen melody notes or so."""


class Parts:
    def __init__(self) -> None:
        self._slots: dict[Name, int] = {}
        self._table = np.zeros(MAX_PARTS, PART)
        self._shares: dict[Name, float] = {}
        self._leader: Name | None = None

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def known(self) -> np.ndarray:
        return self._table[: len(self._slots)]

    def slot_of(self, press: Press) -> int:
        """Its part's row in `known`. A stated chord has none."""
        if press.given:
            return -1
        name = press.instrument, press.part
        if name not in self._slots:
            self._slots[name] = len(self._slots) if len(self._slots) < MAX_PARTS else self._vacate()
        return self._slots[name]

    def is_lowest(self, press: Press) -> bool:
        return self._slots.get((press.instrument, press.part)) == self.known["pitch"].argmin()

    def credit(self, melody: Press) -> Name | None:
        """Count a melody note. Returns the part that has the melody, once there are several."""
        name, shares = (melody.instrument, melody.part), self._shares
        for other in shares:
            shares[other] *= 1 - 1 / MEMORY_NOTES
        shares[name] = shares.get(name, 0.0) + 1
        if len(self._slots) > 1 and (self._leader is None or shares[name] > LOYALTY * shares.get(self._leader, 0.0)):
            self._leader = max(shares, key=shares.__getitem__)
        return self._leader

    def _vacate(self) -> int:
        """The part that has been silent longest makes room."""
        name = min(self._slots, key=lambda name: self._table["last_time"][self._slots[name]])
        self._shares.pop(name, None)
        self._table[self._slots[name]] = 0
        return self._slots.pop(name)
