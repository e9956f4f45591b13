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
from trained.corpora import Split, pop, sheets
from trained.store.model_file import Card, Parts
from trained.training.nets import progression as nets
from trained.training.recipes import BILLBOARD, POP909_CL, SHARE_ALIKE, WHEN_IN_ROME

CARD = Card(about="The chord models", corpus=f"{POP909_CL}; {BILLBOARD}; {WHEN_IN_ROME}", licence=SHARE_ALIKE)
SOURCES = ("triad-degree", "triad-interval", "triad", "chord-degree", "chord-interval", "chord")
SYSTEM = System(SOURCES, "chord", ltm=Smoothing(order_bound=2))
OPENING, EXCERPT, EXCERPTS_A_SONG = 60, 8, 5
UNSEEN = 1e-6

Song = list[tuple[int, int]]
"""Each change's chord and key."""


def _changes(sheet: np.ndarray) -> Song:
    known = sheet[sheet[:, 0] >= 0, :2].tolist()
    return [tuple(next(run)) for _, run in itertools.groupby(known, key=lambda row: row[0])]


def corpora(data: Path, split: Split) -> dict[str, list[Song]]:
    found = {
        "Billboard": [np.column_stack([song.coloured, song.beats[:, 1]]) for song in pop.billboard_split(data, split)],
        "POP909-CL": sheets.pop_sheets(data, split),
        "When in Rome": sheets.classical_sheets(data, split),
    }
    return {name: list(filter(None, map(_changes, corpus))) for name, corpus in found.items()}


def _excerpt(song: Song, chance: np.random.Generator) -> Song:
    """Its key is only what its own chords have suggested so far."""
    start = chance.integers(max(len(song) - EXCERPT, 1))
    excerpt = [chord for chord, _ in song[start : start + EXCERPT]]
    return list(zip(excerpt, map(krumhansl_key, CHORD_TONES[excerpt].cumsum(axis=0)), strict=True))


def passages(songs_by_corpus: dict[str, list[Song]]) -> dict[str, list[Song]]:
    """What the models are judged on: each corpus's openings, and its short excerpts. The groups count equally."""
    chance, groups = np.random.default_rng(0), {}
    for name, songs in songs_by_corpus.items():
        groups[f"{name}, openings"] = [song[:OPENING] for song in songs]
        groups[f"{name}, excerpts"] = [_excerpt(song, chance) for song in songs for _ in range(EXCERPTS_A_SONG)]
    return groups


def _usual(songs_by_corpus: dict[str, list[Song]]) -> np.ndarray:
    """The corpora count equally, since they differ in how freely they use sevenths."""
    usual = np.full((2, CHORDS), UNSEEN)
    for songs in songs_by_corpus.values():
        heard, keys = np.concatenate(songs).T
        np.add.at(usual, (keys // 12, seen_from(heard, keys)), 1 / len(heard))
    return (usual / usual.sum()).astype(np.float32)


def _steps(style: Style, net: ProgressionNet, group: list[Song]) -> Iterator[tuple[chords.Forecast, int, int, int]]:
    """Each chord with its key and the chord that follows, and the forecast that is to hear it. Nothing is learnt for long."""
    counts = Predictor(style)
    counts.set_learning(False)
    for passage in group:
        forecast = chords.Forecast(counts, style.system, net)
        for (chord, key), (following, _) in itertools.pairwise(passage):
            yield forecast, chord, key, following
        counts.end()


def _moves(style: Style, net: ProgressionNet, group: list[Song]) -> Iterator[nets.Move]:
    weight = 1 / sum(len(passage) - 1 for passage in group)
    for forecast, chord, key, following in _steps(style, net, group):
        yield nets.Move(*forecast.opinions(chord, key), chord, following, weight)


def _merge(style: Style, net: ProgressionNet, groups: dict[str, list[Song]]) -> None:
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
    chances = [forecast.after(chord, key)[following] for forecast, chord, key, following in _steps(style, net, group)]
    return -float(np.log2(chances).mean())


def chord_models(data: Path) -> tuple[Card, Parts]:
    training, groups = corpora(data, "train"), passages(corpora(data, "validation"))
    songs = list(itertools.chain.from_iterable(training.values()))
    # Counted once each, so that a run must come twice in the music to be kept.
    distinct = [list(itertools.starmap(chords.tone, song)) for song in dict.fromkeys(map(tuple, songs))]
    style = Style.of(SYSTEM, chords.ALPHABETS, distinct, order=2, least=2)
    # Billboard's songs are drawn twice as often, since they alone have ninths and the like.
    network = nets.train([np.array(song)[:, 0] for song in songs + training["Billboard"]])
    net = ProgressionNet(network.shape, network.weights, _usual(training))
    _merge(style, net, groups)
    for name, group in groups.items():
        print(f"chords: {bits(style, net, group):.2f} bits a change on validation: {name}")
    return CARD, {"chords": style, "progression": net}
