"""What shipped melody listeners learn from, and that they cannot give it back."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import trained
from listener.hearing.percepts import MusicalContext, VoiceNote
from listener.melody import line
from listener.ppm.automaton import BREAK
from listener.ppm.style import Style
from listener.ppm.system import System
from tests.benchmarks import recovery
from trained.corpora import note_tables, styles
from trained.corpora.melodies import read_set
from trained.corpora.twins import Tunebook
from trained.store.historical import CLASSICAL
from trained.training.common_runs import FEWEST_PIECES, Work, style_of
from trained.training.nets.muon import Muon


def sung(pitches):
    return [VoiceNote("melody", int(pitch), index / 2, None, MusicalContext(0)) for index, pitch in enumerate(pitches)]


def made_up(seed, notes=40):
    return np.random.default_rng(seed).integers(57, 80, notes)


@given(st.lists(st.lists(st.integers(60, 63), min_size=1, max_size=30), min_size=1, max_size=8))
def test_every_stored_run_is_common_to_several_pieces(tunes):
    style = style_of(System(("cpitch",)), [Work([sung(tune)]) for tune in tunes], 4)
    (pieces,), stored = style.encode([line.tones(sung(tune)) for tune in tunes]), style.corpus[0][0]
    for *run, _ in np.split(stored, np.flatnonzero(stored == BREAK) + 1)[:-1]:
        holders = sum(any(piece[at : at + len(run)] == run for at in range(len(piece))) for piece in pieces)
        assert holders >= (FEWEST_PIECES if len(run) > 1 else 1)


def test_a_refrain_is_not_kept_however_often_its_own_song_repeats_it():
    songs = [sung(np.tile(made_up(seed), 4)) for seed in range(10)]
    shared = style_of(CLASSICAL, [Work([song]) for song in songs], 4)
    by_occurrence = Style.of(CLASSICAL, line.ALPHABETS, list(map(line.tones, songs)), 4, 3)
    assert recovery.streaks(shared, None, songs[:3]).max() < 5
    assert recovery.streaks(by_occurrence, None, songs[:3]).min() >= recovery.RECOVERED


@pytest.mark.parametrize(("corpus", "name"), [("weimar_jazz", "jazz"), ("ceol_rince", "irish")])
def test_shipped_listeners_cannot_sing_the_tunes_that_they_grew_up_on(data, corpus, name):
    paths = note_tables.paths(data(corpus).parent, corpus, "train")[::20][:15]
    melodies = [recovery.opening(note_tables.read(path)) for path in paths]
    assert np.median(recovery.streaks(recovery.holding(melodies), None, melodies)) >= recovery.RECOVERED
    for model in map(trained.load, ("default", name)):
        assert recovery.streaks(model.melody, model.network, melodies).max() < recovery.RECOVERED


@pytest.mark.parametrize("seed", range(5))
def test_a_twin_is_found_in_another_key_with_other_words_and_passing_notes(seed):
    book, tune, chance = Tunebook([made_up(number) for number in range(50)]), made_up(seed), np.random.default_rng(seed)
    ornamented = np.insert(tune, chance.integers(1, len(tune), 6), chance.integers(57, 80, 6))
    assert book.has_twin_of(np.repeat(ornamented, chance.integers(1, 3, len(ornamented))) - 7)
    assert not book.has_twin_of(made_up(100 + seed))


def test_hymns_are_known_for_the_chorales_that_they_are(shared, data):
    chorales = read_set(shared / "idyom" / "melodies" / "chorales.jsonl")
    book = Tunebook([[tone.cpitch for tone in chorale.tones] for chorale in chorales])
    for name, twin in (("Ein_Feste_Burg_Rhythmic", True), ("Vater_Unser_im_Himmelreich", True), ("Nicaea", False)):
        hymn = note_tables.read(next(data("open_hymnal").glob(f"*-{name}{note_tables.SUFFIX}")))
        assert book.has_twin_of(styles.pitches_of(hymn)) == twin


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_our_muon_steps_as_torchs_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (torch.nn.Parameter(start.clone()) for _ in range(2))
    optimisers = Muon([ours], 0.1, 0.2), torch.optim.Muon([theirs], 0.1, 0.2, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * (ours - start).norm()
