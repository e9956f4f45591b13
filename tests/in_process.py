"""A service on the test's own loop, with real sockets and without the cost of a subprocess."""

import asyncio
import contextlib
import json
import socket
import struct

from pythonosc.osc_message_builder import build_msg
from websockets.asyncio.client import connect

import trained
from streams.assembly import open_service
from streams.config import Config
from tests.harness import PATIENCE_S

HOURS_28 = bytes.fromhex(
    "4d546864 00000006 0000 0001 0001 4d54726b 0000001a 00ff51030186a0 00903c50 013c00 bd84403e50 013e00 00ff2f00"
)
"""A MIDI file of two notes, with a million beats between them."""


def osc(address, *arguments):
    return build_msg(address, list(arguments)).dgram


def bundle(*elements, tag=b"\0\0\0\0\0\0\0\1"):
    return b"#bundle\0" + tag + b"".join(struct.pack(">i", len(element)) + element for element in elements)


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


class Running:
    def __init__(self, live):
        self.live, self.service, self.said = live, live.service, []
        self.url = f"ws://{live.address}/ws"
        self.service.followers.append(lambda batch: self.said.extend(frame for frame, _ in batch))

    def frames(self, kind, **fields):
        return [
            frame
            for frame in self.said
            if frame.type == kind and all(getattr(frame, name) == value for name, value in fields.items())
        ]

    def struck(self):
        return [sound.pitch for sound in self.frames("sound") if sound.velocity]

    def stopped(self):
        return [sound.pitch for sound in self.frames("sound", velocity=0)]

    def packet(self, data):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(data, ("127.0.0.1", int(self.live.osc_addresses[0].rpartition(":")[2])))

    def connect(self, query="", **options):
        return connect(self.url + query, proxy=None, max_queue=None, **options)

    async def controls(self, query="", **options):
        async with self.connect(query, **options) as connection:
            return json.loads(await connection.recv())["control"]


@contextlib.asynccontextmanager
async def running(**settings):
    usual = {"port": 0, "osc_port": 0, "midi": ("none",), "record": False, "texture": "mono"}
    async with open_service([trained.load("default")], Config(**usual | settings)) as live:
        yield Running(live)
