"""ABC tunes and tune books. abc2xml reads the music; this finds the tunes among the text around them."""

import itertools
import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from listener.errors import InputError
from streams.files import musicxml
from streams.files.abc_converter import convert
from streams.files.notation import SAME_TIME, Bar, Score, quarters_in

FIELD = re.compile(r"[A-Za-z+]:|%")
TEXT_BLOCK = re.compile(r"^%%begin(text|ps|svg).*?^%%end\1.*?$", re.MULTILINE | re.DOTALL)
# Titles, notes and symbol lines with their continuations, and the layout that would merge or hide voices.
UNHEARD = re.compile(r"^([A-HNOR-TWZmrs]:|(%%|I:)\s*(score|staves)).*\n(\+:.*\n)*", re.MULTILINE)
NOTE_BEFORE_REPEAT = re.compile(r"^([A-Ga-gz])(?=:[|:])", re.MULTILINE)
# Before ABC 2, `+CEG+` was a chord and `!` broke the line. abc2xml would take either for a decoration.
OLD_SIGNS = re.compile(r"\+(?!f+\+)((?:[_^=]*[A-Ga-g][,']*[\d/]*){2,})\+|!([^!\s]*\|[^!\s]*)!|![^!\s]*!|\+[^+\s]*\+")
IDLE_SIGNS = re.compile(r"`|(z[\d/]*)-")
"""A back quote only spaces a beam, and a tie between rests changes nothing."""
ONLY_NOTES = re.compile(r"[A-Ga-gz\d\s,'/<>()\[\]^_=-]+")
MAX_IMPLIED_BARS = 10_000


def read(lines: list[str]) -> list[Score]:
    text = NOTE_BEFORE_REPEAT.sub(r"\1 ", TEXT_BLOCK.sub("%", "\n".join(lines)))
    opening, *tunes = re.split(r"^(?=X:)", text, flags=re.MULTILINE)
    # What stands before the first X: is a tune if it has a key and music, and otherwise holds for all the tunes.
    if re.search(r"^K:.*\n(.*\n)*?.*\|" if tunes else r"^[KLM]:", opening, re.MULTILINE):
        opening, tunes = "", [f"X:1\n{opening}", *tunes]
    if not tunes:
        raise InputError("it has no X: or K: line")
    shared = [line for line in opening.split("\n") if FIELD.match(line)]
    return [
        _tune(shared, tune.split("\n"), f"tune {number}: " if len(tunes) > 1 else "")
        for number, tune in enumerate(tunes, 1)
    ]


def _tune(shared: list[str], lines: list[str], label: str) -> Score:
    """A tune that cannot be read does not cost the book its others."""
    faults: list[str] = []
    text = "\n".join(["X:1", *shared, *_without_prose(lines[1:], faults), ""])
    try:
        document, more_faults = convert(_standard(text), _accidentals_reach(text))
        _drop_empty_bars(document)
        score = musicxml.read(document, bars_shared=False)
    except Exception as error:  # abc2xml and music21 raise whatever their internals happen to hit.
        return Score(warnings=[f"{label}it could not be read ({error})"])
    score.bars = _numbered(_with_implied_bars(score.bars) if document.find(".//time") is not None else score.bars)
    if label and not score.heads:
        faults.append("it has no notes")
    score.warnings = [label + warning for warning in (*faults, *more_faults, *score.warnings)]
    return score


def _without_prose(lines: list[str], faults: list[str]) -> Iterator[str]:
    """An empty line ends a tune, unless more bars follow: people leave such lines by accident."""
    key = next((index for index, line in enumerate(lines) if line.startswith("K:")), -1)
    yield from (line for line in lines[: key + 1] if FIELD.match(line) or "|" in line)
    started = False
    for _, group in itertools.groupby(lines[key + 1 :], bool):
        paragraph = [line for line in group if line]
        music = [line for line in paragraph if not FIELD.match(line)]
        if not music or not started or any("|" in line for line in music):
            started = started or bool(music)
            yield from paragraph
        elif ONLY_NOTES.fullmatch(music[0]):
            faults.append(f"an empty line ends the tune, so what follows was left out: {music[0][:40]}")


def _standard(tune: str) -> str:
    """In the forms that abc2xml reads rightly."""
    tune = OLD_SIGNS.sub(lambda sign: f"[{sign[1]}]" if sign[1] else sign[2] or sign[0], UNHEARD.sub("", tune))
    tune = IDLE_SIGNS.sub(r"\1", tune)
    # Without an L: field, a meter shorter than 3/4 counts in sixteenths. abc2xml always assumes eighths.
    meter = re.search(r"^M:\s*(\d+)/(\d+)", tune.partition("\nK:")[0], re.MULTILINE)
    return tune.replace("\n", "\nL:1/16\n", 1) if meter and 4 * int(meter[1]) < 3 * int(meter[2]) else tune


def _accidentals_reach(tune: str) -> str:
    """Within the bar: `octave`, as in staff notation; `pitch`, in all octaves, as ABC 2 lays down; or `not`."""
    if stated := re.findall(r"^(?:%%|I:)propagate-accidentals\s+(\w+)", tune, re.MULTILINE):
        return stated[-1]
    if "%%MIDI nobarlines" in tune:
        return "not"
    return "pitch" if re.search(r"^%abc-2", tune, re.MULTILINE) else "octave"


def _drop_empty_bars(document: Element) -> None:
    """Two bar lines in a row take no time in ABC, and a whole bar in MusicXML."""
    for part in document.findall("part"):
        kept: list[Element] = []
        signs: list[Element] = []
        for measure in part:
            measure[:0], signs = signs, []
            if measure.find("note/duration") is None:
                signs = list(measure)
            else:
                kept.append(measure)
        part[:] = kept


def _with_implied_bars(bars: list[Bar]) -> list[Bar]:
    """Bar lines are often left out at the end of a line, as they are throughout the Essen songs."""
    found: list[Bar] = []
    for bar in bars:
        full = quarters_in(bar.meter)
        count = math.ceil(bar.length / full - SAME_TIME) if len(found) < MAX_IMPLIED_BARS else 1
        found += [
            bar._replace(start=bar.start + index * full, length=min(full, bar.length - index * full))
            for index in range(min(count, MAX_IMPLIED_BARS))
        ]
    return found


def _numbered(bars: list[Bar]) -> list[Bar]:
    upbeat = len(bars) > 1 and bars[0].length < quarters_in(bars[0].meter) - SAME_TIME
    return [bar._replace(number=number) for number, bar in enumerate(bars, 0 if upbeat else 1)]
