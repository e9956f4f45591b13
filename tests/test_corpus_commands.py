"""`train`, `evaluate`, `compare` and `models`."""

import csv
import json
import random

import mido
import pytest

import trained
from streams import files
from streams.files import midi_writer
from tests.harness import TUNE, command, heard, melody, write_midi
from tests.pinned.performances import two_hands
from trained.corpora.corpus import FILES_WORTH_A_POOL, music21_folder
from trained.corpora.melodies import melodies_of
from trained.studies.evaluation import NOTES_WORTH_A_POOL
from trained.studies.pearce_eerola import similarity


def write_corpus(folder, steps, count=8):
    folder.mkdir()
    chance = random.Random(0)
    for number in range(count):
        pitch = 66
        write_midi(
            folder / f"{number}.mid", [pitch := 54 + (pitch - 54 + chance.choice(steps)) % 24 for _ in range(40)]
        )
    return folder


def test_train_counts_what_it_reads_and_names_what_it_skips(tmp_path):
    folder = write_corpus(tmp_path / "corpus", [6, -6])
    (folder / "broken.mid").write_bytes(b"nonsense")
    results = [
        command("train", name, "-o", tmp_path / f"{index}.model") for index, name in enumerate([folder, f"{folder}/"])
    ]
    assert "Read 8 pieces and 320 notes; skipped 1 file." in results[0].stdout and "broken.mid" in results[0].stderr
    assert (tmp_path / "0.model").read_bytes() == (tmp_path / "1.model").read_bytes()
    notes = heard(melody([66, 60, 54, 60, 66, 72]), "note", models=[tmp_path / "0.model", "default"])
    assert sum(note.ic for note in notes[::2]) < sum(note.ic for note in notes[1::2]) * 0.8
    assert "8 pieces, 320 notes" in command("models", tmp_path / "0.model").stdout


def test_train_hears_accompanied_music_in_several_processes(tmp_path, monkeypatch):
    monkeypatch.setenv("LISTENER_WORKERS", "2")
    for number in range(FILES_WORTH_A_POOL):
        with (tmp_path / f"{number}.mid").open("wb") as out:
            midi_writer.write_midi(out, two_hands())
    result = command("train", tmp_path, "-o", tmp_path / "m", "--counts-only")
    assert result.returncode == 0 and f"Read {FILES_WORTH_A_POOL} pieces" in result.stdout, result.stderr


def test_train_fails_with_nothing_to_learn_and_overwrites_no_music(tmp_path):
    assert "found no music files" in command("train", tmp_path, "-o", tmp_path / "m").stderr
    (tmp_path / "a.mid").write_bytes(b"nonsense")
    assert command("train", tmp_path, "-o", tmp_path / "m").returncode == 1 and not (tmp_path / "m").exists()
    assert "is left alone" in command("train", tmp_path, "-o", tmp_path / "a.mid").stderr


def test_notes_that_overlap_by_a_tick_are_both_melody(tmp_path):
    track = [("note_on", 60, 0), ("note_on", 62, 479), ("note_off", 60, 1), ("note_off", 62, 479)]
    mido.MidiFile(tracks=[[mido.Message(kind, note=note, time=time) for kind, note, time in track]]).save(
        tmp_path / "a.mid"
    )
    assert "Learnt 2 melody notes" in command("train", tmp_path / "a.mid", "-o", tmp_path / "m").stdout
    assert len(melodies_of(files.read(tmp_path / "a.mid")[0])[0].tones) == 2


def test_polyphony_in_three_ways():
    chorale = files.read(music21_folder() / "bach" / "bwv66.6.mxl")[0]
    voices, (skyline,), (sonorities,) = (melodies_of(chorale, way) for way in ("voices", "skyline", "sonorities"))
    assert [voice.voice for voice in voices] == ["Soprano", "Alto", "Tenor", "Bass"]
    assert [tone.cpitch for tone in skyline.tones[:8]] == [tone.cpitch for tone in voices[0].tones[:8]]
    assert [tone.sonority for tone in sonorities.tones[:3]] == [311] * 3  # Major and minor triads are Forte's 3-11.
    assert voices[0].tones[0].other == 57 and (voices[0].tones[0].tonic, voices[0].tones[0].mode) == (6, 9)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--target", "dur"],
        ["--target", "onset"],
        ["--polyphony", "sonorities"],
        ["--order", 2, "--stm", "escape=c,mixtures=false"],
    ],
)
def test_evaluate_writes_a_row_for_each_note(tmp_path, options):
    result = command(
        "evaluate", write_corpus(tmp_path / "corpus", [1, 2]), "-k", 4, "--csv", tmp_path / "notes.csv", *options
    )
    with (tmp_path / "notes.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 320 and f"{sum(float(row['ic']) for row in rows) / 320:.4f} bits a note" in result.stdout


def test_selection_finds_the_viewpoint_that_made_the_music(tmp_path):
    result = command(
        "evaluate",
        write_corpus(tmp_path / "corpus", [1, 2]),
        "-k",
        4,
        "--select",
        "--viewpoints",
        "contour,cpint,cpitch-class",
    )
    assert result.stdout.splitlines()[1].endswith("  cpint")


def test_selection_in_several_processes_chooses_as_one_does(tmp_path, monkeypatch):
    folder = write_corpus(tmp_path / "corpus", [1, 2], NOTES_WORTH_A_POOL // 40 + 1)
    printed = []
    for workers in "12":
        monkeypatch.setenv("LISTENER_WORKERS", workers)
        printed.append(command("evaluate", folder, "-k", 2, "--select", "--viewpoints", "contour,cpint").stdout)
    assert printed[0] == printed[1] and printed[0].splitlines()[1].endswith("  cpint")


def test_compare_finds_the_nearer_corpus(tmp_path):
    corpora = [
        write_corpus(tmp_path / name, steps)
        for name, steps in (("a", [1, -2]), ("near", [1, -2, -2]), ("far", [5, -7]))
    ]
    result = command("compare", *corpora, "-o", tmp_path / "out", "--piece", write_midi(tmp_path / "tune.mid", TUNE))
    assert result.returncode == 0, result.stderr
    with (tmp_path / "out" / "similarity.csv").open() as table:
        near, far = (
            float(row["jensen_shannon"])
            for row in csv.DictReader(table)
            if (row["feature"], row["n"]) == ("interval", "3")
        )
    assert near < 0.3 < 0.9 < far
    assert {path.stem for path in (tmp_path / "out").glob("*.png")} == {"intervals", "similarity", "map", "notes-1"}


def test_a_corpus_is_wholly_like_itself():
    from collections import Counter

    counts = Counter("abracadabra")
    assert similarity(counts, counts)[:2] == pytest.approx((1, 0))


def test_a_historical_listener_is_built_once_and_does_not_learn(tmp_path):
    assert "not built yet" in command("models", "monteverdi").stdout
    tune = write_midi(tmp_path / "a.mid", TUNE * 2)
    first, second = (
        command("analyze", tune, "--model", "monteverdi", "--model", "pop", "--types", "note") for _ in range(2)
    )
    assert "Building" in first.stderr and "Building" not in second.stderr and first.stdout == second.stdout
    assert [json.loads(line)["listener"] for line in first.stdout.splitlines()[:2]] == ["monteverdi", "pop"]
    for learn, changes in ((None, False), (True, True)):
        notes = heard(melody(TUNE) + melody(TUNE, start=20), "note", models=["monteverdi"], learn=learn)
        assert ([note.ic for note in notes[:10]] != [note.ic for note in notes[10:]]) == changes


def test_an_unknown_or_damaged_model_is_named(tmp_path):
    assert "did you mean 'bach'" in command("analyze", "a.mid", "--model", "bahc").stderr
    (tmp_path / "m").write_bytes(b"\x08" + bytes(40))
    with pytest.raises(ValueError, match="not a usable model"):
        trained.load(tmp_path / "m")
