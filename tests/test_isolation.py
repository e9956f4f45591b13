"""No input holds the loop. Work is counted in turns of the loop here; tests.benchmarks.stalls times it."""

import asyncio
import contextlib
import json
import tracemalloc

import psutil
import pytest
from websockets.asyncio.server import ServerConnection

from listener import Note
from streams import decoding, inlet
from streams.config import Mqtt
from streams.inlet import Inlet
from streams.osc import packets
from streams.web import connection
from tests.harness import TUNE, write_midi
from tests.in_process import HOURS_28, bundle, osc, running, until


@contextlib.contextmanager
def work_per_turn(service):
    """Yields a list of the events and refusals that each turn of the loop has brought."""
    loop, work, done = asyncio.get_running_loop(), [], 0

    def count():
        nonlocal done, turn
        total = service.counts["events"] + service.counts["refusals"]
        work.extend([total - done] if total > done else [])
        done, turn = total, loop.call_soon(count)

    turn = loop.call_soon(count)
    try:
        yield work
    finally:
        turn.cancel()


@pytest.mark.parametrize(
    "messages",
    [[osc("/chord", "Am7")] * 900, [osc("/note", 60), osc("/reset")] * 100, [osc("/nothing")] * 300],
    ids=["chords", "resets", "refusals"],
)
async def test_a_bundle_is_heard_one_message_a_turn(messages):
    async with running() as live:
        with work_per_turn(live.service) as work:
            live.packet(bundle(*messages))
            await until(lambda: sum(work) == len(messages))
    assert max(work) == 1


async def test_another_input_overtakes_a_bundle_and_the_bundle_keeps_its_order():
    async with running() as live, live.connect("?types=error") as other:
        live.packet(bundle(*[osc("/note", pitch) for pitch in TUNE * 50]))
        live.packet(osc("/note", 30))
        await other.send(json.dumps({"type": "note", "pitch": 100}))
        await until(lambda: 30 in live.struck())
    struck = live.struck()
    assert struck.index(100) < 20 and [pitch for pitch in struck if pitch != 100] == [*TUNE * 50, 30]


def test_a_bundles_messages_are_read_only_as_they_are_heard(monkeypatch):
    read = []
    monkeypatch.setattr(packets, "_read", lambda data, real=packets._read: read.append(data) or real(data))
    assert next(iter(packets.messages(bundle(*[osc("/note", 60)] * 1000)))).arguments == [60] and len(read) == 1


@pytest.mark.parametrize(
    ("inner", "heard"),
    [(osc("/note", 60), 1024), (bundle(osc("/note", 60)), 1024), (bundle(), 0)],
    ids=["messages", "bundles", "empty bundles"],
)
def test_the_limit_on_a_bundle_from_both_sides(inner, heard):
    assert [message.arguments for message in packets.messages(bundle(*[inner] * 1024))] == [[60]] * heard
    (refusal,) = packets.messages(bundle(*[inner] * 1025))
    assert "at most 1024 messages" in str(refusal)


@pytest.mark.parametrize(("size", "refused"), [(8176, False), (8180, True)])
def test_the_limit_on_one_osc_message_from_both_sides(size, refused):
    (message,) = packets.messages(osc("/blob", bytes(size)))
    assert ("at most 8192 bytes" in str(message)) == refused


@pytest.mark.parametrize(("notes", "count"), [(1024, 1024), (1025, 1), (32_000, 1)])
def test_raw_midi_has_the_limit_of_any_message(notes, count):
    for message in (raw := bytes([0x90, *[60, 0] * notes]), json.dumps({"type": "midi", "bytes": [*raw[:4000]]})):
        found = list(decoding.Decoder().message(message))
        assert len(found) == count and (count > 1 or "at most 1024 events" in str(found[0]))


async def test_a_backlog_is_bounded_and_a_fault_does_not_strand_it(monkeypatch):
    def faulty():
        yield None
        raise RuntimeError("a bug")

    monkeypatch.setattr(inlet, "MAX_BACKLOG_BYTES", 10_000)
    asyncio.get_running_loop().set_exception_handler(lambda loop, problem: None)
    async with running() as live:
        way_in = Inlet(live.service, "test")
        way_in.offer(faulty())
        for pitch in range(60, 65):
            way_in.offer([Note(pitch, releases=True)], 3000)
        way_in.leave()
        await way_in.idle.wait()
    assert live.struck() == live.stopped() == [60, 61, 62] and len(live.frames("error")) == 2


async def test_a_huge_mqtt_payload_is_refused_without_being_kept(broker):
    async with running(mqtt=Mqtt(broker.url)) as live:
        await until(lambda: any(status.source == "mqtt" for status in live.service.hello(False).statuses))
        tracemalloc.start()
        for payload in ("head -c 50000000 /dev/zero", r"printf '\220\74\120\76\120'"):
            line = f"{payload} | mosquitto_pub -h 127.0.0.1 -p {broker.port} -t listener/in -q 1 -s"
            await (await asyncio.create_subprocess_shell(line)).wait()
        await until(lambda: live.struck() == [60, 62])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 10e6 and "at most 65536 bytes" in live.frames("error")[0].cause


@pytest.mark.slow
async def test_a_dropped_file_is_read_by_a_process_that_ends_with_it(tmp_path):
    def readers():
        found = []
        for child in psutil.Process().children():
            with contextlib.suppress(psutil.Error):
                found += [child] if "streams.dropped_file" in child.cmdline() else []
        return found

    async with running() as live, live.connect("?types=error") as page:
        await page.send(HOURS_28)
        await until(live.struck)
        (reader,) = readers()
        await page.send(write_midi(tmp_path / "a.mid", TUNE, 10).read_bytes())
        await until(lambda: live.struck() == [60, *TUNE] and not reader.is_running() and not readers())
        await page.send(b"MThd")
        assert "not a MIDI file" in (await until(lambda: live.frames("error")))[0].cause


async def test_a_flood_of_websocket_frames_is_parsed_a_little_at_a_time(monkeypatch):
    parsed, parse = [], ServerConnection.data_received
    monkeypatch.setattr(ServerConnection, "data_received", lambda *call: parsed.append(len(call[1])) or parse(*call))
    async with running() as live, live.connect("?types=pong") as client:
        release = bytes([0x82, 0x83, 0, 0, 0, 0, 0x90, 60, 0])
        client.transport.write(release * 5000)
        await client.send(bytes([0x90, 62, 80]))
        await until(live.struck)
        assert max(parsed) == connection.BYTES_PER_TURN and live.service.counts["events"] == 5001


async def test_a_watcher_that_pings_and_never_reads_is_cut_off(monkeypatch):
    monkeypatch.setattr(connection, "MAX_UNSENT_BYTES", 10_000)
    async with running(token="open-sesame") as live, live.connect(close_timeout=0) as watcher:
        await watcher.recv()
        watcher.transport.pause_reading()
        watcher.transport.write((bytes([0x89, 0x80 | 125, 0, 0, 0, 0]) + bytes(125)) * 50_000)
        await until(lambda: not live.service.hub.subscribers)
