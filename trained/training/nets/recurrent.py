"""The torch twin of `listener.network`, and the training loop that all recurrent networks share."""

import math
import sys
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from listener.network import CuedLstmShape, LstmShape, Network
from trained.training.nets.muon import Muon

State = tuple[Tensor, ...] | None


def matrix(layer: nn.Linear) -> np.ndarray:
    return torch.cat([layer.weight.T, layer.bias[None]]).detach().numpy().copy()


def restore(layer: nn.Linear, weights: np.ndarray) -> None:
    layer.load_state_dict({"weight": torch.tensor(weights[:-1].T), "bias": torch.tensor(weights[-1])})


class TorchNetwork(nn.Module):
    def __init__(self, shape: LstmShape | CuedLstmShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.dropout = shape, nn.Dropout(dropout)
        self.entry = nn.Linear(shape.inputs, shape.hidden)
        self.lstm = nn.LSTM(shape.hidden, shape.hidden, shape.layers, batch_first=True)
        self.head, self.exit = nn.Linear(2 * shape.hidden, shape.hidden), nn.Linear(shape.hidden, shape.outputs)
        for layer in range(shape.layers):  # Start by remembering.
            nn.init.constant_(getattr(self.lstm, f"bias_ih_l{layer}")[shape.hidden : 2 * shape.hidden], 1.0)

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        entered = self.entry(inputs).relu()
        hidden, state = self.lstm(self.dropout(entered), state)
        return self.exit(self.head(torch.cat([self.dropout(hidden), entered], -1)).relu()).float(), state

    def export(self) -> Network:
        gates = [
            torch.cat([from_below.T, from_before.T, (one + other)[None]])
            for from_below, from_before, one, other in self.lstm.all_weights
        ]
        layers = {name: matrix(getattr(self, name)) for name in ("entry", "head", "exit")}
        return Network(self.shape, layers | {"gates": torch.stack(gates).detach().numpy()})

    def load(self, weights: dict[str, np.ndarray]) -> None:
        for name in ("entry", "head", "exit"):
            restore(getattr(self, name), weights[name])
        for layer, gates in zip(self.lstm.all_weights, torch.tensor(weights["gates"]), strict=True):
            from_below, from_before, bias = gates.split(self.shape.hidden)
            for parameter, values in zip(layer, (from_below.T, from_before.T, bias[0], 0 * bias[0]), strict=True):
                parameter.data.copy_(values)


def fast_arithmetic() -> torch.autocast:
    """bfloat16, on processors that have it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def optimise(
    net: nn.Module,
    losses: Iterable[Tensor],
    steps: int,
    rate: float,
    decay: float = 0.02,
    check: Callable[[], str] | None = None,
    muon: bool = False,
) -> None:
    """The rate warms up and then falls along a cosine. `check` reports on validation data ten times.

    With `muon`, that optimiser takes the large matrices from AdamW. It fits in far fewer steps, and overfits as soon.
    """
    large = [weights for weights in net.parameters() if muon and weights.ndim == 2 and min(weights.shape) >= 30]
    others = [weights for weights in net.parameters() if all(weights is not other for other in large)]
    optimisers = [torch.optim.AdamW(others, rate, weight_decay=decay, fused=True)]
    if large:
        optimisers.append(Muon(large, rate, decay))
    net.train()
    for step, loss in zip(range(1, steps + 1), losses, strict=False):
        net.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        share = min(1, step / (0.03 * steps)) * (0.51 + 0.49 * math.cos(math.pi * step / steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * share
            with fast_arithmetic():
                optimiser.step()
        if check and step % max(steps // 10, 1) == 0:
            with torch.no_grad():
                net.eval()
                print(f"step {step} of {steps}: {check()}", file=sys.stderr, flush=True)
                net.train()
    net.eval()
