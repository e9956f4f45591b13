"""OSC packets as messages.

python-osc reads single messages, but for the plainest. Bundles are walked here, since it loops for ever on a negative size, and whatever
it would misread (a missing argument, an unknown type) is refused first.
"""

import functools
import itertools
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pythonosc.osc_message import OscMessage, ParseError

from listener.errors import InputError

BUNDLE = b"#bundle\0"
MAX_DEPTH, MAX_MESSAGES, MAX_MESSAGE_BYTES = 8, 1024, 8192
NTP_TO_UNIX_S = 2_208_988_800
SIZES = dict.fromkeys(b"ifrm", 4) | dict.fromkeys(b"dht", 8) | dict.fromkeys(b"TFN[]", 0)


class Message(NamedTuple):
    address: str
    arguments: list[Any]
    due: float | None = None
    """The Unix time of the bundle's tag, unless that means "at once"."""
    size: int = 0


def messages(packet: bytes) -> Iterable[Message | InputError]:
    """Each is read only when it is asked for, since a full bundle takes too long to read in one go."""
    if not packet.startswith(BUNDLE):
        return [_message(packet, None)]
    walked = list(itertools.islice(_elements(packet, None, 1), 2 * MAX_MESSAGES + 1))
    found = list(filter(None, walked))
    if max(len(found), len(walked) - len(found)) > MAX_MESSAGES:
        found = [InputError(f"an OSC bundle may hold at most {MAX_MESSAGES} messages, and as many bundles")]
    return (element if isinstance(element, InputError) else _message(*element) for element in found)


def _elements(packet: bytes, due: float | None, depth: int) -> Iterator[tuple[bytes, float | None] | InputError | None]:
    """None stands for an inner bundle, which takes time to walk even if it is empty."""
    if not packet.startswith(BUNDLE):
        yield packet, due
        return
    if len(packet) < 16 or depth > MAX_DEPTH:
        yield InputError(
            "an OSC bundle is cut short" if len(packet) < 16 else f"OSC bundles may nest at most {MAX_DEPTH} deep"
        )
        return
    if depth > 1:
        yield None
    seconds, fraction = struct.unpack_from(">II", packet, 8)
    due = seconds - NTP_TO_UNIX_S + fraction / 2**32 if seconds else None
    position = 16
    while position < len(packet):
        size = int.from_bytes(packet[position : position + 4], signed=True)
        position += 4 + size
        if size <= 0 or position > len(packet):
            yield InputError(f"an OSC bundle has an element of impossible size {size}")
            return
        yield from _elements(packet[position - size : position], due, depth + 1)


def _after_text(packet: bytes, position: int) -> int:
    end = packet.find(0, position)
    if end < 0:
        raise InputError("a string has no end")
    return end + 4 & ~3


def _checked(packet: bytes) -> bytes:
    tags = _after_text(packet, 0)
    if tags >= len(packet):
        return packet
    if packet[tags] != ord(","):
        raise InputError("it has no type tags")
    position = arguments = _after_text(packet, tags)
    for tag in packet[tags + 1 : packet.find(0, tags)]:
        if tag in SIZES:
            position += SIZES[tag]
        elif tag in b"sS":
            position = _after_text(packet, position)
        elif tag == ord("b"):
            position += 7 + int.from_bytes(packet[position : position + 4]) & ~3
        else:
            raise InputError(f"type {chr(tag)!r} is not supported")
    if position > len(packet):
        raise InputError("an argument is missing")
    # A symbol is laid out as a string is.
    return packet[:tags] + packet[tags:arguments].replace(b"S", b"s") + packet[arguments:]


@functools.lru_cache(maxsize=256)
def _numbers_only(heading: bytes) -> tuple[str, struct.Struct] | None:
    match = re.fullmatch(rb"(/[ -~]*)\0+,([if]*)\0+", heading)
    return match and (match[1].decode(), struct.Struct(b">" + match[2]))


def _read(packet: bytes) -> tuple[str, list[Any]]:
    """A note holds only numbers, and python-osc would take longer to read it than the listener does to answer."""
    arguments = packet.find(0, _after_text(packet, 0)) + 4 & ~3
    if (form := _numbers_only(packet[:arguments])) and len(packet) == arguments + form[1].size:
        return form[0], list(form[1].unpack_from(packet, arguments))
    message = OscMessage(_checked(packet))
    return message.address, message.params


def _message(packet: bytes, due: float | None) -> Message | InputError:
    if not packet.startswith(b"/"):
        start = packet[:24].partition(b"\0")[0].decode("ascii", "replace")
        return InputError(f"not an OSC message: an address starts with a slash, as in /note, but this starts {start!r}")
    if len(packet) > MAX_MESSAGE_BYTES:
        return InputError(f"an OSC message may have at most {MAX_MESSAGE_BYTES} bytes")
    try:
        return Message(*_read(packet), due, len(packet))
    except (ParseError, ValueError, OverflowError) as error:
        return InputError(f"malformed OSC message: {error}")
