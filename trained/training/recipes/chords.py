"""The chord models: counts, the network that advises them, the weights that merge the two, and the usual colours."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from listener.harmony import chords, progression
from listener.harmony.progression import ProgressionNet
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.system import Smoothing, System
from listener.theory import CHORD_TONES, CHORDS, krumhansl_key, seen_from
from trained.store.model_file import Card, Parts
from trained.training import chord_examples
from trained.training.chord_examples import CHORD, KEY, Song
from trained.training.nets import progression as nets
from trained.training.recipes import (
    BILLBOARD,
    LIEDER,
    OPEN_HYMNAL,
    OPENEWLD,
    POP909_CL,
    SHARE_ALIKE,
    WEIMAR,
    WHEN_IN_ROME,
)

CARD = Card(
    about="The chord models",
    corpus=f"{POP909_CL}; {BILLBOARD}; {WHEN_IN_ROME}; {LIEDER}; {OPEN_HYMNAL}; {OPENEWLD}; {WEIMAR}",
    licence=SHARE_ALIKE,
)
SOURCES = ("triad-degree", "triad-interval", "triad", "chord-degree", "chord-interval", "chord")
SYSTEM = System(SOURCES, "chord", ltm=Smoothing(order_bound=2))
OPENING, EXCERPT, EXCERPTS_A_SONG = 60, 8, 5
UNSEEN = 1e-6

Groups = dict[str, list[Song]]


def _excerpt(song: Song, chance: np.random.Generator) -> Song:
    """Its key is only what its own chords have suggested so far."""
    excerpt = song[chance.integers(max(len(song) - EXCERPT, 1)) :][:EXCERPT].copy()
    excerpt[:, KEY] = list(map(krumhansl_key, CHORD_TONES[excerpt[:, CHORD]].cumsum(axis=0)))
    return excerpt


def passages(styles: Groups) -> Groups:
    """What the models are judged on: each style's openings, and its short excerpts. The groups count equally."""
    chance, groups = np.random.default_rng(0), {}
    for name, songs in styles.items():
        groups[f"{name}, openings"] = [song[:OPENING] for song in songs]
        groups[f"{name}, excerpts"] = [_excerpt(song, chance) for song in songs for _ in range(EXCERPTS_A_SONG)]
    return groups


def _usual(styles: Groups) -> np.ndarray:
    """The styles count equally, since they differ in how freely they use sevenths."""
    usual = np.full((2, CHORDS), UNSEEN)
    for songs in styles.values():
        heard, keys, _ = np.concatenate(songs).T
        np.add.at(usual, (keys // 12, seen_from(heard, keys)), 1 / len(heard))
    return (usual / usual.sum()).astype(np.float32)


def _counts(styles: Groups) -> Style:
    """Each song is counted once, so that a run must come twice in the music to be kept."""
    songs = itertools.chain.from_iterable(styles.values())
    distinct = dict.fromkeys(tuple(map(tuple, song[:, [CHORD, KEY]].tolist())) for song in songs)
    tones = [list(itertools.starmap(chords.tone, song)) for song in distinct]
    return Style.of(SYSTEM, chords.ALPHABETS, tones, order=2, least=2)


def steps(style: Style, net: ProgressionNet, group: list[Song]) -> Iterator[tuple[chords.Forecast, list, list]]:
    """Each change and the next, with the forecast that is to hear the first. Nothing is learnt for long."""
    counts = Predictor(style)
    counts.set_learning(False)
    for passage in group:
        forecast = chords.Forecast(counts, style.system, net)
        for change, following in itertools.pairwise(passage.tolist()):
            yield forecast, change, following
        counts.end()


def _moves(style: Style, net: ProgressionNet, group: list[Song]) -> Iterator[nets.Move]:
    weight = 1 / sum(len(passage) - 1 for passage in group)
    for forecast, change, following in steps(style, net, group):
        yield nets.Move(*forecast.opinions(*change), change[CHORD], following[CHORD], weight)


def _merge(style: Style, net: ProgressionNet, groups: Groups) -> None:
    """Gives the counts their weights, and scales the network's outputs by its own."""
    moves = [move for group in groups.values() for move in _moves(style, net, group)]
    for_triads, for_colours = nets.merge_weights(moves)
    weights, about_triads = np.zeros(2 * len(SOURCES)), chords.about_triads(SYSTEM)
    weights[about_triads], weights[~about_triads] = for_triads[:-1], for_colours[:-1]
    style.system = msgspec.structs.replace(SYSTEM, weights=tuple(weights.tolist()))
    net.weights["exit"][:, progression.TRIAD] *= for_triads[-1]
    net.weights["exit"][:, progression.COLOUR] *= for_colours[-1]


def bits(style: Style, net: ProgressionNet, group: list[Song]) -> float:
    """The mean over all chords but each passage's first."""
    chances = [forecast.after(*change)[following[CHORD]] for forecast, change, following in steps(style, net, group)]
    return -float(np.log2(chances).mean())


def chord_models(data: Path) -> tuple[Card, Parts]:
    training, groups = chord_examples.corpora(data, "train"), passages(chord_examples.corpora(data, "validation"))
    style, network = _counts(training), nets.train(list(training.values())).export()
    net = ProgressionNet(network.shape, network.weights, _usual(training))
    _merge(style, net, groups)
    for name, group in groups.items():
        print(f"chords: {bits(style, net, group):.2f} bits a change on validation: {name}")
    return CARD, {"chords": style, "progression": net}
