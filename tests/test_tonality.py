"""Keys and chords beyond the major and minor scales, their names, and what the network learns them from."""

import collections
import random

import numpy as np
import pytest
import torch

from clients.commands.watch import Monitor
from listener import Chord, Key, frames
from listener.hearing.tonal_cues import ROWS
from listener.hearing.tonal_net import TonalityShape, judge
from listener.spelling import chord_symbol
from listener.theory import CHORDS, named_chord, voicing
from streams import files, tables
from streams.files.timeline import timeline
from tests.harness import ROOT, heard, melody, played
from trained.corpora import accompaniments, analyst, comping, vamps
from trained.corpora.annotated import label_at
from trained.training.nets.tonality import TorchTonality


def struck(symbols, shift=0, length=1.0):
    chords = map(voicing, symbols.split())
    return played([(bar * length, 0.95 * length, pitch + shift) for bar, chord in enumerate(chords) for pitch in chord])


def usual_key(timed):
    """The key of most beats, and their share."""
    keys = [(beat.key.tonic, beat.key.mode) for beat in heard(timed, "beat")]
    key, count = collections.Counter(keys).most_common(1)[0]
    return key, count / len(keys)


def test_a_blues_shuffle_is_on_its_tonic_with_three_sevenths():
    music = list(timeline(files.read(ROOT / "tests" / "music" / "blues-shuffle.mid")[0]))
    key, share = usual_key(music)
    assert key == (4, "major") and share > 0.9
    assert {chord.name for chord in heard(music, "chord")} == {"E7", "A7", "B7"}


@pytest.mark.parametrize(
    ("vamp", "mode"), [("Cm7 F7 Cm7 F7 ", "minor"), ("C Bb C Gm ", "major"), ("Cm Db Cm Bbm ", "minor")]
)
def test_a_modal_vamp_has_its_own_tonic(vamp, mode):
    shift = random.Random(vamp).randrange(12)
    key, share = usual_key(struck(vamp * 6, shift))
    assert key == (shift, mode) and share > 0.8


def test_a_dorian_tune_has_its_own_tonic():
    drunken_sailor = [69] * 7 + [62, 65, 69] + [67] * 7 + [60, 64, 67] + [69] * 7 + [71, 72, 74, 72, 69, 67, 64, 62, 62]
    assert usual_key(melody(drunken_sailor * 3, 0.3))[0] == (2, "minor")


@pytest.mark.parametrize(
    ("progression", "name", "numeral"),
    [("Cm Fm G7 Cm Cm Fm G7 Cm C#/F", "Db", "bII"), ("E A B7 E E A B7 E Abm", "G#m", "iii")],
)
def test_a_chord_is_spelt_in_the_key_that_is_heard(progression, name, numeral):
    last = heard(struck(progression), "chord")[-1]
    assert (last.name, last.roman) == (name, numeral)


def test_the_terminal_and_tables_spell_in_the_key():
    monitor = Monitor()
    said = heard([(0, Key("Db")), (0, Chord(name="F#")), *played([(1, 0.5, 66), (2, 0.5, 73)])])
    text = "\n".join(filter(None, map(monitor.line, said)))
    assert "Gb, IV of Db major" in text and "Gb4 (66)" in text and "Db5 (73)" in text
    assert tables.cell(frames.Key(8, "minor")) == "G# minor"


def test_every_spelling_can_be_read_back():
    assert all(named_chord(chord_symbol(chord, key)) == chord for chord in range(CHORDS) for key in (0, 1, 6, 15, 20))


def test_the_torch_and_live_nets_agree_and_no_key_is_special():
    torch.manual_seed(0)
    twin, cues = TorchTonality(TonalityShape(16, 8, 4)), 3 * torch.randn(30, ROWS, 12)

    def live(cues):
        stages = twin.export().at_rest()
        return np.array([judge(onset, stages).T for onset in cues.numpy()])

    assert live(cues) == pytest.approx(twin(cues[None])[0][0].detach().numpy(), abs=1e-4)
    higher = torch.cat([cues[:, :-1].roll(5, 2), cues[:, -1:]], 1)
    assert live(higher) == pytest.approx(np.roll(live(cues), 5, 2), abs=1e-4)


@pytest.mark.slow
def test_the_analyst_finds_the_chords_under_a_tune_with_passing_notes():
    chance = np.random.default_rng(0)
    songs = []
    for _ in range(40):
        sheet, _ = vamps.modal(chance)
        songs.append(comping.with_tune(accompaniments.accompany(sheet, chance), None, 0.0, chance))
    habits, right = analyst.habits_of(songs[:30]), []
    for song in songs[30:]:
        beats = song.beats["quarter"]
        right += list(label_at(analyst.analysed(song, habits).chords, beats) % 12 == label_at(song.chords, beats) % 12)
    assert np.mean(right) > 0.9
