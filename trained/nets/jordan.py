"""The Jordan net in torch. Its members train side by side and share nothing."""

from collections.abc import Sequence

import msgspec
import numpy as np
import torch

from listener.harmony.jordan import Context, JordanNet, Shape


def contexts(shape: Shape, heard: np.ndarray, cues: Sequence[tuple[int, int, int]] | None = None) -> np.ndarray:
    """The input before each beat, from the live code. A cue is the key, position and beats per bar expected then."""
    context, rows = Context(shape), []
    for index, harmony in enumerate(heard.astype(float)):
        rows.append(context.read(*(cues[index] if cues else (0, 1, 4))))
        context.hear(harmony)
    return np.array(rows)


class TorchJordan(torch.nn.Module):
    def __init__(self, shape: Shape) -> None:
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


def train_on_phrases(shape: Shape, stages: Sequence[tuple[np.ndarray, int]], seed: int = 0) -> TorchJordan:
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
