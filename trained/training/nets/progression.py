"""Training the chord network, and the weights that merge it with the counting models."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from listener.harmony import progression
from listener.harmony.progression import BASS_UNITS, COLOUR, NO_BASS, TRIAD, ProgressionShape
from listener.harmony.triads import TRIAD_OF, TRIADS
from listener.theory import seen_from
from trained.training.chord_examples import BASS, CHORD
from trained.training.nets.recurrent import TorchNetwork, fast_arithmetic, optimise

SHAPE = ProgressionShape(hidden=192, layers=1)
STEPS, BATCH_CHORDS, RATE, DECAY, DROPOUT = 1300, 1200, 5e-3, 0.3, 0.35
EXCERPTS = (8, 8, 16, 48)
BASS_HIDDEN, BASS_WEIGHT = 0.05, 0.5
NEVER = -1e4


class Move(NamedTuple):
    """A change of chord, with a row for each counting model's logs before it, and a last row for the network's."""

    triad_logs: np.ndarray
    colour_logs: np.ndarray
    before: int
    after: int
    weight: float


def nats(triad_logits: Tensor, colour_logits: Tensor, before: Tensor, after: Tensor) -> Tensor:
    """The twin of `listener.harmony.triads`, without its fixed shares: the cost of the triad and of its colour."""
    triad_of = torch.from_numpy(TRIAD_OF)
    only_colour = torch.from_numpy(np.where(np.bincount(TRIAD_OF)[TRIAD_OF] == 1, TRIAD_OF, -1))[before]
    possible = torch.arange(len(triad_of)) != before[..., None]
    triad = triad_of[after][..., None]
    triads = triad_logits.masked_fill(torch.arange(TRIADS) == only_colour[..., None], NEVER).log_softmax(-1)
    colours = colour_logits.masked_fill(~possible | (triad_of != triad), NEVER).log_softmax(-1)
    return -(triads.gather(-1, triad) + colours.gather(-1, after[..., None])).squeeze(-1)


def bass_nats(said: Tensor, after: Tensor, bass: Tensor) -> Tensor:
    """The cost of the bass once its chord is known. Both are seen from the last root."""
    units = torch.from_numpy(BASS_UNITS)[after]
    logits = said.gather(-1, units.flatten(-2)).reshape(units.shape).sum(-2)
    return -logits.log_softmax(-1).gather(-1, bass[..., None]).squeeze(-1)


def costs(net: TorchNetwork, excerpts: Sequence[np.ndarray], hidden: np.ndarray) -> tuple[Tensor, Tensor]:
    """Of each change of chord in the excerpts, and of each known bass. Where `hidden`, the network is told no bass."""
    length = max(map(len, excerpts))
    batch = np.zeros((len(excerpts), length, 3), int)
    for padded, excerpt in zip(batch, excerpts, strict=True):
        padded[: len(excerpt)] = excerpt
    real = np.arange(1, length) < np.array(list(map(len, excerpts)))[:, None]
    heard, basses = batch[:, :-1, CHORD].copy(), np.where(hidden[:, None], NO_BASS, batch[:, :-1, BASS])
    cues = np.array([progression.cues(*each, progression.memory()) for each in zip(heard, basses, strict=True)])
    with fast_arithmetic():
        said = net(torch.from_numpy(cues))[0][torch.from_numpy(real)]
    last, (following, _, bass) = heard[real], batch[:, 1:][real].T
    before, after = (torch.from_numpy(seen_from(chords, last)) for chords in (last, following))
    of_basses = bass_nats(said, after, torch.from_numpy((bass - last) % 12))
    return nats(said[:, TRIAD], said[:, COLOUR], before, after), of_basses[torch.from_numpy(bass != NO_BASS)]


def train(styles: Sequence[Sequence[np.ndarray]]) -> TorchNetwork:
    """On excerpts of each style's songs. A style's share grows with the root of its number of songs."""
    torch.manual_seed(0)
    chance, net = np.random.default_rng(0), TorchNetwork(SHAPE, DROPOUT)
    songs = [song for style in styles for song in style]
    shares = np.array([len(style) ** -0.5 for style in styles for _ in style])

    def losses() -> Iterator[Tensor]:
        for length in itertools.cycle(EXCERPTS):
            drawn = [
                songs[index] for index in chance.choice(len(songs), BATCH_CHORDS // length, p=shares / shares.sum())
            ]
            excerpts = [song[chance.integers(max(len(song) - length, 1)) :][: length + 1] for song in drawn]
            of_chords, of_basses = costs(net, excerpts, chance.random(len(excerpts)) < BASS_HIDDEN)
            yield of_chords.mean() + BASS_WEIGHT * of_basses.mean()

    optimise(net, losses(), STEPS, RATE, DECAY, muon=True)
    return net


def merge_weights(moves: Sequence[Move]) -> tuple[np.ndarray, np.ndarray]:
    """The best weight for each row of the triads' logs, and for each of the colours'."""
    triad_logs, colour_logs, before, after, shares = (torch.tensor(np.array(each)) for each in zip(*moves, strict=True))
    rows = [triad_logs.shape[1], colour_logs.shape[1]]

    def cost_and_slope(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights = torch.tensor(values, requires_grad=True)
        for_triads, for_colours = weights.split(rows)
        cost = nats(for_triads @ triad_logs, for_colours @ colour_logs, before, after) @ shares / shares.sum()
        cost.backward()
        return cost.item(), weights.grad.numpy()

    best = minimize(cost_and_slope, np.full(sum(rows), 0.15), jac=True, bounds=[(0, 2)] * sum(rows)).x.round(3)
    return best[: rows[0]], best[rows[0] :]
