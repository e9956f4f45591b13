"""Which MIDI clock counts, and when."""

import random
import statistics

import pytest

from listener import Beat, Clock, Leave
from listener.hearing.midi_clock import MidiClock
from tests.harness import heard, played

SECONDS = 24


def ticks(tempo, sender="", start=0.0, stop=SECONDS):
    step = 60 / tempo / 24
    return [(start + index * step, Clock(sender=sender)) for index in range(int((stop - start) / step))]


def started(tempo, sender="", start=0.0, stop=SECONDS):
    return [(start, Clock("start", sender=sender)), *ticks(tempo, sender, start, stop)]


def waltz(tempo, start=0.0):
    beat, notes = 60 / tempo, []
    for index in range(int((SECONDS - start) / beat)):
        bass, chord = [(48, (64, 67)), (43, (62, 65, 71))][index // 3 % 2]
        struck = [(pitch, 60) for pitch in chord] if index % 3 else [(bass, 80)]
        notes += [(start + index * beat, 0.7 * beat, pitch, velocity) for pitch, velocity in struck]
    return played(notes)


def beats(timed, after=10, before=SECONDS - 1):
    return [beat for beat in heard(timed, "beat") if after < beat.time < before]


def tempo(timed, **span):
    return statistics.median(beat.tempo for beat in beats(timed, **span))


@pytest.mark.parametrize("start", [0.0, 0.31])
def test_a_clock_that_was_never_started_gives_way_to_the_music(start):
    assert beats(ticks(120) + waltz(90, start)) == beats(waltz(90, start))
    assert tempo(ticks(120) + waltz(90, start)) == pytest.approx(90, abs=1)


def test_a_started_clock_is_obeyed_whatever_is_played():
    assert tempo(started(120) + waltz(90)) == pytest.approx(120)


def test_a_clock_joined_in_mid_beat_takes_its_phase_from_the_notes_and_carries_on_through_a_rest():
    music = [item for item in waltz(100, 0.35) if item[0] < 12]
    found = beats(ticks(100) + music, after=6, before=20)
    assert len(found) == 23 and all(abs((beat.time - 0.35 + 0.3) % 0.6 - 0.3) < 0.013 for beat in found)


def test_one_clock_on_two_ports_is_one_clock_and_outlives_either():
    both = started(120, "a", stop=16) + started(120, "b", 0.003) + [(16, Leave(sender="a"))]
    times = [beat.time for beat in beats(both + waltz(120), after=0.2, before=22.9)]
    assert times == pytest.approx([index / 2 for index in range(1, 46)], abs=0.004)


def test_one_beat_by_two_routes_is_one_beat():
    twice = [(index / 2 + lag, Beat(sender=sender)) for index in range(40) for lag, sender in ((0, "a"), (0.01, "b"))]
    assert [beat.tempo for beat in beats(twice, before=19.9)] == pytest.approx([120] * 19)


def test_another_ports_idle_clock_and_stop_do_not_disturb_a_started_one():
    others = [*ticks(75, "keys"), (12.2, Clock("stop", sender="keys"))]
    assert beats(others + started(120, "daw", 1) + waltz(120, 1)) == beats(started(120, "daw", 1) + waltz(120, 1))


def test_a_sender_that_comes_back_must_start_its_clock_again():
    timed = [*started(120, "a", stop=2), (2, Leave(sender="a")), *ticks(120, "a", 2.01), *waltz(90, 2.5)]
    assert tempo(timed, after=14) == pytest.approx(90, abs=1)


def share_followed(music_tempo, rhythm, seed):
    """Of the last 50 s of a minute, played by hand under an unstarted clock at 120."""
    chance, clock, onsets = random.Random(seed), MidiClock(), []
    start = 1 + chance.random()
    for beat in range(music_tempo):
        onsets += [start + (beat + part) * 60 / music_tempo + chance.gauss(0, 0.015) for part in chance.choice(rhythm)]
    followed = []
    for time, event in sorted([*ticks(120, stop=60), *((onset, None) for onset in onsets)], key=lambda item: item[0]):
        if event is None:
            clock.weigh(time)
        else:
            clock.hear(event, time)
            followed += [clock.counts(time)] if time > 10 else []
    return statistics.fmean(followed)


RHYTHMS = {"beats": [[0]], "eighths": [[0, 0.5]], "mixed": [[0], [0], [], [0, 0.5], [0, 0.75], [0, 0.25, 0.5, 0.75]]}


@pytest.mark.parametrize("rhythm", RHYTHMS)
def test_an_unstarted_clock_is_followed_at_its_own_tempo_and_not_at_others(rhythm):
    assert statistics.fmean(share_followed(120, RHYTHMS[rhythm], seed) for seed in range(3)) > 0.9
    assert all(share_followed(other, RHYTHMS[rhythm], 0) < 0.1 for other in (72, 80, 90, 100, 108, 132, 144, 160))
