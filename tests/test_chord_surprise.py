"""Chord surprise as a musician would have it: root and triad first, colour second. The cadences are model-written."""

import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import trained
from listener import Chord, InputError
from listener.harmony import chords, progression, triads
from listener.ppm.predictor import Predictor
from listener.spelling import C_MAJOR, chord_symbol
from listener.theory import CHORDS, named_chord, voicing
from streams import files
from streams.files.timeline import timeline
from tests.harness import ROOT, heard
from trained.corpora import lead_sheets
from trained.corpora.rated_chords import Stimulus
from trained.training.chord_examples import Titled, without_twins
from trained.training.nets.progression import costs, nats
from trained.training.nets.recurrent import TorchNetwork

ANY_CHORD = st.integers(0, CHORDS - 1)


def played_from(name):
    return heard(timeline(files.read(ROOT / "tests" / "music" / f"{name}.mid")[0]), "chord")


def symbols(text):
    return [(float(second), Chord(name=name)) for second, name in enumerate(text.split())]


def last_bits(text):
    return heard(symbols(text), "chord")[-1].ic


def test_a_plain_dominant_seventh_is_cheap_beside_real_surprises():
    *_, dominant, tonic = played_from("cad-perfect")
    deceptive, flat_sixth = played_from("cad-deceptive")[-1], played_from("cad-flat6")[-1]
    *_, neapolitan, _, minor_dominant, _ = played_from("neap")
    named = [chord.roman for chord in (dominant, tonic, deceptive, flat_sixth, neapolitan, minor_dominant)]
    assert named == ["V7", "I", "vi", "bVI", "bII", "V7"]
    assert tonic.ic < 1 and dominant.ic < 5
    assert dominant.ic < deceptive.ic < flat_sixth.ic
    assert minor_dominant.ic < neapolitan.ic


@pytest.mark.parametrize("before", ["C F Dm", "C Am Dm G C Am Dm", "C F C G " * 8 + "C Dm", "Cm Fm Cm Ab"])
def test_a_seventh_is_a_small_step_however_plain_the_piece_has_been(before):
    plain, seventh = last_bits(f"{before} G"), last_bits(f"{before} G7")
    assert seventh < plain + 2.5
    assert last_bits(f"{before} G G7") < 5
    assert last_bits(f"{before} F#") > seventh + 2


def test_the_tonic_over_its_fifth_announces_the_dominant():
    assert last_bits("C F G C Dm C/G G7") < last_bits("C F G C Dm C G7") - 1
    assert last_bits("C F G C Dm C/G F") > last_bits("C F G C Dm C F")


def test_an_inversion_is_expected_where_the_bass_walks():
    def last(text):
        return heard(symbols(text), "chord")[-1]

    root, first, foreign = (last(f"C F {chord}") for chord in ("G", "G/B", "G/Ab"))
    assert (root.bass, first.bass, first.name) == (7, 11, "G") and root.ic == first.ic
    assert root.ic_bass < first.ic_bass < foreign.ic_bass
    assert last("C G/B Am Am/G F C/E Dm G C G/B").ic_bass < first.ic_bass - 2
    assert last("C").ic_bass is None


def test_the_bass_says_where_a_seventh_is_going():
    over_its_seventh, over_its_root = (
        heard(symbols(f"C F C {chord}"), "chord")[-1].next[0] for chord in ("G7/F", "G7")
    )
    assert (over_its_seventh.name, over_its_seventh.bass) == ("C", 4) and over_its_root.bass == 0


def test_the_torch_and_live_networks_agree():
    chance, network = np.random.default_rng(0), trained.load().progression
    song = np.column_stack([chance.permutation(CHORDS)[:6].tolist() * 3, np.zeros(18, int), chance.integers(0, 12, 18)])
    twin, live, ours = TorchNetwork(network.shape).eval(), progression.Progression(network), []
    twin.load(network.weights)
    for (chord, _, bass), (following, _, its_bass) in itertools.pairwise(song.tolist()):
        live.hear(chord, bass)
        ours.append(-math.log(live.basses(following)[its_bass]))
    assert costs(twin, [song], np.array([False]))[1].tolist() == pytest.approx(ours, abs=0.15)  # It may use bfloat16.


def test_a_twin_of_a_rated_song_is_left_out_in_any_key_but_a_commonplace_is_not():
    def song(text, title=""):
        return Titled(np.array([(named_chord(name), 0, 0) for name in text.split()]), title)

    rated = [Stimulus("mysong", list(map(voicing, text.split())), 0) for text in ("C E7 Ab Bm", "C F G C")]
    found = [song("G D F#7 Bb C#m"), song("C Am Dm Em", "My_Song"), song("C E7 Ab Bb"), *[song("D G A D")] * 5]
    kept = without_twins({"pop": found}, rated)["pop"]
    assert [each.tolist() for each in kept] == [each.song.tolist() for each in found[2:]]


def test_lead_sheets_and_weimars_symbols_are_read_with_their_basses(tmp_path):
    def note(role, step, alter):
        return f"<{role}><{role}-step>{step}</{role}-step><{role}-alter>{alter}</{role}-alter></{role}>"

    flat_nine = "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter></degree>"
    harmonies = [
        f"{note('root', 'B', -1)}<kind>minor-seventh</kind>{note('bass', 'A', -1)}",
        f"{note('root', 'C', 0)}<kind>none</kind>",
        f"{note('root', 'C', 0)}<kind>dominant</kind>{flat_nine}",
    ]
    (tmp_path / "a.xml").write_text(f"<score>{''.join(f'<harmony>{each}</harmony>' for each in harmonies)}</score>")
    (tmp_path / "a.beats.csv").write_text("chord\nBb-7/Ab\nNC\nC79b\nEbj79\nGsus7\nF#m7b5\nD7alt\nAo7\n")
    meant = list(map(voicing, ["Bbm7/Ab", "C7b9", "Ebmaj9", "G7sus4", "F#m7b5", "D7alt", "Adim7"]))
    assert list(map(voicing, lead_sheets.lead_sheet(tmp_path / "a.xml"))) == meant[:2]
    assert list(map(voicing, lead_sheets.standard(tmp_path / "a.notes.csv"))) == meant


def test_a_colour_that_the_piece_repeats_is_learnt():
    assert last_bits("C F Dm G7#9 " * 5) < last_bits("C F Dm G7#9") - 5


@given(st.lists(st.tuples(ANY_CHORD, st.integers(0, 23), st.integers(-1, 11)), min_size=1, max_size=12))
def test_the_next_chord_has_a_proper_distribution(changes):
    model = trained.load()
    forecast = chords.Forecast(Predictor(model.chords, 100, 100), model.chords.system, model.progression)
    assert forecast.opening().sum() == pytest.approx(1) and forecast.opening().min() > 0
    for chord, key, bass in [*changes, (12, 12, 7)]:
        chances = forecast.after(chord, key, bass)
        assert chances.sum() == pytest.approx(1) and chances.min() == chances[chord] == chords.LEAST
        basses = forecast.progression.basses(int(chances.argmin()))
        assert basses.sum() == pytest.approx(1) and basses.min() > 0


def test_ic_is_the_chance_that_was_announced():
    before = heard(symbols("C Am Dm"), "chord")[-1]
    for guess in before.next:
        assert 2 ** -last_bits(f"C Am Dm {guess.name}") == pytest.approx(guess.probability, abs=1e-4)


@given(ANY_CHORD, st.integers(1, CHORDS - 1))
def test_training_scores_a_change_as_the_listener_does(before, step):
    after, chance = (before + step) % CHORDS, np.random.default_rng(step)
    for_triads, for_colours = chance.normal(size=triads.TRIADS), chance.normal(size=CHORDS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(triads, "USUAL_SHARE", 0)
        patch.setattr(triads, "ADDING_SHARE", 0)
        triad = triads.triad_chances(for_triads, before)[triads.TRIAD_OF[after]]
        colour = triads.colour_chances(for_colours, np.ones(CHORDS), before)[after]
    twin = nats(*map(torch.tensor, (for_triads, for_colours, before, after)))
    assert twin.item() == pytest.approx(-math.log(triad * colour)), chord_symbol(before, C_MAJOR)


@pytest.mark.parametrize(
    ("spellings", "pitch_classes", "name"),
    [
        (["CmMaj7", "CmM7", "Cm(maj7)", "CminMaj7", "C-Δ7", "CmΔ"], {0, 3, 7, 11}, "Cm"),
        (["C7alt", "Calt", "C7(alt)", "C7alt."], {0, 1, 3, 4, 10}, "C7b9"),
    ],
)
def test_jazz_symbols_are_heard_as_the_nearest_named_chord(spellings, pitch_classes, name):
    for symbol in spellings:
        assert {pitch % 12 for pitch in Chord(name=symbol).pitches} == pitch_classes
        assert [chord.name for chord in heard(symbols(symbol), "chord")] == [name]


@pytest.mark.parametrize("symbol", ["N.C.", "NC", "n.c.", "N.C", "(N.C.)", "N"])
def test_no_chord_is_a_rest(symbol):
    rested = [(0.0, Chord(name="C")), (1.0, Chord()), (4.0, Chord(name="G"))]
    assert heard([rested[0], (1.0, Chord(name=symbol)), rested[2]]) == heard(rested)


@pytest.mark.parametrize("symbol", ["", "N.C.7", "alt", "NCC"])
def test_what_only_resembles_those_is_refused(symbol):
    with pytest.raises(InputError, match="not a chord symbol"):
        Chord(name=symbol)
