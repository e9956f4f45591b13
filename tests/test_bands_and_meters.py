"""Melody in bands and bare textures, and beats in odd bars, on model-written inputs."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from listener import Beat, Note, Reset
from listener.hearing import echoes
from listener.hearing.part_cues import MAX_PARTS
from tests.harness import TUNE, Served, heard, listener_of, music


def sung(timed):
    return [(note.time, note.pitch) for note in heard(timed, "note") if note.voice == "melody"]


def struck(timed, channel=1):
    return [(time, n.pitch) for time, n in timed if isinstance(n, Note) and n.velocity and n.channel == channel]


def swapped(timed, channels):
    return [
        (time, Note(n.pitch, n.velocity, channels.get(n.channel, n.channel), releases=True))
        for time, n in timed
        if isinstance(n, Note)
    ]


@pytest.mark.parametrize("channels", [{1: 1}, {1: 5, 2: 1}])
def test_a_tune_under_an_arpeggio_is_found_on_any_channel(channels):
    band, listener = swapped(music("band"), channels), listener_of()
    tune, found = set(struck(band, channels[1])), set(sung(band))
    assert len(tune & found) >= 80 and len(found - tune) <= 6
    list(listener.perform(band))
    assert listener.melody_part == (channels[1], 0)
    listener.hear(Reset(), 1000)
    assert listener.melody_part is None


def test_a_status_names_the_channel_that_is_taken_for_the_melody():
    with Served("--midi", "none") as served, served.subscribe() as client:
        for pitch in TUNE * 2:
            served.osc("/note", pitch + 12, 100, 4)
            served.osc("/note", 36, 50, 2)
            client.next("moment")
        with served.subscribe() as latecomer:
            assert [s["cause"] for s in latecomer.hello["statuses"] if s["source"] == "melody"] == [
                "taken from channel 4"
            ]
        served.osc("/reset")
        assert client.next("status", source="melody", cause="taken from no one channel")["ok"]


def test_more_parts_than_are_kept_do_no_harm():
    crowd = [(index / 10, Note(60 + index % 7, part=index % (2 * MAX_PARTS))) for index in range(5 * MAX_PARTS)]
    assert len(heard(crowd, "moment")) >= len(crowd)


def test_block_chords_have_their_top_line_for_a_melody():
    tops = {}
    for time, pitch in struck(music("iv")):
        tops[time] = max(pitch, tops.get(time, 0))
    assert sung(music("iv")) == list(tops.items()) and len(tops) == 9


def test_a_glissando_is_one_line():
    timed = [(time, event) for time, event in music("gliss") if time < 30]
    assert sung(timed) == struck(timed)


@pytest.mark.parametrize(("name", "period"), [("five4", 0.4), ("seven8", 0.22)])
def test_odd_bars_have_steady_beats(name, period):
    timed = music(name)
    beats = [beat for beat in heard(timed, "beat") if 12 < beat.time < struck(timed)[-1][0]]
    assert np.mean(np.isclose(np.diff([beat.time for beat in beats]), period, rtol=0.05)) > 0.95
    per_bar = 5 if name == "five4" else 7
    assert np.mean([beat.position == round(beat.time / period) % per_bar + 1 for beat in beats]) > 0.9


def test_an_upbeat_that_the_file_does_not_mark_is_heard():
    downbeats = [beat.time for beat in heard(music("mid-pickup"), "beat") if beat.position == 1]
    assert downbeats[0] == 0 and [time for time in downbeats if 12 < time < 18] == [12.5, 14, 15.5, 17]


def test_a_rightly_barred_file_and_a_sender_that_counts_keep_their_bars():
    notes = [(time, event) for time, event in music("mid-pickup") if isinstance(event, Note)]
    barred = [(time - 0.5, note) for time, note in notes if time >= 0.5]
    for timed, length in ((barred, 0.5), (notes, None)):
        counted = [(beat / 2, Beat(beat % 3 + 1, 3, length)) for beat in range(36)]
        assert [beat.position for beat in heard(counted + timed, "beat")][:36] == [1, 2, 3] * 12


@given(st.integers(0, 1000), st.floats(8, 300), st.floats(0, 2000))
def test_a_passage_finds_its_earlier_hearing_at_any_lag_and_hour(seed, lag, start):
    chance, memory = random.Random(seed), echoes.Echoes.blank()
    passage = [(0.25 * index, chance.randrange(60, 72)) for index in range(24)]
    for time, pitch in passage + [(time + lag + chance.gauss(0, 0.01), pitch) for time, pitch in passage]:
        for lags in (memory.texture, memory.outline):
            echoes.advance(lags, start + time)
        found = np.zeros((echoes.KEPT, echoes.TIME + 1))
        echoes.sound(found, memory, pitch, 64, start + time, True, np.zeros(128, np.float32))
    best = max(found[found[:, echoes.SERIAL] > 0], key=lambda echo: echoes.agreement(memory.texture, echo[echoes.LAG]))
    assert best[echoes.SERIAL] == len(passage)
