"""Outages that the broker does not see at once, and the timing of what is published."""

import asyncio
import contextlib
import json

from listener import Note
from streams.config import Mqtt
from streams.mqtt.broker import Broker
from streams.mqtt.link import MqttLink
from streams.service import Service
from tests.harness import TUNE, listener_of
from tests.in_process import running, until


@contextlib.asynccontextmanager
async def cable_to(broker):
    """Yields a url and, for each connection, our end and the broker's. Closing one end leaves the other open."""
    ends = []

    async def copy(reader, writer):
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def join(our_reader, ours):
        brokers_reader, brokers = await asyncio.open_connection("127.0.0.1", broker.port)
        ends.append((ours, brokers, brokers_reader))
        await asyncio.gather(copy(our_reader, brokers), copy(brokers_reader, ours))

    server = await asyncio.start_server(join, "127.0.0.1", 0)
    yield f"mqtt://127.0.0.1:{server.sockets[0].getsockname()[1]}", ends
    server.close()
    for ours, brokers, _ in ends:
        ours.close(), brokers.close()


def is_connected(live):
    return any(status.source == "mqtt" and status.ok for status in live.service.hello(False).statuses)


async def test_a_new_connection_ends_the_old_one_and_its_keys_are_let_go(broker):
    async with cable_to(broker) as (url, ends), running(mqtt=Mqtt(url)) as live:
        await until(lambda: is_connected(live))
        with broker.client("nothing") as client:
            client.publish("listener/in", bytes([0xB0, 64, 127, 0x90, 60, 80]))
            await until(live.struck)
        ours, _, from_broker = ends[0]
        ours.close()
        await until(lambda: len(ends) == 2 and is_connected(live))
        await asyncio.sleep(0.1)
        assert from_broker.at_eof() and live.stopped() == [60]
        with broker.client("listener/status") as client:
            assert client.next().payload == b"online"


async def test_an_earlier_runs_last_will_is_put_right(broker):
    async with running(mqtt=Mqtt(broker.url)) as live:
        await until(lambda: is_connected(live))
        with broker.client("listener/status") as client:
            client.publish("listener/status", "offline", 1, retain=True)
            said = [(await asyncio.to_thread(client.next)).payload for _ in range(3)]
    assert said == [b"online", b"offline", b"online"]


async def test_the_link_stops_at_whatever_moment_of_publishing_it_is_asked_to(broker):
    for turns in range(8):
        link = MqttLink(Service(listener_of()), Broker(Mqtt(broker.url)), takes_input=False)
        task = asyncio.create_task(link.run())
        await until(lambda link=link: link.connected)
        for _ in range(20):
            link.publish("lamp", "1")
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        stopped, _ = await asyncio.wait([task], timeout=5)
        task.cancel()
        assert stopped


@contextlib.asynccontextmanager
async def linked(broker):
    """Yields a service, its link, and a client that is sent its `note` frames."""
    service = Service(listener_of(texture="mono"))
    link = MqttLink(service, Broker(Mqtt(broker.url)), takes_input=False)
    task = asyncio.create_task(link.run())
    with broker.client("listener/frames/note") as client:
        await until(lambda: link.connected and not link._client.is_behind)
        yield service, link, client
    task.cancel()


async def test_a_notes_answer_reaches_the_broker_without_a_turn_of_the_loop(broker):
    async with linked(broker) as (service, _, client):
        service.take(Note(61), "test")
        assert json.loads(client.next().payload)["pitch"] == 61


async def test_a_broker_that_stops_reading_gets_every_answer_in_order_when_it_goes_on(broker, monkeypatch):
    monkeypatch.setattr("streams.mqtt.link.STALE_S", 60)
    async with linked(broker) as (service, link, client):
        with broker.frozen():
            link.publish("filling", bytes(8 << 20))
            for pitch in TUNE:
                service.take(Note(pitch), "test")
            assert link._client.is_behind
        assert [json.loads((await asyncio.to_thread(client.next)).payload)["pitch"] for _ in TUNE] == TUNE
