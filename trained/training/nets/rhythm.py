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
SHAPE, DROPOUT, PLAN = networks.RhythmShape(160, 2), 0.1, Plan(48, 18000)
ODD_PLAN = Plan(48, 2200, 1.5e-3)


def _length(logits: Tensor, answers: Tensor, kinds: Tensor | None = None) -> Tensor:
    """With `kinds`, the logits are two sets of lengths, and it says which."""
    known = answers >= 0
    wanted = torch.softmax(-1.5 * (torch.arange(len(networks.LENGTHS)) - answers[known, None]) ** 2, -1)
    if kinds is not None:
        wanted = torch.cat([wanted * (kinds[known, None] == kind) for kind in (0, 1)], -1)
    return functional.cross_entropy(logits[known], wanted)


def _losses(net: torch.nn.Module, cues: Tensor, answers: Tensor, state: State) -> tuple[list[Tensor], State]:
    logits, state = net(cues, state)
    place, period, wait, unstruck, phase = answers.unbind(-1)
    places = logits[..., networks.PLACE]
    on_beat = places[..., : networks.OFF_BEAT].logsumexp(-1) - places[..., networks.OFF_BEAT]
    return [
        yes_or_no(on_beat, torch.where(place >= 0, (place < networks.OFF_BEAT).float(), -1)),
        choice(places, place),
        0.3 * _length(logits[..., networks.PERIOD], period),
        0.3 * _length(logits[..., networks.SEQUEL], wait, unstruck),
        0.3 * choice(logits[..., networks.PHASE], phase),
    ], state


def train(training: Sequence[Example], odd: Sequence[Example], validation: Sequence[Example]) -> Network:
    """`odd` is music in five and seven. So much of it from the start would crowd out the usual meters."""
    torch.manual_seed(0)
    net = TorchNetwork(SHAPE, DROPOUT)
    fit(net, _losses, PLAN, training, validation)
    fit(net, _losses, ODD_PLAN, [*training, *odd, *odd], validation)
    return net.export()
