"""Play a scale with one wrong note, and print what the listener makes of it: python examples/subscribe.py [URL]"""

import asyncio
import sys

from clients.client import Client
from listener import Note, frames


async def main(url="ws://localhost:8765/ws"):
    tune = [60, 62, 64, 65, 67, 69, 71, 78]
    async with Client(url, types=["note"]) as client:
        await client.send(Note(tune.pop(0)))
        async for frame in client:
            if isinstance(frame, frames.Note):
                print(f"pitch {frame.pitch}: {frame.ic:.1f} bits")
                if not tune:
                    break
                await asyncio.sleep(0.3)
                await client.send(Note(tune.pop(0)))


asyncio.run(main(*sys.argv[1:]))
