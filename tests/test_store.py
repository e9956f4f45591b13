"""Model files outlive the code: weights by cue name, parts with versions, the corpus, checkpoints and format 1."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import trained
from clients.cli import main
from listener import InputError
from listener.cues import CueTable
from tests.harness import ROOT, TUNE, heard, melody, write_midi
from trained import rebuild
from trained.store import catalogue, checkpoints, format_1, model_file, weights

STORED = ROOT / "tests" / "stored"


def bits(model):
    return [note.ic for note in heard(melody(TUNE), "note", [model])]


def altered(source, target, change):
    """A copy of a model file, after `change(header, arrays)`."""
    with safetensors.safe_open(source, "numpy") as opened:
        header = json.loads(opened.metadata()[model_file.METADATA_KEY])
    arrays = safetensors.numpy.load_file(source)
    change(header, arrays)
    safetensors.numpy.save_file(arrays, target, {model_file.METADATA_KEY: json.dumps(header)})
    return target


def corpus_of(path):
    return model_file.read(path, only=["corpus"])[1]["corpus"]


@pytest.fixture
def tunes(tmp_path):
    return [write_midi(tmp_path / f"{shift}.mid", [pitch + shift for pitch in TUNE * 2]) for shift in range(3)]


@given(st.permutations(["pitch", "degree", "minor", "new"]), st.sampled_from([0, 1]))
def test_weights_follow_their_cues_and_a_new_cue_is_not_read(order, axis):
    widths = {"pitch": 1, "degree": 12, "minor": 1}
    before, after = CueTable(**widths), CueTable(**{name: widths.get(name, 3) for name in order})
    entry = np.arange(1.0, 29).reshape(14, 2)
    blocks = weights.split({"entry": entry.swapaxes(0, axis)}, {"entry": {axis: before}})
    shape = SimpleNamespace(layout={"entry": (2, 17) if axis else (17, 2)}, cue_axes={"entry": {axis: after}})
    moved = weights.joined(blocks, shape)["entry"].swapaxes(0, axis)
    assert all(np.array_equal(moved[after[name]], entry[before[name]]) for name in widths)
    assert not moved[after["new"]].any()
    assert weights.split({"entry": moved.swapaxes(0, axis)}, shape.cue_axes).keys() == blocks.keys()


def test_a_model_that_lacks_a_cue_hears_as_if_its_weights_were_zero(tmp_path):
    source, cue = STORED / "network-2.safetensors", "network/entry/interval"
    lacking = altered(source, tmp_path / "lacking", lambda header, arrays: arrays.pop(cue))
    zeroed = altered(source, tmp_path / "zeroed", lambda header, arrays: arrays.update({cue: 0 * arrays[cue]}))
    assert bits(lacking) == bits(zeroed) != bits(source)


def renamed_cue(header, arrays):
    arrays["network/entry/mood"] = arrays.pop("network/entry/minor")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (renamed_cue, "a cue that this release does not know, 'entry/mood'.*train --from"),
        (lambda header, arrays: arrays.pop("network/gates"), "'gates' weights are missing"),
        (lambda header, arrays: arrays.update({"network/entry/minor": np.ones((2, 160))}), "'entry/minor'.*shape"),
        (lambda header, arrays: arrays.update({"network/score": np.full(64, np.nan)}), "not all ordinary numbers"),
        (lambda header, arrays: header["parts"]["network"].update(version=9), "network part has version 9"),
        (lambda header, arrays: header["parts"].update(lyrics={"version": 1, "settings": {}}), "'lyrics'; upgrade"),
        (lambda header, arrays: header["card"].update(base="../jazz"), "builds on '../jazz'"),
    ],
)
def test_what_this_release_cannot_use_is_named_and_the_corpus_can_still_be_learnt(tmp_path, change, message):
    path = altered(STORED / "network-2.safetensors", tmp_path / "later", change)
    with pytest.raises(InputError, match=message):
        trained.load(path)
    assert trained.train(from_model=path, output=tmp_path / "again", counts_only=True).notes == 60


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    path = altered(STORED / "counting-2.safetensors", tmp_path / "m", lambda header, _: header["card"].update(format=9))
    with pytest.raises(InputError, match=r"format 9.*upgrade"):
        trained.load(path)


def test_a_shared_part_of_any_form_gives_way_to_the_shipped_one(tmp_path):
    def with_old_chords(header, arrays):
        header["parts"]["chords"] = {"version": 0, "settings": {}}

    path = altered(STORED / "counting-2.safetensors", tmp_path / "m", with_old_chords)
    assert trained.load(path).chords is trained.load().chords


@pytest.mark.parametrize("name", ["network-1", "checkpoint-1", "counting-1", "checkpoints/berger-gang-1"])
def test_format_1_loses_nothing_on_the_way_to_format_2(tmp_path, name):
    old, new = STORED / f"{name}.safetensors", tmp_path / f"{Path(name).name}.safetensors"
    model_file.save(new, *model_file.read(old))
    assert [model_file.read_card(path).format for path in (old, new)] == [1, 2]
    assert heard(melody(TUNE), models=[old]) == heard(melody(TUNE), models=[new])


def test_the_rows_of_format_1_get_the_names_that_they_had():
    stored = safetensors.numpy.load_file(STORED / "network-1.safetensors")
    named = format_1.arrays("network", {"scorer": 64}, {name: stored[f"network/{name}"] for name in ("entry", "cues")})
    assert np.array_equal(named["entry/degree"], stored["network/entry"][106:118])
    assert np.array_equal(named["cues/in_chord"], stored["network/cues"][69:70])


@pytest.mark.parametrize("polyphony", ["heard", "voices"])
def test_training_from_a_model_gives_what_its_music_gave(tmp_path, polyphony):
    trained.train("bach/bwv66.6.mxl", output=tmp_path / "first", polyphony=polyphony, counts_only=True)
    trained.train(from_model=tmp_path / "first", output=tmp_path / "second", counts_only=True)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_tuning_again_with_more_music_equals_tuning_on_all_of_it(tmp_path, tunes, capsys):
    grown, whole = tmp_path / "grown", tmp_path / "whole"
    trained.train(*tunes[:2], output=grown, counts_only=True)
    assert main(["train", "--from", str(grown), *map(str, tunes[1:]), "-o", str(grown)]) == 0
    assert "Left out 1 piece that" in capsys.readouterr().out
    assert trained.train(*tunes, output=whole).pieces == 3
    assert trained.load(whole).network and grown.read_bytes() == whole.read_bytes()


def test_a_format_1_network_is_tuned_again_from_its_tunes(tmp_path):
    card = trained.train(from_model=STORED / "network-1.safetensors", output=tmp_path / "m")
    assert (card.pieces, card.notes) == (3, 60)
    before, after = (trained.load(path).network.tunes for path in (STORED / "network-1.safetensors", tmp_path / "m"))
    assert after == pytest.approx(before)


@pytest.mark.parametrize("model", [STORED / "counting-1.safetensors", STORED / "checkpoint-1.safetensors", "default"])
def test_a_model_without_its_corpus_says_so(tmp_path, model):
    with pytest.raises(InputError, match="holds no corpus"):
        trained.train(from_model=model, output=tmp_path / "m")
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("column", ["pitch", "key", "chord", "lengths"])
def test_a_damaged_corpus_is_refused(tmp_path, column):
    def damage(header, arrays):
        arrays[f"corpus/{column}"] = np.invert(arrays[f"corpus/{column}"]) - 2

    with pytest.raises(InputError, match="corpus is damaged"):
        corpus_of(altered(STORED / "counting-2.safetensors", tmp_path / "m", damage))


@pytest.mark.parametrize("base", ["default", "idyom", "berger-gang"])
def test_a_checkpoint_names_a_shipped_listener(tmp_path, base):
    learnt = trained.load(STORED / "checkpoint-1.safetensors").lessons
    path = checkpoints.save(tmp_path, "first", base, learnt)
    for saved in (path, checkpoints.save(tmp_path, "second", str(path), learnt)):
        model, shipped = trained.load(saved), trained.load(base)
        assert saved.stat().st_size < 2000 and np.array_equal(model.lessons, learnt)
        assert all(getattr(model, part) is getattr(shipped, part) for part in ("melody", "network", "bass", "jordan"))


@pytest.mark.parametrize("name", ["network-1", "network-2"])
def test_a_checkpoint_embeds_a_users_listener(tmp_path, name):
    own = shutil.copy(STORED / f"{name}.safetensors", tmp_path / "default.safetensors")
    path = checkpoints.save(tmp_path, "mine", str(own), trained.load(STORED / "checkpoint-1.safetensors").lessons[:0])
    own.unlink()
    assert bits(path) == bits(STORED / f"{name}.safetensors")
    assert trained.train(from_model=path, output=tmp_path / "again", counts_only=True).notes == 60


def test_every_share_alike_file_is_declared(capsys):
    files = [path.stem for path in catalogue.SHIPPED.glob("*.safetensors")]
    share_alike = [file for file in files if "BY-SA" in catalogue.shipped_card(file).licence]
    assert main(["models", "default"]) == 0
    printed = "".join(line for line in capsys.readouterr().out.splitlines() if "CC BY-SA 4.0" in line)
    readme = (ROOT / "README.md").read_text().rpartition("MIT licence")[2]
    assert share_alike
    for text in (printed, readme, (ROOT / "NOTICE").read_text()):
        assert [file for file in share_alike if file not in text] == []


def test_a_rebuild_makes_every_shipped_model_after_those_that_it_learns_from():
    assert set(rebuild.RECIPES) == {path.stem for path in catalogue.SHIPPED.glob("*.safetensors")}
    assert rebuild.ready(["judge", "confidence", "default", "moments"], ["voices"]) == ["moments"]
    assert rebuild.ready(["judge", "confidence", "default"], ["moments"]) == ["judge"]
    assert rebuild.ready(["default", "harmony"], []) == ["default", "harmony"]
