"""Drum channels that live MIDI declares."""

import pytest

from streams.midi_bytes import MidiParser
from tests.harness import heard

GS_RESET, XG_ON, GM_ON = "F0 41 10 42 12 40 00 7F 00 41 F7", "F0 43 10 4C 00 00 7E 00 F7", "F0 7E 7F 09 01 F7"
GS_DRUMS_ON_11 = "F0 41 10 42 12 40 1A 15 02 0F F7"


def drum_channels(declaration, **settings):
    parser = MidiParser()
    data = bytes.fromhex(declaration) + b"".join(bytes([0x90 + channel, 60, 80]) for channel in range(16))
    timed = [(0.0, event) for byte in data for event in parser.parse([byte])]
    return {sound.channel for sound in heard(timed, "sound", **settings) if sound.drum}


@pytest.mark.parametrize(
    ("declaration", "channels"),
    [
        ("", {10}),
        (GS_DRUMS_ON_11, {10, 11}),
        ("F0 41 10 42 12 40 F8 11 15 01 19 F7", {1, 10}),
        ("F0 41 10 42 12 40 10 15 00 1B F7", set()),
        (f"{GS_DRUMS_ON_11} BA 00 00 CA 10", {10, 11}),
        (f"{GS_DRUMS_ON_11} {GM_ON}", {10}),
        (f"{GS_DRUMS_ON_11} FF", {10}),
        ("BA 00 78 20 00 CA 00", {10, 11}),
        ("BA 00 78", {10}),
        ("BA 00 78 CA 00 BA 00 79 CA 00 B9 00 79 C9 00", set()),
        ("B9 00 00 C9 00", {10}),
        (f"{XG_ON} B2 00 7F C2 00", {3, 10}),
        (f"{XG_ON} B2 00 7F C2 00 B2 00 00 C2 00", {10}),
        ("F0 43 10 4C 08 08 07 02 F7", {9, 10}),
        (f"{GS_RESET} B2 00 7F C2 00", {10}),
    ],
)
def test_a_sender_declares_its_drums(declaration, channels):
    assert drum_channels(declaration) == channels


def test_a_drum_channel_that_the_user_named_stays_one():
    assert drum_channels("B2 00 79 C2 00", drum_channels=(3,)) == {3}
