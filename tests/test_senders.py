"""Each input owns its keys and pedals, and they go when it goes."""

import asyncio
import json
import signal
import time

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clients.client import Client
from listener import Control, Leave, Note, events
from streams import decoding, player
from streams.stalls import CATCH_UP_S, STALL_S
from tests.harness import TUNE, heard, listener_of
from tests.in_process import osc, running, until


def stops(timed):
    return [(sound.time, sound.pitch) for sound in heard([*timed, (40, Leave())], "sound") if not sound.velocity]


def key(pitch, velocity, sender, channel=1):
    return Note(pitch, velocity, channel, releases=True, sender=sender)


def test_a_pedal_holds_only_its_own_senders_notes():
    timed = [(0, Control(64, 127, sender="a")), (1, key(60, 80, "a")), (1, key(62, 80, "b"))]
    timed += [(2, key(60, 0, "a")), (2, key(62, 0, "b")), (3, Control(64, 0, sender="b")), (4, Leave(sender="a"))]
    assert stops(timed) == [(2, 62), (4, 60)]


def test_two_senders_can_hold_one_key():
    timed = [(0, key(60, 80, "a")), (1, key(60, 80, "b")), (2, Control(123, 0, sender="a")), (5, key(60, 0, "b"))]
    assert stops(timed) == [(2, 60), (5, 60)]


def test_one_senders_releases_promise_nothing_for_another():
    timed = [(0, Note(60, sender="a")), (1, Note(60, 0, sender="a")), (2, Note(62, sender="b"))]
    assert stops(timed) == [(1, 60), (5, 62)]


def test_an_mpe_zone_is_its_senders_alone_and_goes_with_it():
    timed = [(0, Control(number, value, sender="a")) for number, value in ((101, 0), (100, 6), (6, 15))]
    timed += [(1, key(60, 80, "a", 10)), (1, key(61, 80, "b", 10)), (2, Leave(sender="a")), (3, key(62, 80, "a", 10))]
    assert [sound.drum for sound in heard(timed, "sound") if sound.velocity] == [False, True, True]


def playing(sender, channel):
    notes = st.builds(key, st.integers(60, 62), st.sampled_from([0, 80]), st.just(sender), st.just(channel))
    pedals = st.builds(
        Control, st.sampled_from([64, 66, 120, 121, 123]), st.sampled_from([0, 127]), sender=st.just(sender)
    )
    return notes | pedals | st.just(Leave(sender=sender))


@given(st.lists(playing("a", 1) | playing("b", 1), max_size=30))
def test_the_sounds_of_two_senders_are_those_of_each_alone(played):
    timed = [(index / 20, event) for index, event in enumerate(played)]
    timed += [(2, Leave(sender="a")), (2, Leave(sender="b"))]

    def sounds(senders):
        own = [(time, event) for time, event in timed if event.sender in senders]
        return [(sound.time, sound.pitch, sound.velocity) for sound in heard(own, "sound")]

    assert sorted(sounds("ab")) == sorted(sounds("a") + sounds("b"))


async def test_a_client_that_leaves_with_the_pedal_down_takes_only_its_own_notes():
    async with running() as live, live.connect() as staying:
        await staying.send(bytes([0xB0, 64, 127, 0x90, 60, 80, 60, 0]))
        async with live.connect() as leaving:
            await leaving.send(bytes([0xB0, 64, 127, 0x90, 62, 80, 62, 0, 64, 80]))
            await until(lambda: len(live.struck()) == 3)
            assert not live.stopped()
        assert await until(live.stopped) == [62, 64]


async def test_a_page_lets_go_of_one_keyboard_and_cannot_name_anothers():
    async with running() as live, live.connect() as page, live.connect() as other:
        for sender, pitch in (("left", 60), ("right", 62)):
            await page.send(json.dumps({"type": "midi", "bytes": [0xB0, 64, 127, 0x90, pitch, 80], "sender": sender}))
        await until(lambda: len(live.struck()) == 2)
        for name in ("right", "websocket 1/right", "../websocket 1/right"):
            await other.send(json.dumps({"type": "leave", "sender": name}))
        await other.send(json.dumps({"type": "note", "pitch": 70, "releases": True}))
        await until(lambda: 70 in live.struck())
        await page.send(json.dumps({"type": "leave", "sender": "left"}))
        assert await until(live.stopped) == [60]


async def test_the_events_as_taken_give_the_same_frames_again():
    async with running() as live:
        taken = []
        live.service.on_event.append(lambda event, now, source: taken.append(msgspec.json.encode((now, event))))
        async with live.connect() as first, live.connect() as second:
            await first.send(bytes([0xB0, 64, 127]))
            for pitch in TUNE:
                for connection in (first, second):
                    await connection.send(bytes([0x90, pitch, 80, pitch, 0]))
                live.packet(osc("/note", pitch + 12, 80))
                await asyncio.sleep(0.01)
        await until(lambda: len(live.stopped()) >= 2 * len(TUNE))
    timed = [msgspec.json.decode(line, type=tuple[float, events.Event]) for line in taken]
    again = list(listener_of(texture="mono").perform(timed, tail=0))[1:]
    assert len(again) > 100 and again == [frame for frame in live.said if frame.type != "status"][: len(again)]


@pytest.mark.parametrize(
    ("messages", "pitches"),
    [
        ([[144, 60, 80], [49, 50], [64, 80, 65, 80]], [60, 49, 64, 65]),
        ([[144], [91, 93], [123, 125], [60], [80, 145, 61], [80]], [91, 123, 60, 61]),
        ([[144, 60, 80], b'{"type": "note", "pitch": 61}', [62, 80]], [60, 61, 62]),
        ([[144, 60, 80], b' [ {"type": "note", "pitch": 61'], [60, None]),
        ([b'\xef\xbb\xbf{"type": "note", "pitch": 61}'], [61]),
        ([[49, 50]], [None]),
    ],
)
def test_running_status_runs_on_from_one_message_to_the_next(messages, pitches):
    decoder = decoding.Decoder()
    found = [decoded for message in messages for decoded in decoder.message(bytes(message))]
    assert [getattr(decoded, "pitch", None) for decoded in found] == pitches


async def test_a_client_that_only_sends_finds_the_service_again():
    async with running() as first:
        client = Client(first.url)
        await client.send(Note(60))
        await until(first.struck)
    async with client:
        await until(client._link.reader.done)
        with pytest.raises(ConnectionError):
            await client.send(Note(61))
        async with running(port=int(first.live.address.rpartition(":")[2])) as second:
            await client.send(Note(62))
            assert await until(second.struck) == [62]


async def test_a_client_that_does_not_read_keeps_only_the_latest_frames(monkeypatch):
    monkeypatch.setattr("clients.client.MAX_UNREAD", 50)
    async with running() as live, Client(live.url, ["note"]) as client:
        for pitch in [*TUNE * 10, 90]:
            await client.send(Note(pitch))
        await until(lambda: client._link._unread and b'"pitch":90' in client._link._unread[-1])
        items = aiter(client)
        assert [(await anext(items)).type, (await anext(items)).seq] == ["hello", 52]


def test_notes_that_pile_up_while_the_service_is_suspended_are_not_a_chord(served):
    with served.subscribe() as client:
        client.send("note", pitch=40, releases=True)
        client.next("note")
        served.process.send_signal(signal.SIGSTOP)
        for pitch in TUNE:
            served.osc("/note", pitch)
            client.send("note", pitch=pitch)
        client.send("note", pitch=40, velocity=0, releases=True)
        time.sleep(STALL_S + CATCH_UP_S)
        served.process.send_signal(signal.SIGCONT)
        assert "stood still" in client.next("status", source="timing", ok=False)["cause"]
        assert "20 notes" in client.next("status", source="timing", ok=True)["cause"]
        served.osc("/note", 90)
        client.next("sound", pitch=90)
    sounds = [(frame["pitch"], frame["velocity"]) for frame in client.seen if frame["type"] == "sound"]
    assert sounds == [(40, 80), (40, 0), (90, 80)]


async def test_a_file_pauses_with_its_player(monkeypatch):
    async def timed():
        for index in range(3):
            yield index * 0.1, Note(60)

    monkeypatch.setattr(player, "STALL_S", 0.05)
    times = []
    async for _ in player.paced(timed()):
        times.append(time.perf_counter())
        time.sleep(0.3 if len(times) == 1 else 0)
    assert times[2] - times[1] > 0.05
