"""Colours as shares of red, green and blue, each from 0 to 1."""

import colorsys
import re
from collections.abc import Sequence

from listener.errors import InputError, nearest

Colour = tuple[float, ...]
BLACK: Colour = (0.0, 0.0, 0.0)
NAMED = {
    "black": "000000",
    "white": "ffffff",
    "red": "ff0000",
    "orange": "ff6000",
    "amber": "ffa000",
    "yellow": "ffff00",
    "green": "00ff00",
    "cyan": "00ffff",
    "blue": "0000ff",
    "violet": "8000ff",
    "magenta": "ff00ff",
    "pink": "ff60a0",
}


def colour_named(text: str) -> Colour:
    """
    >>> colour_named("Red"), colour_named("#00FF00")
    ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    """
    name = text.strip().lower()
    digits = NAMED.get(name, name.removeprefix("#"))
    if not re.fullmatch("[0-9a-f]{6}", digits):
        raise InputError(f"colours: {text[:40]!r} is neither #RRGGBB nor a colour's name{nearest(name[:40], NAMED)}")
    return tuple(share / 255 for share in bytes.fromhex(digits))


def hex_of(colour: Sequence[float]) -> str:
    return bytes(round(255 * share) for share in colour).hex()


def blend(colours: Sequence[Colour], level: float) -> Colour:
    """Two or more colours lie evenly from level 0 to level 1."""
    place = level * (len(colours) - 1)
    below = min(int(place), len(colours) - 2)
    way = place - below
    return tuple([start + way * (end - start) for start, end in zip(colours[below], colours[below + 1], strict=True)])


def colour_of_pitch(pitch: int) -> Colour:
    """The circle of fifths on the colour wheel, with C as red. So near keys have near colours."""
    return colorsys.hsv_to_rgb(7 * pitch % 12 / 12, 1.0, 1.0)
