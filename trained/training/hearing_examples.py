"""Cues and right answers for the hearing networks, recorded from the live hearing code."""

import functools
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from listener.deadlines import perform
from listener.errors import InputError
from listener.hearing import networks
from listener.hearing.onsets import Onset, Onsets
from listener.settings import Settings
from streams import files
from streams.files.timeline import timeline
from trained.corpora import Split, accompaniments, classical, figuration, pop, rendering
from trained.corpora.annotated import UNKNOWN, Annotated, label_at
from trained.corpora.corpus import in_parallel

ON_BEAT_S, EARLY_CHORD_S = 0.06, 0.09
EXCERPT_BEATS = 240
# How scores are performed for each network, and exercises for any; see `rendering.perform`.
PLAYING = {
    "voices": {"plain": 0.3, "pull": 1.0, "liberty": 1.0},
    "rhythm": {"plain": 0.1, "pull": 0.6, "liberty": 1.3},
    "tonality": {"plain": 0.1, "pull": 1.0, "liberty": 1.0},
    "exercise": {"plain": 0.5, "pull": 0.0, "liberty": 1.0},
}


class Example(NamedTuple):
    cues: np.ndarray
    answers: np.ndarray


class Job(NamedTuple):
    corpus: str
    source: Path | np.ndarray | None
    takes: int


def _rhythm_answers(beats: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Columns: place, period, wait, phase, and whether the next beat has an onset. -1 is unknown."""
    at = beats["time"]
    after = np.searchsorted(times, at).clip(1, len(times) - 1)
    nearest = after - (at - times[after - 1] < times[after] - at)
    struck = np.abs(times[nearest] - at) < ON_BEAT_S
    times = times.copy()
    times[nearest[struck]] = at[struck]
    current = (np.searchsorted(at, times, side="right") - 1).clip(0, len(at) - 2)
    periods = (at[current + 1] - at[current]).clip(0.01)
    place = np.full(len(times), networks.OFF_BEAT)
    folded = [
        (per_bar, position) if per_bar != 6 else (3, (position - 1) % 3 + 1)
        for per_bar, position in beats[["per_bar", "position"]].tolist()
    ]
    place[nearest[struck]] = np.array(
        [networks.PLACES.index(pair) if pair in networks.PLACES else UNKNOWN for pair in folded]
    )[struck]
    lengths = [
        np.interp(np.log(seconds.clip(0.01)), np.log(networks.LENGTHS), np.arange(len(networks.LENGTHS)))
        for seconds in (periods, at[current + 1] - times)
    ]
    answers = np.column_stack(
        [
            place,
            *lengths,
            np.rint((times - at[current]) / periods * networks.PHASES) % networks.PHASES,
            struck[current + 1],
        ]
    )
    answers[(times < at[0]) | (times >= at[-1])] = UNKNOWN
    return answers


def _melody_answers(song: Annotated, onsets: list[Onset]) -> np.ndarray:
    """For each note, whether it is melody. -1 is unknown."""
    melody = song.piece.notes[song.melody]
    labelled = set(zip(melody["pitch"].tolist(), melody["start"].round(6).tolist(), strict=True))
    notes = [(onset, press) for onset in onsets for press in onset.pitched]
    answers = np.array([(press.pitch, press.time) in labelled for _, press in notes], int)
    if song.piece.name.endswith(".mxl"):
        # While the singer rests the piano often has the tune, which no label shows. Its top notes are left unjudged.
        times = np.array([onset.time for onset, _ in notes])
        tops = np.array([press is onset.pitched[0] and press.pitch > 60 for onset, press in notes])
        entries = np.concatenate([[-1e3], melody["start"], [1e9]])
        after = np.searchsorted(entries, times)
        resting = np.minimum(entries[after] - times, times - entries[after - 1]) > 1.5
        answers[resting & tops] = UNKNOWN
    return answers[:, None]


def example(network: str, song: Annotated) -> Example:
    onsets = [heard for heard in perform(Onsets(Settings()), timeline(song.piece)) if isinstance(heard, Onset)]
    times = np.array([onset.time for onset in onsets])
    found = [onset.cues for onset in onsets]
    if network == "voices":
        cues = np.concatenate([np.hstack([cues.notes, cues.pairs.reshape(len(cues.notes), -1)]) for cues in found])
        answers = _melody_answers(song, onsets)
    elif network == "rhythm":
        cues = np.concatenate([cues.rhythm for cues in found])
        answers = _rhythm_answers(song.beats, times)
    else:
        cues = np.array([cues.tonal for cues in found])
        answers = np.column_stack([label_at(labels, times + EARLY_CHORD_S) for labels in (song.keys, song.chords)])
    return Example(cues.astype(np.float16), answers.astype(np.float16))


def _for_two_hands(song: Annotated, chance: np.random.Generator) -> Annotated:
    """Now and then the melody alone, or with the lowest part alone; and as often as not, with no introduction."""
    assert song.melody is not None
    parts, draw = song.piece.notes["part"], chance.random()
    if draw < 0.3 and len(parts) and parts.any():
        song = song.only(song.melody | ((parts == parts.max()) & (draw > 0.05)))
    return rendering.from_the_melody(song, chance) if song.melody.any() and chance.random() < 0.5 else song  # type: ignore[union-attr]


def _for_piano(song: Annotated, sung: bool, chance: np.random.Generator) -> Annotated:
    """Now and then the melody alone, or a song's piano part alone; and often with running figures."""
    assert song.melody is not None
    draw = chance.random()
    if draw < 0.06:
        return song.only(song.melody)
    if draw < 0.3 and sung:
        return song.only(~song.melody)
    return figuration.figured(song, chance) if draw > 0.6 else song


def _busy_excerpt(song: Annotated, chance: np.random.Generator) -> Annotated:
    """The busier of two, since quartets have fewer onsets to a beat than piano music."""
    excerpts = (rendering.excerpt(song, chance, EXCERPT_BEATS) for _ in range(2))
    return max(excerpts, key=lambda excerpt: len(np.unique(excerpt.piece.notes["start"])))


def _performances(network: str, job: Job, chance: np.random.Generator) -> Iterator[Annotated]:
    readers = {
        "lieder": classical.score,
        "quartets": classical.score,
        "analysed": classical.analysed,
        "pop": pop.pop909,
        "pop-cl": pop.pop909_cl,
    }
    song = readers[job.corpus](job.source) if isinstance(job.source, Path) else None
    for _ in range(job.takes):
        if song is None:
            sheet = job.source if isinstance(job.source, np.ndarray) else accompaniments.random_sheet(chance)
            arrange = accompaniments.exercise if job.corpus == "exercise" else accompaniments.accompany
            played = rendering.excerpt(arrange(sheet, chance), chance, 96 if job.corpus == "exercise" else 128)
        elif job.corpus.startswith("pop"):
            played = song.bare()
            if network == "voices":
                played = _for_two_hands(
                    rendering.remixed(played, files.read(song.piece.name)[0].notes["part"], chance), chance
                )
            yield rendering.vary(played, chance)
            continue
        else:
            played = _busy_excerpt(song, chance) if job.corpus == "quartets" else song
        if network == "voices":
            played = _for_two_hands(played, chance)
        elif job.corpus in ("lieder", "quartets"):
            played = _for_piano(played, job.corpus == "lieder", chance)
        if len(played.piece.notes) > 20 and len(played.beats) > 8:
            yield rendering.perform(played, chance, **PLAYING["exercise" if job.corpus == "exercise" else network])


def _examples(network: str, job: Job) -> list[Example]:
    name = job.source.parts[-3:] if isinstance(job.source, Path) else job.source
    chance = np.random.default_rng(zlib.crc32(f"{network} {name} {job.takes}".encode()))
    try:
        return [example(network, song) for song in _performances(network, job, chance)]
    except InputError:  # music21 cannot read a few of the scores.
        return []


def examples(network: str, data: Path, split: Split) -> list[Example]:
    def jobs(corpus: str, sources: list, takes: int) -> list[Job]:
        return [Job(corpus, source, takes if split == "train" else max(1, takes // 4)) for source in sources]

    sheets = [sheet.beats for sheet in pop.billboard_split(data, split)]
    if network == "tonality":
        work = (
            jobs("pop-cl", pop.pop909_cl_paths(data, split), 2)
            + jobs("analysed", classical.analysis_paths(data, split), 8)
            + jobs("sheet", sheets, 2)
        )
        work += [Job("sheet", None, takes) for takes in range(1, 36 if split == "train" else 8)]
    else:
        rhythm = network == "rhythm"
        work = jobs("pop", pop.pop909_paths(data, split), 1 if rhythm else 10) + jobs(
            "lieder", classical.lieder_paths(data, split), 4 if rhythm else 3
        )
        work += jobs("quartets", classical.quartet_paths(data, split), 45 if rhythm else 4) + jobs(
            "sheet", sheets if rhythm else [], 1
        )
        # Real music seldom moves in plain beats, but people trying the listener out do.
        work += jobs("exercise", sheets if rhythm else [], 8)
    recorded = in_parallel(functools.partial(_examples, network), work, f"Hearing for {network}")
    return [found for batch in recorded for found in batch]
