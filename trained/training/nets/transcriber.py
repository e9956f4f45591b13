"""The transcribing network in torch, and its training."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from listener.audio.net import BAND_BINS, BANDS, TranscriberNet, TranscriberShape
from listener.audio.spectra import CHANNELS
from trained.training.audio_examples import Example
from trained.training.nets.recurrent import State, TorchNetwork, fast_arithmetic, matrix, optimise

SCENES_AT_ONCE, STEP_FRAMES, SCENE_FRAMES = 8, 48, 768
LINE_WEIGHTS, CHORD_WEIGHTS = (1.0, 0.12, 0.4, 0.25), (1.0, 0.1, 1.5, 0.5)
"""Of the losses, in the order of `Reading`: for one note at a time, and for many."""

Memory = tuple[list[Tensor], State]
"""What each block has lately read, and the LSTM's state."""


class TorchTranscriber(nn.Module):
    """The twin of `Reader`, for many frames of several streams."""

    def __init__(self, shape: TranscriberShape) -> None:
        super().__init__()
        self.shape, self.bins = shape, torch.from_numpy(shape.bins).flatten()
        sizes = {name: shape.layout[name] for name in ("harmonics", "bands", "head", "exit")}
        self.layers = nn.ModuleDict({name: nn.Linear(size[0] - 1, size[1]) for name, size in sizes.items()})
        self.blocks = nn.ModuleList(nn.Linear(3 * shape.units, shape.units) for _ in shape.blocks)
        self.register, self.context = (
            nn.Parameter(torch.zeros(shape.pitches * shape.units)),
            TorchNetwork(shape.context),
        )
        self.layers["exit"].bias.data = torch.tensor([-6.0, -4, 0])

    def at_rest(self, streams: int) -> Memory:
        return [
            torch.zeros(streams, 2 * frames, self.shape.pitches, self.shape.units) for frames, _ in self.shape.blocks
        ], None

    def _block(self, index: int, read: Tensor) -> Tensor:
        (frames, semitones), layer = self.shape.blocks[index], self.blocks[index]
        kernel = layer.weight.unflatten(1, (3, 1, -1) if frames else (1, 3, -1)).permute(0, 3, 1, 2)
        spacing = max(frames, 1), max(semitones, 1)
        return functional.conv2d(read.permute(0, 3, 1, 2), kernel, layer.bias, 1, (0, semitones), spacing).permute(
            0, 2, 3, 1
        )

    def _harmonics(self, cues: Tensor) -> Tensor:
        # A bin's channels are moved as one number where they fit in one, which is several times faster.
        padded = functional.pad(cues, (0, 0, 0, 1)).flatten(0, 1).view(torch.int64)
        picked = np.take(padded.numpy(), self.bins.numpy(), 1)
        return torch.from_numpy(picked).view(cues.dtype).view(*cues.shape[:2], self.shape.pitches, -1)

    def forward(self, cues: Tensor, memory: Memory) -> tuple[Tensor, Tensor, Memory]:
        """What is said of each pitch, and of talk."""
        layers, pasts = self.layers, []
        bands = (
            cues[:, :, -BANDS * BAND_BINS :]
            .unflatten(2, (BANDS, BAND_BINS))
            .mean(3)
            .view(*cues.shape[:2], BANDS * CHANNELS)
        )
        hidden = layers["harmonics"](self._harmonics(cues)) + layers["bands"](bands)[:, :, None]
        hidden = hidden + self.register.view(self.shape.pitches, -1).to(hidden.dtype)
        for index, past in enumerate(memory[0]):
            read = torch.cat([past.to(hidden.dtype), hidden.relu()], 1) if past.numel() else hidden.relu()
            pasts.append(read.detach()[:, read.shape[1] - past.shape[1] :])
            hidden = hidden + self._block(index, read)
        strongest = functional.max_pool2d(hidden.permute(0, 3, 1, 2), (1, self.shape.pitches))[..., 0].transpose(1, 2)
        context, state = self.context(torch.cat([strongest, bands], -1), memory[1])
        hidden = (hidden + context.to(hidden.dtype)[:, :, None, :-1]).relu()
        said = layers["exit"](layers["head"](hidden).relu()).float()
        return said, context[..., -1], (pasts, tuple(part.detach() for part in state))

    def export(self) -> TranscriberNet:
        weights = {name: matrix(layer) for name, layer in self.layers.items()}
        weights |= {f"context_{name}": array for name, array in self.context.export().weights.items()}
        weights["blocks"] = np.stack([matrix(block) for block in self.blocks])
        weights["register"] = self.register.detach().view(self.shape.pitches, -1).numpy().copy()
        return TranscriberNet(self.shape, {name: np.ascontiguousarray(array) for name, array in weights.items()})


def _cross_entropy(logits: Tensor, answers: Tensor, one_at_a_time: bool) -> Tensor:
    if one_at_a_time:
        return functional.softplus(logits.logsumexp(-1)) - (logits * answers).sum(-1)
    return functional.binary_cross_entropy_with_logits(logits, answers, reduction="none").sum(-1)


def _losses(said: Tensor, talk: Tensor, answers: Tensor, talking: Tensor, one_at_a_time: bool) -> Tensor:
    """A frame's mean, for each field of `Reading`. Notes are partly excused in talk, which has its own answer."""
    (onset, sounding, detuning), true = said.movedim(-1, 0).contiguous(), answers.movedim(-1, 0).contiguous()
    parts = [
        _cross_entropy(onset, true[0], one_at_a_time) * (1 - 0.7 * talking),
        _cross_entropy(sounding, true[1], one_at_a_time) * (1 - 0.7 * talking),
        ((detuning - true[2]).abs() * (2 * true[0] + 0.2 * true[1])).sum(-1),
        functional.binary_cross_entropy_with_logits(talk, talking, reduction="none"),
    ]
    return torch.stack(parts).mean((1, 2))


def _steps(net: TorchTranscriber, draw: Callable[[], Example]) -> Iterator[Tensor]:
    """Scenes are heard a second at a time. The LSTM often keeps its state into the next, as on a long evening."""
    state, chance = None, np.random.default_rng(0)
    while True:
        scenes = zip(*(draw() for _ in range(SCENES_AT_ONCE)), strict=True)
        seconds = (torch.from_numpy(np.stack(part)).split(STEP_FRAMES, 1) for part in scenes)
        memory = net.at_rest(SCENES_AT_ONCE)[0], state if chance.random() < 0.5 else None
        for cues, answers, talking in zip(*seconds, strict=True):
            with fast_arithmetic():
                said, talk, memory = net(cues.bfloat16() if torch.is_autocast_enabled("cpu") else cues, memory)
            yield _losses(said, talk, answers, talking, net.shape.one_at_a_time)
        state = memory[1]


def train(net: TorchTranscriber, draw: Callable[[], Example], steps: int) -> None:
    """Every scene is new, so the losses in training are those of unheard sound."""
    recent: list[Tensor] = []

    def totals() -> Iterator[Tensor]:
        for parts in _steps(net, draw):
            recent.append(parts.detach())
            yield parts @ torch.tensor(LINE_WEIGHTS if net.shape.one_at_a_time else CHORD_WEIGHTS)

    def check() -> str:
        means = torch.stack(recent).mean(0)
        recent.clear()
        return "onset {:.4f}, sounding {:.4f}, detuning {:.4f}, talk {:.4f}".format(*means)

    optimise(net, totals(), steps, 6e-3, 0.03, check, muon=True)
