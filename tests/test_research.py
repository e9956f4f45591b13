"""A researcher's day: pretraining, tables of stimuli, regressors, provenance and the Python calls."""

import csv
import hashlib
import importlib.metadata
import itertools
import json
import random
import re
import runpy
import sys

import mido
import pytest

import trained
from clients import cli, notebook
from listener import InputError, Settings, Trigger
from streams import files
from tests.harness import ROOT, write_midi
from trained.corpora.corpus import music21_folder
from trained.store import catalogue
from trained.studies.analysis import Analysis

TUNE = [60, 62, 64, 65, 67, 66]
WALTZ = {"id": "waltz", "pitch": [67, 72, 74, 76], "onset": [48, 72, 120, 144], "dur": [24, 48, 12, 72]}
WALTZ |= {"barlength": 72, "pulses": 3, "keysig": 0, "mode": 0}


def listener(*arguments):
    return cli.main(list(map(str, arguments)))


def rows_of(path):
    with path.open(newline="") as table:
        return list(csv.DictReader(table))


def provenance_of(path):
    return json.loads(path.with_name(f"{path.name}.provenance.json").read_text())


def write_walks(folder, count, leaps=lambda number: 0):
    """Melodies that move by step, but for a number of leaps."""
    folder.mkdir(parents=True)
    chance = random.Random(folder.name)
    for number in range(count):
        pitches = [66]
        for place in range(20):
            size = chance.randint(5, 11) if place < leaps(number) else 2
            pitches.append(pitches[-1] + size * (1 if pitches[-1] < chance.randint(62, 70) else -1))
        write_midi(folder / f"{number}.mid", pitches)
    return folder


@pytest.mark.parametrize(
    ("options", "idyom"),
    [
        ("-k 1", 2.6019),
        ("-k 1 --configuration ltm+", 2.8135),
        ("-k 10", 2.4787),
        ("-k 1 --viewpoints cpint:dur,cpintfip", 2.4386),
    ],
)
def test_pretraining_gives_idyoms_numbers(shared, capsys, options, idyom):
    sets = shared / "idyom" / "melodies"
    assert listener("evaluate", sets / "schweiz.jsonl", "--pretrain", sets / "chorales.jsonl", *options.split()) == 0
    notes, bits = re.search(r"([\d,]+) notes\n([\d.]+) bits a note", capsys.readouterr().out).groups()
    assert (notes, float(bits)) == ("4,586", pytest.approx(idyom, abs=0.005))


def test_stimuli_inside_the_corpus_are_not_learnt_first(tmp_path):
    corpus, stimuli = write_walks(tmp_path / "corpus", 3), write_walks(tmp_path / "stimuli", 2)
    apart, inside = (trained.evaluate(stimuli, pretrain=first, folds=1) for first in (corpus, tmp_path))
    assert apart == inside and len(inside["ic"]) == 42 and len(inside.provenance["pretraining"]) == 3
    for wrong, cause in [
        ({"pretrain": stimuli}, "no music to pretrain"),
        ({}, "nothing to train"),
        ({"ordr": 2}, "ordr"),
    ]:
        with pytest.raises(InputError, match=cause):
            trained.evaluate(stimuli, folds=1, **wrong)


def test_the_command_and_the_call_evaluate_alike(tmp_path):
    corpus, out = write_walks(tmp_path / "corpus", 4), tmp_path / "notes.csv"
    (corpus / "log.jsonl").write_text('{"not": "a melody"}')
    assert listener("evaluate", corpus, "-k", 2, "--stm", "escape=c", "--csv", out) == 0
    table = trained.evaluate(corpus, folds=2, stm={"escape": "c"})
    assert [float(row["ic"]) for row in rows_of(out)] == table["ic"]
    assert provenance_of(out) == json.loads(json.dumps(table.provenance))


def test_a_melody_set_is_heard_as_a_score(tmp_path):
    path = tmp_path / "set.JSONL"
    bare = {"pitch": [60, 62], "onset": [-24, 0], "dur": [24, 24]}
    path.write_text(f"\ufeff{json.dumps(WALTZ)}\r\n\r\n{json.dumps(bare)}\r\n", encoding="utf-8")
    notes = trained.analyze(tmp_path)
    assert notes["piece"] == [f"{path}#waltz"] * 4 + [f"{path}#3"] * 2
    assert notes["time"] == [1, 1.5, 2.5, 3, 1.5, 2] and notes["duration"] == [0.5, 1, 0.25, 1.5, 0.5, 0.5]
    assert list(zip(notes["bar"], notes["beat"], strict=True))[:4] == [(0, 3), (1, 1), (1, 3), (2, 1)]


@pytest.mark.parametrize("wrong", [{"dur": [1]}, {"onset": [3, 2, 1, 0]}, {"barlength": -1}, {"dur": [2**40] * 4}])
def test_a_bad_melody_is_named_by_its_line(tmp_path, wrong):
    (tmp_path / "set.jsonl").write_text(f"{json.dumps(WALTZ)}\n{json.dumps(WALTZ | wrong)}")
    with pytest.raises(InputError, match=r"set\.jsonl: line 2: .* must"):
        files.read(tmp_path / "set.jsonl")


def test_note_rows_have_duration_velocity_and_probability(tmp_path):
    played = [(60, 30, 240), (60, 90, 480), (64, 127, 960)]
    track = mido.MidiTrack()
    for pitch, velocity, ticks in played:
        track += [
            mido.Message("note_on", note=pitch, velocity=velocity),
            mido.Message("note_off", note=pitch, time=ticks),
        ]
    mido.MidiFile(tracks=[track]).save(tmp_path / "a.mid")
    assert listener("analyze", tmp_path, "-o", tmp_path / "out.csv", "--types", "note,expect") == 0
    rows = [row for row in rows_of(tmp_path / "out.csv") if row["voice"] == "melody"]
    notes = [(before, row) for before, row in itertools.pairwise(rows) if row["type"] == "note"]
    assert [(int(row["pitch"]), int(row["velocity"]), float(row["duration"]) * 960) for _, row in notes] == played
    for expected, row in notes:
        assert float(row["probability"]) == pytest.approx(
            json.loads(expected["pitch_probabilities"])[int(row["pitch"])]
        )


def test_every_note_of_a_chorale_finds_its_duration():
    notes = trained.analyze(music21_folder() / "bach" / "bwv66.6.mxl")
    assert set(notes["voice"]) == {"melody", "bass"} and all(notes["duration"]) and all(notes["velocity"])


@pytest.mark.parametrize("rate", [0.5, 64, 333.3])
def test_regressors_are_even_and_hold_each_note_at_its_nearest_sample(tmp_path, rate):
    path = write_midi(tmp_path / "a.mid", TUNE)
    notes, samples = trained.analyze(path), trained.analyze(path, model=["default", "pop"], rate=rate)
    assert samples["time"] == pytest.approx([index / rate for index in range(len(samples["time"]))])
    assert samples["time"][-1] >= 6 and sum(samples["onset"]) == sum(samples["pop_melody"]) == len(TUNE)
    expected = [0] * len(samples["time"])
    for time, ic in zip(notes["time"], notes["ic"], strict=True):
        expected[int(time * rate + 0.5)] += ic
    assert samples["default_melody_ic"] == pytest.approx(expected) != samples["pop_melody_ic"]


def test_a_result_is_traced_and_standard_output_is_frames_only(tmp_path, capfd):
    tune, out, version = (
        write_midi(tmp_path / "a.mid", TUNE),
        tmp_path / "out.jsonl",
        importlib.metadata.version("music-listener"),
    )
    model = hashlib.sha256(catalogue.locate("pop").read_bytes()).hexdigest()
    arguments = "analyze", tune, tmp_path / "lost.mid", "--model", "pop", "--texture", "mono"
    assert listener(*arguments, "-o", out) == 1 and not capfd.readouterr().out
    made = provenance_of(out)
    assert (made["version"], made["models"]["pop"]["sha256"], made["settings"]["texture"]) == (version, model, "mono")
    assert made["inputs"][str(tune)] == hashlib.sha256(tune.read_bytes()).hexdigest()
    assert made["refused"] == [str(tmp_path / "lost.mid")]
    listener(*arguments)
    printed = capfd.readouterr()
    assert printed.out == out.read_text() and f"{version} with pop ({model[:12]})" in printed.err


def test_no_input_or_earlier_result_is_lost(tmp_path, capfd, monkeypatch):
    melodies, link, out = tmp_path / "set.jsonl", tmp_path / "link.csv", tmp_path / "out.csv"
    melodies.write_text(f"{json.dumps(WALTZ)}\n{json.dumps(WALTZ | {'id': 'second'})}")
    link.symlink_to(melodies)
    out.write_text("earlier")
    tune = write_midi(tmp_path / "a.mid", TUNE)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments in [
        (tmp_path, "-o", melodies),
        (melodies, "-o", link),
        (melodies, "-o", tune, "--format", "csv"),
        ("lost.mid", "-o", out),
    ]:
        assert listener("analyze", *arguments) == 1
    assert listener("evaluate", melodies, "-k", 2, "--csv", melodies) == 1
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert capfd.readouterr().err.count("it is also an input") == 3

    def hear_until_interrupted(analysis, piece, wanted, hear=Analysis.hear):
        if piece.name.endswith("second"):
            raise KeyboardInterrupt
        return hear(analysis, piece, wanted)

    monkeypatch.setattr(Analysis, "hear", hear_until_interrupted)
    assert listener("analyze", melodies, "-o", out, "--types", "note") == 130
    (partial,) = tmp_path.glob("*.partial")
    assert out.read_text() == "earlier" and len(rows_of(partial)) == 4 and str(partial) in capfd.readouterr().err


@pytest.mark.parametrize("options", [(), ("--format", "csv", "--types", "note,chord"), ("--rate", 4)])
def test_files_heard_side_by_side_give_what_each_gives_alone(options, tmp_path, capfdbinary, monkeypatch):
    monkeypatch.setenv("LISTENER_WORKERS", "2")
    paths = sorted(write_walks(tmp_path / "walks", 5).iterdir())
    paths[2].write_text("not music")
    alone = [(listener("analyze", path, *options), capfdbinary.readouterr().out.splitlines()) for path in paths]
    assert listener("analyze", *paths, *options) == 1 and [status for status, _ in alone] == [0, 0, 1, 0, 0]
    together, heading = capfdbinary.readouterr(), bool(options)
    assert together.out.splitlines() == alone[0][1][:heading] + [line for _, own in alone for line in own[heading:]]
    assert together.err.count(b"2.mid") == 1


def test_asking_for_one_kind_of_frame_changes_none_of_that_kind():
    settings = Settings(triggers=(Trigger("flash", per_minute=60, signal="dre"),))
    analysis = Analysis(["default"], settings)
    (piece,) = analysis.read(music21_folder() / "schumann_clara/polonaise_op1n1.mxl")
    piece.notes = piece.notes[:200]
    whole = list(analysis.hear(piece))
    assert {"note", "chord", "beat", "moment", "trigger", "hindsight"} <= {frame.type for frame in whole}
    for kind in set(map(type, whole)):
        alone = [frame for frame in analysis.hear(piece, [kind]) if type(frame) is kind]
        assert alone == [frame for frame in whole if type(frame) is kind]


def test_a_figure_shows_itself_in_a_notebook(tmp_path):
    assert notebook.plot(write_midi(tmp_path / "a.mid", TUNE))._repr_png_().startswith(b"\x89PNG")


def test_the_worked_example_finds_that_leaps_were_rated_surprising(tmp_path, capsys, monkeypatch):
    corpus, stimuli = (
        write_walks(tmp_path / "corpus", 10),
        write_walks(tmp_path / "stimuli", 8, lambda number: 2 * number),
    )
    ratings = tmp_path / "ratings.csv"
    ratings.write_text(
        "stimulus,rating\n" + "".join(f"{number}.mid,{number + bias}\n" for number in range(8) for bias in (0, 1))
    )
    monkeypatch.setattr(sys, "argv", ["ratings.py", str(corpus), str(stimuli), str(ratings)])
    runpy.run_path(str(ROOT / "examples" / "ratings.py"))
    assert float(re.match(r"8 stimuli: .* r = ([\d.]+)", capsys.readouterr().out)[1]) > 0.8
