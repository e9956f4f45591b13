"""The piece so far, for a subscriber who comes late."""

import asyncio
import contextlib
import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from listener import Note, Reset, Title, frames
from streams import audience, history, stalls
from streams.background import background
from streams.config import Config, Mqtt
from streams.mqtt.broker import Broker
from streams.mqtt.relay import Relay
from streams.web import server
from streams.web.access import Access
from tests.benchmarks.wire import upgrade
from tests.harness import PATIENCE_S, TUNE
from tests.in_process import running, until
from tests.operating import play, send


@pytest.fixture(autouse=True)
def no_stalls(monkeypatch):
    """These tests play hundreds of notes in one turn of the loop, which a slow machine would take for a stall."""
    monkeypatch.setattr(stalls, "STALL_S", PATIENCE_S)


async def read_to_mark(live, connection):
    """The greeting, and every frame up to one that is sent now."""
    mark = f"mark {live.service.now()}"
    hello, said = json.loads(await connection.recv()), []
    live.service.report("test", True, mark)
    async with asyncio.timeout(PATIENCE_S):
        while (frame := json.loads(await connection.recv())).get("cause") != mark:
            said.append(frame)
    return hello, said


def pitches(said):
    return [frame["pitch"] for frame in said if frame["type"] == "note"]


def assert_unbroken(said):
    counts = {}
    for frame in said:
        counts.setdefault((frame["type"], frame.get("listener")), []).append(frame["seq"])
    assert all(numbers == list(range(numbers[0], numbers[0] + len(numbers))) for numbers in counts.values())


async def test_latecomers_get_what_an_early_subscriber_got_while_the_music_goes_on():
    async with running() as live, contextlib.AsyncExitStack() as stack:
        links = [await stack.enter_async_context(live.connect("?history=1"))]
        for _ in range(4):
            play(live, TUNE * 10, end=False)
            links.append(await stack.enter_async_context(live.connect("?history=1")))
        for _ in range(20):
            play(live, [60], end=False)
            await asyncio.sleep(0)
        send(live, Reset())
        heard = []
        for link in links:
            heard.append([])
            while (message := await link.recv()) and '"type":"reset"' not in message:
                heard[-1].append(json.loads(message))
        assert all(said[1:] == heard[0][1:] for said in heard) and pitches(heard[-1]) == TUNE * 40 + [60] * 20
        assert_unbroken(heard[-1])
        assert heard[-1][0]["piece_began"] == live.frames("note")[0].time and "piece_began" not in heard[0][0]


async def test_history_is_this_piece_alone_with_the_controls_in_force_and_heeds_the_filter():
    async with running() as live:
        play(live, [50, 51])
        send(live, Title("Second"), Reset())
        play(live, TUNE, end=False)
        async with live.connect("?history=1") as late:
            _, said = await read_to_mark(live, late)
        assert pitches(said) == TUNE
        assert [frame["title"] for frame in said if frame["type"] == "controls"] == ["Second"]
        assert_unbroken(said)
        async with live.connect("?history=1&types=note,status") as narrow, live.connect("?history=0") as plain:
            assert [frame["type"] for frame in (await read_to_mark(live, narrow))[1]] == [*["note"] * 10, "status"]
            assert not pitches((await read_to_mark(live, plain))[1])


async def test_past_the_cap_the_oldest_go_and_hello_still_says_when_the_piece_began(monkeypatch):
    monkeypatch.setattr(history, "MAX_HISTORY_BYTES", cap := 4 * history.BLOCK_BYTES)
    async with running() as live:
        play(live, TUNE * 30, end=False)
        async with live.connect("?history=1") as late:
            hello, said = await read_to_mark(live, late)
        assert cap / 2 < len(json.dumps(said, separators=",:")) < 1.05 * cap
        assert pitches(said) == (TUNE * 30)[-len(pitches(said)) :] and said[0]["type"] == "controls"
        assert hello["piece_began"] == live.frames("note")[0].time
        assert_unbroken(said)


async def test_since_spares_a_returning_subscriber_most_of_what_it_has():
    async with running() as live:
        play(live, [60] * 300, end=False)
        left = live.service.zero + live.service.now()
        play(live, TUNE[1:], end=False)
        async with live.connect(f"?history=1&since={left}") as back:
            heard = pitches((await read_to_mark(live, back))[1])
        assert heard[-9:] == TUNE[1:] and len(heard) < 60


@pytest.mark.parametrize("query", ["history=maybe", "history=1&since=noon", "history=1&since=nan"])
async def test_a_bad_wish_is_refused_by_name(query):
    async with running() as live:
        with pytest.raises(InvalidStatus) as refusal:
            await live.connect(f"?{query}")
        assert query.rpartition("=")[2].encode() in refusal.value.response.body


async def test_a_latecomer_who_does_not_read_costs_one_block_and_is_dropped(monkeypatch):
    monkeypatch.setattr(audience, "STALLED_AFTER_S", 0.3)
    async with running() as live:
        play(live, TUNE * 60, end=False)
        hub, port = live.service.hub, int(live.live.address.rpartition(":")[2])
        with socket.socket() as stalled:
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            stalled.connect(("127.0.0.1", port))
            stalled.sendall(upgrade(port, "?history=1"))
            (subscriber,) = await until(lambda: list(hub._places))
            assert await until(subscriber.transport.get_write_buffer_size) < 2 * history.BLOCK_BYTES
            async with live.connect("?history=1") as late:
                assert pitches((await read_to_mark(live, late))[1]) == TUNE * 60
            await until(lambda: not hub.subscribers)


@given(st.lists(st.one_of(st.integers(1, 50_000), st.sampled_from(["reset", "read"])), max_size=60))
def test_a_bookmark_reads_every_message_once_whatever_happens_meanwhile(steps):
    kept, written, read = history.History(), b"", b""
    bookmark, wanted = kept.since(0), frozenset([frames.Reset, frames.Pong])
    for number, step in enumerate(steps):
        if step == "read":
            read += bookmark.read(wanted)
            continue
        stamp = {"seq": number, "time": number, "at": number}
        message = bytes([number]) * (1 if step == "reset" else step)
        kept.add(frames.Reset(**stamp, cause="") if step == "reset" else frames.Pong(**stamp), message)
        written += message
    while not bookmark.at_end:
        read += bookmark.read(wanted)
    assert read == written


async def test_a_relay_keeps_what_it_has_heard_and_knows_when_the_piece_began(broker):
    mqtt = Mqtt(url=broker.url)
    async with running(mqtt=mqtt) as live:
        await until(lambda: live.frames("status", source="mqtt", ok=True))
        send(live, Note(40, releases=True))
        relay = Relay(Broker(mqtt))
        site = server.Site(relay, None, Access(Config()))
        async with background(relay.run()), server.listen(site, "127.0.0.1", 0) as (address,):
            await until(lambda: not relay.fault() and relay.hub.history.piece_began)
            play(live, TUNE, end=False)
            await until(lambda: relay.counts["frames"] >= 4 * len(TUNE))
            async with connect(f"ws://{address}/ws?history=1", proxy=None) as late:
                hello, said = await read_to_mark(live, late)
            assert pitches(said)[-10:] == TUNE and hello["piece_began"] == live.frames("note")[0].time
            send(live, Reset())
            await until(lambda: relay.hub.history.piece_began is None)
            with pytest.raises(InvalidStatus, match="403"):
                await connect(f"ws://{address}/desk", proxy=None)
