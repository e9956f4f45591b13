"""Berger and Gang's experiments: the search of section 6.3, and the claims of section 7 over ten seeds."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from listener.harmony import measures
from listener.harmony.jordan import Jordan, JordanNet
from trained.corpora import progressions
from trained.training.nets.jordan import TorchJordan, contexts, train_on_phrases
from trained.training.recipes.harmony import PAPER, PAPER_EPOCHS

SEEDS = 10
DECAYS, HIDDEN_SIZES = (0.1, 0.3, 0.5, 0.7, 0.9), (4, 8, 16, 32)
EXCERPTS = {
    "quartet": ("I | IV | V | I", 4),
    "sonata": ("I | ii | V | I V7 I", 3),
    "normative": ("I | ii | V | I", 3),
    "shock": ("I | ii | B | -", 3),
}
ACTIVE = 0.2
TRIPLE, QUADRUPLE = slice(0, 3), slice(3, 7)


class Hearing(NamedTuple):
    """A row for each beat."""

    heard: np.ndarray
    expected: np.ndarray
    meter: np.ndarray

    @property
    def dre(self) -> np.ndarray:
        return np.array(
            [measures.distances(expected, heard)[0] for expected, heard in zip(self.expected, self.heard, strict=True)]
        )


def listen(net: JordanNet, excerpt: str) -> Hearing:
    """Through the live code, which is told nothing of the meter."""
    heard, jordan, forecasts = progressions.beats(*EXCERPTS[excerpt])[:, :12].astype(float), Jordan(net), []
    for harmony in heard:
        forecasts.append(jordan.forecast(0, 1, 4))
        jordan.hear(harmony)
    return Hearing(
        heard,
        np.array([forecast.harmony for forecast in forecasts]),
        np.array([forecast.meter for forecast in forecasts]),
    )


def search() -> Iterator[tuple[float, float, int, float, float]]:
    """Both decays, the hidden size, and the mean and deviation of ten runs' error on the generalisation set."""
    learning, generalisation = progressions.corpus()
    for harmony, meter, hidden in itertools.product(DECAYS, DECAYS, HIDDEN_SIZES):
        shape = msgspec.structs.replace(
            PAPER, hidden=hidden, harmony_decays=(harmony,), meter_decay=meter, members=SEEDS
        )
        net = train_on_phrases(shape, [(learning, PAPER_EPOCHS)])
        with torch.no_grad():
            outputs = net(
                torch.tensor(np.array([contexts(shape, phrase[:, :12]) for phrase in generalisation]))
            ).sigmoid()
        errors = ((outputs - torch.tensor(generalisation)) ** 2).mean(dim=(1, 2, 3))
        yield harmony, meter, hidden, errors.mean().item(), errors.std().item()


def audience(last_meter: int | None = None) -> list[JordanNet]:
    """Ten nets from different random weights. With `last_meter`, they learn the other meter's phrases first."""
    learning = progressions.corpus()[0]
    quadruple, triple = np.split(learning, 2)
    stages = [(learning, PAPER_EPOCHS)]
    if last_meter:
        stages += [(quadruple if last_meter == 3 else triple, 1), (triple if last_meter == 3 else quadruple, 12)]
    net: TorchJordan = train_on_phrases(msgspec.structs.replace(PAPER, members=SEEDS), stages)
    return [net.export(member) for member in range(SEEDS)]


def claims(net: JordanNet, triple_last: JordanNet, quadruple_last: JordanNet) -> dict[str, bool]:
    quartet, sonata, normative, shock = (listen(net, excerpt) for excerpt in EXCERPTS)
    triple, quadruple = quartet.meter[:, TRIPLE].max(axis=1), quartet.meter[:, QUADRUPLE].max(axis=1)
    specificity = [measures.describe(expected)[1] for expected in sonata.expected]
    settled = [listen(triple_last, excerpt) for excerpt in ("normative", "shock")]
    openings = [listen(biased, "sonata").meter[0] for biased in (triple_last, quadruple_last)]
    return {
        "7.1 both meters are active on beat one": min(triple[0], quadruple[0]) > ACTIVE,
        "7.1 quadruple wins on every beat from five": bool(np.all(quadruple[4:] > triple[4:])),
        "7.2 beat eleven has the phrase's highest DRE": sonata.dre.argmax() == 10,
        "7.2 beat twelve is less specific than beat eleven": specificity[11] < specificity[10],
        "7.3 every B major beat is above every normative beat": shock.dre[6:9].min() > normative.dre.max(),
        "7.3 the first silent beat is above every normative beat": shock.dre[9] > normative.dre.max(),
        "7.3 every silent beat is above every normative beat": shock.dre[9:].min() > normative.dre.max(),
        "7.3 the first silent beat is above them too, if triple meter is already established": settled[1].dre[9]
        > settled[0].dre.max(),
        "7.4 triple phrases last: triple is twice as active on beat one": openings[0][0] > 2 * openings[0][3],
        "7.4 quadruple phrases last: quadruple is twice as active": openings[1][3] > 2 * openings[1][0],
    }
