"""Training the network that picks out melody notes."""

from collections.abc import Sequence

import msgspec
import torch
from torch import Tensor
from torch.nn import functional

from listener.hearing import picker
from listener.hearing.note_cues import NEIGHBOURS, NOTE_WIDTH, PAIR_WIDTH
from trained.training.hearing.examples import Example
from trained.training.nets.recurrent import State, TorchNetwork, matrix
from trained.training.nets.spans import Plan, fit, yes_or_no

SHAPE, DROPOUT, PLAN = picker.PickerShape(96, 32), 0.2, Plan(48, 14000, 5e-3, 0.15, muon=True)
# The picker learns faster, and less by rote, if it must also say which of the next notes will be melody.
BEFORE, AFTER, CUE_DROPOUT = picker.HINDSIGHT, 4, 0.05


class TorchPicker(torch.nn.Module):
    def __init__(self, shape: picker.PickerShape, dropout: float = 0.0) -> None:
        super().__init__()
        first, second = shape.stages.values()
        self.shape, self.first = shape, TorchNetwork(first, dropout)
        self.second = TorchNetwork(msgspec.structs.replace(second, outputs=1 + BEFORE + AFTER), dropout)
        self.pairs, self.from_tag = torch.nn.Linear(PAIR_WIDTH, shape.tag), torch.nn.Linear(shape.tag, 1)

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        """Each input is a note's cues and then its pair cues. The state ends with the latest tags.

        The logits are this note's and the earlier ones'; and, for training alone, the next ones' and this note's by its tag.
        """
        cues, pairs = inputs[..., :NOTE_WIDTH], inputs[..., NOTE_WIDTH:].unflatten(-1, (NEIGHBOURS, PAIR_WIDTH))
        cues = cues * functional.dropout(torch.ones_like(cues[:, :1]), CUE_DROPOUT, self.training)
        said, first = self.first(cues, state and state[:2])
        compared = self.pairs(pairs)
        tags, own = said.to(compared.dtype).chunk(2, -1)
        earlier = state[4].transpose(0, 1) if state else tags.new_zeros(len(tags), NEIGHBOURS, self.shape.tag)
        every = torch.cat([earlier.to(tags.dtype), tags], 1)
        found = (compared + every.unfold(1, NEIGHBOURS, 1)[:, :-1].transpose(2, 3) + own[:, :, None]).relu()
        logits, second = self.second(
            torch.cat([cues, said, 4 * found.mean(2).float(), found.amax(2).float()], -1), state and state[2:4]
        )
        logits = torch.cat([logits, self.from_tag(tags).float()], -1)
        return logits, (*first, *second, every[:, -NEIGHBOURS:].transpose(0, 1))

    def export(self) -> picker.PickerNet:
        weights = {
            f"{stage}.{name}": array
            for stage in self.shape.stages
            for name, array in getattr(self, stage).export().weights.items()
        }
        weights |= {"second.exit": weights["second.exit"][:, : 1 + BEFORE].copy(), "pairs": matrix(self.pairs)}
        return picker.PickerNet(self.shape, weights)


def _losses(net: torch.nn.Module, cues: Tensor, answers: Tensor, state: State) -> tuple[list[Tensor], State]:
    logits, state = net(cues, state)
    window = functional.pad(answers[..., 0], (BEFORE, AFTER), value=-1).unfold(1, BEFORE + 1 + AFTER, 1)
    around = torch.cat([window[..., :BEFORE], window[..., -AFTER:]], -1)
    own, neighbours = yes_or_no(logits[..., :1], answers), yes_or_no(logits[..., 1:-1], around)
    return [own, neighbours, 0.3 * yes_or_no(logits[..., -1:], answers)], state


def train(training: Sequence[Example], validation: Sequence[Example]) -> picker.PickerNet:
    torch.manual_seed(0)
    net = TorchPicker(SHAPE, DROPOUT)
    fit(net, _losses, PLAN, training, validation)
    return net.export()
