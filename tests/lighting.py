"""A stand-in for a lighting node on loopback, and Wireshark's reading of what it was sent."""

import asyncio
import contextlib
import struct
import subprocess
import time
import tomllib
from typing import NamedTuple

from streams import config_file
from tests.in_process import running

RAW_IPV4, UDP, LOOPBACK = 228, 17, bytes([127, 0, 0, 1])


class Packet(NamedTuple):
    at: float
    data: bytes

    @property
    def levels(self):
        """By channel, from 1."""
        return b"\0" + self.data[-512:]


class Node(asyncio.DatagramProtocol):
    def __init__(self):
        self.packets = []

    def connection_made(self, transport):
        self.address = f"127.0.0.1:{transport.get_extra_info('sockname')[1]}"

    def datagram_received(self, data, sender):
        self.packets.append(Packet(time.perf_counter(), data))

    def history(self, channel):
        return [packet.levels[channel] for packet in self.packets]

    def shows(self, channel, *levels):
        return self.packets and tuple(self.packets[-1].levels[channel:][: len(levels)]) == levels


@contextlib.asynccontextmanager
async def node():
    transport, made = await asyncio.get_running_loop().create_datagram_endpoint(Node, ("127.0.0.1", 0))
    with contextlib.closing(transport):
        yield made


def tables(text):
    config = config_file.validated(tomllib.loads(text), "show.toml")
    return {"triggers": config.triggers, "outputs": config.outputs}


def showing(text):
    return running(**tables(text))


def dissected(tshark, folder, packets, port, *fields):
    """The fields of each packet, by way of a capture file in which they go to the protocol's usual port."""
    records = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, RAW_IPV4)]
    for _, data in packets:
        head = struct.pack(">BBHIBBH4s4s", 0x45, 0, 28 + len(data), 0, 64, UDP, 0, LOOPBACK, LOOPBACK)
        whole = head + struct.pack(">4H", port, port, 8 + len(data), 0) + data
        records.append(struct.pack("<4I", 0, 0, len(whole), len(whole)) + whole)
    (folder / "lights.pcap").write_bytes(b"".join(records))
    line = [tshark, "-n", "-r", folder / "lights.pcap", "--enable-heuristic", "acn", "-o", "acn.dmx_enable:TRUE"]
    line += ["-o", "acn.dmx_display_view:Decimal", "-o", "acn.dmx_display_zeros:TRUE"]
    line += ["-T", "fields", *(f"-e{field}" for field in fields)]
    rows = subprocess.run(line, capture_output=True, text=True, check=True).stdout.splitlines()
    return [row.split("\t") for row in rows]
