"""The floor: a websocket server on the service's event loop, with no model, which answers each OSC note with one frame."""

import asyncio
import json
import socket
import sys

import aiomqtt
import uvloop
from pythonosc.osc_message import OscMessage
from websockets.asyncio.server import broadcast, serve


async def echo_mqtt(port):
    async with aiomqtt.Client(
        "127.0.0.1", port, socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)]
    ) as client:
        await client.subscribe("echo/in")
        async for message in client.messages:
            await client.publish(
                "echo/frames/note", json.dumps({"type": "note", "pitch": json.loads(message.payload)["pitch"]})
            )


async def main():
    async def hold(connection):
        await connection.send('{"type":"hello"}')
        await connection.wait_closed()

    class Echo(asyncio.DatagramProtocol):
        def datagram_received(self, data, sender):
            pitch, velocity = OscMessage(data).params
            for frame in recorded[velocity > 0] or [
                json.dumps({"type": "note" if velocity else "sound", "pitch": pitch}, separators=",:")
            ]:
                broadcast(server.connections, frame)

    # The fan-out benchmark passes the frames that a release and a note cause, so that both servers send the same bytes.
    recorded = json.loads(sys.argv[-1]) if sys.argv[-1].startswith("[") else [[], []]
    async with serve(hold, "127.0.0.1", 0, compression=None, backlog=1024) as server:
        udp, _ = await asyncio.get_running_loop().create_datagram_endpoint(Echo, local_addr=("127.0.0.1", 0))
        print(
            f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/ws UDP 127.0.0.1:{udp.get_extra_info('sockname')[1]} Ctrl-C",
            flush=True,
        )
        await (echo_mqtt(int(sys.argv[-1])) if "--mqtt" in sys.argv else asyncio.Future())


if __name__ == "__main__":
    uvloop.run(main())
