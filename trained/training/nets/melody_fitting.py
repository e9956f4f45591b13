"""Training the melody network, and tuning it to a user's corpus."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from torch.nn import functional

from listener.melody.net import MelodyNet
from trained.training.melody_examples import Example, Melody, held_out, rows_of
from trained.training.nets.melody import TorchMelody, logits, members_of, together
from trained.training.nets.recurrent import optimise

TIME_WEIGHT = 0.3
TUNING_NOTES, TUNING_EPOCHS, TUNING_BATCH, TUNING_RATE, TUNING_FOLDS = 60_000, 5, 400, 1e-3, 20
TUNING_DROPOUT, PULLED_BACK = 0.4, 0.3
SMALL_CORPUS_NOTES = 2000


def losses(net: TorchMelody, batch: Sequence[Example]) -> Tensor:
    """Nats for pitch and for time, a row for each note."""
    answers = torch.from_numpy(np.concatenate([example.answers for example in batch])).float()
    pitches, waits = logits(net, batch)
    # Training on blurred waits keeps the timing tolerant, even when the corpus was played by a machine.
    blurred = torch.softmax(-((torch.arange(waits.shape[1]) - answers[:, 1:]) ** 2).clamp(max=50), -1)
    return torch.stack(
        [
            functional.cross_entropy(pitches, answers[:, 0].long(), reduction="none"),
            functional.cross_entropy(waits, blurred, reduction="none"),
        ],
        1,
    )


def _batches(examples: Sequence[Example], notes: int, chance: np.random.Generator) -> list[list[Example]]:
    """Examples of like length go together, so that little is padding."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.notes) * chance.uniform(0.9, 1.1)):
        if sum(len(member.notes) for member in batches[-1]) >= notes:
            batches.append([])
        batches[-1].append(example)
    return [batches[index] for index in chance.permutation(len(batches))]


@torch.no_grad()
def bits(members: Sequence[TorchMelody], examples: Sequence[Example]) -> float:
    """For each pitch, from the mean of the members' beliefs."""
    batches = _batches(examples, 2000, np.random.default_rng(0))
    nats = torch.stack([torch.cat([losses(net, batch)[:, 0] for batch in batches]) for net in members])
    return -(-nats).exp().mean(0).log2().mean().item()


def report(members: Sequence[TorchMelody], validation: Mapping[str, Sequence[Example]]) -> str:
    return "validation bits: " + ", ".join(f"{name} {bits(members, own):.3f}" for name, own in validation.items())


def fit(
    net: TorchMelody,
    examples: Sequence[Example],
    epochs: float,
    batch_notes: int,
    rate: float,
    decay: float,
    seed: int,
    muon: bool = False,
) -> None:
    chance = np.random.default_rng(seed)

    def stream() -> Iterator[Tensor]:
        for batch in itertools.chain.from_iterable(_batches(examples, batch_notes, chance) for _ in itertools.count()):
            yield losses(net, batch).sum(0) @ torch.tensor([1, TIME_WEIGHT]) / batch_notes

    optimise(net, stream(), math.ceil(epochs * len(_batches(examples, batch_notes, chance))), rate, decay, muon=muon)


def opening_of(melodies: Sequence[Melody], prior: np.ndarray, prior_weight: float, blur: float) -> np.ndarray:
    """Log probabilities of a piece's first pitch."""
    counts = gaussian_filter1d(np.bincount([melody[0].pitch for melody in melodies], minlength=128).astype(float), blur)
    return np.log((counts + prior_weight * prior) / (len(melodies) + prior_weight))


def adapt(
    members: Sequence[TorchMelody],
    examples: Sequence[Example],
    epochs: float = TUNING_EPOCHS,
    rate: float = TUNING_RATE,
) -> None:
    """Fit, then return part of the way. A small corpus is soon learnt by rote, and that is what is undone first."""
    for seed, net in enumerate(members):
        start = [weights.detach().clone() for weights in net.parameters()]
        fit(net, examples, epochs, TUNING_BATCH, rate, 0.0, seed)
        for weights, before in zip(net.parameters(), start, strict=True):
            weights.data.lerp_(before, PULLED_BACK)


def tune(shipped: MelodyNet, melodies: Sequence[Melody]) -> MelodyNet:
    """The shipped network, moved towards a corpus and given its tunes to remember."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    chance, members = np.random.default_rng(0), members_of(shipped, TUNING_DROPOUT)
    usable = chance.permutation([index for index, melody in enumerate(melodies) if len(melody) > 1]).astype(int)
    lengths = np.array([len(melodies[index]) for index in usable])
    wanted = usable[np.cumsum(lengths) - lengths < TUNING_NOTES].tolist()
    if len(wanted) > 1:
        total = sum(map(len, melodies))
        examples = list(held_out(melodies, wanted, TUNING_FOLDS if total < TUNING_NOTES else 4, chance))
        epochs = TUNING_EPOCHS * min(1, (10_000 / min(total, TUNING_NOTES)) ** 0.5)
        adapt(members, examples, epochs, TUNING_RATE * min(1, total / SMALL_CORPUS_NOTES))
    return together(members, opening_of(melodies, np.exp(shipped.weights["opening"]), 20, 0.5), rows_of(melodies))
