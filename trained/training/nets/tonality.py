"""Training the network that hears key and chords."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from listener.hearing import networks, tonal_cues
from listener.network import Network
from trained.training.hearing.examples import Example
from trained.training.nets.recurrent import State, TorchNetwork
from trained.training.nets.spans import Plan, choice, fit

SHAPE, DROPOUT, PLAN = networks.TonalityShape(64, 1), 0.1, Plan(16, 7000)
_NUMBERED = np.arange(tonal_cues.ROWS * 12, dtype=np.float32).reshape(-1, 12)
TURNS = torch.tensor(tonal_cues.turned(_NUMBERED)).long()


def _losses(net: torch.nn.Module, cues: Tensor, answers: Tensor, state: State) -> tuple[list[Tensor], State]:
    logits, state = net(cues.flatten(2)[:, :, TURNS].transpose(1, 2).flatten(0, 1), state)
    logits = logits.unflatten(0, (-1, 12)).permute(0, 2, 3, 1)
    key = choice(logits[:, :, networks.MODE].flatten(2), answers[..., 0])
    return [0.6 * key, choice(logits[:, :, networks.QUALITY].flatten(2), answers[..., 1])], state


def train(training: Sequence[Example], validation: Sequence[Example]) -> Network:
    torch.manual_seed(0)
    net = TorchNetwork(SHAPE, DROPOUT)
    fit(net, _losses, PLAN, training, validation)
    return net.export()
