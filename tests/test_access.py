"""Who may play by default, behind a proxy and through a broker; and what reaches the terminal."""

import logging
import os
import shutil
import subprocess
import sys

import pytest

from clients import cli
from streams import logs
from streams.config import Config, Mqtt
from streams.web.access import Access
from tests.harness import ROOT, TUNE, Served, eventually, write_midi
from tests.in_process import osc, running, until

NOTE = '{"type": "note", "pitch": 60}'


async def test_a_service_set_up_for_a_proxy_gives_control_only_for_its_token():
    async with running(allow_origins=("https://listener.example",)) as live:
        for headers in ({}, {"X-Forwarded-Host": "listener.example"}, {"Via": "1.1 proxy"}):
            assert not await live.controls(origin="https://listener.example", additional_headers=headers)
            assert not await live.controls(additional_headers=headers)
            assert await live.controls(f"?token={live.live.token}", additional_headers=headers)
        live.packet(osc("/note", 60))
        await until(live.struck)


async def test_a_page_on_this_machine_needs_no_token_but_any_sign_of_a_proxy_does():
    async with running(allow_origins=("http://localhost:8000",)) as live:
        assert await live.controls(origin="http://localhost:8000")
        signs = "Forwarded X-Forwarded-For x-forwarded-host X-Forwarded-Proto Via X-Real-IP CF-Connecting-IP"
        assert not any([await live.controls(additional_headers={sign: "a"}) for sign in signs.split()])


@pytest.mark.parametrize(
    ("settings", "opened", "plays"),
    [
        ({}, None, True),
        ({}, False, False),
        ({"token": "open-sesame"}, None, False),
        ({"token": "open-sesame"}, True, True),
        ({"host": "0.0.0.0"}, None, False),
        ({"allow_origins": ("null",)}, None, False),
    ],
)
def test_when_the_broker_may_play(settings, opened, plays):
    assert Access(Config(mqtt=Mqtt("localhost", input=opened), **settings)).broker_may_play == plays


@pytest.mark.parametrize(("options", "pitch"), [((), 70), (("--mqtt-input", "on"), 60)])
def test_with_a_token_the_broker_gets_frames_and_plays_only_if_named(broker, options, pitch):
    with (
        Served("--midi", "none", "--mqtt", broker.url, *options, env={"LISTENER_TOKEN": "open-sesame"}) as service,
        broker.client("listener/in", "listener/frames/sound") as client,
    ):
        eventually(lambda: "mqtt: connected" in service.output)
        assert ("--mqtt-input on" in service.output) == (not options)
        client.publish("listener/in", NOTE)
        assert client.next().topic == "listener/in"
        if not options:
            service.osc("/note", 70)
        assert f'"pitch":{pitch}' in client.next().payload.decode()


def test_an_escape_code_in_a_name_is_shown_as_text(tmp_path, capfd):
    name = str(tmp_path / "a\x1b]0;title\x07\x9b2J")
    assert cli.main(["analyze", f"{name}.mid"]) == 1
    assert cli.main(["analyze", write_midi(f"{name}.mid", TUNE), "--format", "csv"]) == 0
    with pytest.raises(SystemExit):
        cli.main(["ports", name])
    with logs.to_standard_error():
        logging.getLogger("listener").info("Playing %s\nforged", name)
    printed = "".join(capfd.readouterr())
    assert printed.count(r"a\x1b]0;title\x07\x9b2J") > 4 and "\nforged" not in printed
    assert not set(printed) & set("\x1b\x07\x9b")


def test_kernels_compile_where_neither_the_install_nor_home_can_be_written(tmp_path):
    """Files stand where the folders would go, since permissions do not stop root."""
    for package in ("listener", "clients"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [path.parent for path in tmp_path.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    (tmp_path / "clients" / "commands" / "schema.py").write_text(
        "from listener.hearing.clock import _grid_evidence\nrun = lambda options: print(_grid_evidence(0.0, 0.5))"
    )
    environment = {"HOME": os.devnull, "PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    arguments = [sys.executable, "-m", "clients", "schema"]
    result = subprocess.run(arguments, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "1.2\n" and "NUMBA_CACHE_DIR" in result.stderr, result.stderr
