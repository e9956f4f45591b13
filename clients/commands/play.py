import argparse
import asyncio
import contextlib

from clients.client import Client, Lost
from clients.complaints import complain
from clients.options import service_url
from listener import frames
from listener.errors import InputError
from listener.events import Panic, Reset
from streams import files
from streams.files.piece import Piece
from streams.player import paced


async def _play(pieces: list[Piece], options: argparse.Namespace) -> None:
    async with Client(service_url(options), ["hello"], options.token) as client:
        hello = await anext(aiter(client))
        if not isinstance(hello, frames.Hello):
            raise ConnectionError(hello.cause if isinstance(hello, Lost) else hello)
        if not hello.control:
            raise InputError("this service lets strangers watch but not play; give its token with --token")
        try:
            for piece in pieces:
                seconds = float(piece.seconds(piece.notes["end"].max(initial=0))) / options.speed
                print(f"Playing {piece.name}: {len(piece.notes)} notes, {seconds:.0f} s. Ctrl-C stops.", flush=True)
                await client.send(Reset())
                async for event in paced(piece, options.speed):
                    await client.send(event)
        finally:
            with contextlib.suppress(OSError):
                await client.send(Panic())


def run(options: argparse.Namespace) -> None:
    pieces = files.read(options.file)
    for warning in pieces[0].warnings:
        complain(f"{options.file}: {warning}")
    try:
        asyncio.run(_play(pieces, options))
    except ConnectionError as error:
        raise InputError(
            f"no service answers at {service_url(options).partition('?')[0]} ({error}); start one with `listener serve`"
        ) from error
