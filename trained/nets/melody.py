"""The melody network in torch: its training, and its tuning to a user's corpus."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor, nn
from torch.nn import functional

from listener.melody import net as live
from listener.melody.features import CANDIDATE_CUES, CANDIDATES, EXPERTS
from listener.melody.net import MelodyNet, Shape
from trained.melody_examples import Example, Melody, held_out, rows_of
from trained.nets.recurrent import TorchNetwork, fast_arithmetic, matrix, optimise, restore

TIME_WEIGHT = 0.3
TUNING_NOTES, TUNING_EPOCHS, TUNING_BATCH, TUNING_RATE, TUNING_DROPOUT, TUNING_FOLDS = 60_000, 5, 400, 1e-3, 0.3, 20
SMALL_CORPUS_NOTES = 2000


class TorchMelody(nn.Module):
    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.trunk = shape, TorchNetwork(shape.trunk, dropout)
        self.cues, self.middle = nn.Linear(CANDIDATE_CUES, shape.scorer), nn.Linear(shape.scorer, shape.scorer)
        self.intervals = nn.Parameter(0.1 * torch.randn(CANDIDATES, shape.scorer))
        self.score = nn.Parameter(0.1 * torch.randn(shape.scorer))

    def forward(self, notes: Tensor, candidates: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Pitch and wait logits. `notes` is padded, `real` marks its real rows, and `candidates` has those alone."""
        said = self.trunk(notes)[0][real]
        hidden = self.cues(candidates)
        hidden = (hidden + self.intervals.to(hidden.dtype) + said[:, None, live.CONTEXT :].to(hidden.dtype)).relu()
        scores = (self.middle(hidden).relu() @ self.score).float() + (
            candidates[..., :EXPERTS] * said[:, None, live.TRUST]
        ).sum(-1)
        return said[:, : live.ESCAPE + 1] + functional.pad(scores, (0, 1)), said[:, live.WAITS]

    def export(self, opening: np.ndarray, tunes: np.ndarray) -> MelodyNet:
        own = {"cues": matrix(self.cues), "middle": matrix(self.middle), "opening": opening.astype(np.float32)}
        own |= {name: getattr(self, name).detach().numpy().copy() for name in ("intervals", "score")}
        return MelodyNet(self.shape, self.trunk.export().weights | own, tunes)

    @classmethod
    def of(cls, net: MelodyNet, dropout: float = 0.0) -> "TorchMelody":
        twin = cls(net.shape, dropout)
        twin.trunk.load(net.weights)
        for name in ("cues", "middle"):
            restore(getattr(twin, name), net.weights[name])
        for name in ("intervals", "score"):
            getattr(twin, name).data.copy_(torch.tensor(net.weights[name]))
        return twin


def losses(net: TorchMelody, batch: Sequence[Example]) -> Tensor:
    """Nats for pitch and for time, a row for each note."""
    notes = nn.utils.rnn.pad_sequence([torch.from_numpy(example.notes) for example in batch], batch_first=True).float()
    real = torch.arange(notes.shape[1]) < torch.tensor([len(example.notes) for example in batch])[:, None]
    candidates = torch.from_numpy(np.concatenate([example.candidates for example in batch])).float()
    answers = torch.from_numpy(np.concatenate([example.answers for example in batch])).float()
    with fast_arithmetic():
        pitches, waits = net(notes, candidates, real)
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
        fit(net, examples, epochs, TUNING_BATCH, TUNING_RATE * min(1, total / SMALL_CORPUS_NOTES), 0.0)
    return net.export(opening_of(melodies, np.exp(shipped.weights["opening"]), 20, 0.5), rows_of(melodies))
