import argparse
import asyncio
import contextlib

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from clients.cli import complain, service_url
from listener.errors import InputError
from listener.events import Panic, Reset
from streams import files
from streams.decoding import to_json
from streams.files.piece import Piece
from streams.files.timeline import timeline
from streams.player import paced


async def _play(pieces: list[Piece], url: str, speed: float) -> None:
    async with connect(f"{url}?types=hello", compression=None, proxy=None) as service:
        try:
            for piece in pieces:
                seconds = float(piece.seconds(piece.notes["end"].max(initial=0))) / speed
                print(f"Playing {piece.name}: {len(piece.notes)} notes, {seconds:.0f} s. Ctrl-C stops.", flush=True)
                await service.send(to_json(Reset()), text=True)
                async for event in paced(timeline(piece), speed):
                    await service.send(to_json(event), text=True)
        finally:
            with contextlib.suppress(WebSocketException):
                await service.send(to_json(Panic()), text=True)


def run(options: argparse.Namespace) -> None:
    pieces, url = files.read(options.file), service_url(options)
    for warning in pieces[0].warnings:
        complain(f"{options.file}: {warning}")
    try:
        asyncio.run(_play(pieces, url, options.speed))
    except (OSError, WebSocketException) as error:
        raise InputError(f"no service answers at {url} ({error}); start one with `listener serve`") from error
