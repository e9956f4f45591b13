"""The six promises that hold for any music, over every shipped listener.

Here the listeners are isolated from each other; test_service.py isolates subscribers, over real sockets.
"""

import gc
import math
import random
import sys

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from listener import Beat, Chord, Clock, Control, InputError, Key, Learn, Note, Panic, Reset
from listener.ppm import automaton
from listener.ppm.memory import Memory
from listener.ppm.system import Smoothing
from tests.harness import TUNE, heard, listener_of, melody, strict_json
from tests.pinned.performances import two_hands
from trained.store import catalogue

SHIPPED = catalogue.shipped_names()

pitches = st.one_of(st.integers(55, 72), st.integers(0, 127))
notes = st.builds(
    Note, pitches, st.sampled_from([0, 0, 1, 64, 127]), st.sampled_from([1, 1, 2, 10]), releases=st.booleans()
)
others = st.one_of(
    st.builds(Chord, st.lists(pitches, max_size=5)),
    st.builds(Beat, st.none() | st.integers(1, 9)),
    st.builds(Control, st.sampled_from([64, 66, 120, 121, 123]), st.sampled_from([0, 127])),
    st.builds(Key, st.none() | st.integers(0, 11), st.sampled_from(["major", "minor"])),
    st.sampled_from([Reset(), Panic(), Clock(), Clock("start"), Clock("stop"), Learn(True), Learn(False)]),
)
waits = st.sampled_from([0, 0, 0.01, 0.03, 0.06, 0.25, 0.25, 0.5, 0.5, 2, 15])
textures = st.sampled_from(["auto", "mono", "poly"])


@st.composite
def performances(draw):
    steps = draw(st.lists(st.tuples(waits, st.one_of(notes, notes, notes, others)), min_size=20, max_size=120))
    return list(zip(np.cumsum([wait for wait, _ in steps]).tolist(), [event for _, event in steps], strict=True))


def for_each_listener(test):
    """Each is given its own performances."""
    return pytest.mark.parametrize("name", SHIPPED)(settings(max_examples=10)(test))


@for_each_listener
@given(performances(), textures, st.floats(0.1, 0.9))
def test_cutting_a_performance_short_changes_no_earlier_frame(name, timed, texture, share):
    cut = int(len(timed) * share)
    whole, part = (
        heard(timed, models=[name], texture=texture),
        listener_of(name, texture=texture).perform(timed[:cut], tail=20),
    )
    assert [f for f in whole if f.at < timed[cut][0]] == [f for f in part if f.at < timed[cut][0]]


@for_each_listener
@given(performances(), textures)
def test_each_note_is_scored_by_the_expectation_that_was_sent(name, timed, texture):
    latest = {}
    for frame in heard(timed, models=[name], texture=texture):
        if frame.type == "expect":
            latest[frame.voice] = frame
        elif frame.type == "note":
            expected = latest.pop(frame.voice)
            assert frame.ic == pytest.approx(-math.log2(expected.pitch[frame.pitch]))
            assert frame.entropy == expected.entropy == pytest.approx(-sum(p * math.log2(p) for p in expected.pitch))


@for_each_listener
@given(performances(), textures)
def test_frames_are_proper_numbered_and_prompt(name, timed, texture):
    counts, latest = {}, 0
    for frame in heard(timed, models=[name], texture=texture):
        text = msgspec.json.encode(frame)
        assert b"null" not in text  # That is how NaN and infinity would be written.
        assert strict_json(text)["seq"] == counts.get(frame.type, 0)
        counts[frame.type] = frame.seq + 1
        assert 0 <= frame.at - frame.time <= 0.1 and frame.at >= latest
        latest = frame.at
        if frame.type == "expect":
            assert len(frame.pitch) == 128 and min(frame.pitch) > 0
            assert sum(frame.pitch) == pytest.approx(1, abs=1e-3) == sum(frame.onset)


@for_each_listener
@given(performances(), textures, st.randoms(use_true_random=False))
def test_waking_at_any_moments_gives_the_frames_of_a_file(name, timed, texture, chance):
    live, frames, now = listener_of(name, texture=texture), [], 0
    for time, event in timed:
        frames += live.wake(min(time, chance.uniform(now, time))) + live.hear(event, time)
        now = time
    assert frames + live.wake(now + 3) == heard(timed, models=[name], texture=texture)


@settings(max_examples=4)
@given(performances(), textures)
def test_a_listener_says_the_same_alone_and_in_company(timed, texture):
    together = heard(timed, models=SHIPPED, texture=texture)
    for name in SHIPPED:
        assert [f for f in together if f.listener in (name, None)] == heard(timed, models=[name], texture=texture)


def test_every_listener_answers_a_note_before_any_learns_it():
    ear = listener_of(*SHIPPED, texture="mono")
    ear.wake(0)
    said = [(frame.type, frame.listener) for frame in ear.respond(Note(60), 1.0) if frame.listener]
    assert said == [(kind, name) for kind in ("note", "expect") for name in SHIPPED]


@pytest.mark.slow
def test_no_listener_keeps_an_object_for_each_note_or_beat():
    ear, passage = listener_of(*SHIPPED, learn=True), two_hands()

    def objects_after(repeats):
        for repeat in repeats:
            for time, event in passage:
                ear.hear(event, 11.1 * repeat + time)
        gc.collect()
        return sys.getallocatedblocks()

    settled = objects_after(range(20))  # By then the windows of recent notes are full.
    assert objects_after(range(20, 40)) - settled < 300  # Each listener answers 480 melody notes in that time.


@given(performances())
def test_no_note_sticks(timed):
    sounding = 0
    for frame in listener_of().perform(timed, tail=60):
        sounding += (1 if frame.velocity else -1) if frame.type == "sound" else 0
        assert sounding >= 0
    assert sounding == 0


@pytest.mark.parametrize("looped", [False, True])
def test_memory_and_work_stay_flat_and_learning_goes_on(looped):
    memory, chance = Memory(1, Smoothing(), capacity=4000), random.Random(0)
    for index in range(30_000):
        memory.hear(np.array([1 + (index % 3 if looped else chance.randrange(40))], np.int32), True)
    states, cursor = memory.counts.states[0], memory.counts.cursors[0]
    assert 2000 <= len(memory.recent()) <= 4000 and cursor[automaton.STATES] <= 8002
    state, touched = cursor[automaton.TALLY], 0
    while state != automaton.ROOT:
        state, touched = states[state, automaton.LINK], touched + 1
    assert touched <= automaton.HORIZON // 3 + 3
    memory.hear(np.array([99], np.int32), True)
    assert cursor[automaton.READ_LENGTH] > 0 and memory.recent()[-1, 0] == 99


def test_a_tune_costs_under_half_the_bits_the_third_time():
    bits = [frame.ic for frame in heard(melody(TUNE * 3), "note")]
    assert len(bits) == 30 and sum(bits[20:]) < sum(bits[:10]) / 2


def test_a_pitch_outside_all_experience_is_finite_and_then_less_surprising():
    bits = [frame.ic for frame in heard(melody([67, 69, 71, 40, 72, 40, 0, 127]), "note")]
    assert bits[5] < bits[3] and max(bits) <= 30


@pytest.mark.parametrize("time", [math.nan, math.inf, -1.0])
def test_a_bad_time_is_refused_and_the_next_note_is_answered(time):
    listener = listener_of()
    with pytest.raises(InputError, match="time"):
        listener.hear(Note(60), time)
    assert [frame.pitch for frame in listener.hear(Note(62), 1.0) if frame.type == "note"] == [62]


def test_ten_seconds_with_no_key_down_start_a_new_piece():
    assert [frame.time for frame in heard(melody(TUNE) + melody(TUNE, start=20), "reset")] == [pytest.approx(14.95)]
    never_released = [(0.0, Note(60)), (1.0, Note(62)), (30.0, Note(64))]
    assert [frame.time for frame in heard(never_released, "reset")] == [11]
    assert not heard([(0.0, Note(60, releases=True)), (20.0, Note(60, 0, releases=True))], "reset")
