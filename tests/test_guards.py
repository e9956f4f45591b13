"""Each guard from both sides, and the signs of life that an operator relies on. Everything stays on loopback."""

import json
import socket
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pythonosc.osc_message_builder import build_msg
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.http11 import Request

from clients.terminal import PAGE
from listener import Note, frames
from streams import service as service_module
from streams.config import Config
from streams.service import Service
from streams.web import server
from streams.web.access import Access
from tests.harness import TUNE, Served, command, eventually, listener_of, write_midi

MONO = ("--midi", "none", "--texture", "mono")


def request(path="/ws", **headers):
    return Request(path, Headers({name.replace("_", "-"): value for name, value in headers.items()}))


def test_other_sites_are_refused_until_one_setting_admits_them():
    with Served(*MONO, "--allow-origin", "https://Mine.example/") as service:
        for origin in ("https://mine.example", service.page[:-1]):
            with service.subscribe(origin=origin) as client:
                assert client.hello["listeners"]
        for origin in ("https://mine.example.evil.example", "http://mine.example", "null", "http://127.0.0.1:1"):
            with pytest.raises(InvalidStatus, match="403"), service.subscribe(origin=origin):
                pass
        eventually(lambda: "--allow-origin 'http://mine.example'" in service.output)
        assert [service.get("", Host=host)[0] for host in ("rebound.example", "localhost", "mine.example")] == [
            403,
            200,
            200,
        ]


def test_opening_to_a_network_makes_a_token_and_admits_addresses_but_not_strange_names():
    access = Access(Config(host="0.0.0.0"))
    assert len(access.token) > 20 and access.token != Access(Config(host="0.0.0.0")).token
    assert not access.controls(request(Host="localhost")) and access.controls(
        request(f"/ws?token={access.token}", Host="localhost")
    )
    assert access.refusal(request(Host="192.0.2.1:8765"), True) is None and access.refusal(
        request(Host="rebound.example"), True
    )


def test_watchers_cannot_play_or_disturb_and_the_token_stays_secret(tmp_path):
    with (
        Served(*MONO, env={"LISTENER_TOKEN": "open-sesame"}) as service,
        service.subscribe("?token=open-sesame") as operator,
    ):
        with service.subscribe("?token=guess-\N{SNOWMAN}".encode("ascii", "ignore").decode()) as stranger:
            stranger.send("reset")
            assert "can only watch" in stranger.next("error")["cause"]
            operator.send("note", pitch=60)
            assert stranger.next("note")["pitch"] == operator.next("note")["pitch"] == 60
            with pytest.raises(ConnectionClosed, match="messages a second"):
                for _ in range(100):
                    stranger.send("ping")
                    stranger.next("pong")
        with service.subscribe() as stranger, pytest.raises(ConnectionClosed, match="too big"):
            stranger.connection.send("x" * 5000)
            stranger.next("error")
        tune = write_midi(tmp_path / "a.mid", TUNE, 10)
        assert "--token" in command("play", tune, "--port", service.port).stderr
        assert not {"error", "reset"} & {frame["type"] for frame in operator.seen}
        assert command("play", tune, "--port", service.port, "--token", "open-sesame").returncode == 0
        assert "open-sesame" not in service.output + json.dumps(operator.seen) + service.get("metrics")[1]


@pytest.mark.parametrize(("options", "kind"), [((), "error"), (("--osc-sender", "127.0.0.2"), "note")])
def test_osc_is_taken_only_from_allowed_senders(options, kind):
    with (
        Served(*MONO, *options) as service,
        service.subscribe("?types=note,error") as client,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):
        sender.bind(("127.0.0.2", 0))
        sender.sendto(build_msg("/note", [60]).dgram, ("127.0.0.1", service.osc_port))
        assert client.next()["type"] == kind


def test_no_path_reaches_the_disk(served):
    assert [
        served.get(path)[0] for path in ("../../pyproject.toml", "..%2f..%2fLICENSE", "/etc/passwd", "frames.d.ts")
    ] == [404] * 4


def test_message_limits_from_both_sides(served):
    with served.subscribe("?types=note,error") as client:
        for size, kind in ((65536, "note"), (65537, "error")):
            client.connection.send('{"type": "note", "pitch": 60}'.ljust(size))
            assert client.next()["type"] == kind
        for count, kind in ((1025, "error"), (1024, "note")):
            client.connection.send(json.dumps([{"type": "note", "pitch": 60}] * count))
            assert client.next()["type"] == kind


def test_a_client_that_vanishes_leaves_no_key_down(served):
    with served.subscribe() as watcher:
        with served.subscribe() as player:
            player.send("note", pitch=60, releases=True)
        assert watcher.next("sound", velocity=0)["time"] - watcher.seen[2]["time"] < 2


def test_a_flood_is_counted_but_does_not_fill_the_log(served):
    with served.subscribe("?types=note") as client:
        for _ in range(3):
            client.connection.send(json.dumps([{}] * 1000))
        client.send("note", pitch=60)
        client.next("note")
        metrics = served.get("metrics")[1]
    values = {
        sample.name: sample.value for family in text_string_to_metric_families(metrics) for sample in family.samples
    }
    assert (values["listener_refusals_total"], values["listener_events_total"], values["listener_up"]) == (3000, 1, 1)
    assert 10 < served.output.count("refused") < 60


def said_by(service):
    said = []
    service.followers.append(lambda batch: said.extend(frame for frame, _ in batch))
    return said


async def test_the_rate_limit_from_both_sides(monkeypatch):
    monkeypatch.setattr(service_module, "EVENT_BURST", 100)
    service = Service(listener_of(texture="mono"))
    service.now, said = lambda: 1.0, said_by(service)
    for _ in range(101):
        service.take(Note(60), "osc")
    assert [frame.type for frame in said if frame.type in ("note", "error")] == ["note"] * 100 + ["error"]


async def test_the_connection_limit_leaves_room_for_the_operator(monkeypatch):
    from websockets.asyncio.client import connect

    monkeypatch.setattr(server, "MAX_CONNECTIONS", 2)
    site = server.Site(Service(listener_of()), PAGE, Access(Config(token="open-sesame")))
    async with server.listen(site, "127.0.0.1", 0) as (address,):
        url = f"ws://{address}/ws"
        async with connect(url, proxy=None), connect(url, proxy=None), connect(f"{url}?token=open-sesame", proxy=None):
            with pytest.raises(InvalidStatus, match="503"):
                await connect(url, proxy=None)


async def test_a_bug_starts_a_new_piece_and_health_fails_if_that_is_not_enough(monkeypatch):
    def fail(*arguments):
        raise RuntimeError("a bug")

    service = Service(listener_of(texture="mono"))
    said = said_by(service)
    with monkeypatch.context() as patch:
        patch.setattr("listener.melody.voice.Voice.answer", fail)
        service.take(Note(60), "osc")
        assert service.fault() is None and isinstance(said[0], frames.Reset)
        patch.setattr("listener.melody.voice.Voice.start_piece", fail)
        service.take(Note(60), "osc")
        assert (
            server.Site(service, PAGE, Access(Config())).route(None, request("/health", Host="localhost")).status_code
            == 503
        )


async def test_a_change_of_the_wall_clock_moves_nothing(monkeypatch):
    service = Service(listener_of(texture="mono"))
    said = said_by(service)
    for wall in (0.0, 4e9):
        monkeypatch.setattr(time, "time", lambda: wall)  # noqa: B023
        service.take(Note(60), "osc")
    assert all(frame.time < 60 and frame.type != "reset" for frame in said) and service.fault() is None
