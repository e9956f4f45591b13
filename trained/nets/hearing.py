"""Training the three hearing networks."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from listener.hearing import networks, picker, senses
from listener.hearing.note_cues import NEIGHBOURS, NOTE_CUES, PAIR_CUES
from listener.network import Network, Shape
from trained.hearing_examples import Example
from trained.nets.recurrent import State, TorchNetwork, fast_arithmetic, matrix, optimise


class Plan(NamedTuple):
    hidden: int
    layers: int
    lanes: int
    steps: int
    dropout: float
    rate: float = 4e-3


PLANS = {
    "voices": Plan(96, 2, 32, 16000, 0.15),
    "rhythm": Plan(176, 2, 48, 14000, 0.1),
    "tonality": Plan(64, 1, 16, 6000, 0.1),
}
FINISHING = PLANS["rhythm"]._replace(steps=1200, rate=6e-4)
SPAN, TAG = 96, 32
_NUMBERED = np.arange((senses.CHROMAS + 1) * 12, dtype=np.float32).reshape(-1, 12)
TURNS = torch.tensor(senses.turned(_NUMBERED)).long()


class TorchPicker(torch.nn.Module):
    def __init__(self, shape: picker.Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.pairs = shape, torch.nn.Linear(PAIR_CUES, shape.tag)
        self.first, self.second = (TorchNetwork(stage, dropout) for stage in shape.stages.values())

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        """Each input is a note's cues and then its pair cues. The state ends with the latest tags."""
        cues, pairs = inputs[..., :NOTE_CUES], inputs[..., NOTE_CUES:].unflatten(-1, (NEIGHBOURS, PAIR_CUES))
        said, first = self.first(cues, state and state[:2])
        compared = self.pairs(pairs)
        tags, own = said.to(compared.dtype).chunk(2, -1)
        tags = torch.cat(
            [
                state[4].transpose(0, 1).to(tags.dtype)
                if state
                else tags.new_zeros(len(tags), NEIGHBOURS, self.shape.tag),
                tags,
            ],
            1,
        )
        found = (
            compared
            + torch.stack([tags[:, back : back + cues.shape[1]] for back in range(NEIGHBOURS)], 2)
            + own[:, :, None]
        ).relu()
        logits, second = self.second(
            torch.cat([cues, said, 4 * found.mean(2).float(), found.max(2).values.float()], -1), state and state[2:4]
        )
        return logits, (*first, *second, tags[:, -NEIGHBOURS:].transpose(0, 1))

    def export(self) -> picker.PickerNet:
        stages = {
            f"{stage}.{name}": array
            for stage in self.shape.stages
            for name, array in getattr(self, stage).export().weights.items()
        }
        return picker.PickerNet(self.shape, stages | {"pairs": matrix(self.pairs)})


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


def _choice(logits: Tensor, answers: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1), answers.flatten().long(), ignore_index=-1)


def _yes_or_no(logits: Tensor, answers: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits[answers >= 0], answers[answers >= 0])


def _length(logits: Tensor, answers: Tensor) -> Tensor:
    wanted = torch.softmax(-((torch.arange(logits.shape[-1]) - answers[answers >= 0, None]) ** 2), -1)
    return functional.cross_entropy(logits[answers >= 0], wanted)


def _losses(name: str, net: torch.nn.Module, examples: Sequence[Example], lanes: int) -> Iterator[list[Tensor]]:
    state: State = None
    for cues, answers, carried in _chunks(examples, lanes, 0):
        if name == "tonality":
            cues, carried = cues.flatten(2)[:, :, TURNS].transpose(1, 2).flatten(0, 1), carried.repeat_interleave(12)
        if state:
            state = tuple(part.detach() * carried[:, None] for part in state)
        with fast_arithmetic():
            logits, state = net(cues, state)
        if name == "voices":
            yield [_yes_or_no(logits, answers)]
        elif name == "tonality":
            logits = logits.unflatten(0, (lanes, 12)).permute(0, 2, 3, 1)
            yield [
                0.6 * _choice(logits[:, :, :2].flatten(2), answers[..., 0]),
                _choice(logits[:, :, 2:].flatten(2), answers[..., 1]),
            ]
        else:
            place, known = logits[..., networks.PLACE], answers[..., 0] >= 0
            on_beat = place[..., : networks.OFF_BEAT].logsumexp(-1) - place[..., networks.OFF_BEAT]
            yield [
                _yes_or_no(on_beat, torch.where(known, (answers[..., 0] < networks.OFF_BEAT).float(), -1)),
                _choice(place, answers[..., 0]),
                0.3 * _length(logits[..., networks.PERIOD], answers[..., 1]),
                0.3 * _length(logits[..., networks.WAIT], answers[..., 2]),
                0.3 * _choice(logits[..., networks.PHASE], answers[..., 3]),
                0.3 * _yes_or_no(logits[..., networks.STRUCK], answers[..., 4]),
            ]


def train(
    name: str,
    training: Sequence[Example],
    validation: Sequence[Example],
    plan: Plan | None = None,
    start: Network | None = None,
) -> Network | picker.PickerNet:
    torch.manual_seed(0)
    plan = plan or PLANS[name]
    if name == "voices":
        net = TorchPicker(picker.Shape(plan.hidden, TAG), plan.dropout)
    else:
        inputs, outputs = networks.SIZES[name]
        net = TorchNetwork(Shape(inputs, plan.hidden, plan.layers, outputs), plan.dropout)

    if start:
        net.load(start.weights)

    def check() -> str:
        losses = torch.tensor(list(itertools.islice(_losses(name, net, validation, plan.lanes), 60))).nanmean(0)
        return "validation losses " + " ".join(f"{loss:.4f}" for loss in losses)

    losses = (torch.stack(parts).nansum() for parts in _losses(name, net, training, plan.lanes))
    optimise(net, losses, plan.steps, plan.rate, 0.1 if name == "voices" else 0.05, check)
    return net.export()
