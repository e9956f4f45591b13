"""The melody network in torch: its training, and its tuning to a user's corpus."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor, nn
from torch.nn import functional

from listener.melody import attention
from listener.melody import net as live
from listener.melody.candidate_cues import CANDIDATE_CUES
from listener.melody.features import CANDIDATES, REACH
from listener.melody.net import MelodyNet, MelodyShape
from trained.training.melody_examples import Example, Melody, held_out, rows_of
from trained.training.nets.recurrent import TorchNetwork, fast_arithmetic, matrix, optimise, restore

TIME_WEIGHT = 0.3
TUNING_NOTES, TUNING_EPOCHS, TUNING_BATCH, TUNING_RATE, TUNING_FOLDS = 60_000, 5, 400, 2e-3, 20
TUNING_DROPOUT, PULLED_BACK = 0.4, 0.3
SMALL_CORPUS_NOTES = 2000


@torch.autocast("cpu", enabled=False)
def _votes(said: Tensor, pitches: Tensor) -> Tensor:
    """The twin of `attention.votes`, for whole melodies."""
    (batch, length), width, half = pitches.shape, attention.WIDTH, attention.HEADS // 2
    heads = said.unflatten(-1, (attention.HEADS, -1)).transpose(1, 2)
    same, slope, no_match = heads[..., attention.SAME_PITCH :].split(1, -1)
    ages = torch.arange(length)[:, None] - torch.arange(length)
    scores = 0.5 * heads[..., :width] @ heads[..., width : 2 * width].mT + slope * ages.clamp(min=1).log()
    scores = scores + 2 * same * (pitches[:, None, :, None] == pitches[:, None, None])
    scores = scores.masked_fill((ages < 1) | (ages > attention.SPAN), -1e4)
    weights, following = torch.cat([scores, no_match], -1).softmax(-1)[..., :-1], pitches.roll(-1, 1)[:, None]
    steps = [following - pitches[:, :, None]] * half + [(following - pitches[:, None]).expand(-1, length, -1)] * half
    # A wider step falls in one of two spare columns.
    columns = torch.stack(steps, 1).clamp(-REACH - 1, REACH + 1) + REACH + 1
    shares = torch.zeros(batch, attention.HEADS, length, CANDIDATES + 2).scatter_add(3, columns, weights)
    return 2 * (shares[..., 1:-1].permute(0, 2, 3, 1) + 1e-3).sqrt()


class TorchMelody(nn.Module):
    def __init__(self, shape: MelodyShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.trunk = shape, TorchNetwork(shape.trunk, dropout)
        self.cues, self.middle = nn.Linear(len(CANDIDATE_CUES), shape.scorer), nn.Linear(shape.scorer, shape.scorer)
        self.intervals = nn.Parameter(0.1 * torch.randn(CANDIDATES, shape.scorer))
        self.votes = nn.Parameter(0.3 * torch.randn(attention.HEADS, shape.scorer))
        self.score = nn.Parameter(0.1 * torch.randn(shape.scorer))

    def forward(self, notes: Tensor, pitches: Tensor, candidates: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Pitch and wait logits. `notes` and `pitches` are padded, `real` marks their real rows, and `candidates` has those alone."""
        said = self.trunk(notes)[0]
        voted, said = _votes(said[..., live.ATTENTION], pitches)[real], said[real]
        hidden = self.cues(candidates) + voted @ self.votes
        hidden = (hidden + self.intervals.to(hidden.dtype) + said[:, None, live.CONTEXT :].to(hidden.dtype)).relu()
        scores = (self.middle(hidden).relu() @ self.score).float() + (
            candidates[..., CANDIDATE_CUES["experts"]] * said[:, None, live.TRUST]
        ).sum(-1)
        return said[:, : live.ESCAPE + 1] + functional.pad(scores, (0, 1)), said[:, live.WAITS]

    def export(self, opening: np.ndarray, tunes: np.ndarray) -> MelodyNet:
        own = {"cues": matrix(self.cues), "middle": matrix(self.middle), "opening": opening.astype(np.float32)}
        own |= {name: getattr(self, name).detach().numpy().copy() for name in ("votes", "intervals", "score")}
        return MelodyNet(self.shape, self.trunk.export().weights | own, tunes)

    @classmethod
    def of(cls, net: MelodyNet, dropout: float = 0.0) -> "TorchMelody":
        twin = cls(net.shape, dropout)
        twin.trunk.load(net.weights)
        for name in ("cues", "middle"):
            restore(getattr(twin, name), net.weights[name])
        for name in ("votes", "intervals", "score"):
            getattr(twin, name).data.copy_(torch.tensor(net.weights[name]))
        return twin


def logits(net: TorchMelody, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    notes, candidates, _, pitches = (
        [torch.from_numpy(array) for array in column] for column in zip(*batch, strict=True)
    )
    real = torch.arange(max(map(len, notes))) < torch.tensor(list(map(len, notes)))[:, None]
    padded = functools.partial(nn.utils.rnn.pad_sequence, batch_first=True)
    inputs = padded(notes).float(), padded(pitches).long(), torch.cat(candidates).float(), real
    with fast_arithmetic() if net.training else contextlib.nullcontext():
        return net(*inputs)


def losses(net: TorchMelody, batch: Sequence[Example]) -> Tensor:
    """Nats for pitch and for time, a row for each note."""
    answers = torch.from_numpy(np.concatenate([example.answers for example in batch])).float()
    pitches, waits = logits(net, batch)
    # Training on blurred waits keeps the timing tolerant, even when the corpus was played by a machine.
    blurred = torch.softmax(-((torch.arange(waits.shape[1]) - answers[:, 1:]) ** 2), -1)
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
    for example in sorted(examples, key=lambda example: len(example.notes) * chance.uniform(0.8, 1.25)):
        if sum(len(member.notes) for member in batches[-1]) >= notes:
            batches.append([])
        batches[-1].append(example)
    return [batches[index] for index in chance.permutation(len(batches))]


def bits(net: TorchMelody, examples: Sequence[Example]) -> list[float]:
    with torch.no_grad():
        return (
            torch.cat([losses(net, batch) for batch in _batches(examples, 4000, np.random.default_rng(0))]).mean(0)
            / math.log(2)
        ).tolist()


def fit(
    net: TorchMelody,
    examples: Sequence[Example],
    epochs: float,
    batch_notes: int,
    rate: float,
    decay: float,
    validation: Sequence[Example] = (),
    muon: bool = False,
) -> None:
    chance = np.random.default_rng(0)

    def stream() -> Iterator[Tensor]:
        for batch in itertools.chain.from_iterable(_batches(examples, batch_notes, chance) for _ in itertools.count()):
            yield losses(net, batch).sum(0) @ torch.tensor([1, TIME_WEIGHT]) / batch_notes

    def check() -> str:
        return "validation bits: pitch {:.4f}, time {:.4f}".format(*bits(net, validation))

    optimise(
        net,
        stream(),
        math.ceil(epochs * len(_batches(examples, batch_notes, chance))),
        rate,
        decay,
        check if validation else None,
        muon,
    )


def opening_of(melodies: Sequence[Melody], prior: np.ndarray, prior_weight: float, blur: float) -> np.ndarray:
    """Log probabilities of a piece's first pitch."""
    counts = gaussian_filter1d(np.bincount([melody[0].pitch for melody in melodies], minlength=128).astype(float), blur)
    return np.log((counts + prior_weight * prior) / (len(melodies) + prior_weight))


def adapt(
    net: TorchMelody, examples: Sequence[Example], epochs: float = TUNING_EPOCHS, rate: float = TUNING_RATE
) -> None:
    """Fit, then return part of the way. A small corpus is soon learnt by rote, and that is what is undone first."""
    start = [weights.detach().clone() for weights in net.parameters()]
    fit(net, examples, epochs, TUNING_BATCH, rate, 0.0)
    for weights, before in zip(net.parameters(), start, strict=True):
        weights.data.lerp_(before, PULLED_BACK)


def tune(shipped: MelodyNet, melodies: Sequence[Melody]) -> MelodyNet:
    """The shipped network, moved towards a corpus and given its tunes to remember."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    chance, net = np.random.default_rng(0), TorchMelody.of(shipped, TUNING_DROPOUT)
    usable = chance.permutation([index for index, melody in enumerate(melodies) if len(melody) > 1]).astype(int)
    lengths = np.array([len(melodies[index]) for index in usable])
    wanted = usable[np.cumsum(lengths) - lengths < TUNING_NOTES].tolist()
    if len(wanted) > 1:
        total = sum(map(len, melodies))
        examples = list(held_out(melodies, wanted, TUNING_FOLDS if total < TUNING_NOTES else 4, chance))
        epochs = TUNING_EPOCHS * min(1, (10_000 / min(total, TUNING_NOTES)) ** 0.5)
        adapt(net, examples, epochs, TUNING_RATE * min(1, total / SMALL_CORPUS_NOTES))
    return net.export(opening_of(melodies, np.exp(shipped.weights["opening"]), 20, 0.5), rows_of(melodies))
