"""Music files through `analyze` and the readers."""

import csv
import io
import json
import struct
import zipfile

import mido
import pytest

from listener import InputError
from streams import files
from tests.harness import TUNE, command, write_midi
from trained.corpora.corpus import music21_folder

ABC = "X:1\nT:Tune\nM:3/4\nL:1/4\nK:G\nD | G A B- | B F2 |\n"
KERN = "**kern\n*M3/4\n*k[f#]\n4d\n=1\n4g\n4a\n[4b\n=2\n4b]\n2f#\n==\n*-\n"
PITCHES = [62, 67, 69, 71, 66]


def raw_midi(path, track, division=480):
    body = bytes.fromhex(track + "00 FF 2F 00")
    path.write_bytes(b"MThd" + struct.pack(">IHHH", 6, 0, 1, division) + b"MTrk" + struct.pack(">I", len(body)) + body)
    return path


def frames_of(*arguments):
    result = command("analyze", *arguments)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(("name", "text"), [("a.abc", ABC), ("a.krn", KERN)])
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: f"My tune\n\n{text}\n\n"]
)
def test_text_scores_read_alike_however_they_were_saved(tmp_path, name, text, saved):
    path = tmp_path / f"é {name.upper()}"
    path.write_bytes(saved(text).encode())
    notes = files.read(path)[0].notes
    assert notes["pitch"].tolist() == PITCHES and (notes["end"] - notes["start"]).tolist() == [1, 1, 1, 2, 2]


def test_a_score_gives_each_note_its_part_bar_and_beat():
    frames = frames_of(music21_folder() / "bach" / "bwv66.6.mxl")
    notes = [frame for frame in frames if frame["type"] == "note" and frame["voice"] == "melody"]
    assert [(note["part"], note["bar"], note["beat"], note["pitch"]) for note in notes[:3]] == [
        ("Soprano", 0, 4, 73),
        ("Soprano", 0, 4.5, 71),
        ("Soprano", 1, 1, 69),
    ]
    assert [frame["position"] for frame in frames if frame["type"] == "beat"][:6] == [4, 1, 2, 3, 4, 1]


def test_each_file_meets_a_fresh_listener_and_a_bad_one_is_named(tmp_path):
    first, second, bad = (
        write_midi(tmp_path / "a.mid", TUNE),
        write_midi(tmp_path / "b.MID", TUNE),
        tmp_path / "bad.mid",
    )
    bad.write_bytes(first.read_bytes()[:40])
    result = command("analyze", first, bad, second)
    complaint, made_by = result.stderr.splitlines()
    assert result.returncode == 1 and made_by.startswith("Made by music-listener")
    assert complaint == f"listener: {bad}: the file is cut short in the middle of a track"
    frames = [json.loads(line) for line in result.stdout.splitlines()]
    halves = [[frame | {"piece": 0} for frame in frames if frame["piece"] == str(path)] for path in (first, second)]
    assert halves[0] == halves[1] and len(halves[0]) > 30


def test_csv_has_the_same_numbers_and_keeps_formulas_as_text(tmp_path):
    write_midi(tmp_path / "=a.mid", TUNE)
    rows = list(csv.DictReader(io.StringIO(command("analyze", "=a.mid", "--format", "csv", cwd=tmp_path).stdout)))
    assert [float(row["ic"]) for row in rows if row["type"] == "note"] == [
        f["ic"] for f in frames_of(tmp_path / "=a.mid", "--types", "note")
    ]
    assert {row["piece"] for row in rows} == {"'=a.mid"}


@pytest.mark.parametrize(
    "meta", ["FF 59 02 FE FF", "FF 59 02 08 00", "FF 59 00", "FF 51 03 00 00 00", "FF 58 04 00 02 18 08"]
)
def test_an_impossible_meta_event_is_ignored_with_one_warning(tmp_path, meta):
    piece = files.read(raw_midi(tmp_path / "a.mid", f"00 {meta} 00 {meta} 00 90 3C 40 60 3C 00"))[0]
    assert piece.notes["pitch"].tolist() == [60] and len(piece.warnings) == 1


def test_a_data_byte_over_127_is_clipped_and_an_unreleased_note_is_kept(tmp_path):
    piece = files.read(raw_midi(tmp_path / "a.mid", "00 90 3C C8"))[0]
    assert piece.notes["velocity"].tolist() == [127] and piece.warnings == ["data bytes over 127 were clipped"]


@pytest.mark.parametrize("name", ["a.musicxml", "A.MXL"])
def test_a_metronome_mark_with_no_unit_gives_way_to_the_sounded_tempo(tmp_path, name):
    score = """<score-partwise><part-list><score-part id="P1"/></part-list><part id="P1"><measure number="1">
        <attributes><divisions>1</divisions></attributes>
        <direction><direction-type><metronome><beat-unit>half</beat-unit><beat-unit/></metronome></direction-type>
        <sound tempo="30"/></direction>
        <note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note></measure></part></score-partwise>"""
    (tmp_path / "a.musicxml").write_text(score, encoding="utf-16")
    with zipfile.ZipFile(tmp_path / "A.MXL", "w") as archive:
        archive.writestr("score.xml", score)
    piece = files.read(tmp_path / name)[0]
    assert piece.seconds(piece.notes["end"]).tolist() == [2]


def test_timecode_files_are_timed_in_frames(tmp_path):
    piece = files.read(raw_midi(tmp_path / "a.mid", "00 90 3C 40 64 3C 00", division=(256 - 25) << 8 | 40))[0]
    assert piece.seconds(piece.notes["end"]).tolist() == [0.1]


def test_absurd_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="more than 48 hours"):
        files.read(raw_midi(tmp_path / "year.mid", "00 90 3C 40 FF FF FF 7F 90 3E 40", division=4))
    with zipfile.ZipFile(tmp_path / "bomb.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.xml", bytes(70 * 2**20))
    with pytest.raises(InputError, match="unpacks to more than"):
        files.read(tmp_path / "bomb.mxl")


def test_every_valid_conformance_file_is_read(data):
    paths = sorted(data("midi_test_files").glob("midi/*.mid"))
    assert len(paths) == 72
    for path in paths:
        if "empty-file" in path.name or "not-a-midi" in path.name:
            with pytest.raises(InputError, match="not a MIDI file"):
                files.read(path)
        elif any(word in path.name for word in ("corrupt", "illegal", "non-midi-track", "running-status")):
            assert files.read(path)[0].notes["pitch"].tolist() == [60, 62, 64, 65, 67, 69, 71, 72], path
        elif "type-2" not in path.name:
            piece, now, onsets = files.read(path)[0], 0.0, []
            for message in mido.MidiFile(path):
                now += message.time
                onsets += [now] if message.type == "note_on" and message.velocity else []
            assert piece.seconds(piece.notes["start"]).tolist() == pytest.approx(onsets), path
