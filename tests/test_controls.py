"""The operator is obeyed: the key, learning, the melody channel, recording, titles and the playing of files."""

import asyncio
import dataclasses
import json
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.asyncio.client import connect

import trained
from listener import Beat, Chord, InputError, Key, Lead, Learn, Note, Panic, Record, Reset, Stop, Title, frames, lessons
from listener.theory import named_chord
from streams import decoding, files
from streams.assembly import open_service
from streams.config import Config
from streams.state import recordings
from streams.transposing import transposed
from tests.harness import TUNE, Served, eventually, heard, listener_of, melody, write_midi
from tests.in_process import until
from tests.operating import controls_of, melody_in, play, remembered, run, said_by, send, serving
from trained.store import live_checkpoints

MONO = ("--midi", "none", "--texture", "mono")
ODD_TUNE = [60, 71, 63, 66, 58, 69, 61, 74, 64, 57, 68, 62, 73, 59, 65, 70]
OTHER_TUNE = [79, 72, 81, 75, 68, 77, 83, 70, 76, 67, 78, 74, 85, 71, 80, 73]
F_SHARP_MINOR = frames.Key(6, "minor")


def bits(listener, tune, start):
    notes = [frame.ic for frame in listener.perform(melody(tune, start=start)) if frame.type == "note"]
    return sum(notes[4:]) / len(notes[4:])


@pytest.mark.parametrize("first_on", [True, False])
def test_exactly_what_was_heard_while_learning_was_on_is_learnt(first_on):
    timed = [(0, Learn(first_on)), *melody(ODD_TUNE), (8, Learn(not first_on)), *melody(OTHER_TUNE, start=8.1)]
    for tune, was_on in ((ODD_TUNE, first_on), (OTHER_TUNE, not first_on)):
        live, restarted, learnt = listener_of(texture="mono"), listener_of(texture="mono"), []
        live.on_lesson = learnt.append
        list(live.perform([*timed, (17, Reset()), (17, Learn(True))]))
        restarted.teach(lessons.packed(learnt))
        later, naive = bits(live, tune, 30), bits(listener_of(texture="mono"), tune, 30)
        assert later < 0.5 * naive if was_on else later > 0.85 * naive
        assert later == pytest.approx(bits(restarted, tune, 30), abs=0.3)


@pytest.mark.parametrize(
    ("kind", "arguments", "event"),
    [
        ("learn", ["on"], Learn(True)),
        ("learn", ["OFF"], Learn(False)),
        ("learn", [0.0], Learn(False)),
        ("record", ["off"], Record(False)),
        ("key", ["F# minor"], Key(6, "minor")),
        ("lead", ["auto"], Lead()),
        ("title", ["Opus", 27.0, "no.\n2\x1b[2J"], Title("Opus 27 no. 2 [2J")),
        ("stop", [1.0], Stop()),
    ],
)
def test_controls_are_taken_as_people_send_them(kind, arguments, event):
    assert decoding.from_arguments(kind, arguments) == event


@pytest.mark.parametrize(("kind", "value"), [(Learn, "maybe"), (Record, 2), (Title, "a" * 201), (Title, ["a"])])
def test_a_control_that_means_nothing_is_refused(kind, value):
    with pytest.raises(InputError):
        kind(value)


def test_a_key_fixed_before_the_first_note_holds_for_one_piece():
    def count(start):
        return [(start + beat / 2, Beat()) for beat in range(1, 5)]

    first = [(0, Key("F#", "minor")), (1, Reset()), (2, Reset()), *melody(TUNE, start=3), *count(3)]
    beats = heard([*first, (9, Reset()), *melody(TUNE, start=10), *count(10)], "beat")
    assert {beat.key == F_SHARP_MINOR for beat in beats if beat.time < 9} == {True}
    assert {beat.key == F_SHARP_MINOR for beat in beats if beat.time > 9} == {False}


def test_an_internal_error_leaves_the_melody_channel_as_it_was():
    listener = listener_of(texture="mono")
    listener.hear(Lead(2), 0)
    list(listener.recover(1))
    said = listener.perform([(2, Note(80, channel=1)), (3, Note(60, channel=2))])
    assert [frame.pitch for frame in said if frame.type == "note" and frame.voice == "melody"] == [60]


@given(
    st.sampled_from(["C", "bb", "F♯", "Eb", "B"]),
    st.sampled_from(["", "m7", "#9", "7b9", "7(#9)", "sus4", "dim7", ":maj7", "5"]),
    st.sampled_from(["", "/E", "/Bb"]),
    st.integers(-24, 24),
)
def test_a_named_chord_is_transposed(root, quality, bass, semitones):
    chord = Chord(name=root + quality + bass)
    moved = transposed(chord, semitones)
    number = named_chord(chord.name)
    assert moved.pitches == [pitch + semitones for pitch in chord.pitches]
    assert named_chord(moved.name) == number // 12 * 12 + (number + semitones) % 12


async def test_a_source_that_is_transposed_has_its_key_and_chords_transposed():
    async with serving(transpose={"websocket": 2}) as live:
        said = said_by(live)
        send(live, Key("E", "minor"), Chord(name="Am7"))
        await until(lambda: any(frame.type == "chord" for frame in said))
        assert controls_of(live).key == F_SHARP_MINOR
    assert [frame.name for frame in said if frame.type == "chord"] == ["Bm7"]


async def test_the_controls_are_sent_on_connecting_and_at_each_change(tmp_path):
    async with serving(tmp_path, key="G major") as live:
        send(live, Lead(3))
        async with connect(f"ws://{live.address}/ws?types=controls", proxy=None) as client:
            assert json.loads(await client.recv())["type"] == "hello"
            send(live, Lead(3), Key("F# minor"), Learn(False), Title("Lied"), Record(False), Note(60), Reset())
            said = [json.loads(await client.recv()) for _ in range(6)]
    state = {"key": {"tonic": 7, "mode": "major"}, "learning": True, "melody_channel": 3, "recording": True}
    state |= {"recording_fault": None, "playing": None, "title": None}
    changes = [{}, {"key": {"tonic": 6, "mode": "minor"}}, {"learning": False}, {"title": "Lied"}, {"recording": False}]
    for number, (frame, change) in enumerate(zip(said, [*changes, {"key": state["key"], "title": None}], strict=True)):
        state |= change
        assert {name: frame[name] for name in state} == state and frame["seq"] == said[0]["seq"] + number


async def test_controls_say_what_is_in_force_and_not_what_was_asked():
    historical = dataclasses.replace(trained.load("idyom"), learns=False)
    async with open_service([historical], Config(port=0, osc_port=0, midi=("none",), record=False)) as live:
        said = said_by(live)
        send(live, Learn(True), Record(True))
        assert not controls_of(live).learning and not controls_of(live).recording
        assert "store nothing" in said[-1].cause


async def test_nothing_is_recorded_while_recording_is_off(tmp_path):
    async with serving(tmp_path) as live:
        send(live, Record(False))
        play(live, ODD_TUNE)
        send(live, Record(True), Title("Kept"))
        play(live, [60, 62], end=False)
        send(live, Note(64, releases=True), Record(False), Note(64, 0))
        play(live, [99], end=False)
        send(live, Record(True))
        play(live, [65])
    (performance,) = recordings.listed(tmp_path, with_strays=True)
    presses = [note for _, note in recordings.key_presses(recordings.load(tmp_path, "last"))]
    assert performance.title == "Kept"
    assert [(note.pitch, note.velocity) for note in presses] == [(p, v) for p in (60, 62, 64, 65) for v in (80, 0)]


@pytest.fixture
def long_file(tmp_path):
    return files.read(write_midi(tmp_path / "long.mid", [72] * 600, ticks=24))[0]


def notes_in(said):
    return [frame.pitch for frame in said if frame.type == "note"]


async def test_a_note_played_over_a_file_opens_its_players_own_piece(tmp_path, long_file):
    async with serving(tmp_path) as live:
        said = said_by(live)
        send(live, Key("F# minor"))
        live.player.play([("The file", long_file)])
        await until(lambda: len(notes_in(said)) > 3)
        send(live, Note(40, 0))  # A key that was still down when the file started.
        assert (controls_of(live).playing, controls_of(live).key) == ("The file", F_SHARP_MINOR)
        said.clear()
        send(live, Note(50, releases=True))
        await asyncio.sleep(0.1)
        own = said[[frame.type for frame in said].index("reset") :]
        assert notes_in(said) == notes_in(own) == [50]
        assert [frame.velocity for frame in own if frame.type == "sound"] == [80]
        assert (controls_of(live).playing, controls_of(live).key, controls_of(live).title) == (None, None, None)
    played = [recordings.load(tmp_path, number) for number in ("1", "2")]
    assert [(set(notes_in(one.frames)), one.performance.title) for one in played] == [({72}, "The file"), ({50}, None)]


async def test_a_note_just_after_a_file_is_not_part_of_it(tmp_path):
    piece = files.read(write_midi(tmp_path / "short.mid", [72, 74, 76], ticks=24))[0]
    piece.bars = piece.bars[:0]
    async with serving(tmp_path) as live:
        said = said_by(live)
        send(live, Title("My name for it"))
        live.player.play([("The file", piece)])
        await until(lambda: any("Finished" in getattr(frame, "cause", "") for frame in said))
        play(live)
    assert [(one.notes, one.title) for one in recordings.listed(tmp_path)] == [(3, "My name for it"), (10, None)]


@pytest.mark.parametrize("event", [Stop(), Panic(), Reset()])
async def test_a_file_can_be_stopped(event, long_file):
    async with serving() as live:
        said = said_by(live)
        live.player.play([("The file", long_file)])
        await until(lambda: notes_in(said))
        said.clear()
        send(live, event, Stop())
        await asyncio.sleep(0.1)
        assert controls_of(live).playing is None and not notes_in(said)
        assert [frame.type for frame in said].count("reset") == 1


async def test_a_checkpoint_is_saved_and_returned_to_while_serving(tmp_path):
    async with serving(tmp_path) as live:
        said = said_by(live)

        def bits_for(tune):
            said.clear()
            play(live, tune)
            return sum(frame.ic_ltm for frame in said if frame.type == "note")

        naive = bits_for(ODD_TUNE)
        await live_checkpoints.save(live.memory, "soundcheck")
        unknown = bits_for(OTHER_TUNE)
        send(live, Learn(False))
        assert bits_for(OTHER_TUNE) < 0.6 * unknown
        await live_checkpoints.return_to(live.memory, "soundcheck")
        assert bits_for(OTHER_TUNE) > 0.8 * unknown and bits_for(OTHER_TUNE) > 0.8 * unknown
        assert bits_for(ODD_TUNE) < 0.6 * naive
        send(live, Learn(True))
        play(live)
        assert melody_in(await live.memory.lessons()) == ODD_TUNE + TUNE
    assert remembered(tmp_path) == ODD_TUNE + TUNE
    run("checkpoint", "before", "--memory", 1, "--state", tmp_path)
    assert melody_in(live_checkpoints.seed_of(tmp_path, "before").lessons) == ODD_TUNE + OTHER_TUNE


def test_what_the_operator_chose_outlives_a_crash_and_is_said(tmp_path):
    def in_force(service):
        with service.subscribe("?types=controls") as client:
            frame = client.next("controls")
        return [frame[name] for name in ("learning", "recording", "melody_channel", "title")] + [bool(frame["key"])]

    with Served(*MONO, "--state", tmp_path) as service:
        for message in (["/learn", "off"], ["/record", 0], ["/lead", 2], ["/key", "D", "minor"], ["/title", "Act 2"]):
            service.osc(*message)
        eventually(lambda: any("Act 2" in path.read_text() for path in tmp_path.glob("controls.json")))
        service.stop(signal.SIGKILL)
    with Served(*MONO, "--state", tmp_path) as service:
        assert in_force(service) == [False, False, 2, "Act 2", True]
        for words in ("Learning is still off", "Recording is still off", "still D minor", "channel 2", "'Act 2'"):
            assert words in service.output
        assert "Recording in" not in service.output and service.stop() == 0
    with Served(*MONO, "--state", tmp_path, "--learn", "on") as service:
        assert in_force(service) == [True, False, None, None, False] and "Learning" not in service.output


async def test_a_setting_does_not_outlive_its_run(tmp_path):
    async with serving(tmp_path, learn=False):
        pass
    async with serving(tmp_path) as live:
        assert controls_of(live).learning


async def test_a_checkpoint_is_used_as_the_start_says(tmp_path):
    async with serving(tmp_path) as live:
        play(live, ODD_TUNE)
        await live_checkpoints.save(live.memory, "soundcheck")
    with Served(*MONO, "--state", tmp_path, "--model", "soundcheck") as service:
        assert "Resuming" not in service.output and "soundcheck is a checkpoint" in service.output
    (tmp_path / "quiet.toml").write_text("record = false")
    options = ("--state", tmp_path, "--config", tmp_path / "quiet.toml", "--checkpoint")
    assert "no checkpoint" in run("serve", *options, "unknown").err
    with Served(*MONO, *options, "soundcheck") as service, service.subscribe("?types=note") as client:
        assert "the last 16 melody notes" in service.output and "Nothing is stored" in service.output
        for pitch in ODD_TUNE:
            client.send("note", pitch=pitch)
        naive = sum(note.ic_ltm for note in heard(melody(ODD_TUNE), "note"))
        assert sum(client.next("note")["ic_ltm"] for _ in ODD_TUNE) < 0.8 * naive
