"""The chord models: counts, the network that advises them, and the weights that merge the two."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch.nn import functional

from listener.harmony import chords, progression
from listener.network import Network
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.system import Smoothing, System
from listener.ppm.viewpoints import Tone
from listener.theory import CHORD_TONES, krumhansl_key, seen_from
from trained.corpora import Split, pop
from trained.corpora.sheets import analysed_sheets
from trained.store.model_file import Card, Parts
from trained.training.nets.recurrent import TorchNetwork, fast_arithmetic, optimise
from trained.training.recipes import BILLBOARD, POP909_CL, SHARE_ALIKE, WHEN_IN_ROME

CARD = Card(about="The chord models", corpus=f"{POP909_CL}; {BILLBOARD}; {WHEN_IN_ROME}", licence=SHARE_ALIKE)
SYSTEM = System(("chord-degree", "chord-interval", "triad-interval", "chord"), "chord", ltm=Smoothing(order_bound=2))
SHAPE = progression.ProgressionShape(hidden=96, layers=1)
STEPS, BATCH_CHORDS, RATE, DECAY, DROPOUT = 2000, 1200, 5e-3, 0.2, 0.3
EXCERPTS = (8, 8, 16, 48)

Song = list[Tone]


def _songs(data: Path, split: Split) -> list[Song]:
    """Billboard's count twice, since they alone have colour."""
    billboard = [np.column_stack([sheet.coloured, sheet.beats[:, 1]]) for sheet in pop.billboard_split(data, split)]
    return [
        [chords.tone(*next(run)[:2]) for _, run in itertools.groupby(known, key=lambda row: row[0])]
        for sheet in 2 * billboard + analysed_sheets(data, split)
        if (known := sheet[sheet[:, 0] >= 0].tolist())
    ]


def _network(songs: list[Song]) -> Network:
    torch.manual_seed(0)
    chance, net = np.random.default_rng(0), TorchNetwork(SHAPE, DROPOUT)
    numbers = [np.array([tone.chord for tone in song]) for song in songs]

    def losses() -> Iterator[torch.Tensor]:
        for length in itertools.cycle(EXCERPTS):
            enough = [song for song in numbers if len(song) > length]
            drawn = (enough[index] for index in chance.integers(len(enough), size=BATCH_CHORDS // length))
            batch = np.array([song[chance.integers(len(song) - length) :][: length + 1] for song in drawn])
            cues = np.array([progression.cues(excerpt[:-1], progression.memory()) for excerpt in batch])
            with fast_arithmetic():
                logits = net(torch.from_numpy(cues))[0]
            answers = torch.from_numpy(seen_from(batch[:, 1:], batch[:, :-1]))
            yield functional.cross_entropy(logits.flatten(0, 1), answers.flatten())

    optimise(net, losses(), STEPS, RATE, DECAY, muon=True)
    return net.export()


def _merge_weights(style: Style, network: Network, songs: list[Song]) -> list[float]:
    """One for each counting model, then the network's.

    They are fitted on songs' openings and on eight-chord excerpts, whose key is only what those chords suggest.
    """
    predictor, chance, logs, moves = Predictor(style), np.random.default_rng(0), [], []
    predictor.set_learning(False)
    excerpts = [
        song[start:][:8] for song in songs if len(song) > 10 for start in chance.integers(len(song) - 8, size=3)
    ]
    for passage in [song[:60] for song in songs[::3]] + excerpts:
        heard_so_far, advisor = np.zeros(12), progression.Progression(network)
        for tone, following in itertools.pairwise(passage):
            heard_so_far += CHORD_TONES[tone.chord]
            tone = chords.tone(tone.chord, krumhansl_key(heard_so_far)) if len(passage) == 8 else tone
            predictor.hear(tone)
            predictor.predict(tone)
            logs.append(np.vstack([*predictor.by_viewpoint, advisor.hear(tone.chord)]))
            moves.append((tone.chord, following.chord))
        predictor.end()
    table, rows, (before, after) = np.array(logs), np.arange(len(logs)), np.array(moves).T

    def cost_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        merged = weights @ table
        merged[rows, before] = -np.inf
        merged = log_softmax(merged, axis=1)
        expected = np.einsum("nec,nc->e", table, np.exp(merged))
        return -merged[rows, after].mean(), (expected - table[rows, :, after].sum(axis=0)) / len(rows)

    best = minimize(cost_and_slope, np.full(table.shape[1], 0.15), jac=True, bounds=[(0, 2)] * table.shape[1])
    print(f"chords: {best.fun / np.log(2):.3f} bits a change on validation songs")
    return best.x.round(3).tolist()


def chord_models(data: Path) -> tuple[Card, Parts]:
    training = _songs(data, "train")
    # Counted once each, so that a run must come twice in the music to be kept.
    distinct = list(map(list, dict.fromkeys(map(tuple, training))))
    style, network = Style.of(SYSTEM, chords.ALPHABETS, distinct, order=2, least=2), _network(training)
    *weights, advice = _merge_weights(style, network, _songs(data, "validation"))
    style.system = msgspec.structs.replace(SYSTEM, weights=tuple(weights))
    network.weights["exit"] *= advice
    return CARD, {"chords": style, "progression": network}
