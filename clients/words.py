"""The words that plots and reports use for the listener's numbers. They are the page's, and a test holds them equal."""

from collections.abc import Iterable
from typing import NamedTuple

from listener import frames, spelling

NOTABLE = 0.97
"""From this surprise up, a moment is listed."""
DOUBTFUL = 0.6
"""Below this confidence, a note may not be the melody."""
RAREST_TOLD = 1e6
BEAT_NEAR_MOMENT_S = (-0.15, 0.6)
"""A chord may be rolled after its beat, and one that falls between beats shows on the next."""


class Curve(NamedTuple):
    title: str
    unit: str
    meaning: str


SURPRISE = Curve(
    "Surprise",
    "",
    "How surprising each moment was to someone who hears the piece for the first time: its notes, harmony, loudness,"
    " timing or silence. “1 in 100” means that one moment in a hundred of ordinary music is as surprising.",
)
IC = Curve(
    "Melody surprise",
    "IC, bits",
    "How unlikely each melody note was, as information content (IC). Each extra bit means half as likely: 1 bit is even"
    " odds, and 10 bits is one in a thousand.",
)
ENTROPY = Curve(
    "Melody uncertainty",
    "entropy, bits",
    "How unsure the listener was before each note, as entropy. At 0 bits it is certain; 1 bit is a toss between two"
    " notes, and 3 bits a choice among eight.",
)
DRE = Curve(
    "Harmony surprise",
    "DRE",
    "How far the chord on each beat lay from the one expected, as the degree of realised expectation (DRE). At 0 it was"
    " just as expected, and each note that was wrongly expected or not foreseen adds up to 1.",
)
CURVES = (SURPRISE, IC, ENTROPY, DRE)


def clock(seconds: float) -> str:
    """
    >>> clock(83.9)
    '1:23'
    """
    minutes, whole = divmod(int(max(seconds, 0)), 60)
    return f"{minutes}:{whole:02}"


def one_in(share: float) -> str:
    """
    >>> one_in(0.00081)
    '1 in 1,200'
    """
    return "1 in a million or more" if share * RAREST_TOLD <= 1 else f"1 in {float(f'{1 / share:.2g}'):,.0f}"


def rareness(surprise: float) -> str:
    return "common" if surprise < 0.5 else one_in(1 - surprise)


def is_doubtful(note: frames.Note) -> bool:
    return note.confidence is not None and note.confidence < DOUBTFUL


def notable(moments: Iterable[frames.Moment]) -> list[frames.Moment]:
    """Best first. A silence that goes on has two moments, and is listed once; that after the last note is not."""
    distinct: list[frames.Moment] = []
    for moment in moments:
        if distinct and moment.cause == distinct[-1].cause == "silence":
            distinct[-1] = max(distinct[-1], moment, key=lambda each: each.surprise)
        else:
            distinct.append(moment)
    if distinct and distinct[-1].cause == "silence":
        distinct.pop()
    return sorted((moment for moment in distinct if moment.surprise >= NOTABLE), key=lambda each: -each.surprise)


def key_name(key: frames.Key) -> str:
    return spelling.engraved(spelling.key_name(key.number))


def outcome(hindsight: frames.Hindsight) -> str:
    """What a harmonic surprise turned out to be."""
    if hindsight.reading == "modulation":
        return f"a move to {key_name(hindsight.key)}"
    return "a shift of the bar line" if hindsight.reading == "new meter" else f"passing, in {key_name(hindsight.key)}"


def hindsight_on(moment: frames.Moment, hindsights: Iterable[frames.Hindsight]) -> frames.Hindsight | None:
    early, late = BEAT_NEAR_MOMENT_S
    near = (each for each in hindsights if early < each.since - moment.time <= late)
    return next(near, None) if moment.cause in ("pitch", "harmony") else None
