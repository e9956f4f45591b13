"""The counting engine against IDyOM's output, and against IDyOM's rules written out naively."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from listener import InputError
from listener.melody import line
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.system import Smoothing, System
from listener.ppm.viewpoints import VIEWPOINTS, Past, Tone
from listener.theory import krumhansl_key
from streams import files
from tests.benchmarks import idyom
from trained.corpora.melodies import Melody
from trained.studies.evaluation import score

ALPHABET = [1, 2, 3]


class Naive:
    """Every context in a dictionary. The end marker is 0."""

    def __init__(self):
        self.full, self.excluded = defaultdict(Counter), defaultdict(Counter)

    def learn(self, history, symbol):
        novel = True
        for context in (history[start:] for start in range(len(history) + 1)):
            self.excluded[context][symbol] += novel
            novel &= not self.full[context][symbol]
            self.full[context][symbol] += 1

    def predict(self, history, rules):
        contexts = [history[start:] for start in range(len(history), -1, -1) if self.full[history[start:]]] or [()]
        longest = len(contexts) - 1
        deterministic = [order for order in range(1, longest + 1) if len(self.full[contexts[order]]) == 1]
        start = min(deterministic, default=longest) if rules.order_bound is None else min(longest, rules.order_bound)
        mass, left, previous = Counter(), 1.0, {}
        for order in range(start, -1, -1):
            table = self.excluded if rules.update_exclusion and not order == start < longest else self.full
            counts = {symbol: count for symbol, count in table[contexts[order]].items() if symbol}
            adjusted = {symbol: count - {"b": 1, "d": 0.5}.get(rules.escape, 0) for symbol, count in counts.items()}
            escape = {"a": 1, "d": len(counts) / 2, "x": 1 + list(counts.values()).count(1)}.get(
                rules.escape, len(counts)
            )
            if total := sum(
                count for symbol, count in adjusted.items() if not (rules.exclusion and symbol in previous)
            ):
                mass.update(
                    {
                        s: left * count / (total + escape)
                        for s, count in adjusted.items()
                        if rules.mixtures or s not in previous
                    }
                )
                left *= escape / (total + escape)
            previous = counts
        floor = left / (len(ALPHABET) + 1 - len(previous) if rules.exclusion else len(ALPHABET))
        final = np.array([mass[symbol] + floor * (rules.mixtures or not mass[symbol]) for symbol in ALPHABET])
        return final / final.sum()


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(ALPHABET), min_size=1, max_size=25), min_size=1, max_size=5),
    st.builds(
        Smoothing,
        order_bound=st.none() | st.integers(0, 4),
        escape=st.sampled_from("abcdx"),
        update_exclusion=st.booleans(),
        exclusion=st.booleans(),
        mixtures=st.booleans(),
    ),
)
def test_the_automaton_agrees_with_a_dictionary_of_contexts(melodies, rules):
    predictor, naive = Predictor(Style(System(configuration="ltm+", ltm=rules), {"cpitch": ALPHABET}), 1000), Naive()
    for melody in [*melodies, melodies[0]]:
        for index, pitch in enumerate(melody):
            assert np.exp(predictor.predict(Tone())) == pytest.approx(
                naive.predict(tuple(melody[:index]), rules), abs=1e-6
            )
            predictor.hear(Tone(pitch))
            naive.learn(tuple(melody[:index]), pitch)
        predictor.end()
        naive.learn(tuple(melody), 0)


def bits(rules, train, test, **storage):
    style = Style.of(
        System(configuration="ltm", ltm=rules),
        {"cpitch": range(1, 6)},
        [list(map(Tone, tune)) for tune in train],
        **storage,
    )
    return [row.ic for row in score(style, [Melody("", "", list(map(Tone, test)))])]


@given(st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=30), min_size=2, max_size=5))
def test_stored_runs_predict_as_the_whole_corpus_does_within_their_order(tunes):
    rules = Smoothing(order_bound=3)
    assert bits(rules, tunes[1:], tunes[0], order=3) == pytest.approx(bits(rules, tunes[1:], tunes[0]))


def test_a_fixed_order_ignores_shorter_contexts():
    assert bits(Smoothing(2, fixed_order=True), [[1, 2, 3] * 5], [3, 2, 3])[-1] == pytest.approx(np.log2(5))
    assert bits(Smoothing(2), [[1, 2, 3] * 5], [3, 2, 3])[-1] < 1


def test_forgetting_favours_recent_music():
    train = [[1, 2] * 100, [1, 3] * 40]
    assert bits(Smoothing(1, forgetting=0.05), train, [1, 3])[-1] < 0.5 < 1.5 < bits(Smoothing(1), train, [1, 3])[-1]


@pytest.mark.parametrize("name", ["chorales", "nova", "elsass", "jugoslav", "schweiz", "oesterrh", "kinder", "shanxi"])
def test_idyoms_cross_validation_is_reproduced(shared, name):
    ours = [idyom.ten_fold(shared / "idyom", name, system) for system in idyom.COLUMNS]
    assert ours == pytest.approx(idyom.anchors(shared / "idyom", name), abs=0.005)


@pytest.mark.parametrize("name", ["Clive", "Ckey"])
def test_idyoms_multiple_viewpoint_systems_are_reproduced(shared, name):
    ours = idyom.ten_fold(shared / "idyom", "chorales", System(idyom.SYSTEMS[name]))
    assert ours == pytest.approx(idyom.anchors(shared / "idyom", name)[0], abs=0.005)


def values(name, tones):
    view, past, found = VIEWPOINTS[name], Past(), []
    for tone in tones:
        anchor = view.anchor(past, tone)
        found.append(
            None
            if anchor is None
            else view.value(getattr(tone, "bioi" if view.made_from == "onset" else view.made_from), anchor)
        )
        past.add(tone)
    return found


def test_table_2_of_pearce_and_eerola():
    canto = [Tone(pitch, tonic=9) for pitch in (73, 73, 73, 74, 77, 76, 76, 76, 74, 76, 76)]
    assert values("cpitch-class", canto) == [1, 1, 1, 2, 5, 4, 4, 4, 2, 4, 4]
    assert values("cpintfref", canto) == [4, 4, 4, 5, 8, 7, 7, 7, 5, 7, 7]
    assert values("cpint", canto) == [None, 0, 0, 1, 3, -1, 0, 0, -2, 2, 0]


def test_the_madrigal_of_table_2_is_in_a_minor(data):
    notes = files.read(data("nanino_erano_i_capei") / "erano_i_capei.mid")[0].notes
    assert krumhansl_key(np.bincount(notes["pitch"] % 12, notes["end"] - notes["start"], 12)) == 12 + 9


def test_bar_phrase_and_threaded_viewpoints():
    rows = [(60, 72, 0, 1), (62, 96, 24, 0), (66, 108, 12, -1), (65, 120, 12, 1), (69, 192, 72, -1)]
    tones = [Tone(pitch, onset, gap, phrase=phrase, other=48) for pitch, onset, gap, phrase in rows]
    assert values("fib", tones) == [0, 1, 0, 0, 1] and values("liph", tones) == [0, 0, 1, 0, 1]
    assert values("thrtactus", tones) == [None, 2, None, 3, 4] and values("thrfiph", tones) == [
        None,
        None,
        None,
        5,
        None,
    ]
    assert values("cpintfiph", tones) == [None, 2, 6, None, 4] and values("inscale", tones) == [1, 1, 0, 1, 1]
    assert values("cpint-other", tones) == [12, 14, 18, 17, 21]


def test_a_ratio_over_a_zero_wait_is_undefined():
    assert values("ioi-ratio", [Tone(), Tone(bioi=0), Tone(bioi=12)]) == [None, None, None]


def test_bad_systems_are_named():
    with pytest.raises(InputError, match="did you mean 'cpint'"):
        System(("cpnt",))
    with pytest.raises(InputError, match="says nothing about the target"):
        System(("dur",))
    with pytest.raises(InputError, match="not known as a key goes down"):
        System(("cpint:dur",)).check_live("cpitch", line.ALPHABETS)
