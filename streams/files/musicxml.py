"""MusicXML, read by music21."""

import functools
import itertools
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from music21.converter import ArchiveManager
from music21.musicxml.xmlToM21 import MusicXMLImporter, PartParser

from listener.errors import InputError
from streams.files.musicxml_tidy import tidy
from streams.files.notation import MINOR_MODES, VELOCITIES, Bar, Head, Score, quarters_in
from streams.files.piece import ACCENT, FERMATA, LYRIC, STACCATO

MAX_UNPACKED_BYTES = 64 * 2**20
MARKS = {"Fermata": FERMATA, "Staccato": STACCATO, "Staccatissimo": STACCATO, "Accent": ACCENT, "StrongAccent": ACCENT}
ROUNDING_QUARTERS = 0.06
"""A bar that misses its meter by less than a sixty-fourth note holds tuplets that were rounded."""
TABLATURE_SHARE = 0.8
"""Of a tablature's notes, how many must be on another staff for it to be that staff's double."""


class _Importer(MusicXMLImporter):
    def xmlPartToPart(self, part: ElementTree.Element, entry: ElementTree.Element) -> Any:
        parser = PartParser(part, mxScorePart=entry, parent=self)
        # To learn whether the part is still sorted, music21 would measure all of it again for each bar.
        parser.stream.insert = functools.partial(parser.stream.insert, ignoreSort=True)
        parser.parse()
        del parser.stream.insert
        return parser.stream if parser.appendToScoreAfterParse else None


def document(path: Path) -> ElementTree.Element:
    if not zipfile.is_zipfile(path):
        return ElementTree.fromstring(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
    return ElementTree.fromstring(ArchiveManager(path).getData() or "")


def read(root: ElementTree.Element, bars_shared: bool = True) -> Score:
    """Each staff becomes a part. With `bars_shared`, the nth bars of all parts start together."""
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(f"not a MusicXML score (it opens with <{root.tag}>)")
    score = Score(warnings=tidy(root))
    importer = _Importer()
    importer.xmlRootToScore(root, importer.stream)
    staves = list(importer.stream.parts)
    for staff in staves:
        if staff.atSoundingPitch is False:
            staff.toSoundingPitch(inPlace=True)
    measures = [list(staff.getElementsByClass("Measure")) for staff in staves]
    bars = _bars(measures, bars_shared)
    for part, staff in enumerate(staves):
        score.parts.append(staff.partName)
        for measure, bar in zip(measures[part], bars[part], strict=True):
            _read_measure(measure, bar.start, part, score)
    if staves:
        score.bars = max(bars, key=len)
        if key := staves[0]["Key"].first():
            score.tonic, score.minor = key.tonic.pitchClass, key.mode in MINOR_MODES
    _drop_doubling_tablature(staves, score)
    return score


def _read_measure(measure: Any, bar_start: float, part: int, score: Score) -> None:
    for element in measure:
        start = bar_start + float(measure.elementOffset(element))
        if "NotRest" in element.classSet:
            score.heads += _heads(element, start, part)
        elif "Dynamic" in element.classSet and element.value in VELOCITIES:
            score.dynamics[part].append((start, VELOCITIES[element.value]))
        elif "MetronomeMark" in element.classSet and (element.number or element.numberSounding):
            score.tempos.append((start, element.getQuarterBPM()))


def _heads(element: Any, start: float, part: int) -> Iterator[Head]:
    marks = sum({MARKS.get(type(sign).__name__, 0) for sign in (*element.expressions, *element.articulations)})
    marks |= LYRIC if element.lyrics else 0
    for note in getattr(element, "notes", [element]):
        tie = note.tie.type if note.tie else None
        end = start + float(note.quarterLength)
        # `midi` folds a pitch that is out of range into it.
        pitch = note.pitch.midi if 0 <= note.pitch.ps <= 127 else round(note.pitch.ps)
        yield Head(start, end, pitch, part, marks, tie in ("stop", "continue"), tie in ("start", "continue"))


def _bars(staves: list[list[Any]], shared: bool) -> list[list[Bar]]:
    """Each staff's bars. music21 would place them staff by staff, and so let one faulty bar part them for good."""
    written = [list(_written_bars(measures)) for measures in staves]
    capacities = {tuple(quarters_in(bar.meter) for bar in bars) for bars in written}
    if not shared or len(capacities) > 1:  # Parts in different meters are barred apart.
        return [_placed(bars, [bar.length for bar in bars]) for bars in written]
    columns = zip(zip(*written, strict=True), zip(*staves, strict=True), strict=True)
    lengths = [_shared_length(bars, measures) for bars, measures in columns]
    return [_placed(bars, lengths) for bars in written]


def _shared_length(bars: Sequence[Bar], measures: Sequence[Any]) -> float:
    """The longest. Where the staves disagree, notes may stretch the bar past its meter, but rests may not."""
    longest, full = max(bar.length for bar in bars), quarters_in(bars[0].meter)
    if longest <= full or all(bar.length in (0, longest) for bar in bars):
        return longest
    return max(full, *(_length(measure, measure.notes, full) for measure in measures))


def _written_bars(measures: list[Any]) -> Iterator[Bar]:
    """Not yet placed. A bar whose length is only implied, by a whole-bar rest, has none."""
    meter, sharps = (4, 4), 0
    for measure in measures:
        timed = []
        for element in measure:
            if "KeySignature" in element.classSet:
                sharps = element.sharps or 0
            elif "TimeSignature" in element.classSet:
                meter = element.numerator, element.denominator
            elif "GeneralNote" in element.classSet and getattr(element, "fullMeasure", None) is not True:
                timed.append(element)
        yield Bar(0, _length(measure, timed, quarters_in(meter)), measure.number, meter, sharps)


def _length(measure: Any, timed: Iterable[Any], full: float) -> float:
    length = float(max((measure.elementOffset(element) + element.quarterLength for element in timed), default=0))
    return full if abs(length - full) < ROUNDING_QUARTERS else length


def _placed(bars: list[Bar], lengths: list[float]) -> list[Bar]:
    lengths = [length or quarters_in(bar.meter) for bar, length in zip(bars, lengths, strict=True)]
    starts = itertools.accumulate(lengths, initial=0.0)
    return [bar._replace(start=start, length=length) for bar, start, length in zip(bars, starts, lengths, strict=False)]


def _drop_doubling_tablature(staves: list[Any], score: Score) -> None:
    """Tablature that shows another staff's music is not a second player. Tablature that stands alone is."""
    tablatures = [part for part, staff in enumerate(staves) if staff["TabClef"].first()]
    for tablature, other in itertools.product(tablatures, set(range(len(staves))) - set(tablatures)):
        notated = {(round(head.start, 6), head.pitch) for head in score.heads if head.part == other}
        if _instrument(staves[tablature]) == _instrument(staves[other]):
            notated |= {(start, pitch - 12) for start, pitch in notated}  # A guitar is written an octave high.
        fretted = [head for head in score.heads if head.part == tablature]
        extra = [head for head in fretted if (round(head.start, 6), head.pitch) not in notated]
        if len(extra) <= (1 - TABLATURE_SHARE) * len(fretted):
            score.heads = [head for head in score.heads if head.part != tablature] + extra


def _instrument(staff: Any) -> str | int:
    """music21 calls the staves of one part `P1-Staff1`, `P1-Staff2` and so on."""
    return staff.id.rpartition("-Staff")[0] if "PartStaff" in staff.classSet else id(staff)
