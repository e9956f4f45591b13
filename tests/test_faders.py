"""Signals, flashes and colours, with time as an argument."""

import asyncio
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from listener import Note, Trigger
from listener.signals import SIGNALS, reading
from streams.output_settings import Output
from streams.outputs.envelope import Envelope
from streams.outputs.fader import Fader
from streams.outputs.metronome import Metronome
from streams.outputs.mqtt import MqttOut
from tests.harness import heard, listener_of, melody, played


def fader_of(**fields):
    sent = []
    return Fader(Output(osc="127.0.0.1:9", **fields), sent.append, dark=False), sent


def level_after(seconds, **fields):
    fader, sent = fader_of(**fields)
    fader.follow(1.0, 0.0)
    fader.step(seconds)
    return sent[-1][0]


def test_a_passing_event_falls_with_a_release_and_a_lasting_value_stays():
    assert level_after(1.1, signal="moment", release=1) == pytest.approx(0.05, abs=0.001)
    assert level_after(0.09, signal="surprise", release=1) == 1
    assert level_after(9, signal="surprise") == level_after(9, signal="surprise", release=1, flash=False) == 1
    assert level_after(9, signal="lookahead", release=1) == 1
    assert level_after(0.11, signal="beat") == level_after(0.11, signal="lookahead", flash=True) == 0


def test_a_lesser_flash_neither_cuts_a_greater_one_short_nor_keeps_it_up():
    fader, sent = fader_of(signal="moment", release=1)
    fader.follow(1.0, 0.0)
    fader.follow(0.3, 0.05)
    fader.step(1.1)
    fader.follow(0.3, 1.1)
    assert [level for (level,) in sent] == pytest.approx([1, 0.05, 0.3], abs=0.001)


seconds = st.floats(0, 3)


@given(seconds, seconds, seconds, st.lists(st.tuples(st.floats(0, 1), seconds)))
def test_flashes_stay_in_range_and_always_end_dark(attack, release, hold, flashes):
    envelope, now = Envelope(attack, release, hold), 0.0
    for height, wait in flashes:
        envelope.flash(height, now)
        now += wait
        envelope.step(now)
        assert 0 <= envelope.level <= 1
    envelope.step(now + attack + hold + 2 * release + 0.001)
    assert envelope.level == 0 and envelope.at_rest


def test_a_cue_is_one_message_each_time():
    fader, sent = fader_of(trigger="go", once=True, scale=(0, 7))
    for now in (0.0, 0.01):
        fader.follow(1.0, now)
    fader.step(9)
    fader.set_dark(True)
    fader.follow(1.0, 10)
    fader.set_dark(False)
    assert sent == [[7], [7]]


def test_a_new_key_fades_straight_to_its_colour_and_a_new_piece_to_black():
    fader, sent = fader_of(signal="key", colours=("fifths",), attack=1, release=1)
    fader.take_up(0)
    fader.follow(4, 0.0)  # E is four fifths from C, and so a third of the way round.
    fader.step(0.2)
    fader.follow(4, 0.2)
    fader.step(9)
    fader.rest(9)
    fader.step(19)
    assert [sent[0], sent[2], sent[3], sent[-1]] == [
        [1, 0, 0],
        pytest.approx([0.5, 0.5, 0], abs=0.02),
        [0, 1, 0],
        [0] * 3,
    ]


def test_a_colour_fills_one_payload():
    payload, said = '{"rgb": [{red}, {green}, {blue}], "hex": "#{hex}", "brightness": {value}}', []
    output = Output("tempo", mqtt="lamp", payload=payload, colours=("blue", "#804000", "white"))
    Fader(output, MqttOut(lambda _, text: said.append(text), "lamp").sender(output), dark=False).follow(120, 0.0)
    assert json.loads(said[0]) == {"rgb": [128, 64, 0], "hex": "#804000", "brightness": 128}


CADENCE = [(43, 62, 67, 71), (48, 64, 67, 72), (50, 62, 66, 69), (43, 62, 67, 71)]


def test_each_signal_reads_its_part_of_the_music():
    notes = [(beat * 0.6, 0.55, pitch, 90) for beat, chord in enumerate(CADENCE * 8) for pitch in chord]
    said = heard(played(notes), triggers=(Trigger("bar", "downbeat", threshold=1),))
    values = {name: [v for frame in said if (v := reading(name, frame, "default")) is not None] for name in SIGNALS}
    assert all(values.values())
    assert (set(values["pitch"][4:]), set(values["bass"]), set(values["loudness"])) == (
        {69, 71, 72},
        {43, 48, 50},
        {90},
    )
    assert (values["key"][-1], set(values["chord_root"])) == (7, {7, 0, 2})
    assert values["tempo"][-1] == pytest.approx(100, rel=0.05)
    assert len(values["beat"]) / 2 >= len(values["downbeat"]) == sum(frame.type == "trigger" for frame in said) > 4


def test_a_sudden_accent_moves_the_loudness_cause_alone():
    said = heard(
        played([(beat / 2, 0.45, [60, 62, 64, 62][beat % 4], 125 if beat == 24 else 40) for beat in range(25)])
    )
    accent = next(frame for frame in said if frame.type == "moment" and frame.time == 12)
    causes = {name: reading(name, accent, "default") for name in SIGNALS if name.startswith("moment_")}
    assert causes.pop("moment_loudness") > 0.9 > max(causes.values())


async def test_a_pulse_comes_before_its_beats_frame_and_is_not_repeated_by_it():
    some_beat, shown = heard(melody([60, 62, 64, 62]), "beat")[0], []
    metronome = Metronome(lambda beat: shown.append((round(beat.time, 2), beat.position)) or True)
    for time, position in ((0, 2), (0.1, 3), (0.2, 1), (0.31, 2), (0.46, 3)):  # The last comes half a beat late.
        metronome.hear(msgspec.structs.replace(some_beat, time=time, at=time + 0.095, position=position, tempo=600))
        await asyncio.sleep(0.02)
    assert shown == [(0, 2), (0.1, 3), (0.2, 4), (0.3, 2), (0.41, 3), (0.46, 3), (0.56, 1)]


def test_a_trigger_that_stays_the_same_keeps_its_cooldown():
    old, new = (Trigger(name, "beat", threshold=1, cooldown=600) for name in ("old", "new"))
    listener = listener_of(triggers=(old,))
    said = list(listener.perform(melody([60, 62, 64, 62] * 2), tail=0))
    listener.change_triggers([new, old])
    said += listener.perform([(4 + beat / 2, Note(60)) for beat in range(8)])
    assert [frame.name for frame in said if frame.type == "trigger"] == ["old", "new"]
