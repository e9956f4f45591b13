"""Changing the show while it plays: from the settings file, and from the desk."""

import contextlib
import json

import pytest
from websockets.asyncio.client import connect

import trained
from listener import Note
from streams import config_file, reloading
from streams.assembly import open_service
from tests.in_process import Running, until
from tests.lighting import node, showing

BASICS = 'port = 0\nosc_port = 0\nmidi = "none"\nrecord = false\ntexture = "mono"\nnew_piece_after = 600\n'
FLARE = '[[trigger]]\nname = "flare"\nsignal = "pitch"\nthreshold = 70\n'


def pitch_on(channel, lights, protocol="artnet"):
    return f'[[output]]\nsignal = "pitch"\nrange = [0, 255]\n{protocol} = "{lights.address}"\nchannel = {channel}\n'


class Edited(Running):
    async def save(self, text):
        """The status that it brings."""
        told = len(self.frames("status", source="settings"))
        self.path.write_text(text)
        return (await until(lambda: self.frames("status", source="settings")[told:]))[0]


@pytest.fixture
def edited(tmp_path, monkeypatch):
    monkeypatch.setattr(reloading, "LOOK_EVERY_S", 0.02)
    path = tmp_path / "show.toml"
    file = reloading.SettingsFile(path, lambda: config_file.validated(config_file.read(str(path)), str(path)))

    @contextlib.asynccontextmanager
    async def opened(text):
        path.write_text(BASICS + text)
        async with open_service([trained.load("default")], file.read(), settings_file=file) as live:
            service = Edited(live)
            service.path = path
            yield service

    return opened


async def test_a_saved_file_changes_triggers_and_outputs_and_nothing_else(edited):
    async with node() as lights, edited(pitch_on(1, lights) + pitch_on(2, lights)) as service:
        service.service.take(Note(60), "osc")
        await until(lambda: lights.shows(1, 60, 60, 0))
        lit, expected = len(lights.packets), service.service.listener.expectations()
        status = await service.save(BASICS + FLARE + pitch_on(1, lights) + pitch_on(3, lights))
        await until(lambda: lights.shows(1, 60, 0, 60))
        assert status.ok and set(lights.history(1)[lit:]) == {60}
        assert service.service.listener.expectations() == expected and not service.frames("reset")
        service.service.take(Note(72), "osc")
        await until(lambda: lights.shows(1, 72, 0, 72) and service.frames("trigger", name="flare"))
        assert service.service.hello(False).settings["trigger"][0]["name"] == "flare"


async def test_a_faulty_file_is_reported_with_its_key_and_the_show_goes_on(edited):
    async with node() as lights, edited(pitch_on(1, lights)) as service:
        faults = {
            pitch_on(600, lights): "show.toml: output 1, channel: Expected `int` <= 512",
            FLARE + pitch_on(2, lights) + "listener = 'pop'": "show.toml: output 1, listener: no listener is called",
            "[[output]\n": "line 7",
            "mqtt.url = '127.0.0.1'\n[[output]]\nsignal = 'dre'\nmqtt = 'lamp'": "a restart is needed for mqtt",
        }
        for pitch, (text, words) in enumerate(faults.items(), 72):
            status = await service.save(BASICS + text)
            assert not status.ok and words in status.cause and str(service.path.parent) not in status.cause
            service.service.take(Note(pitch), "osc")
            await until(lambda: lights.shows(1, pitch, 0))  # noqa: B023
        assert not service.frames("trigger")
        assert "it is empty" in (await service.save("")).cause and service.live.show.faders
        assert (await service.save(BASICS + pitch_on(1, lights))).ok


async def test_a_setting_that_needs_a_restart_says_so_and_a_node_that_is_left_goes_dark(edited):
    async with node() as old, node() as new, edited(pitch_on(1, old, "sacn")) as service:
        service.service.take(Note(60), "osc")
        await until(lambda: old.shows(1, 60))
        status = await service.save("key = 'D major'\n" + BASICS + pitch_on(1, new))
        assert not status.ok and status.cause.endswith("a restart is needed for key")
        await until(lambda: new.shows(1, 60) and old.history(1)[-6:] == [0] * 6)
        assert service.service.listener.settings.key is None


async def test_the_desk_fires_a_trigger_and_blacks_out():
    async def ask(kind, **fields):
        await desk.send(json.dumps({"type": kind, **fields}))
        return json.loads(await desk.recv())

    async with node() as lights:
        flare = f'[[output]]\ntrigger = "flare"\nhold = 600\nartnet = "{lights.address}"\nchannel = 2'
        async with (
            showing(FLARE + pitch_on(1, lights) + flare) as service,
            connect(f"ws://{service.live.address}/desk", proxy=None) as desk,
        ):
            assert "did you mean 'flare'" in (await ask("fire", name="flair"))["error"]
            await ask("fire", name="flare")
            await until(lambda: lights.shows(1, 0, 255) and service.frames("trigger", name="flare"))
            await ask("blackout", on=True)
            await until(lambda: lights.shows(1, 0, 0))
            dark = len(lights.packets)
            service.service.take(Note(51), "osc")
            await service.live.show.change(service.live.show.triggers, list(service.live.show.faders))
            await until(lambda: len(lights.packets) > dark + 1)
            levels = (await ask("levels"))["result"]
            assert levels["blackout"] and [output["level"] for output in levels["outputs"]] == [0.2, 1]
            assert not any(any(packet.levels) for packet in lights.packets[dark:])
            await ask("blackout", on=False)
            await until(lambda: lights.shows(1, 51, 255))
