"""OSC out: one float to an address, or three for a colour."""

import struct

from pythonosc.osc_message_builder import build_msg

from streams.output_settings import Output
from streams.outputs.port import Send
from streams.outputs.udp import UdpOut


class OscOut(UdpOut):
    def sender(self, output: Output) -> Send:
        count = 3 if output.colours else 1
        floats = struct.Struct(f">{count}f")
        head = build_msg(output.osc_address, [0.0] * count).dgram[: -floats.size]
        return lambda values: self.send(head + floats.pack(*values))
