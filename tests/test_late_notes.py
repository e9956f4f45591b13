"""Notes that were detected in sound: they come late, with a confidence, and take the one pipeline."""

import contextlib
import io

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from listener import Beat, InputError, Note, Trigger
from streams.decoding import Decoder, to_json
from streams.service import Service
from streams.state import exports, recordings
from streams.state.recorder import Recorder
from streams.state.writer import Writer
from tests.harness import TUNE, heard, listener_of, melody
from tests.pinned.performances import two_hands
from tests.test_invariants import performances

LOOP, STRAY = [60, 62, 64, 62], 73


def detected(timed, late=0.16, **fields):
    return [
        (round(time + late, 6), replace(event, late=late, **fields) if isinstance(event, Note) else event)
        for time, event in timed
    ]


def test_late_notes_give_the_answers_and_times_of_prompt_ones():
    def gist(timed):
        said = [frame for frame in heard(timed) if frame.type in ("sound", "note", "moment", "chord", "silence")]
        return [(frame.type, getattr(frame, "pitch", 0), getattr(frame, "since", frame.time)) for frame in said]

    prompt = [(time, event) for time, event in two_hands() if isinstance(event, Note)]
    late = gist(detected(prompt, 0.1))
    assert len(late) > 100 and late == [(*what, pytest.approx(time, abs=1e-5)) for *what, time in gist(prompt)]


@pytest.mark.parametrize(("late", "promised"), [(0.16, 0.2), (0.185, 0.2), (0.28, 0.3)])
@settings(max_examples=15)
@given(timed=performances(), chance=st.randoms(use_true_random=False))
def test_frames_are_on_time_whatever_else_plays_beside_audio(late, promised, timed, chance):
    mixed = [
        (time + 1, replace(event, late=late) if isinstance(event, Note) and chance.random() < 0.8 else event)
        for time, event in timed
    ]
    said = heard(mixed)
    assert all(0 <= frame.at - frame.time <= promised for frame in said)
    assert [frame.at for frame in said] == sorted(frame.at for frame in said)


def test_midi_and_given_beats_keep_their_own_times_beside_audio():
    said = heard([*detected(melody(TUNE)), (2.17, Note(84, sender="keys")), (3.3, Beat())], texture="mono")
    assert {(frame.time, frame.at) for frame in said if getattr(frame, "pitch", 0) == 84} >= {(2.17, 2.17)}
    assert [frame.time for frame in said if frame.type == "note"] == [0, 0.5, 1, 1.5, 2, 2.17, 2.5, 3, 3.5, 4, 4.5]
    assert 3.3 in [frame.time for frame in said if frame.type == "beat"]


@pytest.mark.parametrize(("confidence", "flares"), [(0.99, True), (0.5, False)])
def test_a_doubtful_note_keeps_its_information_and_is_no_flare(confidence, flares):
    timed = detected(melody([*LOOP * 6, STRAY, *LOOP]), confidence=0.99)
    doubted = [(time, replace(note, confidence=confidence) if note.pitch == STRAY else note) for time, note in timed]
    said = [frame for frame in heard(doubted, triggers=(Trigger("flash", threshold=0.97),)) if 12 <= frame.time < 13]
    stray, after = [frame for frame in said if frame.type == "note"]
    sure = next(frame for frame in heard(timed, "note") if frame.pitch == STRAY)
    assert (stray.ic, stray.confidence) == (sure.ic, confidence)
    assert any(frame.type == "trigger" for frame in said) == flares
    assert stray.surprise > 0.97 if flares else max(stray.surprise, after.surprise) < 0.5


def test_doubtful_notes_that_stop_are_no_surprising_silence():
    def felt(confidence):
        moments = heard(detected(melody(LOOP * 10, 0.25), confidence=confidence), "moment")
        return max(moment.surprise for moment in moments if moment.cause == "silence")

    assert felt(0.4) < 0.5 and felt(0.99) > 0.9


async def test_the_journal_repeats_them_and_exports_them_at_the_times_when_they_began(tmp_path):
    timed = [*detected(melody(TUNE, start=1), confidence=0.9, cents=-12.5), (3.15, Note(84, sender="keys"))]
    service, said, writer = Service(listener_of()), [], Writer(tmp_path, 1e9, "default")
    writer.resume()
    with contextlib.closing(Recorder(service, writer)) as recorder:
        service.followers.append(lambda batch: said.extend(frame for frame, _ in batch))
        for time, event in sorted(timed, key=lambda item: item[0]):
            service.now = lambda time=time: time
            service.take(event, "test")
        service.close()
        await recorder.flush()
    recording, kinds = recordings.load(tmp_path, "1"), ("sound", "note", "moment", "beat")
    again = listener_of().perform(recording.events, tail=0)
    assert [frame for frame in again if frame.type in kinds] == [frame for frame in said if frame.type in kinds]
    sounds = [frame for frame in recordings.with_sounds(recording) if frame.type == "sound"]
    assert [(sound.time, sound.at, sound.cents) for sound in sounds[:2]] == [(0, 0.16, -12.5), (0.45, 0.61, None)]
    messages = list(mido.MidiFile(file=io.BytesIO(exports.as_midi(recording))))
    assert [message.time for message in messages[:3]] == pytest.approx([0, 0.45, 0.05])


def test_they_travel_as_json():
    note = Note(60, late=0.16, confidence=0.8, cents=-20)
    assert list(Decoder().message(to_json(note))) == [note]


@pytest.mark.parametrize("fields", [{"late": -1}, {"late": 2}, {"confidence": float("nan")}, {"cents": "flat"}])
def test_impossible_values_are_refused_by_name(fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        Note(60, **fields)
