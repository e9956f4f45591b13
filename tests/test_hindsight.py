"""The Jordan net's second thoughts. The music is model-written."""

import csv
import io
import random

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trained
from clients import report
from clients.commands.watch import Monitor
from listener import Beat, Chord, frames
from listener.harmony import parallels
from listener.harmony.hindsight import STARTLING_DRE, UNEXPECTED_DRE
from listener.harmony.jordan import Jordan
from listener.spelling import C_MAJOR, chord_symbol
from listener.theory import CHORD_TONES, CHORDS, named_chord, seen_from
from streams.state import exports
from tests.harness import heard
from tests.test_harmony import sheet
from tests.test_report import recorded

HOME = "C C C C F F F F G7 G7 G7 G7 C C C C "
THEME = "C C Em Em Am F Dm Dm G G E7 E7 Am Am D7 D7 G Bb F Fm C Am Dm G7 "


def moved(text, semitones):
    return "".join(chord_symbol(seen_from(named_chord(name), -semitones), C_MAJOR) + " " for name in text.split())


def moving_to_e_major():
    return sheet(HOME * 3 + "B7 B7 E E A B7 E E " + moved(HOME, 4))


def after(seconds, said):
    return [frame for frame in said if frame.type == "hindsight" and frame.since >= seconds]


def test_a_new_key_is_a_modulation_and_its_first_chord_is_less_surprising_as_re_read():
    later = after(24, heard(moving_to_e_major()))[0]
    assert (later.since, later.reading, later.key) == (24, "modulation", frames.Key(4, "major"))
    assert later.dre_now < later.dre


def test_one_stray_chord_is_passing():
    (later,) = after(24, heard(sheet(HOME * 3 + "C C Db C " + HOME[8:] + HOME)))
    assert (later.since, later.reading, later.key) == (25, "passing", frames.Key(0, "major"))
    assert later.dre_now == pytest.approx(later.dre, abs=1e-3)


def test_a_dropped_beat_is_a_new_meter_and_the_net_counts_from_there():
    said = heard(sheet(HOME * 4 + HOME[2:] + HOME * 3))
    assert "new meter" in [later.reading for later in after(32, said)]
    last_bar = [frame for frame in said if frame.type == "beat" and 60 <= frame.time < 62]
    assert [(beat.position, np.argmax(beat.meter["4"]) + 1) for beat in last_bar] == [(1, 2), (2, 3), (3, 4), (4, 1)]


@pytest.mark.parametrize("semitones", [3, 7])
def test_a_theme_that_returns_in_another_key_is_recognised(semitones):
    timed = sheet(THEME + HOME + moved(THEME, semitones))
    ours, plain = (heard(timed, "beat", hindsight=on)[48:64] for on in (True, False))
    assert sum(beat.dre for beat in ours) < 0.6 * sum(beat.dre for beat in plain)
    two_ahead = [np.square(np.subtract(beats[8].ahead[1], beats[10].heard)).sum() for beats in (ours, plain)]
    assert two_ahead[0] < two_ahead[1]


@settings(max_examples=15)
@given(st.lists(st.integers(-1, CHORDS - 1), min_size=30, max_size=50), st.integers(1, 9))
def test_hindsight_speaks_within_two_bars_of_a_surprise_and_changes_nothing_else(chords, per_bar):
    timed = sheet(" ".join(chord_symbol(chord, C_MAJOR) if chord >= 0 else "-" for chord in chords), per_bar)
    ours, plain = heard(timed), heard(timed, hindsight=False)
    beats = {frame.time: frame for frame in ours if frame.type == "beat"}
    for later in after(0, ours):
        assert later.dre == beats[later.since].dre > STARTLING_DRE and 0 <= later.dre_now <= 12
        assert later.since <= later.time <= later.at <= later.since + per_bar
    first = min((beat.at for beat in beats.values() if beat.dre > UNEXPECTED_DRE), default=np.inf)
    assert [f for f in ours if f.type != "hindsight" and (f.type != "beat" or f.at <= first)] == [
        f for f in plain if f.type != "beat" or f.at <= first
    ]


def test_a_surprise_that_a_pause_cuts_off_is_not_explained_long_after():
    timed = [*sheet(HOME * 2 + "F#"), *sheet(HOME, start=22)]
    assert not [later for later in after(16, heard(timed, beat="auto")) if later.at > later.since + 4.1]


def test_a_chord_that_ends_in_silence_gets_its_verdict_at_once():
    (later,) = after(16, heard([*sheet(HOME * 2 + "F# -"), (17.0, Beat(3, 4)), (17.0, Chord())]))
    assert (later.since, later.time) == (16, 17)


def test_the_papers_listener_has_none():
    assert not heard(moving_to_e_major(), "hindsight", ["berger-gang"])


def test_re_reading_in_a_key_is_as_if_the_net_had_been_told_it():
    def forecasts(key):
        jordan, found = Jordan(trained.load().jordan), []
        for beat, chord in enumerate([0, 0, 5, 55, 0, 0, 5, 55, 4, 21]):
            found.append(jordan.forecast(key, beat % 4 + 1, 4))
            jordan.hear(CHORD_TONES[chord])
        return jordan, found

    (jordan, in_c), (_, in_a_minor) = forecasts(0), forecasts(21)
    (again,) = jordan.reread([each.situation for each in in_c], [in_a_minor[0].situation.beat])
    assert again.expected == pytest.approx(np.array([each.harmony for each in in_a_minor]), abs=1e-5)


def test_a_parallel_is_found_at_the_far_end_of_a_full_memory():
    chance, past, lag = random.Random(0), parallels.no_past([0.9]), parallels.REMEMBERED_BEATS - 2
    music = [chance.sample(range(12), 3) for _ in range(1500)]
    music += [[pitch + 5 for pitch in chord] for chord in music[-lag:][:21]]
    for count, chord in enumerate(music[:-1]):
        parallels.remember(past, count, np.full(parallels.VIEWS, parallels.bits_of(chord)), 1)
    parallels.seek(past, len(music) - 1, 1)
    expected = parallels.sequels(past, 1, -1, 1)[0, 0, :12]
    assert set(np.flatnonzero(expected > 0.5)) == {pitch % 12 for pitch in music[-1]}


def test_the_report_the_table_and_the_monitor_carry_it():
    recording = recorded(1, moving_to_e_major())
    page, later = report.report([recording]), after(24, recording.frames)[0]
    assert "In hindsight, a move to E major</td>" in page and "<td>0:24</td>\n<td>a move to E major</td>" in page
    rows = csv.DictReader(io.StringIO(exports.as_csv([recording]).decode()))
    assert ("24.0", "modulation", "E major") in [(row["since"], row["reading"], row["key"]) for row in rows]
    assert "surprise at 24.00 was a move to E major" in Monitor().line(later)
    assert msgspec.json.decode(msgspec.json.encode(later), type=frames.Frame) == later
