"""The rules by which a signal becomes a cue."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from listener import Trigger, frames
from listener.triggers import Triggers
from tests.harness import TUNE, heard, melody

NO_PARTS = frames.Parts(0, 0, 0, 0, 0)


def cues(surprises, **rule):
    """The times of the cues, from a surprise for each time. None starts a new piece."""
    said = (
        frames.Reset(seq=0, time=time, at=time, cause="")
        if surprise is None
        else frames.Moment(
            seq=0, time=time, at=time, pitches=[], ic=0, surprise=surprise, parts=NO_PARTS, cause="pitch"
        )
        for time, surprise in surprises.items()
    )
    triggers = Triggers([Trigger("cue", **rule)], ["default"], frames.Stamps())
    return [frame.time for frame in triggers.among(said) if frame.type == "trigger"]


def test_a_trigger_follows_moments_unless_it_names_a_listener():
    for rule, kind in (({}, "moment"), ({"listener": "default"}, "note")):
        said = heard(melody([*TUNE * 3, 90]), triggers=(Trigger("cue", threshold=0.97, **rule),))
        assert {said[index - 1].type for index, frame in enumerate(said) if frame.type == "trigger"} == {kind}


def test_nothing_fires_below_a_rates_floor_unless_a_threshold_lowers_it():
    dull = {second: 0.95 if second % 100 == 50 else 0.3 for second in range(300)}
    assert cues(dull, per_minute=2) == [] and cues(dull, per_minute=2, threshold=0.9) == [50, 150, 250]


def test_a_small_cues_cooldown_does_not_swallow_a_far_larger_surprise():
    assert cues({10: 0.985, 11: 0.5, 12: 0.99}, per_minute=2) == [10]
    assert cues({10: 0.985, 11: 0.5, 12: 0.9999}, per_minute=2) == [10, 12]
    assert cues({10: 0.96, 11: 0.5, 12: 0.97, 13: 0.999}, threshold=0.95, cooldown=20) == [10, 13]


def test_small_cues_leave_room_for_a_large_one():
    assert cues({10: 0.985, 25: 0.986, 40: 0.9999}, per_minute=2) == [10, 40]


def test_a_new_piece_starts_afresh():
    assert cues({10: 0.9999, 11: None, 12: 0.995}, per_minute=1) == [10, 12]


@given(st.sampled_from([0.5, 1, 2, 2.5, 12]), st.integers(0, 1000))
def test_a_rate_is_a_ceiling_that_rich_music_comes_near(per_minute, seed):
    surprises = 1 - np.random.default_rng(seed).random(3000) ** 2
    times, room = (
        np.array(cues(dict(zip(np.arange(3000) / 5, surprises, strict=True)), per_minute=per_minute)),
        math.ceil(per_minute),
    )
    assert len(times) >= 0.4 * 10 * per_minute and (times[room:] - times[:-room]).min() >= 60 * room / per_minute - 1e-6
