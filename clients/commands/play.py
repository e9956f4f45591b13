import argparse
import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import quote

import trained
from clients.client import Client, Lost
from clients.complaints import complain
from clients.options import service_url
from listener import frames
from listener.errors import InputError
from listener.events import Panic, Reset, Title
from streams import files
from streams.files.piece import Piece
from streams.player import paced


async def _send(pieces: list[Piece], client: Client, speed: float) -> None:
    for piece in pieces:
        seconds = float(piece.seconds(piece.notes["end"].max(initial=0))) / speed
        print(f"Playing {piece.name}: {len(piece.notes)} notes, {seconds:.0f} s. Ctrl-C stops.", flush=True)
        await client.send(Reset())
        async for event in paced(piece, speed):
            await client.send(event)


async def _until_stopped(said: AsyncIterator[object]) -> None:
    shown = False
    async for frame in said:
        if isinstance(frame, frames.Hello):  # Each connection shows it anew.
            shown = False
        elif isinstance(frame, frames.Controls):
            if shown and not frame.playing:
                print("Stopped by the service's operator.")
                return
            shown = bool(frame.playing)


async def _play(pieces: list[Piece], options: argparse.Namespace) -> None:
    url, title = service_url(options), Title.shortened(Path(options.file).stem).name or "a file"
    async with Client(
        f"{url}{'&' if '?' in url else '?'}playing={quote(title)}", ["controls"], options.token
    ) as client:
        hello = await anext(said := aiter(client))
        if not isinstance(hello, frames.Hello):
            raise ConnectionError(hello.cause if isinstance(hello, Lost) else hello)
        if not hello.control:
            raise InputError("this service lets strangers watch but not play; give its token with --token")
        tasks = [asyncio.create_task(job) for job in (_send(pieces, client, options.speed), _until_stopped(said))]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            with contextlib.suppress(OSError):
                await client.send(Panic())


def run(options: argparse.Namespace) -> None:
    # Only sound needs the models, which take a second to load.
    pieces = (
        trained.read(options.file, options.instrument) if files.is_audio(options.file) else files.read(options.file)
    )
    for warning in pieces[0].warnings:
        complain(f"{options.file}: {warning}")
    try:
        asyncio.run(_play(pieces, options))
    except ConnectionError as error:
        raise InputError(
            f"no service answers at {service_url(options).partition('?')[0]} ({error}); start one with `listener serve`"
        ) from error
