"""Training the three hearing networks."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from listener.hearing import networks, picker, tonal_cues
from listener.hearing.note_cues import NEIGHBOURS, NOTE_WIDTH, PAIR_WIDTH
from listener.network import Network
from trained.training.hearing_examples import Example
from trained.training.nets.recurrent import State, TorchNetwork, fast_arithmetic, matrix, optimise


class Plan(NamedTuple):
    hidden: int
    layers: int
    lanes: int
    steps: int
    dropout: float
    rate: float = 4e-3
    decay: float = 0.05
    muon: bool = False


# With Muon the rhythm network fits generated performances better, and real ones worse.
PLANS = {
    "voices": Plan(96, 2, 48, 11000, 0.2, 5e-3, 0.15, muon=True),
    "rhythm": Plan(160, 2, 48, 15000, 0.1),
    "tonality": Plan(64, 1, 16, 7000, 0.1),
}
SPAN, TAG = 96, 32
# The picker learns faster, and less by rote, if it must also say which notes around this one are melody.
BEFORE, AFTER, CUE_DROPOUT = 8, 4, 0.05
_NUMBERED = np.arange(tonal_cues.ROWS * 12, dtype=np.float32).reshape(-1, 12)
TURNS = torch.tensor(tonal_cues.turned(_NUMBERED)).long()


class TorchPicker(torch.nn.Module):
    def __init__(self, shape: picker.PickerShape, dropout: float = 0.0) -> None:
        super().__init__()
        first, second = shape.stages.values()
        self.shape, self.first = shape, TorchNetwork(first, dropout)
        self.second = TorchNetwork(msgspec.structs.replace(second, outputs=1 + BEFORE + AFTER), dropout)
        self.pairs, self.from_tag = torch.nn.Linear(PAIR_WIDTH, shape.tag), torch.nn.Linear(shape.tag, 1)

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        """Each input is a note's cues and then its pair cues. The state ends with the latest tags.

        The logits are this note's; and, for training alone, its neighbours' and this note's by its tag.
        """
        cues, pairs = inputs[..., :NOTE_WIDTH], inputs[..., NOTE_WIDTH:].unflatten(-1, (NEIGHBOURS, PAIR_WIDTH))
        cues = cues * functional.dropout(torch.ones_like(cues[:, :1]), CUE_DROPOUT, self.training)
        said, first = self.first(cues, state and state[:2])
        compared = self.pairs(pairs)
        tags, own = said.to(compared.dtype).chunk(2, -1)
        earlier = state[4].transpose(0, 1) if state else tags.new_zeros(len(tags), NEIGHBOURS, self.shape.tag)
        every = torch.cat([earlier.to(tags.dtype), tags], 1)
        found = (compared + every.unfold(1, NEIGHBOURS, 1)[:, :-1].transpose(2, 3) + own[:, :, None]).relu()
        logits, second = self.second(
            torch.cat([cues, said, 4 * found.mean(2).float(), found.amax(2).float()], -1), state and state[2:4]
        )
        logits = torch.cat([logits, self.from_tag(tags).float()], -1)
        return logits, (*first, *second, every[:, -NEIGHBOURS:].transpose(0, 1))

    def export(self) -> picker.PickerNet:
        weights = {
            f"{stage}.{name}": array
            for stage in self.shape.stages
            for name, array in getattr(self, stage).export().weights.items()
        }
        weights |= {"second.exit": weights["second.exit"][:, :1].copy(), "pairs": matrix(self.pairs)}
        return picker.PickerNet(self.shape, weights)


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
            window = functional.pad(answers[..., 0], (BEFORE, AFTER), value=-1).unfold(1, BEFORE + 1 + AFTER, 1)
            around = torch.cat([window[..., :BEFORE], window[..., -AFTER:]], -1)
            yield [
                _yes_or_no(logits[..., :1], answers),
                _yes_or_no(logits[..., 1:-1], around),
                0.3 * _yes_or_no(logits[..., -1:], answers),
            ]
        elif name == "tonality":
            logits = logits.unflatten(0, (lanes, 12)).permute(0, 2, 3, 1)
            yield [
                0.6 * _choice(logits[:, :, networks.MODE].flatten(2), answers[..., 0]),
                _choice(logits[:, :, networks.QUALITY].flatten(2), answers[..., 1]),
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


def train(name: str, training: Sequence[Example], validation: Sequence[Example]) -> Network | picker.PickerNet:
    torch.manual_seed(0)
    plan = PLANS[name]
    if name == "voices":
        net = TorchPicker(picker.PickerShape(plan.hidden, TAG), plan.dropout)
    else:
        shape = networks.RhythmShape if name == "rhythm" else networks.TonalityShape
        net = TorchNetwork(shape(plan.hidden, plan.layers), plan.dropout)

    def check() -> str:
        losses = torch.tensor(list(itertools.islice(_losses(name, net, validation, plan.lanes), 60))).nanmean(0)
        return "validation losses " + " ".join(f"{loss:.4f}" for loss in losses)

    losses = (torch.stack(parts).nansum() for parts in _losses(name, net, training, plan.lanes))
    optimise(net, losses, plan.steps, plan.rate, plan.decay, check, plan.muon)
    return net.export()
