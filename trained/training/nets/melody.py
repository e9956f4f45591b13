"""The melody network in torch."""

import contextlib
import functools
from collections.abc import Sequence

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from listener.melody import attention
from listener.melody import net as live
from listener.melody.candidate_cues import CANDIDATE_CUES
from listener.melody.features import CANDIDATES, REACH
from listener.melody.net import MelodyNet, MelodyShape
from trained.training.melody_examples import CUE_STEP, Example
from trained.training.nets.recurrent import TorchNetwork, fast_arithmetic, matrix, restore

LAYERS, ARRAYS = ("cues", "middle"), ("votes", "intervals", "score")
MIDDLE_C = 60


def _attention(said: Tensor, pitches: Tensor) -> Tensor:
    """Each head's weight on each note as what came next. The first note followed nothing, and stands for no match."""
    length, width = pitches.shape[1], attention.WIDTH
    heads = said.unflatten(-1, (attention.HEADS, -1)).transpose(1, 2)
    same, slope, no_match = heads[..., attention.SAME_PITCH :].split(1, -1)
    keys = functional.pad(heads[:, :, :-1, width : 2 * width], (0, 1, 1, 0))
    keys[:, :, 0, -1] = 1
    ages = torch.arange(length)[:, None] - torch.arange(length) + 1
    hidden, log_ages = -1e4 * ((ages < 1) | (ages > attention.SPAN)), ages.clamp(min=1).log()
    hidden[:, 0] = log_ages[:, 0] = 0
    alike = pitches[:, None, :, None] == functional.pad(pitches, (1, -1), value=-1)[:, None, None]
    scores = (torch.cat([0.5 * heads[..., :width], no_match], -1) @ keys.mT).add_(hidden)
    return scores.addcmul_(slope, log_ages).addcmul_(2 * same, alike.float()).softmax(-1)


@torch.autocast("cpu", enabled=False)
def _votes(said: Tensor, pitches: Tensor) -> Tensor:
    """The twin of `attention.votes`, for whole melodies."""
    by_pitch, by_step = _attention(said, pitches).chunk(2, 1)
    offsets = torch.arange(-REACH, REACH + 1)
    rungs = torch.arange(int(pitches.min()) - REACH, int(pitches.max()) + REACH + 1)
    came, moved = pitches[..., None] == rungs, pitches.diff(prepend=pitches[:, :1])[..., None] == offsets
    came[:, 0] = moved[:, 0] = False
    near = (pitches[..., None] + offsets - rungs[0])[:, None].expand(-1, by_pitch.shape[1], -1, -1)
    shares = torch.cat([(by_pitch @ came[:, None].float()).gather(-1, near), by_step @ moved[:, None].float()], 1)
    return 2 * (shares.permute(0, 2, 3, 1) + 1e-3).sqrt()


class TorchMelody(nn.Module):
    """One member of a melody network."""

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
        context, readout = said[:, live.CONTEXT :].chunk(2, -1)
        hidden = self.cues(candidates.flatten(0, 1))
        hidden = torch.addmm(hidden, voted.flatten(0, 1), self.votes).unflatten(0, (-1, CANDIDATES))
        hidden = (hidden + self.intervals.to(hidden.dtype)).add_(context[:, None].to(hidden.dtype)).relu_()
        scores = (self.middle(hidden).relu_() * (self.score + readout)[:, None].to(hidden.dtype)).sum(-1).float()
        scores = scores + (candidates[..., CANDIDATE_CUES["experts"]] * said[:, None, live.TRUST]).sum(-1)
        return said[:, : live.ESCAPE + 1] + functional.pad(scores, (0, 1)), said[:, live.WAITS]

    def export(self) -> dict[str, np.ndarray]:
        own = {name: matrix(getattr(self, name)) for name in LAYERS}
        return (
            self.trunk.export().weights | own | {name: getattr(self, name).detach().numpy().copy() for name in ARRAYS}
        )

    def load(self, weights: dict[str, np.ndarray]) -> None:
        self.trunk.load(weights)
        for name in LAYERS:
            restore(getattr(self, name), weights[name])
        for name in ARRAYS:
            getattr(self, name).data.copy_(torch.tensor(weights[name]))


def members_of(net: MelodyNet, dropout: float = 0.0) -> list[TorchMelody]:
    members = [TorchMelody(net.shape, dropout).eval() for _ in net.shape.prefixes]
    for member, prefix in zip(members, net.shape.prefixes, strict=True):
        member.load(
            {name.removeprefix(prefix): array for name, array in net.weights.items() if name.startswith(prefix)}
        )
    return members


def together(members: Sequence[TorchMelody], opening: np.ndarray, tunes: np.ndarray) -> MelodyNet:
    shape = msgspec.structs.replace(members[0].shape, members=len(members))
    weights = {
        prefix + name: array
        for member, prefix in zip(members, shape.prefixes, strict=True)
        for name, array in member.export().items()
    }
    return MelodyNet(shape, weights | {"opening": opening.astype(np.float32)}, tunes)


def logits(net: TorchMelody, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    notes, candidates, _, pitches = (
        [torch.from_numpy(array) for array in column] for column in zip(*batch, strict=True)
    )
    real = torch.arange(max(map(len, notes))) < torch.tensor(list(map(len, notes)))[:, None]
    padded = functools.partial(nn.utils.rnn.pad_sequence, batch_first=True)
    cues, step = torch.cat(candidates), CUE_STEP if candidates[0].dtype == torch.int8 else 1
    inputs = padded(notes).float(), padded(pitches, padding_value=MIDDLE_C).long()
    with fast_arithmetic() if net.training else contextlib.nullcontext():
        return net(*inputs, cues.to(torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32) * step, real)
