"""The how-tos of docs/installation.md, and the example show. Only their ports are changed. The lamp is in test_mqtt.py."""

import asyncio
import json
import re
import shlex
import subprocess
import textwrap
import tomllib

import mido
import pytest
from pythonosc.osc_message import OscMessage

from listener import Note
from streams import config_file
from tests.harness import COMMAND, ROOT, Served, heard
from tests.in_process import running, until
from tests.lighting import node

LOOP_THEN_LEAP = [(pitch, 40) for pitch in [60, 62, 64, 62] * 5] + [(90, 127)]
"""Pitches and velocities."""


def blocks(title, language):
    section = (ROOT / "docs" / "installation.md").read_text().split(f"\n## {title}\n")[1].split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def saved(folder, text, receiver):
    (folder / "show.toml").write_text(re.sub(r'"127\.0\.0\.1(:\d+)?"', f'"{receiver.address}"', text))
    return folder / "show.toml"


def record(path, notes):
    track = mido.MidiTrack()
    for pitch, velocity in notes:
        track += [
            mido.Message("note_on", note=pitch, velocity=velocity),
            mido.Message("note_off", note=pitch, time=480),
        ]
    mido.MidiFile(tracks=[track]).save(path)


async def play(strike, notes, step):
    for note in notes:
        strike(*note)
        await asyncio.sleep(step)


def test_the_lamp_is_dark_until_the_wrong_note():
    title = "A lamp that follows surprise"
    dark, _ = tomllib.loads(textwrap.dedent(blocks(title, "toml")[0]))["output"][0]["range"]
    pitches = re.search(r"for pitch in (.*?);", blocks(title, "sh")[-1])[1].split()
    moments = heard([(0.3 * place, Note(int(pitch))) for place, pitch in enumerate(pitches)], "moment")
    assert [moment.pitches for moment in moments if moment.surprise > dark] == [[int(pitches[-1])]]


@pytest.mark.slow
async def test_the_example_show_washes_pulses_and_flares(tmp_path):
    async with node() as lights:
        path = saved(tmp_path, (ROOT / "examples" / "show.toml").read_text(), lights)
        config = config_file.validated(config_file.read(str(path)), "")
        async with running(triggers=config.triggers, outputs=config.outputs) as service:
            await play(lambda *note: service.service.take(Note(*note), "osc"), LOOP_THEN_LEAP, 0.2)
            await until(lambda: 255 in lights.history(5))
    red, blue = lights.history(1), lights.history(3)
    assert max(red[:20]) > 200 and max(blue[:20]) < 100 < max(blue)  # The wash leaves amber as the loop is learnt.
    assert {110, 255} <= set(lights.history(4)) and any(lights.history(6))


async def test_stage_lights_and_changing_them_while_they_play(tmp_path):
    async with node() as lights:
        path = saved(tmp_path, blocks("Stage lights", "toml")[0], lights)
        with Served("--midi", "none", "--config", path) as service:
            await play(lambda *note: service.osc("/note", *note), LOOP_THEN_LEAP, 0.15)
            await until(lambda: max(lights.history(1)) > 128 and any(lights.packets[-1].levels[2:5]))
            path.write_text(path.read_text().replace("channel = 2", "channel = 12"))
            await until(lambda: lights.shows(2, 0, 0, 0) and any(lights.packets[-1].levels[12:15]))
            await until(lambda: "show.toml: its triggers and outputs are in force" in service.output)
            assert "restart" not in service.output and service.stop() == 0
        await until(lambda: not any(lights.packets[-1].levels))


async def test_cues_are_rehearsed_and_sent_once(jack, tmp_path):
    async with node() as software:
        path = saved(tmp_path, blocks("Cues", "toml")[0], software)
        record(tmp_path / "rehearsal.mid", LOOP_THEN_LEAP)
        _, *arguments = shlex.split(blocks("Cues", "sh")[0])
        rehearsal = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True)
        assert [json.loads(line)["time"] for line in rehearsal.stdout.splitlines()] == [10]
        assert (tmp_path / "cues.png").stat().st_size
        with Served("--midi", "none", "--midi-api", "jack", "--config", path) as service, service.subscribe() as client:
            await play(lambda *note: service.osc("/note", *note), LOOP_THEN_LEAP, 0.15)
            await until(lambda: software.packets and "midi out virtual: connected" in service.output)
            service.osc("/reset")
            await asyncio.to_thread(client.next, "reset")
            service.stop()
        await asyncio.sleep(0.1)
    cues = ["/cue/1/start" for frame in client.seen if frame["type"] == "trigger"]
    assert [OscMessage(data).address for _, data in software.packets] == cues
