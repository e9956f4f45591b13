"""The Muon optimiser, which steps each matrix along its momentum made orthogonal.

torch's own always works in bfloat16, and is over ten times slower on a processor that lacks it.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM, ITERATIONS, QUINTIC = 0.95, 5, (3.4445, -4.775, 2.0315)
USUAL_SIZE = 0.2
"""The root mean square of a step of AdamW's, so that both can share a rate."""


def _orthogonal(matrix: Tensor) -> Tensor:
    """Nearly, by Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix, (linear, cubic, quintic) = matrix / matrix.norm().clamp(min=1e-7), QUINTIC
    for _ in range(ITERATIONS):
        square = matrix @ matrix.T
        matrix = linear * matrix + (cubic * square + quintic * square @ square) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate})
        self._decay, self._momenta = decay, [torch.zeros_like(matrix) for matrix in matrices]

    @torch.no_grad()
    def step(self) -> None:
        rate, matrices = self.param_groups[0]["lr"], self.param_groups[0]["params"]
        for matrix, momentum in zip(matrices, self._momenta, strict=True):
            if matrix.grad is not None:
                ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
                size = USUAL_SIZE * max(matrix.shape) ** 0.5
                matrix.mul_(1 - rate * self._decay).sub_(_orthogonal(ahead), alpha=rate * size)
