"""The concert Jordan net and the chord models, and the paper's own net."""

import itertools
import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from listener.errors import InputError
from listener.harmony import chords
from listener.harmony.jordan import Shape
from listener.hearing.percepts import Pulse
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.system import Smoothing, System
from listener.ppm.viewpoints import Tone
from listener.settings import Settings
from listener.theory import CHORD_TONES, CHORDS, krumhansl_key
from trained import heard
from trained.corpus import in_parallel
from trained.data import Split, classical, pop, progressions, rendering
from trained.data.annotated import Annotated, label_at
from trained.model_file import Card, Parts
from trained.nets import jordan
from trained.recipes import BILLBOARD, OPENSCORE, POP909_CL, SHARE_ALIKE, WHEN_IN_ROME

PAPER = Shape(hidden=32, harmony_decays=(0.3,), meter_decay=0.3)  # The best of the search in trained.berger_gang.
PAPER_EPOCHS = 1500
CONCERT = Shape(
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
    about="The concert Jordan net and the chord models",
    corpus=f"{OPENSCORE}; {POP909_CL}; {BILLBOARD}; {WHEN_IN_ROME}",
    licence=SHARE_ALIKE,
)
CHORD_SYSTEM = System(
    ("chord-degree", "chord-interval", "triad-interval", "chord"), "chord", ltm=Smoothing(order_bound=2)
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
                song.events(with_beats=chance.random() < (0.3 if performed else 0.9)), Settings(texture="mono")
            )
            passages += [_passage(song, stretch.pulses) for stretch in stretches if len(stretch.pulses) > 8]
    return passages


def _passage(song: Annotated, pulses: list[Pulse]) -> jordan.Passage:
    """The right answer is the annotated chord where there is one, and otherwise what was heard."""
    labels = label_at(song.chords, np.array([pulse.time for pulse in pulses]) + 0.09)
    truth = np.where(labels[:, None] >= 0, CHORD_TONES[labels], [pulse.heard for pulse in pulses])
    places = [(pulse.earlier_key, pulse.position, pulse.beats_per_bar) for pulse in pulses]
    return jordan.passage(CONCERT, np.array([pulse.earlier for pulse in pulses[1:]]), places, truth)


def sheet_of(song: Annotated) -> np.ndarray:
    """A row for each beat: chord, key, position and beats per bar."""
    at = song.beats["quarter"]
    rows = np.column_stack(
        [label_at(song.chords, at), label_at(song.keys, at).clip(0), song.beats["position"], song.beats["per_bar"]]
    )
    known = np.flatnonzero(rows[:, 0] >= 0)
    return rows[known[0] : known[-1] + 1] if len(known) else rows[:0]


def sheets(data: Path, split: Split) -> list[np.ndarray]:
    songs = itertools.chain(
        map(pop.pop909_cl, pop.pop909_cl_paths(data, split)),
        map(classical.analysed, classical.analysis_paths(data, split)),
    )
    return [
        sheet
        for sheet in (*(sheet.beats for sheet in pop.billboard_split(data, split)), *map(sheet_of, songs))
        if len(sheet) > 8
    ]


def passages(data: Path, split: Split, written: list[np.ndarray]) -> list[jordan.Passage]:
    takes = {
        "pop": (pop.pop909_cl_paths, 1),
        "analysed": (classical.analysis_paths, 3),
        "lieder": (classical.lieder_paths, 1),
        "quartets": (classical.quartet_paths, 12),
    }
    jobs = [Job(corpus, path, count) for corpus, (paths, count) in takes.items() for path in paths(data, split)]
    found = [passage for batch in in_parallel(_as_heard, jobs, "Hearing harmony") for passage in batch]
    for sheet in written:
        harmony = CHORD_TONES[sheet[:, 0]] * (sheet[:, :1] >= 0)
        found.append(jordan.passage(CONCERT, harmony[:-1], sheet[:, 1:].tolist(), harmony))
    return found


def changes_of(sheet: np.ndarray) -> list[Tone]:
    return [
        chords.tone(*next(run)[:2])
        for _, run in itertools.groupby(sheet[sheet[:, 0] >= 0].tolist(), key=lambda row: row[0])
    ]


def _merge_weights(style: Style, progressions: list[list[Tone]]) -> tuple[float, ...]:
    """Fitted on whole songs and on eight-chord excerpts, whose key is only what those chords suggest."""
    predictor, chance, logs, moves = Predictor(style), np.random.default_rng(0), [], []
    predictor.set_learning(False)
    excerpts = [
        song[start : start + 8]
        for song in progressions
        if len(song) > 10
        for start in chance.integers(len(song) - 8, size=5)
    ]
    for progression in [song[:80] for song in progressions[::2]] + excerpts:
        heard_so_far = np.zeros(12)
        for tone, following in itertools.pairwise(progression):
            heard_so_far += CHORD_TONES[tone.chord]
            tone = chords.tone(tone.chord, krumhansl_key(heard_so_far)) if len(progression) == 8 else tone
            predictor.hear(tone)
            predictor.predict(tone)
            logs.append(predictor.by_viewpoint.reshape(-1, CHORDS).copy())
            moves.append((tone.chord, following.chord))
        predictor.end()
    table, rows, (before, after) = np.array(logs), np.arange(len(logs)), np.array(moves).T

    def cost(weights: np.ndarray) -> float:
        merged = weights @ table
        merged[rows, before] = -np.inf
        return float(np.mean(logsumexp(merged, axis=1) - merged[rows, after]))

    return tuple(minimize(cost, np.full(table.shape[1], 0.15), bounds=[(0, 2)] * table.shape[1]).x.round(3).tolist())


def chord_style(training: list[np.ndarray], validation: list[np.ndarray]) -> Style:
    style = Style.of(CHORD_SYSTEM, chords.ALPHABETS, list(map(changes_of, training)), order=2, least=2)
    style.system = msgspec.structs.replace(
        CHORD_SYSTEM, weights=_merge_weights(style, list(map(changes_of, validation)))
    )
    return style


def concert(data: Path) -> tuple[Card, Parts]:
    training, validation = sheets(data, "train"), sheets(data, "validation")
    net = jordan.train_on_passages(CONCERT, passages(data, "train", training), passages(data, "validation", validation))
    return CONCERT_CARD, {"jordan": net.export(), "chords": chord_style(training, validation)}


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
