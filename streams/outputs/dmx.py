"""Stage lights, over Art-Net or sACN."""

import asyncio
import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from streams.output_settings import DMX_CHANNELS, Output
from streams.outputs import dmx_packets
from streams.outputs.port import Send
from streams.outputs.udp import UdpOut
from streams.service import Service

GAP_S = 0.023
"""DMX carries at most 44 frames a second."""
REPEATS, KEEP_ALIVE_S = 3, 0.85
"""E1.31 repeats unchanged levels three times, and then every 800 to 1,000 ms. Art-Net advises the same interval."""


class Universe:
    """Sends a change as soon as DMX allows. The highest level wins a channel that outputs share."""

    def __init__(self, protocol: str, number: int, send: Callable[[bytes], None]) -> None:
        self._protocol, self._number, self._send = protocol, number, send
        self._levels = bytearray(DMX_CHANNELS)
        self._bids: defaultdict[int, dict[object, int]] = defaultdict(dict)
        self._counts = itertools.count()
        self._sent_at, self._owed = 0.0, 0
        self._timer: asyncio.Handle | None = None

    def sender(self, channel: int) -> Send:
        def send(values: Sequence[float]) -> None:
            for slot, value in enumerate(values, channel - 1):
                self._bid(send, slot, round(value))

        return send

    def refresh(self) -> None:
        if not self._owed:
            self._send_in(self._gap_left())
        self._owed = 1 + REPEATS

    async def close(self) -> None:
        """Receivers ignore the levels in sACN's three last packets, so darkness is sent before them."""
        if self._timer:
            self._timer.cancel()
        dark = bytes(DMX_CHANNELS)
        packets = [self._packet(dark) for _ in range(REPEATS)]
        if self._protocol == "sacn":
            packets += [dmx_packets.sacn(self._number, next(self._counts), dark, terminated=True) for _ in range(3)]
        for packet in packets:
            await asyncio.sleep(GAP_S)
            self._send(packet)

    def _bid(self, bidder: object, slot: int, level: int) -> None:
        bids = self._bids[slot]
        if level:
            bids[bidder] = level
        else:
            bids.pop(bidder, None)
        highest = max(bids.values()) if bids else 0
        if highest != self._levels[slot]:
            self._levels[slot] = highest
            self.refresh()

    def _gap_left(self) -> float:
        return max(self._sent_at + GAP_S - time.perf_counter(), 0.0)

    def _send_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._send_levels)

    def _send_levels(self) -> None:
        self._send(self._packet(bytes(self._levels)))
        self._sent_at, self._owed = time.perf_counter(), max(self._owed - 1, 0)
        self._send_in(GAP_S if self._owed else KEEP_ALIVE_S)

    def _packet(self, levels: bytes) -> bytes:
        build = dmx_packets.artnet if self._protocol == "artnet" else dmx_packets.sacn
        return build(self._number, next(self._counts), levels)


class DmxOut(UdpOut):
    may_broadcast = True

    def __init__(self, service: Service, protocol: str, destination: str) -> None:
        super().__init__(service, protocol, destination)
        self._universes: dict[int, Universe] = {}

    def sender(self, output: Output) -> Send:
        assert output.channel
        number = output.dmx_universe
        if number not in self._universes:
            self._universes[number] = Universe(output.protocol, number, self.send)
            self._universes[number].refresh()
        return self._universes[number].sender(output.channel)

    async def keep_only(self, outputs: Collection[Output]) -> None:
        unused = self._universes.keys() - {output.dmx_universe for output in outputs}
        await asyncio.gather(*[self._universes.pop(number).close() for number in unused])

    def _opened(self) -> None:
        for universe in self._universes.values():
            universe.refresh()
