"""A universe's 512 levels as an ArtDmx packet of Art-Net 4, or as a data packet of sACN (ANSI E1.31-2018)."""

import struct
import uuid

OP_DMX, ARTNET_VERSION = 0x5000, 14
ROOT_DATA, FRAMING_DATA, SET_PROPERTY, ADDRESS_TYPE = 4, 2, 2, 0xA1
LENGTH_FLAGS, TERMINATED, USUAL_PRIORITY = 0x7000, 0x40, 100
SOURCE_NAME = b"music-listener"
SOURCE_ID = uuid.uuid4().bytes
"""Each service is a source of its own, so that a receiver can merge two from one machine."""


def artnet(universe: int, count: int, levels: bytes) -> bytes:
    """`count` packets went before it. Sequence 0 would mean that they are not numbered."""
    head = struct.pack("<8sH", b"Art-Net", OP_DMX) + struct.pack(">HBx", ARTNET_VERSION, count % 255 + 1)
    return head + struct.pack("<H", universe) + struct.pack(">H", len(levels)) + levels


def sacn(universe: int, count: int, levels: bytes, terminated: bool = False) -> bytes:
    slots = b"\0" + levels  # Start code 0 marks them as levels.
    properties = _layer(struct.pack(">BBHHH", SET_PROPERTY, ADDRESS_TYPE, 0, 1, len(slots)) + slots)
    options = TERMINATED if terminated else 0
    framing = struct.pack(">I64sB2xBBH", FRAMING_DATA, SOURCE_NAME, USUAL_PRIORITY, count % 256, options, universe)
    root = struct.pack(">I16s", ROOT_DATA, SOURCE_ID) + _layer(framing + properties)
    return struct.pack(">HH12s", 16, 0, b"ASC-E1.17") + _layer(root)


def _layer(body: bytes) -> bytes:
    return struct.pack(">H", LENGTH_FLAGS | len(body) + 2) + body
