"""Several performances in one export, and one beside its rehearsal."""

import csv
import datetime
import functools
import io
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clients import comparison, performance_plot, report, words
from listener import Title
from streams.state.journal import Performance
from streams.state.recordings import RECORDED, Recording
from tests.harness import ROOT, TUNE, heard, melody
from tests.operating import play, run, send, serving

LOOP = [60, 62, 64, 62, 67, 65]


def recorded(number, timed, title=None, models=()):
    said = [frame for frame in heard(timed, models=models, texture="mono") if type(frame) in RECORDED]
    return Recording(Performance(number, 1.8e9, timed[0][0], timed[-1][0], len(timed) // 2, title), timed, said)


@pytest.fixture
async def concert(tmp_path):
    async with serving(tmp_path) as live:
        for title, pitches in (("<b>Air", TUNE), (None, [60]), ("Jig", TUNE[::-1]), ("Jig", TUNE[:5])):
            send(live, Title(title))
            play(live, pitches)
    return functools.partial(run, "export", "--state", tmp_path)


def test_numbers_a_range_and_a_day_name_the_same_performances(concert):
    table = concert(1, 3, 4).out
    assert {row["piece"] for row in csv.DictReader(io.StringIO(table))} == {"<b>Air", "Jig (no. 3)", "Jig (no. 4)"}
    day = datetime.date.fromisoformat(concert().out.split()[1])
    for names in (["1-4"], ["1,3,", "LAST", "1"], [f"{day}"], [f"{day.year}/{day.month}/{day.day}"]):
        assert concert(*names).out == table
    assert "performance 2" in concert("1-4", "--all").out


def test_a_concerts_report_has_a_programme_and_every_title_as_text(concert):
    page = concert("1-4", "--format", "html").out
    assert re.findall(r'<a href="#no-(\d)">(.*?)</a>', page) == [
        ("1", "&lt;b&gt;Air"),
        ("3", "Jig (no. 3)"),
        ("4", "Jig (no. 4)"),
    ]
    assert page.count("<img") == 3 and "<b>" not in page


def test_what_cannot_be_meant_is_refused_and_nothing_is_deleted(concert):
    for arguments, cause in [
        (["1999-01-01"], "no performance in '1999-01-01'"),
        (["02/01/2027"], "write one as YYYY-MM-DD"),
        (["1", "9"], "no performance '9'"),
        (["1-4", "--format", "midi"], "holds one performance"),
        (["1", "--beside", "3", "--format", "csv"], "in an .html report"),
        (["1", "3", "--delete"], "one at a time"),
        (["today", "--format", "csv", "--forget"], "one at a time"),
    ]:
        outcome = concert(*arguments)
        assert outcome.status and cause in outcome.err and not outcome.out
    assert [line.split()[0] for line in concert().out.splitlines()[:3]] == ["1", "3", "4"]


def test_the_report_gives_the_services_reasons_on_one_clock_and_each_chord_once():
    recording = recorded(1, melody([*LOOP * 4, 73, *LOOP], start=500), models=("default", "pop"))
    best = words.notable(frame for frame in recording.frames if frame.type == "moment")[0]
    page = report.report([recording])
    assert re.search(rf"<td>0:12</td>\n<td>{best.why}(\. In hindsight, [^<]*)?</td>", page)
    chords = re.findall(r"<tr><td>(\d:\d\d)</td>\n<td>([^<]*)</td>\n<td>[^<]* in [A-G]", page)
    assert chords and len(set(chords)) == len(chords)
    drawing = performance_plot.performance("", recording.frames)
    assert best.why in [text.get_text().strip() for text in drawing.axes[1].texts]
    assert drawing.axes[-1].xaxis.get_major_formatter()(83, 0) == "1:23"


def test_a_wrong_note_is_set_beside_the_same_place_in_a_slower_rehearsal():
    tune = TUNE + LOOP * 5 + TUNE
    rehearsal = recorded(1, melody([55, 57, *tune], step=0.75))
    performance = recorded(2, melody([*tune[:34], 85, *tune[35:]]))
    page = report.report_beside(performance, rehearsal)
    assert re.search(r"<td>0:17 · [CD][♯♭]6, where[^<]*</td>\n<td>0:27 · no surprise", page)
    other = recorded(3, melody(range(40, 58)))
    assert "too few notes in common" in report.report_beside(performance, other)


@given(*[st.lists(st.integers(0, 3), max_size=12)] * 2)
def test_the_common_subsequence_is_a_longest_one(first, second):
    @functools.cache
    def longest(here, there):
        if not here or not there:
            return 0
        skipping = max(longest(here - 1, there), longest(here, there - 1))
        return max(skipping, longest(here - 1, there - 1) + (first[here - 1] == second[there - 1]))

    pairs = comparison.common_subsequence(first, second)
    assert len(pairs) == longest(len(first), len(second)) and all(first[a] == second[b] for a, b in pairs)
    assert all(sorted(set(places)) == list(places) for places in zip(*pairs, strict=True))


def test_a_recording_of_the_first_release_has_a_report_and_can_be_compared(tmp_path):
    state = shutil.copytree(ROOT / "tests" / "stored" / "state-1", tmp_path / "state")
    page = run("export", 1, "--beside", 1, "--state", state).out
    assert "found no moments" in page and "Least likely melody notes" in page and "100%" in page
