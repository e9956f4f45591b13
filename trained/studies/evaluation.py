"""Cross-validation and viewpoint selection for the counting models."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from listener.errors import InputError
from listener.ppm.predictor import Predictor
from listener.ppm.smoothing import LONG, SHORT
from listener.ppm.source import Alphabets
from listener.ppm.style import Style
from listener.ppm.system import System
from listener.ppm.viewpoints import field_of
from trained.corpora.melodies import Melody
from trained.parallel import in_parallel

ATTRIBUTES = ("cpitch", "dur", "bioi", "phrase", "mode", "sonority", "chord")
BITS = 1 / math.log(2)
NOTES_WORTH_A_POOL = 10_000


class Scored(NamedTuple):
    piece: str
    voice: str
    fold: int
    note: int
    pitch: int
    onset: int
    dur: int
    value: int
    probability: float
    ic: float
    entropy: float
    ic_ltm: float | None
    ic_stm: float | None


def alphabets_of(melodies: Sequence[Melody]) -> Alphabets:
    """As in IDyOM, the values that occur anywhere in the training or test melodies."""
    return {name: sorted({getattr(tone, name) for melody in melodies for tone in melody.tones}) for name in ATTRIBUTES}


def score(style: Style, melodies: Sequence[Melody], fold: int = 0) -> Iterator[Scored]:
    """Run the melodies in order past one listener, whose memories are large enough to forget none of them."""
    room = 2 * sum(len(melody.tones) + 1 for melody in melodies) + 4
    predictor, system = Predictor(style, room, room), style.system
    target, by_memory = field_of(system.target), predictor.by_memory.item
    has_long, has_short = system.configuration != "stm", not system.configuration.startswith("ltm")
    for melody in melodies:
        for number, tone in enumerate(melody.tones, 1):
            if number <= 2:
                places = {value: place for place, value in enumerate(predictor.values)}
            place = places.get(tone[target])  # type: ignore[arg-type]
            if place is None:
                raise InputError(
                    f"{melody.piece}: note {number} starts with the one before it, so onset cannot be the target"
                )
            log = predictor.predict(tone).item(place)
            yield Scored(
                melody.piece,
                melody.voice,
                fold,
                number,
                tone.cpitch,
                tone.onset,
                tone.dur,
                getattr(tone, system.target),
                math.exp(log),
                abs(log * BITS),
                predictor.entropy * BITS,
                abs(by_memory(LONG, place) * BITS) if has_long else None,
                abs(by_memory(SHORT, place) * BITS) if has_short else None,
            )
            predictor.hear(tone)
        predictor.end()


def folds_of(melodies: Sequence[Melody], count: int) -> list[int]:
    """A piece's fold is its place in the corpus, modulo the number of folds."""
    places = {piece: place for place, piece in enumerate(dict.fromkeys(melody.piece for melody in melodies))}
    if not 1 <= count <= len(places):
        raise InputError(f"folds must number from 1 to {len(places)}, as there are {len(places)} pieces; not {count}")
    return [places[melody.piece] % count for melody in melodies]


def cross_validate(
    system: System, melodies: Sequence[Melody], folds: Sequence[int], pretraining: Sequence[Melody] = ()
) -> Iterator[Scored]:
    """Each fold is scored by a model of the pretraining and of the other folds."""
    everything = [*pretraining, *melodies]
    style = Style(system, alphabets_of(everything))
    encoded = style.encode([melody.tones for melody in everything])
    for fold in sorted(set(folds)):
        others = [index for index, own in enumerate(folds, len(pretraining)) if own != fold]
        trained = style.trained_on(encoded, [*range(len(pretraining)), *others])
        yield from score(trained, [melody for melody, own in zip(melodies, folds, strict=True) if own == fold], fold)


def mean_ic(rows: Iterable[Scored]) -> float:
    return float(np.mean([row.ic for row in rows]))


def _mean_ic_of(
    melodies: Sequence[Melody], folds: Sequence[int], pretraining: Sequence[Melody], system: System
) -> float:
    return mean_ic(cross_validate(system, melodies, folds, pretraining))


def select_viewpoints(
    system: System,
    melodies: Sequence[Melody],
    folds: Sequence[int],
    report: Callable[[tuple[str, ...], float], None],
    pretraining: Sequence[Melody] = (),
) -> System:
    """Stepwise selection from the system's sources: drop one if that helps, else add the best, until neither does."""
    measure = functools.partial(_mean_ic_of, melodies, folds, pretraining)
    heavy = sum(len(melody.tones) for melody in melodies) > NOTES_WORTH_A_POOL

    def with_sources(chosen: frozenset[str]) -> System:
        return msgspec.structs.replace(system, sources=tuple(name for name in system.sources if name in chosen))

    chosen: frozenset[str] = frozenset()
    bits = {chosen: math.inf}
    while True:
        for inside in (True, False):
            steps = [chosen ^ {name} for name in system.sources if (name in chosen) == inside]
            untried = [step for step in steps if step not in bits]
            measured = in_parallel(measure, list(map(with_sources, untried)), "Selecting", heavy, "system")
            bits.update(zip(untried, measured, strict=True))
            best = min(steps, key=bits.__getitem__, default=chosen)
            if bits[best] < bits[chosen] - 1e-4:
                chosen = best
                report(with_sources(chosen).sources, bits[chosen])
                break
        else:
            return with_sources(chosen)
