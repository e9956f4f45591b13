"""The melody network, its memory for tunes, and the twins that train the networks."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch

import trained
from listener.hearing import picker
from listener.hearing.note_cues import NEIGHBOURS, NOTE_WIDTH, PAIR_WIDTH
from listener.melody.features import REACH
from listener.melody.tune_search import VOTES
from listener.melody.tunes import Tunes, closed
from listener.network import LstmShape, Recurrent
from tests.harness import ROOT, TUNE, command, heard, melody, played, write_midi
from trained.store import catalogue, model_file
from trained.training import heard as hearing
from trained.training.melody_examples import Recorder
from trained.training.nets.melody import logits, members_of, together
from trained.training.nets.picker import TorchPicker
from trained.training.nets.recurrent import TorchNetwork

AIR = [67, 72, 71, 69, 67, 64, 65, 69, 74, 71, 72, 76, 74, 69, 71, 67, 66, 62, 64, 67, 69, 72, 71, 67]


def test_the_torch_and_live_melody_nets_agree():
    model, music = trained.load(), melody(AIR * 6)
    (example,) = Recorder(model.melody, []).record(hearing.hear(music)[0].voices["melody"])
    theirs = torch.stack([logits(net, [example])[0].softmax(-1) for net in members_of(model.network)]).mean(0)
    ours = [
        frame.pitch[last - REACH : last + REACH + 1]
        for frame, last in zip(heard(music, "expect", learn=False)[1:-1], AIR * 6, strict=False)
    ]
    assert np.array(ours) == pytest.approx(theirs[:, :-1].detach().numpy(), abs=3e-3)


def test_the_torch_and_live_hearing_nets_agree():
    torch.manual_seed(0)
    net, inputs = TorchNetwork(LstmShape(13, 20, 2, 5)), 3 * torch.randn(3, 50, 13)
    live = Recurrent(net.export(), 3)
    ours = np.stack([live.step(step.contiguous().numpy()) for step in inputs.transpose(0, 1)], 1)
    assert ours == pytest.approx(net(inputs)[0].detach().numpy(), abs=1e-4)
    net, cues, pairs = (
        TorchPicker(picker.PickerShape(16, 8)).eval(),
        torch.randn(60, NOTE_WIDTH),
        torch.randn(60, NEIGHBOURS, PAIR_WIDTH),
    )
    theirs = net(torch.cat([cues, pairs.flatten(1)], 1)[None])[0][0, :, : 1 + picker.HINDSIGHT].detach().numpy()
    assert picker.Picker(net.export()).logits(cues.numpy(), pairs.numpy()) == pytest.approx(theirs, abs=1e-4)


def test_key_tempo_and_human_timing_hardly_matter():
    def bits(shift, step, jitter=0.0):
        chance = random.Random(0)
        notes = [
            (1 + index * step + chance.gauss(0, jitter), 0.8 * step, pitch + shift)
            for index, pitch in enumerate(AIR * 2)
        ]
        return np.mean([note.ic for note in heard(played(notes), "note")][1:])

    assert [bits(5, 0.5), bits(-6, 0.5), bits(0, 0.3), bits(0, 0.9), bits(0, 0.5, 0.015)] == pytest.approx(
        [bits(0, 0.5)] * 5, abs=0.2
    )


def test_a_tune_is_recognised_in_a_new_key_with_passing_notes():
    varied = [(30 + 0.4 * index, 0.19, pitch + 3) for index, pitch in enumerate(AIR)] + [
        (30 + 0.4 * index + 0.2, 0.19, pitch + 3) for index, pitch in ((6, 67), (11, 77), (16, 64))
    ]

    def bits(before, **settings):
        return np.mean([note.ic for note in heard(before + played(varied), "note", **settings) if note.time > 32])

    assert bits(melody(AIR)) < 0.7 * bits([]) and bits(melody(AIR), learn=False) == pytest.approx(bits([]), abs=0.05)


def test_the_tune_memory_is_bounded_and_keeps_the_newest():
    chance, memory, piece, votes = random.Random(0), Tunes(500), Tunes(100), np.zeros((VOTES, 128), np.float32)
    tunes = [[chance.randrange(55, 80) for _ in range(40)] for _ in range(50)]
    for tune in tunes:
        memory.store(closed([(pitch, index / 2) for index, pitch in enumerate(tune)]))
    for tune, known in ((tunes[0], False), (tunes[-2], True)):
        piece.clear()
        for pitch in tune[:20]:
            piece.store(np.array([[pitch + 2, 0.3]], np.float32))
            memory.follow(piece, votes)
        assert (votes[0, tune[20] + 2] > 0.9) == known


def test_new_to_this_piece_is_told_from_rare_in_this_style():
    odd = heard(melody([60, 66, 61, 71] * 4), "note", learn=False)[-3]
    assert odd.ic_stm < 2 < 5 < odd.ic_ltm
    common = heard(melody([60, 67] * 6 + [65]), "note", learn=False)[-1]
    assert common.ic_ltm < common.ic_stm - 2


def test_a_novel_note_moves_beliefs_more_than_a_known_one():
    gains = [frame.gain for frame in heard(melody([60, 62, 64] * 8 + [73]), "expect")]
    assert gains[0] == 0 and gains[-1] > 5 * gains[-2] >= 0


def test_train_tunes_the_net_with_torch_and_says_what_is_missing_without(tmp_path):
    paths = [write_midi(tmp_path / f"{shift}.mid", [pitch + shift for pitch in TUNE * 2]) for shift in range(4)]
    assert command("train", *paths, "-o", tmp_path / "tuned").returncode == 0
    tuned = trained.load(tmp_path / "tuned").network
    assert len(tuned.tunes) == 84 and not np.array_equal(
        tuned.weights["middle"], trained.load().network.weights["middle"]
    )
    bare = "import sys; sys.modules['torch'] = None; from clients.cli import main; sys.exit(main())"
    result = subprocess.run(
        [sys.executable, "-c", bare, "train", *paths, "-o", tmp_path / "counted"],
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    assert (
        result.returncode == 0 and "train extra" in result.stdout and trained.load(tmp_path / "counted").network is None
    )


def test_the_shipped_models_are_small_and_hold_no_tune():
    assert sum(path.stat().st_size for path in catalogue.SHIPPED.iterdir()) < 25e6 and not len(
        trained.load().network.tunes
    )
    for name in catalogue.shipped_names():
        assert trained.load(name).melody.counts.states[..., 0].max() <= 5


def test_a_network_expects_the_mean_of_its_members_and_keeps_them_when_stored(tmp_path):
    model, music = trained.load(), melody(AIR)

    def expected(members):
        path, network = tmp_path / "part", together(members, model.network.weights["opening"], model.network.tunes)
        model_file.save(path, model_file.Card(), {"melody": model.melody, "network": network})
        return np.array([frame.pitch for frame in heard(music, "expect", [path])])

    members = members_of(model.network)
    alone = [expected([member]) for member in members]
    assert np.abs(alone[0] - alone[1]).max() > 0.05
    assert expected(members) == pytest.approx(np.mean(alone, 0), abs=1e-3)
