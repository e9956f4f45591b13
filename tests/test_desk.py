"""The operator's requests: files, checkpoints and past performances."""

import base64
import contextlib
import json

import psutil
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from clients import desk
from listener import Title
from tests.harness import TUNE, write_midi
from tests.in_process import until
from tests.operating import controls_of, melody_in, play, run, said_by, send, serving


@contextlib.asynccontextmanager
async def at_desk(state=None, **settings):
    async with serving(state, **settings) as live, connect(f"ws://{live.address}/desk", proxy=None) as connection:
        desk.Archive(live.memory).attend(live.desk)

        async def ask(kind, **fields):
            await connection.send(json.dumps({"type": kind, **fields}))
            file = b""
            while isinstance(message := await connection.recv(), bytes):
                file += message
            return json.loads(message) | ({"file": file} if file else {})

        yield live, ask


@pytest.mark.parametrize(
    ("query", "headers"),
    [("", {}), ("?token=wrong", {}), ("?token=sesame", {"Origin": "http://localhost:1"})],
)
async def test_a_watcher_or_another_site_is_not_admitted(tmp_path, query, headers):
    async with serving(tmp_path, token="sesame") as live:
        with pytest.raises(InvalidStatus, match="403"):
            await connect(f"ws://{live.address}/desk{query}", additional_headers=headers, proxy=None)
        async with connect(f"ws://{live.address}/desk?token=sesame", proxy=None) as connection:
            await connection.send("{")
            assert "not a request" in json.loads(await connection.recv())["error"]


async def test_bad_requests_are_refused_by_name_and_the_desk_goes_on(tmp_path):
    async with at_desk(tmp_path) as (_, ask):
        assert "save_checkpoint" in (await ask("dance"))["error"]
        assert "`name`" in (await ask("save_checkpoint"))["error"]
        assert "up to 64 letters" in (await ask("save_checkpoint", name="../up"))["error"]
        assert "no checkpoint" in (await ask("return_to_checkpoint", name="never"))["error"]
        assert "numbers" in (await ask("export", numbers=["--forget"], format="csv"))["error"]
        assert await ask("checkpoints") == {"result": []}


async def test_a_checkpoint_is_saved_and_returned_to(tmp_path):
    async with at_desk(tmp_path) as (live, ask):
        play(live)
        assert await ask("save_checkpoint", name="before") == {"result": None}
        assert "already" in (await ask("save_checkpoint", name="before"))["error"]
        play(live, [40, 41, 42])
        await ask("return_to_checkpoint", name="before")
        assert melody_in(await live.memory.lessons()) == TUNE
        assert await ask("checkpoints") == {"result": ["before"]}


async def test_performances_are_listed_newest_first_and_exported_as_the_command_does(tmp_path, monkeypatch):
    monkeypatch.setattr(desk, "LISTED_AT_ONCE", 2)
    async with at_desk(tmp_path) as (live, ask):
        for title in ("One", "Two", "Three"):
            send(live, Title(title))
            play(live)
        newer, older = (await ask("performances"))["result"], (await ask("performances", before=2))["result"]
        assert [past["title"] for past in newer["performances"] + older["performances"]] == ["Three", "Two", "One"]
        assert newer["more"] and not older["more"]
        answer = await ask("export", numbers=[1, 3], format="csv", sounds=True)
        assert answer["file"].decode() == run("export", 1, 3, "--sounds", "--state", tmp_path).out
        assert (await ask("export", numbers=[9], format="midi"))["error"].startswith("there is no performance '9'")


@pytest.mark.slow
async def test_an_export_is_ended_when_whoever_asked_for_it_leaves(tmp_path):
    async with at_desk(tmp_path) as (live, _):
        play(live)
        others = set(psutil.Process().children())
        async with connect(f"ws://{live.address}/desk", proxy=None) as leaver:
            await leaver.send(json.dumps({"type": "export", "numbers": [1], "format": "html"}))
            (exporter,) = await until(lambda: set(psutil.Process().children()) - others)
            exporter.suspend()
        await until(lambda: not exporter.is_running())


async def test_a_service_that_stores_nothing_shows_no_recordings():
    async with at_desk() as (_, ask):
        for answer in (await ask("performances"), await ask("export", numbers=[1], format="csv")):
            assert "store nothing" in answer["error"]


async def test_a_file_is_played_under_its_name_and_a_damaged_one_changes_nothing(tmp_path):
    file = write_midi(tmp_path / "tune.mid", TUNE).read_bytes()
    async with at_desk() as (live, ask):
        said = said_by(live)
        assert "error" in await ask("play", title="Torn", file=base64.b64encode(file[:12]).decode())
        assert "at most 1 MB" in (await ask("play", file=base64.b64encode(file + bytes(1 << 20)).decode()))["error"]
        assert not said
        assert await ask("play", title="Whole", file=base64.b64encode(file).decode()) == {"result": None}
        await until(lambda: controls_of(live).playing == controls_of(live).title == "Whole")
