"""What the journal holds of a performance, and what listing, exporting, deleting and forgetting do with it."""

import csv
import io
import json
import shutil
import socket
import sqlite3

import mido
import pytest

from listener import Beat, Chord, Clock, Control, InputError, Key, Lead, Learn, Note, Reset, Title, frames, lessons
from streams.state import NewerFormat, choices, database, memories, recordings, snapshot
from streams.state.journal import opened
from streams.state.memories import Seed
from tests.harness import ROOT, TUNE, listener_of
from tests.in_process import until
from tests.operating import controls_of, melody_in, play, remembered, run, said_by, send, serving
from trained.store import live_checkpoints

STORED = ROOT / "tests" / "stored"
SECRET = [48, 53, 50, 55, 49, 54]
FRESH = Seed("started fresh", lessons.NONE)


def export(state, *arguments):
    return run("export", *arguments, "--state", state)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


async def test_what_came_before_the_first_note_is_replayed(tmp_path):
    async with serving(tmp_path, "default") as live:
        said = said_by(live)
        send(live, Key("F# minor"), Reset(), Lead(2), Control(64, 127, 2), *[Clock("stop")] * 1000, Beat(2, 3))
        send(live, *(Note(pitch, channel=1 + pitch % 2) for pitch in TUNE))
        await until(lambda: any(frame.type == "beat" for frame in said))
        send(live, Reset())
    recording = recordings.load(tmp_path, "last")
    replayed = listener_of(texture="mono").perform(recording.events, tail=0)

    def music(said):
        return [(frame.pitch, frame.voice, frame.ic) for frame in said if frame.type == "note"] + [
            (frame.key, frame.position) for frame in said if frame.type == "beat"
        ]

    assert music(list(replayed)) == music(recording.frames) and (frames.Key(6, "minor"), 2) in music(recording.frames)
    assert Control(64, 127, 2) in [event for _, event in recording.events]
    assert recording.frames[1].type == "controls" and recording.frames[1].melody_channel == 2


async def test_every_export_has_one_clock_a_piece_and_a_key_by_name(tmp_path):
    async with serving(tmp_path) as live:
        live.service._origin -= 300
        said = said_by(live)
        send(live, Title("=Lied"), Key("Eb major"), Note(70), Chord(name="Ab"))
        await until(lambda: any(frame.type == "chord" for frame in said))
        play(live)
    rows = list(csv.DictReader(io.StringIO(export(tmp_path, 1).out)))
    lines = list(map(json.loads, export(tmp_path, 1, "--format", "jsonl").out.splitlines()))
    export(tmp_path, 1, "-o", tmp_path / "a.mid")
    clock, struck = 0, []
    for message in mido.MidiFile(tmp_path / "a.mid"):
        clock += message.time
        struck += [clock] if getattr(message, "velocity", 0) and message.note >= 60 and message.note != 63 else []
    times = [float(row["time"]) for row in rows if row["type"] == "note"]
    assert times == [line["time"] for line in lines if line["type"] == "note"]
    assert times[0] == struck[0] == 0 and times[-2] == pytest.approx(struck[-1], abs=2e-4)
    (chord,) = [row for row in rows if row["type"] == "chord"][:1]
    assert float(chord["since"]) <= float(chord["at"]) <= times[-1] and chord["key"] == "Eb major"
    assert {row["piece"] for row in rows} == {"'=Lied"} and "=Lied" in export(tmp_path).out
    assert lines[0]["zero"] == pytest.approx(live.service.zero + said[2].time, abs=1)


async def test_a_stray_note_is_kept_out_of_the_way(tmp_path):
    async with serving(tmp_path) as live:
        play(live)
        play(live, [60])
    assert "10 notes" in export(tmp_path).out and "1 note" not in export(tmp_path).out
    assert "1 note\n" in export(tmp_path, "--all").out
    assert {row["piece"] for row in csv.DictReader(io.StringIO(export(tmp_path, "last").out))} == {"performance 1"}
    assert "give a number" in export(tmp_path, "last", "--delete").err
    assert export(tmp_path, 2, "--delete").status == 0 and len(recordings.listed(tmp_path, with_strays=True)) == 1


async def test_nothing_is_deleted_unless_it_was_saved(tmp_path):
    async with serving(tmp_path) as live:
        play(live)
    for output in (tmp_path / "missing" / "a.mid", tmp_path / "a.unknown", tmp_path):
        assert export(tmp_path, "last", "-o", output, "--delete").status == 1
    assert export(tmp_path, "--delete").status == 1 and len(recordings.listed(tmp_path)) == 1
    saved = export(tmp_path, "last", "--format", "csv", "--delete")
    assert len(list(csv.DictReader(io.StringIO(saved.out)))) > 10 and "Deleted" in saved.err
    assert not recordings.listed(tmp_path)


async def test_a_performance_that_is_deleted_in_progress_is_gone(tmp_path):
    async with serving(tmp_path) as live:
        play(live, SECRET[:3], end=False)
        await live.memory.recorder.flush()
        assert export(tmp_path, "last", "--delete").status == 0
        play(live, SECRET[3:])
        play(live)
        assert "stop the service" in export(tmp_path, 1, "--forget").err
    with opened(tmp_path) as journal:
        assert journal.database.execute("SELECT DISTINCT performance FROM chunks").fetchall() == [(2,)]
    assert export(tmp_path, 1, "--forget").status == 0 and remembered(tmp_path) == TUNE


async def test_a_performance_can_be_forgotten_wholly(tmp_path):
    async with serving(tmp_path) as live:
        play(live)
        await live_checkpoints.save(live.memory, "before")
        said = said_by(live)
        send(live, Title("A secret"), Chord(name="Am"))
        await until(lambda: any(frame.type == "chord" for frame in said))
        chord_times = [frame.at for frame in said if frame.type == "chord"]
        play(live, SECRET[:2], end=False)
        await live_checkpoints.save(live.memory, "during")
        send(live, Learn(False), Learn(True))
        play(live, SECRET[2:])
        play(live, TUNE[::-1])
        everything = await live.memory.lessons()
        await live.memory.begin(Seed("a copy", everything))
    secret = [lesson.tobytes() for lesson in everything if lesson["kind"] == lessons.MELODY and lesson["value"] < 60]
    assert "is kept" in export(tmp_path, 2, "--delete").out and remembered(tmp_path) == TUNE + SECRET + TUNE[::-1]
    assert all(lesson in contents(tmp_path)[database.NAME] for lesson in secret) and len(secret) == len(SECRET)
    told = export(tmp_path, 2, "--forget").out
    assert "during" in told and "before" not in told
    known = memories.recall(tmp_path).known.lessons
    assert lessons.CHORD in everything["kind"] and set(known["time"]).isdisjoint(chord_times)
    assert melody_in(known) == TUNE + TUNE[::-1] and len(snapshot.paths(tmp_path)) == 2
    assert not any(trace in data for trace in [*secret, b"A secret"] for data in contents(tmp_path).values())


@pytest.mark.parametrize("sample", ["state-1", "state-2"])
async def test_a_failed_start_changes_nothing(tmp_path, sample):
    state = shutil.copytree(STORED / sample, tmp_path / "state")
    before = contents(state)
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="in use"):
        async with serving(state, seed=FRESH, learn=True, host="127.0.0.1", port=busy.getsockname()[1]):
            pass
    assert contents(state) | {"lock": b""} == before | {"lock": b""}


async def test_a_new_memory_keeps_what_the_old_one_learnt_at_the_journals_limit(tmp_path):
    async with serving(tmp_path, disk_limit_gb=1e-6) as live:
        play(live)
        await live.memory.recorder.flush()
        assert not controls_of(live).recording and "limit" in controls_of(live).recording_fault
    async with serving(tmp_path, seed=FRESH) as live:
        play(live, SECRET)
    run("checkpoint", "old", "--memory", 1, "--state", tmp_path)
    assert melody_in(live_checkpoints.seed_of(tmp_path, "old").lessons) == TUNE and remembered(tmp_path) == SECRET


async def test_an_older_copy_of_the_journal_costs_no_learning(tmp_path):
    async with serving(tmp_path) as live:
        play(live)
    copy = (tmp_path / database.NAME).read_bytes()
    for _ in range(2):
        async with serving(tmp_path) as live:
            play(live, SECRET)
    (tmp_path / database.NAME).write_bytes(copy)
    async with serving(tmp_path) as live:
        play(live)
        await live.memory.recorder.flush()
        assert remembered(tmp_path) == TUNE + SECRET * 2 + TUNE


async def test_one_damaged_row_of_lessons_costs_only_itself(tmp_path):
    async with serving(tmp_path) as live:
        play(live, SECRET)
        await live.memory.recorder.flush()
        play(live)
    (tmp_path / snapshot.NAME).unlink()
    with opened(tmp_path) as journal, journal.database:
        journal.database.execute("UPDATE lessons SET data = x'ff' WHERE id = (SELECT max(id) - 1 FROM lessons)")
    async with serving(tmp_path) as live:
        assert melody_in(live.memory.resumed) == TUNE
    assert len(recordings.listed(tmp_path)) == 2


@pytest.mark.parametrize("name", [database.NAME, snapshot.NAME, choices.NAME])
async def test_a_later_releases_file_is_refused_and_left_alone(tmp_path, name, monkeypatch):
    with monkeypatch.context() as later:
        if name == database.NAME:
            later.setitem(database.MIGRATIONS, database.FORMAT + 1, [])
        module = {database.NAME: database, snapshot.NAME: snapshot, choices.NAME: choices}[name]
        later.setattr(module, "FORMAT", module.FORMAT + 1)
        async with serving(tmp_path) as live:
            play(live)
            send(live, Learn(False))
    before = contents(tmp_path)
    with pytest.raises(NewerFormat, match="upgrade"):
        async with serving(tmp_path):
            pass
    assert contents(tmp_path) == before


async def test_damage_is_not_taken_for_a_later_release_whatever_the_folder_is_called(tmp_path):
    state = shutil.copytree(STORED / "state-1", tmp_path / "upgrade #1?")
    damaged = b"\xff" * 100 + (state / database.NAME).read_bytes()[100:]
    (state / database.NAME).write_bytes(damaged)
    async with serving(state) as live:
        assert melody_in(live.memory.resumed) == TUNE
    assert [path.read_bytes() for path in state.glob("damaged-*.sqlite3")] == [damaged]
    assert "is damaged" in export(state).out


async def test_the_sql_is_within_the_reach_of_debian_11s_sqlite(tmp_path, monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    async with serving(tmp_path) as live:
        play(live)
    assert export(tmp_path, 1, "--forget").status == 0
    since_3_34 = ("RETURNING", "DROP COLUMN", "STRICT", "MATERIALIZED", "->", "UNIXEPOCH", "RIGHT JOIN", "FULL JOIN")
    assert len(statements) > 20 and not [text for text in statements for word in since_3_34 if word in text.upper()]


async def test_format_1_is_migrated_whole(tmp_path):
    state = shutil.copytree(STORED / "state-1", tmp_path / "state")
    before = recordings.load(state, "1")
    async with serving(state) as live:
        send(live, Title("New"))
        play(live, SECRET)
    with opened(state) as journal:
        assert database.format_of(journal.database) == database.FORMAT and len(journal.memories()) == 1
    assert recordings.load(state, "1") == before and remembered(state) == TUNE + SECRET
    assert [performance.title for performance in recordings.listed(state)] == [None, "New"]


async def test_what_format_2_stored_still_opens_whole(tmp_path):
    state = shutil.copytree(STORED / "state-2", tmp_path / "state")
    recording = recordings.load(state, "last")
    assert recording.performance.title == "Étude" and recording.frames[1].key == frames.Key(6, "minor")
    assert [frame.pitch for frame in recording.frames if frame.type == "note"] == TUNE
    async with serving(state) as live:
        assert melody_in(live.memory.resumed) == SECRET + TUNE and not controls_of(live).learning
    assert export(state, 1, "--forget").status == 0 and remembered(state) == TUNE
