"""The Jordan net in torch. Its members train side by side and share nothing."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from listener.harmony.jordan import JordanNet, JordanShape, next_place
from trained.training.nets.recurrent import optimise

BATCH_PASSAGES, SPAN = 24, 32


def contexts(shape: JordanShape, heard: np.ndarray, cues: Sequence[tuple] | None = None) -> np.ndarray:
    """The input before each beat, from the live code. A cue is what `Context.read` is told of that beat."""
    context, rows = shape.new_context(), []
    for index, harmony in enumerate(heard.astype(float)):
        rows.append(context.read(*(cues[index] if cues else (0, 1, 4))))
        context.hear(harmony)
    return np.array(rows)


class TorchJordan(torch.nn.Module):
    def __init__(self, shape: JordanShape) -> None:
        super().__init__()
        self.shape = shape
        self.weights = torch.nn.ParameterDict({name: 0.1 * torch.randn(size) for name, size in shape.layout.items()})

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """From (piece, beat, context) to logits (member, piece, beat, unit).

        As in Jordan's own net, no error flows back through the context, so the contexts are found first, without
        gradients, and then all beats are trained at once.
        """
        shape, weights = self.shape, self.weights
        from_harmony, from_meter = weights["hidden_weights"].split([shape.context_size, sum(shape.pools)], dim=1)
        driven = inputs @ from_harmony[:, None] + weights["hidden_bias"][:, None, None]
        to_output, bias = weights["output_weights"].mT, weights["output_bias"][:, None]
        squash = torch.relu if shape.rectified else torch.sigmoid
        with torch.no_grad():
            meters = [torch.zeros(shape.members, len(inputs), sum(shape.pools))]
            for beat in range(inputs.shape[1] - 1):
                outputs = squash(driven[:, :, beat] + meters[-1] @ from_meter) @ to_output[..., 12:] + bias[..., 12:]
                meters.append(shape.meter_decay * meters[-1] + outputs.sigmoid())
        return squash(driven + torch.stack(meters, dim=2) @ from_meter[:, None]) @ to_output[:, None] + bias[:, None]

    def export(self, member: int | None = None) -> JordanNet:
        chosen = slice(None) if member is None else slice(member, member + 1)
        shape = self.shape if member is None else msgspec.structs.replace(self.shape, members=1)
        return JordanNet(shape, {name: array[chosen].detach().numpy().copy() for name, array in self.weights.items()})


def train_on_phrases(shape: JordanShape, stages: Sequence[tuple[np.ndarray, int]], seed: int = 0) -> TorchJordan:
    """The paper's training: squared error on both harmony and meter. Each stage is a set of phrases and its epochs."""
    torch.manual_seed(seed)
    net = TorchJordan(shape)
    optimiser = torch.optim.Adam(net.parameters(), lr=0.03)
    for phrases, epochs in stages:
        inputs = torch.tensor(np.array([contexts(shape, phrase[:, :12]) for phrase in phrases]))
        for _ in range(epochs):
            optimiser.zero_grad()
            ((net(inputs).sigmoid() - torch.tensor(phrases)) ** 2).mean(dim=(1, 2, 3)).sum().backward()
            optimiser.step()
    return net


class Passage(NamedTuple):
    """A row for each beat. Targets are pitch classes from the tonic, then the metric units."""

    inputs: np.ndarray
    targets: np.ndarray


def passage(shape: JordanShape, heard: np.ndarray, places: Sequence[Sequence[int]], truth: np.ndarray) -> Passage:
    """`places` has each beat's key, position, beats per bar and perhaps whether it was tracked.

    `heard` has every beat but the last.
    """
    cues = [
        (key, *(next_place(*places[index - 1][1:3]) if index else (position, per_bar)), *tracked)
        for index, (key, position, per_bar, *tracked) in enumerate(places)
    ]
    units = [(size, position) for size in shape.pools for position in range(1, size + 1)]
    targets = [
        [*np.roll(harmony, -key), *((per_bar, position) == unit for unit in units)]
        for harmony, (key, position, per_bar, *_) in zip(truth, places, strict=True)
    ]
    return Passage(
        contexts(shape, np.concatenate([heard, np.zeros((1, 12))]), cues).astype(np.float16),
        np.array(targets, np.float16),
    )


def _batches(passages: Sequence[Passage], seed: int) -> Iterator[tuple[torch.Tensor, torch.Tensor, torch.Tensor]]:
    chance, lengths = np.random.default_rng(seed), np.array([len(found.inputs) for found in passages])
    while True:
        picked = chance.choice(len(passages), BATCH_PASSAGES, p=np.sqrt(lengths) / np.sqrt(lengths).sum())
        # Openings are drawn more often than their share, since they are heard with no context.
        starts = [max(chance.integers(-SPAN // 4, max(lengths[index] - SPAN, 1)), 0) for index in picked]
        inputs, targets = (
            torch.nn.utils.rnn.pad_sequence(
                [
                    torch.from_numpy(passages[index][column][start : start + SPAN])
                    for index, start in zip(picked, starts, strict=True)
                ],
                True,
            ).float()
            for column in (0, 1)
        )
        yield inputs, targets, torch.arange(inputs.shape[1]) < torch.tensor(lengths[picked] - starts)[:, None]


def train_on_passages(
    shape: JordanShape, training: Sequence[Passage], validation: Sequence[Passage], steps: int = 6000
) -> TorchJordan:
    torch.manual_seed(0)
    net = TorchJordan(shape)

    def losses() -> Iterator[torch.Tensor]:
        for inputs, targets, real in _batches(training, 0):
            errors = torch.nn.functional.binary_cross_entropy_with_logits(
                net(inputs), targets.expand(shape.members, -1, -1, -1), reduction="none"
            )
            yield ((errors[..., :12].sum(-1) + 0.2 * errors[..., 12:].sum(-1)) * real).mean()

    def check() -> str:
        batches = itertools.islice(_batches(validation, 0), 100)
        errors = [
            ((net(inputs).sigmoid().mean(0) - targets)[real][:, :12] ** 2).sum(-1).mean()
            for inputs, targets, real in batches
        ]
        return f"validation DRE {torch.stack(errors).mean():.4f}"

    optimise(net, losses(), steps, 6e-3, 0.02, check)
    return net
