"""The torch twin of `listener.hearing.tonal_net`, and its training."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from listener.hearing.tonal_cues import CHROMAS, WIDTH
from listener.hearing.tonal_net import FIRST_TAG, MODE, QUALITY, TonalityNet, TonalityShape, turned
from listener.network import LstmShape
from trained.training.hearing.examples import Example
from trained.training.nets.recurrent import State, TorchNetwork
from trained.training.nets.spans import Plan, choice, fit

SHAPE, PLAN = TonalityShape(64, 48, 8), Plan(24, 9000, 5e-3, 0.1, muon=True)
FINISH, MODULATION_COPIES = Plan(32, 480, 1.2e-3, 0.1, muon=True), 3
KEY_WEIGHT = 0.5


class TurningEntry(nn.Linear):
    """A first layer for all twelve copies. It turns its weights, which are far fewer than a batch's cues."""

    def __init__(self, shape: LstmShape, chromas: int) -> None:
        super().__init__(shape.inputs, shape.hidden)
        numbered = np.arange(12 * (chromas + 1), dtype=np.float32).reshape(-1, 12)
        self.turns = torch.tensor(turned(numbered, chromas, shape.inputs)).argsort()

    def forward(self, cues: Tensor) -> Tensor:
        weights = self.weight.T[self.turns].transpose(1, 2).flatten(0, 1)
        return (
            functional.linear(cues, weights, self.bias.repeat(12)).unflatten(2, (12, -1)).transpose(1, 2).flatten(0, 1)
        )


class TorchTonality(nn.Module):
    def __init__(self, shape: TonalityShape) -> None:
        super().__init__()
        self.shape = shape
        self.first, self.second = map(TorchNetwork, shape.stages.values())
        self.first.entry = TurningEntry(shape.stages["first"], CHROMAS)
        self.second.entry = TurningEntry(shape.stages["second"], shape.tag)

    def forward(self, cues: Tensor, state: State = None) -> tuple[Tensor, State]:
        """The logits are by lane, onset, verdict and pitch class."""
        first, first_state = self.first(cues.flatten(2)[..., :WIDTH], state and state[:2])
        first = first.unflatten(0, (-1, 12)).permute(0, 2, 3, 1)
        second, second_state = self.second(first[:, :, FIRST_TAG:].flatten(2), state and state[2:])
        return first[:, :, :FIRST_TAG] + second.unflatten(0, (-1, 12)).permute(0, 2, 3, 1), first_state + second_state

    def export(self) -> TonalityNet:
        stages = {stage: getattr(self, stage).export().weights for stage in self.shape.stages}
        return TonalityNet(
            self.shape, {f"{stage}.{name}": array for stage in stages for name, array in stages[stage].items()}
        )


def _losses(net: nn.Module, cues: Tensor, answers: Tensor, state: State) -> tuple[list[Tensor], State]:
    logits, state = net(cues, state)
    key = choice(logits[:, :, MODE].flatten(2), answers[..., 0])
    return [KEY_WEIGHT * key, choice(logits[:, :, QUALITY].flatten(2), answers[..., 1])], state


def train(training: Sequence[Example], modulations: Sequence[Example], validation: Sequence[Example]) -> TonalityNet:
    """A short second course, rich in modulations, teaches it to let go of a key."""
    torch.manual_seed(0)
    net = TorchTonality(SHAPE)
    fit(net, _losses, PLAN, training, validation)
    fit(net, _losses, FINISH, [*training, *MODULATION_COPIES * list(modulations)], validation)
    return net.export()
