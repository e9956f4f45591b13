"""Training the judge of melody notes, on performances that the picker never learnt from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from listener.hearing.judge import LOGIT_SCALE, PICKED, Judge, JudgeNet, JudgeShape
from listener.hearing.picker import Picker, PickerNet
from trained.corpora.annotated import Annotated
from trained.training.hearing.examples import onsets_of
from trained.training.hearing.voices import melody_answers
from trained.training.nets.recurrent import matrix, optimise

SHAPE, BATCH, STEPS = JudgeShape(part=16, note=48), 2048, 4000


class _Rows(NamedTuple):
    note_cues: np.ndarray
    part_cues: np.ndarray
    is_melody: np.ndarray
    """-1 is unknown."""
    in_melodys_part: np.ndarray


def _rows(song: Annotated, picker_net: PickerNet, net: JudgeNet) -> _Rows:
    onsets, picker, judge = onsets_of(song), Picker(picker_net), Judge(net)
    judged = [
        judge.weigh(pitched, time, cues, picker.logits(cues.notes, cues.pairs)) for time, pitched, _, cues in onsets
    ]
    _, note_cues, part_cues = map(np.concatenate, zip(*judged, strict=True))
    answers = melody_answers(song, onsets)[:, 0]
    channels = np.array([press.channel for onset in onsets for press in onset.pitched])
    return _Rows(note_cues, part_cues, answers, channels == np.bincount(channels, answers > 0).argmax())


def _fit(name: str, cues: np.ndarray, answers: np.ndarray, prior: np.ndarray) -> dict[str, np.ndarray]:
    """A network whose output is added to the `prior` logit."""
    inputs, hidden = SHAPE.layout[f"{name}_entry"]
    net = nn.Sequential(nn.Linear(inputs - 1, hidden), nn.ReLU(), nn.Linear(hidden, 1))
    given, wanted, before = (torch.from_numpy(column).float() for column in (cues, answers, prior))

    def losses() -> Iterator[Tensor]:
        while True:
            rows = torch.randint(len(given), (BATCH,))
            yield functional.binary_cross_entropy_with_logits(net(given[rows])[:, 0] + before[rows], wanted[rows])

    optimise(net, losses(), STEPS, 8e-3, 0.1)
    return {f"{name}_entry": matrix(net[0]), f"{name}_exit": matrix(net[2])}


def train(songs: Sequence[Annotated], picker: PickerNet) -> JudgeNet:
    """The network of parts comes first, since the network of notes reads what it says."""
    torch.manual_seed(0)
    weights = {name: np.zeros(size, np.float32) for name, size in SHAPE.layout.items()}

    def recorded(chosen: Sequence[Annotated]) -> _Rows:
        rows = [_rows(song, picker, JudgeNet(SHAPE, weights)) for song in chosen]
        return _Rows(*map(np.concatenate, zip(*rows, strict=True)))

    rows = recorded([song for song in songs if np.ptp(song.piece.notes["channel"])])
    shown = rows.part_cues.any(axis=1)
    weights |= _fit("part", rows.part_cues[shown], rows.in_melodys_part[shown], np.zeros(shown.sum()))
    rows = recorded(songs)
    cues, answers = rows.note_cues[rows.is_melody >= 0], rows.is_melody[rows.is_melody >= 0]
    return JudgeNet(SHAPE, weights | _fit("note", cues, answers, LOGIT_SCALE * cues[:, PICKED]))
