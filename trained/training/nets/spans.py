"""Training a hearing network on whole pieces, a span at a time."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trained.training.hearing.examples import Example
from trained.training.nets.recurrent import State, fast_arithmetic, optimise

SPAN = 96
Losses = Callable[[torch.nn.Module, Tensor, Tensor, State], tuple[list[Tensor], State]]
"""Runs a network on a span's cues from a state, and scores it against the answers."""


class Plan(NamedTuple):
    lanes: int
    steps: int
    rate: float = 4e-3
    decay: float = 0.05
    muon: bool = False


def _chunks(examples: Sequence[Example], lanes: int, seed: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Each lane plays whole pieces, a span at a time. Yields cues, answers, and which lanes carry on from the last span."""
    chance = np.random.default_rng(seed)
    order = itertools.chain.from_iterable(chance.permutation(len(examples)) for _ in itertools.count())
    playing = [(examples[next(order)], 0) for _ in range(lanes)]
    while True:
        cues = np.zeros((lanes, SPAN, *examples[0].cues.shape[1:]), np.float16)
        answers = np.full((lanes, SPAN, examples[0].answers.shape[1]), -1, np.float16)
        carried = torch.tensor([float(start > 0) for _, start in playing])
        for lane, (example, start) in enumerate(playing):
            length = len(example.cues[start : start + SPAN])
            cues[lane, :length], answers[lane, :length] = (
                example.cues[start : start + SPAN],
                example.answers[start : start + SPAN],
            )
            playing[lane] = (
                (example, start + SPAN) if start + 1.3 * SPAN < len(example.cues) else (examples[next(order)], 0)
            )
        yield torch.from_numpy(cues).float(), torch.from_numpy(answers).float(), carried


def choice(logits: Tensor, answers: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1), answers.flatten().long(), ignore_index=-1)


def yes_or_no(logits: Tensor, answers: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits[answers >= 0], answers[answers >= 0])


def _played(net: torch.nn.Module, losses: Losses, examples: Sequence[Example], lanes: int) -> Iterator[list[Tensor]]:
    state: State = None
    for cues, answers, carried in _chunks(examples, lanes, 0):
        if state:  # A network may run several copies of each lane.
            state = tuple(part.detach() * carried.repeat_interleave(part.shape[1] // lanes)[:, None] for part in state)
        with fast_arithmetic():
            parts, state = losses(net, cues, answers, state)
        yield parts


def fit(
    net: torch.nn.Module, losses: Losses, plan: Plan, training: Sequence[Example], validation: Sequence[Example]
) -> None:
    def check() -> str:
        means = torch.tensor(list(itertools.islice(_played(net, losses, validation, plan.lanes), 30))).nanmean(0)
        return "validation losses " + " ".join(f"{loss:.4f}" for loss in means)

    totals = (torch.stack(parts).nansum() for parts in _played(net, losses, training, plan.lanes))
    optimise(net, totals, plan.steps, plan.rate, plan.decay, check, plan.muon)
