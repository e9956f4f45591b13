"""The Jordan nets and the chord models."""

import numpy as np
import pytest
import torch

import trained
from listener import Beat, Chord, Key
from listener.harmony import measures
from listener.harmony.jordan import Jordan
from listener.theory import CHORD_TONES
from tests.benchmarks import harmony as benchmark
from tests.harness import heard
from trained.corpora import progressions
from trained.studies import berger_gang
from trained.training.nets.jordan import TorchJordan, contexts


def sheet(text, per_bar=4, key=None, start=0.0):
    """A chord a beat, at 120 beats a minute."""
    timed = [(start, Key(key))] if key else []
    for beat, name in enumerate(text.split()):
        timed += [
            (start + beat / 2, Beat(beat % per_bar + 1, per_bar)),
            (start + beat / 2, Chord() if name == "-" else Chord(name=name)),
        ]
    return timed


@pytest.mark.parametrize("name", ["default", "berger-gang"])
def test_the_torch_and_live_nets_agree(name):
    net, chance = trained.load(name).jordan, np.random.default_rng(0)
    twin = TorchJordan(net.shape)
    twin.weights.load_state_dict({key: torch.tensor(array) for key, array in net.weights.items()})
    music, cues, live, ours = (
        CHORD_TONES[chance.integers(0, 24, 40)],
        [(0, beat % 3 + 1, 3) for beat in range(40)],
        Jordan(net),
        [],
    )
    for chord, cue in zip(music, cues, strict=True):
        ours.append(np.concatenate(live.forecast(*cue)[:2]))
        live.hear(chord)
    theirs = twin(torch.tensor(contexts(net.shape, music, cues))[None]).sigmoid().mean(0)[0]
    assert np.array(ours) == pytest.approx(theirs.detach().numpy(), abs=1e-4)


def test_the_corpus_follows_section_5_1():
    learning, generalisation = progressions.corpus()
    phrases = np.concatenate([learning, generalisation])
    assert (len(learning), len(generalisation), len(np.unique(phrases, axis=0))) == (40, 10, 50)
    assert phrases[:, 0, 12].sum() == 25 and not phrases[..., [1, 3, 6, 8, 10]].any()
    for phrase in phrases:
        bars = np.split(phrase[phrase.any(axis=1), :12], 4)
        assert (bars[0] == CHORD_TONES[0]).all() and (bars[3] == CHORD_TONES[0]).all() and bars[2][-1][[2, 7, 11]].all()
        assert all((bars[bar][-1] != bars[bar + 1][0]).any() for bar in range(3))


def test_the_papers_listener_is_shocked_by_b_major_and_by_the_silence():
    def dre(text):
        return [beat.dre for beat in heard(sheet(text, 3, "C"), "beat", ["berger-gang"])][:12]

    normative, shock = dre("C C C Dm Dm Dm G G G C C C"), dre("C C C Dm Dm Dm B B B - - -")
    assert min(shock[6:10]) > max(normative)
    assert shock == pytest.approx(berger_gang.listen(trained.load("berger-gang").jordan, "shock").dre, abs=1e-3)


@pytest.mark.parametrize(("bias", "other"), [(3, 4), (4, 3)])
def test_a_user_can_bias_the_opening_meter(bias, other):
    beats = heard(sheet("C C C", key="C"), "beat", ["berger-gang"], meter_bias=bias)[:3]
    assert all(max(beat.meter[str(bias)]) > 2 * max(beat.meter[str(other)]) for beat in beats)


def test_the_three_states():
    def state(activations):
        return measures.state(*measures.describe(activations))

    assert state(0.9 * CHORD_TONES[0]) == state(0.9 * CHORD_TONES[55]) == "specific"
    assert (
        state((CHORD_TONES[0] + CHORD_TONES[5] + CHORD_TONES[14]) / 3 * 1.2) == "ambiguous"
        and state(np.full(12, 0.25)) == "vague"
    )


def test_the_ensemble_looks_ahead_to_the_next_bar_of_a_loop():
    beat = heard(sheet("C C C C Am Am Am Am F F F F G G G G " * 3 + "C C C C Am Am"), "beat")[53]
    assert len(beat.ahead) == 4 and beat.next == beat.ahead[0] and beat.disagreement > 0
    assert [set(np.argsort(harmony)[-3:]) for harmony in beat.ahead[1:3]] == [{9, 0, 4}, {5, 9, 0}]


def test_a_modulation_recentres_the_context():
    def forecast(shift, key):
        net = Jordan(trained.load().jordan)
        for chord in (0, 5, 7, 7):
            net.hear(np.roll(CHORD_TONES[chord], shift))
        return net.forecast(key, 1, 4).harmony

    assert forecast(5, 5) == pytest.approx(np.roll(forecast(0, 0), 5), abs=1e-5)


def test_a_progression_that_repeats_stops_being_surprising():
    chords = heard(sheet("C F#m Eb Bm7 " * 6), "chord")
    assert (
        sum(chord.ic for chord in chords[-4:]) < sum(chord.ic for chord in chords[:4]) / 4
        and chords[-1].next[0].name == "C"
    )


def test_a_ninth_is_named_and_is_rarer_than_its_plain_chord():
    coloured, usual = (heard(sheet(f"C F Dm {last}", key="C"), "chord")[-1] for last in ("G7#9", "G7"))
    assert (coloured.root, coloured.quality, coloured.roman) == (7, "7#9", "V7#9") and coloured.ic > usual.ic + 2


def test_haydns_b_major_chord_is_the_peak_and_a_silence_follows(haydn):
    beats, silences = benchmark.haydn(haydn)
    assert (
        6.7 < beats[0].time < 7.3
        and sum(time < 7.28 for time in silences) <= 1
        and any(time > 7.28 for time in silences)
    )
