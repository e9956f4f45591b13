"""The concert Jordan net, and the paper's own net."""

import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from listener.errors import InputError
from listener.harmony.jordan import JordanShape
from listener.hearing.percepts import Pulse
from listener.settings import Settings
from listener.theory import CHORD_TONES
from trained.corpora import Split, classical, pop, progressions, rendering
from trained.corpora.annotated import Annotated, label_at
from trained.corpora.sheets import analysed_sheets
from trained.parallel import in_parallel
from trained.store.model_file import Card, Parts
from trained.training import heard
from trained.training.nets import jordan
from trained.training.recipes import BILLBOARD, OPENSCORE, POP909_CL, SHARE_ALIKE, WHEN_IN_ROME

PAPER = JordanShape(
    hidden=32, harmony_decays=(0.3,), meter_decay=0.3
)  # The best of the search in trained.studies.berger_gang.
PAPER_EPOCHS = 1500
CONCERT = JordanShape(
    hidden=192,
    harmony_decays=(0.0, 0.4, 0.7, 0.9),
    meter_decay=0.5,
    pools=(2, 3, 4),
    members=4,
    rectified=True,
    cued=True,
    recall_decays=(0.5, 0.8, 0.93),
)
CONCERT_CARD = Card(
    about="The concert Jordan net",
    corpus=f"{OPENSCORE}; {POP909_CL}; {BILLBOARD}; {WHEN_IN_ROME}",
    licence=SHARE_ALIKE,
)
LONGEST_BEATS = 160


class Job(NamedTuple):
    corpus: str
    path: Path
    takes: int


def _as_heard(job: Job) -> list[jordan.Passage]:
    chance = np.random.default_rng(zlib.crc32(str(job.path.parts[-3:]).encode()))
    try:
        score = {"pop": pop.pop909_cl, "analysed": classical.analysed}.get(job.corpus, classical.score)(job.path)
    except InputError:
        return []
    passages = []
    for _ in range(job.takes):
        song = score if len(score.chords) else rendering.excerpt(score, chance, LONGEST_BEATS)
        if len(song.piece.notes) > 20 and len(song.beats) > 8:
            performed = job.corpus != "pop" and chance.random() < 0.5
            song = rendering.perform(song, chance) if performed else song.bare()
            stretches = heard.hear(
                song.events(with_beats=chance.random() < (0.2 if performed else 0.8)), Settings(texture="mono")
            )
            passages += [_passage(song, stretch.pulses) for stretch in stretches if len(stretch.pulses) > 8]
    return passages


def _passage(song: Annotated, pulses: list[Pulse]) -> jordan.Passage:
    """The right answer is the annotated chord where there is one, and otherwise what was heard."""
    labels = label_at(song.chords, np.array([pulse.time for pulse in pulses]) + 0.09)
    truth = np.where(labels[:, None] >= 0, CHORD_TONES[labels], [pulse.heard for pulse in pulses])
    places = [(pulse.earlier_key, pulse.position, pulse.beats_per_bar, pulse.tracked) for pulse in pulses]
    return jordan.passage(CONCERT, np.array([pulse.earlier for pulse in pulses[1:]]), places, truth)


def passages(data: Path, split: Split) -> list[jordan.Passage]:
    takes = {
        "pop": (pop.pop909_cl_paths, 1),
        "analysed": (classical.analysis_paths, 3),
        "lieder": (classical.lieder_paths, 1),
        "quartets": (classical.quartet_paths, 12),
    }
    jobs = [Job(corpus, path, count) for corpus, (paths, count) in takes.items() for path in paths(data, split)]
    found = [passage for batch in in_parallel(_as_heard, jobs, "Hearing harmony") for passage in batch]
    for sheet in [sheet.beats for sheet in pop.billboard_split(data, split)] + analysed_sheets(data, split):
        harmony = CHORD_TONES[sheet[:, 0]] * (sheet[:, :1] >= 0)
        found.append(jordan.passage(CONCERT, harmony[:-1], sheet[:, 1:].tolist(), harmony))
    return found


def concert(data: Path) -> tuple[Card, Parts]:
    net = jordan.train_on_passages(CONCERT, passages(data, "train"), passages(data, "validation"))
    return CONCERT_CARD, {"jordan": net.export()}


def berger_gang(data: Path) -> tuple[Card, Parts]:
    learning = progressions.corpus()[0]
    card = Card(
        about="Berger and Gang's own net of harmony and meter",
        corpus="model-written four-bar progressions in major keys",
        pieces=len(learning),
        notes=int(learning[..., :12].sum()),
        licence="MIT",
    )
    return card, {"jordan": jordan.train_on_phrases(PAPER, [(learning, PAPER_EPOCHS)]).export()}
