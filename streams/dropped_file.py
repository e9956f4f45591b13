"""A MIDI file that was sent to the service, read in a process of its own.

A thread would not do: it holds Python's lock through each large array and each collection, and the music waits.
The reader writes a line that is empty or gives its refusal, then one line for each event, as fast as they are taken.
"""

import asyncio
import itertools
import subprocess
import sys
import weakref
from collections.abc import AsyncIterator
from typing import IO

import msgspec

from listener.errors import InputError
from listener.events import Event
from streams import child

TITLE = "a dropped file"
BATCH_BYTES = 8192
_decode = msgspec.json.Decoder(tuple[float, Event]).decode


async def read(data: bytes) -> AsyncIterator[tuple[float, Event]]:
    """The file's timeline. The reader is stopped when that is thrown away."""
    reader, lines = await asyncio.to_thread(_start_reader, data)
    timed = _timed(lines)
    weakref.finalize(timed, reader.kill)
    return timed


def _start_reader(data: bytes) -> tuple[subprocess.Popen, IO[bytes]]:
    try:
        reader = child.start(__name__)
        assert reader.stdin and reader.stdout
        with reader.stdin:
            reader.stdin.write(data)
    except OSError as error:
        raise InputError(f"its reader would not start ({error})") from error
    if (refusal := reader.stdout.readline()) != b"\n":
        reader.stdout.close()
        raise InputError(refusal.decode().strip() or "its reader failed")
    return reader, reader.stdout


async def _timed(lines: IO[bytes]) -> AsyncIterator[tuple[float, Event]]:
    while batch := await asyncio.to_thread(lines.readlines, BATCH_BYTES):
        for line in batch:
            yield _decode(line)


def _write_timeline(data: bytes, out: IO[bytes]) -> None:
    from streams.files import check_length
    from streams.files.smf import read_midi
    from streams.files.timeline import timeline

    try:
        piece = read_midi(TITLE, data)
        check_length(piece)
        timed = timeline(piece)
        first = list(itertools.islice(timed, 1))  # The slow part is over before the music starts.
    except InputError as error:
        out.write(f"{error}\n".encode())
        return
    out.write(b"\n")
    out.writelines(msgspec.json.encode(item) + b"\n" for item in itertools.chain(first, timed))


if __name__ == "__main__":
    _write_timeline(sys.stdin.buffer.read(), sys.stdout.buffer)
