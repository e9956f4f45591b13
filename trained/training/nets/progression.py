"""Training the chord network, and the weights that merge it with the counting models."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from listener.harmony import progression
from listener.harmony.progression import COLOUR, TRIAD, ProgressionShape
from listener.harmony.triads import TRIAD_OF
from listener.network import Network
from listener.theory import seen_from
from trained.training.nets.recurrent import TorchNetwork, fast_arithmetic, optimise

SHAPE = ProgressionShape(hidden=96, layers=1)
STEPS, BATCH_CHORDS, RATE, DECAY, DROPOUT = 2000, 1200, 5e-3, 0.2, 0.3
EXCERPTS = (8, 8, 16, 48)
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
    members = torch.nn.functional.one_hot(triad_of).float()
    possible = torch.arange(len(triad_of)) != before[..., None]
    triad = triad_of[after][..., None]
    triads = triad_logits.masked_fill(possible.float() @ members == 0, NEVER).log_softmax(-1)
    colours = colour_logits.masked_fill(~possible | (triad_of != triad), NEVER).log_softmax(-1)
    return -(triads.gather(-1, triad) + colours.gather(-1, after[..., None])).squeeze(-1)


def train(songs: Sequence[np.ndarray]) -> Network:
    """On excerpts of these sequences of chords."""
    torch.manual_seed(0)
    chance, net = np.random.default_rng(0), TorchNetwork(SHAPE, DROPOUT)

    def losses() -> Iterator[Tensor]:
        for length in itertools.cycle(EXCERPTS):
            enough = [song for song in songs if len(song) > length]
            drawn = (enough[index] for index in chance.integers(len(enough), size=BATCH_CHORDS // length))
            batch = np.array([song[chance.integers(len(song) - length) :][: length + 1] for song in drawn])
            heard, following = batch[:, :-1], batch[:, 1:]
            cues = np.array([progression.cues(excerpt, progression.memory()) for excerpt in heard])
            with fast_arithmetic():
                said = net(torch.from_numpy(cues))[0]
            before, after = (torch.from_numpy(seen_from(chords, heard)) for chords in (heard, following))
            yield nats(said[..., TRIAD], said[..., COLOUR], before, after).mean()

    optimise(net, losses(), STEPS, RATE, DECAY, muon=True)
    return net.export()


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
