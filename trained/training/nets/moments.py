"""The moment networks in torch, and their training."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from listener.moments.net import ANCHORS, LEAST_SPREAD, NEARBY, MomentNet, MomentShape, PitchWeights
from trained.training.moment_examples import Guesses, PitchExamples, Take, expression_examples, pitch_examples, takes
from trained.training.nets.recurrent import matrix, optimise

BATCH_ONSETS, TAKES_AT_ONCE, USES = 384, 160, 2
"""Cues are too large to keep, so they are recorded for some takes at a time, and each is used a few times."""


class TorchMoments(nn.Module):
    def __init__(self, shape: MomentShape) -> None:
        super().__init__()
        self.shape = shape
        self.layers = nn.ModuleDict({name: nn.Linear(size[0] - 1, size[1]) for name, size in shape.layout.items()})

    def candidates(self, batch: PitchExamples) -> tuple[Tensor, Tensor]:
        """The twin of `score_candidates`."""
        layers, (classes, shifts, onsets, notes, pitches, companions) = self.layers, map(torch.from_numpy, batch)
        by_class = layers["class_exit"](layers["class_entry"](classes).relu())
        tried = notes[:, None] + shifts[onsets]
        own_class = by_class.flatten(0, 1).index_select(0, (12 * onsets[:, None] + tried % 12).flatten())
        alone = (layers["pitch_entry"](pitches) + own_class.unflatten(0, tried.shape)).relu()
        joined = (layers["note_middle"](alone) + layers["companion_entry"](companions)).relu()
        logits = layers["note_exit"](layers["note_head"](joined).relu())[..., 0]
        taken = torch.isin(1000 * onsets[:, None] + tried, 1000 * onsets + notes) & (shifts[onsets] != 0)
        sizes, nearby = torch.bincount(onsets), alone[:, :NEARBY].flatten(1)
        total = nearby.new_zeros(len(sizes), nearby.shape[1]).index_add(0, onsets, nearby) / sizes[:, None].sqrt()
        most = functional.embedding_bag(torch.arange(len(notes)), nearby, sizes.cumsum(0) - sizes, mode="max")
        pooled = torch.cat([part.unflatten(1, (NEARBY, -1)) for part in (total, most)], -1)
        return logits.masked_fill(taken, -1e4), layers["harmony_exit"](layers["harmony_head"](pooled).relu())[..., 0]

    def mixture(self, name: str, cues: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The twin of `forecast`, with its shares as logs."""
        hidden = self.layers[f"{name}_middle"](self.layers[f"{name}_entry"](cues).relu()).relu()
        logits, offsets, spreads = self.layers[f"{name}_exit"](hidden).chunk(3, -1)
        return logits.log_softmax(-1), anchors + 0.3 * offsets, LEAST_SPREAD + 0.1 * spreads.clamp(max=3).exp()

    def export(self) -> MomentNet:
        return MomentNet(self.shape, {name: matrix(layer) for name, layer in self.layers.items()})


def pitch_losses(net: TorchMoments, batch: PitchExamples) -> Tensor:
    """Nats for a note among its neighbours, for its octave, and for the whole onset's transposition."""
    notes, whole = net.candidates(batch)
    played = torch.from_numpy(-batch.shifts[:, 0])
    own = notes.gather(1, played[batch.onsets, None])
    among_octaves = torch.cat([own, notes[:, NEARBY:]], 1).logsumexp(1) - own[:, 0]
    nearby = functional.cross_entropy(notes[:, :NEARBY], played[batch.onsets])
    return torch.stack([nearby, among_octaves.mean(), functional.cross_entropy(whole, played)])


def forecast_loss(net: TorchMoments, name: str, batch: Guesses) -> Tensor:
    cues, anchors, answers = map(torch.from_numpy, batch)
    shares, centres, spreads = net.mixture(name, cues, anchors)
    misses = ((answers[:, None] - centres) / spreads).abs()
    return -(shares - misses - 2 * functional.softplus(-misses) - spreads.log()).logsumexp(1).mean()


def _onsets(examples: PitchExamples, firsts: np.ndarray, chosen: np.ndarray) -> PitchExamples:
    sizes = firsts[chosen + 1] - firsts[chosen]
    onsets = np.repeat(np.arange(len(chosen)), sizes)
    notes = firsts[chosen][onsets] + np.arange(len(onsets)) - (sizes.cumsum() - sizes)[onsets]
    return PitchExamples(
        examples.classes[chosen], examples.shifts[chosen], onsets, *(rows[notes] for rows in examples[3:])
    )


def _pitch_batches(music: dict[str, list[Take]], seed: int) -> Iterator[PitchExamples]:
    chance = np.random.default_rng(seed)
    played = (take for take in takes(music, chance) if take.keys.min() < 128)
    while True:
        examples = pitch_examples(list(itertools.islice(played, TAKES_AT_ONCE)), chance)
        count = len(examples.classes)
        firsts = np.searchsorted(examples.onsets, np.arange(count + 1))
        for _ in range(USES):
            for chosen in np.array_split(chance.permutation(count), count // BATCH_ONSETS):
                yield _onsets(examples, firsts, chosen)


def train_pitch(net: TorchMoments, music: dict[str, list[Take]], validation: dict[str, list[Take]], steps: int) -> None:
    held_out = list(itertools.islice(_pitch_batches(validation, 1), 60))

    def check() -> str:
        bits = torch.stack([pitch_losses(net, batch) for batch in held_out]).mean(0) / math.log(2)
        return "validation bits: note {:.4f}, octave {:.4f}, harmony {:.4f}".format(*bits)

    losses = (pitch_losses(net, batch) @ torch.tensor([1, 0.4, 0.7]) for batch in _pitch_batches(music, 0))
    layers = nn.ModuleList(net.layers[name] for name in PitchWeights._fields)
    optimise(layers, losses, steps, 5e-3, 0.03, check, muon=True)


def _recorded(music: dict[str, list[Take]], count: int, seed: int) -> dict[str, Guesses]:
    played = list(itertools.islice(takes(music, np.random.default_rng(seed)), count))
    return dict(zip(ANCHORS, expression_examples(played), strict=True))


def train_forecasts(
    net: TorchMoments, music: dict[str, list[Take]], validation: dict[str, list[Take]], count: int, steps: int
) -> None:
    """On `count` takes."""
    training, held_out, chance = _recorded(music, count, 0), _recorded(validation, 150, 1), np.random.default_rng(0)

    def losses() -> Iterator[Tensor]:
        while True:
            rows = chance.integers(len(training["timing"].answers), size=1024)
            yield sum(
                forecast_loss(net, name, Guesses(*(column[rows] for column in training[name]))) for name in ANCHORS
            )

    def check() -> str:
        return "validation nats: " + ", ".join(
            f"{name} {forecast_loss(net, name, held_out[name]):.4f}" for name in ANCHORS
        )

    layers = nn.ModuleList(layer for name, layer in net.layers.items() if name not in PitchWeights._fields)
    optimise(layers, losses(), steps, 4e-3, 0.05, check)
