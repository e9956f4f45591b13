"""Felt surprise: the share of events in ordinary music that are less surprising. The scales are fixed.

`python -m trained.studies.scales DATA` measures them.
"""

import bisect
import math
from typing import NamedTuple

RAREST = 45.0
"""Past this, a share can no longer be told from 1."""
SETTLING_EVENTS = 6
DOUBTFUL, SURE = 0.5, 0.9
CHANCE_AGREEMENT, FAMILIARITY = 0.25, 4.0


def settled(events: float) -> float:
    """The share of an event's bits that is felt after so many others. An opening is no surprise: nothing is expected yet."""
    return events**2 / (events**2 + SETTLING_EVENTS**2)


def trusted(confidence: float) -> float:
    """The share of a detected note's bits that is felt, given the chance that it was played.

    No power of that chance would do: one that silences doubtful notes leaves nothing of the ordinary ones either.

    >>> trusted(0.4), round(trusted(0.7), 2), trusted(0.95)
    (0.0, 0.5, 1.0)
    """
    sureness = min(max((confidence - DOUBTFUL) / (SURE - DOUBTFUL), 0.0), 1.0)
    return sureness**2 * (3 - 2 * sureness)


def unfamiliar(agreement: float) -> float:
    """The share of a picked note's bits that is felt, given how far its passage agrees with one in which it came before.

    Where the whole texture repeats, a voice has many bits only because it was picked otherwise the first time.

    >>> unfamiliar(0.2), round(unfamiliar(0.8), 2)
    (1.0, 0.11)
    """
    return math.exp(-FAMILIARITY * max(agreement - CHANCE_AGREEMENT, 0.0))


def rarity(surprise: float) -> float:
    """How many times the share of more surprising events has been halved.

    >>> rarity(0.75)
    2.0
    """
    return -math.log2(max(1 - surprise, 2**-RAREST))


class Scale(NamedTuple):
    bits: tuple[float, ...]
    """The felt bits at which rarity is 0, 1, 2 and so on. It goes on rising at the pace of the last few."""

    def surprise(self, felt: float) -> float:
        bits = self.bits
        if felt >= bits[-1]:
            halvings = len(bits) - 1 + 3 * (felt - bits[-1]) / (bits[-1] - bits[-4])
        else:
            below = max(bisect.bisect(bits, felt) - 1, 0)
            halvings = below + max(felt - bits[below], 0) / (bits[below + 1] - bits[below])
        return 1 - 2 ** -min(halvings, RAREST)

    def felt(self, surprise: float) -> float:
        """The inverse of `surprise`."""
        bits, halvings = self.bits, rarity(surprise)
        if halvings >= len(bits) - 1:
            return bits[-1] + (halvings - len(bits) + 1) * (bits[-1] - bits[-4]) / 3
        below = int(halvings)
        return bits[below] + (halvings - below) * (bits[below + 1] - bits[below])


NOTES = Scale((0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0))
MOMENTS = Scale((0.0, 1.0, 2.0, 3.0, 4.21, 5.73, 7.23, 9.06, 11.15, 13.1, 15.35))
