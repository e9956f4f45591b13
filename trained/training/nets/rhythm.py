"""Training the network that hears beat and meter."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from listener.hearing import networks
from listener.network import Network
from trained.training.hearing.examples import Example
from trained.training.nets.recurrent import State, TorchNetwork
from trained.training.nets.spans import Plan, choice, fit, yes_or_no

# With Muon it fits generated performances better, and real ones worse.
SHAPE, DROPOUT, PLAN = networks.RhythmShape(160, 2), 0.1, Plan(48, 15000)


def _length(logits: Tensor, answers: Tensor) -> Tensor:
    wanted = torch.softmax(-((torch.arange(logits.shape[-1]) - answers[answers >= 0, None]) ** 2), -1)
    return functional.cross_entropy(logits[answers >= 0], wanted)


def _losses(net: torch.nn.Module, cues: Tensor, answers: Tensor, state: State) -> tuple[list[Tensor], State]:
    logits, state = net(cues, state)
    place, known = logits[..., networks.PLACE], answers[..., 0] >= 0
    on_beat = place[..., : networks.OFF_BEAT].logsumexp(-1) - place[..., networks.OFF_BEAT]
    return [
        yes_or_no(on_beat, torch.where(known, (answers[..., 0] < networks.OFF_BEAT).float(), -1)),
        choice(place, answers[..., 0]),
        0.3 * _length(logits[..., networks.PERIOD], answers[..., 1]),
        0.3 * _length(logits[..., networks.WAIT], answers[..., 2]),
        0.3 * choice(logits[..., networks.PHASE], answers[..., 3]),
        0.3 * yes_or_no(logits[..., networks.STRUCK], answers[..., 4]),
    ], state


def train(training: Sequence[Example], validation: Sequence[Example]) -> Network:
    torch.manual_seed(0)
    net = TorchNetwork(SHAPE, DROPOUT)
    fit(net, _losses, PLAN, training, validation)
    return net.export()
