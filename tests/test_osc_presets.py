"""Other programs' OSC, as they really send it."""

import pytest

from listener import Clock, InputError, Note, Reset
from streams.osc import packets
from streams.osc.maps import PRESETS, OscMaps
from tests.in_process import osc


def read(address, *arguments, maps=None):
    (message,) = packets.messages(osc(address, *arguments))
    return (maps or OscMaps([], list(PRESETS), None)).event(message.address, message.arguments)


def test_tidals_notes_below_middle_c():
    assert [read("/dirt/play", "note", step).pitch for step in (-1.0, -3.0, -5.0, -12.0)] == [59, 57, 55, 48]


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        (["midinote", 64.0], Note(64)),
        (["freq", 440.0], Note(69)),
        (["n", 3, "note", 0, "midinote", 50, "freq", 261.0], Note(60)),
        (["n", 3, "note", 0, "midinote", 50], Note(50)),
        (["n", -0.6, "octave", 4.0], Note(47)),
        (["n", -24.0, "midichan", 9.0], Note(36, channel=10)),
        (["s", "bd"], None),
    ],
)
def test_superdirts_ways_to_give_a_pitch(fields, note):
    assert read("/dirt/play", *fields) == note


@pytest.mark.parametrize("fields", [["freq", 0.0], ["freq", "a"], ["midinote", 200], ["n", 0, "midichan", 16]])
def test_an_impossible_pitch_or_channel_is_refused(fields):
    with pytest.raises(InputError):
        read("/dirt/play", *fields)


def test_notochords_drums_and_reset():
    channels = [read("/notochord/feed", number, 40, 0.1, 90).channel for number in (128, 129, 256, 257, 288, 289, 320)]
    assert channels == [1, 10, 10, 1, 1, 10, 10]
    assert read("/notochord/reset") == read("/notochord/reset", "start", False) == Reset()


def test_osmids_clock_belongs_to_its_device():
    found = [read(f"/midi/Keys_2/3/{kind}") for kind in ("clock", "start", "continue", "stop", "active_sensing")]
    assert found == [*(Clock(signal, sender="Keys_2/3") for signal in ("tick", "start", "continue", "stop")), None]
    assert read("/midi/a/0/song_position", 2, 1) == Clock("position", 130, sender="a/0")
    assert read("/midi/a/0/2/note_off", 60, 64) == Note(60, 0, 2, releases=True, sender="a/0")


def test_osmid_passes_on_a_declaration_of_drums():
    maps = OscMaps([], ["osmid"], None)
    read("/midi/a/0/3/control_change", 0, 120, maps=maps), read("/midi/a/0/3/program_change", 0, maps=maps)
    assert [read(f"/midi/{name}/0/3/note_on", 40, 90, maps=maps).drum for name in "ab"] == [True, None]
