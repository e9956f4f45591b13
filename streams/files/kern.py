"""Humdrum kern. converter21's port of humlib follows the spines, and gives each token its time, length and pitch."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from converter21.humdrum import Convert, HumdrumFileBase, HumdrumFileStructure
from music21.humdrum.instruments import HumdrumInstrumentException, fromHumdrumInstrument
from music21.key import Key
from music21.tempo import MetronomeMark

from listener.errors import InputError, counted
from streams.files.notation import VELOCITIES, Bar, Head, Score, sounds
from streams.files.piece import ACCENT, FERMATA, LYRIC, STACCATO

MARKS = {";": FERMATA, "'": STACCATO, "`": STACCATO, "^": ACCENT}
COMMENT = "!!"
WORDS = ("**text", "**silbe")
TEMPO = re.compile(r"\*MM((?P<number>\d+(\.\d+)?)|\[?(?P<words>[^]]+))")
METER = re.compile(r"\*M([1-9]\d?)/(\d{1,3})(?:%([1-9]))?")
KEY = re.compile(r"\*([A-Ga-g][#-]?):")


def read(lines: list[str]) -> list[Score]:
    """Files may be joined end to end, and people type a title above the header."""
    numbered = [(number, line) for number, line in enumerate(lines) if line and not line.startswith(COMMENT)]
    starts = [
        number
        for (_, before), (number, line) in itertools.pairwise([(0, ""), *numbered])
        if line.startswith("**") and "**kern" in line and "*+" not in before
    ]
    if not starts:
        raise InputError("it has no **kern line")
    return [_score(_spined(lines[start:stop]), start) for start, stop in itertools.pairwise([*starts, len(lines)])]


def _spined(lines: list[str]) -> list[str]:
    """Without any prose after the spines end. The other lines keep their numbers, for messages."""
    ends = [index + 1 for index, line in enumerate(lines) if set(line.split()) == {"*-"}]
    if ends and not any(re.match(r"\*-|\d+\.*[A-Ga-g]+\b", line) for line in lines[ends[-1] :]):
        lines = lines[: ends[-1]]
    return [line if line and not line.startswith(COMMENT) else COMMENT for line in lines]


def _score(lines: list[str], lines_before: int) -> Score:
    if " **" in lines[0]:
        raise InputError("its spines are separated by spaces, where kern needs tabs")
    score = Score()
    humdrum = _parsed(lines, lenient=False)
    if not humdrum.isValid:
        fault = " ".join(_parsed([COMMENT] * lines_before + lines, lenient=False).parseError.split())
        humdrum = _parsed(lines, lenient=True)
        if not humdrum.isValid:
            raise InputError(f"not a readable kern score ({fault})")
        score.warnings.append(f"its spines do not agree, so notes may be lost or out of time ({fault})")
    _Reader(humdrum, score).read()
    return score


def _parsed(lines: list[str], lenient: bool) -> Any:
    humdrum = HumdrumFileStructure(acceptSyntaxErrors=lenient)
    if HumdrumFileBase.readString(humdrum, "\n".join(lines)):
        data = (token for line in humdrum.lines() if line.isData for token in line.tokens())
        _mend_lengths([token for token in data if token.isKern and token.text != "."])
        humdrum.analyzeStructure()
    return humdrum


def _mend_lengths(tokens: list[Any]) -> None:
    if not any(re.search(r"\d", token.text) for token in tokens):  # Chant may be written as pitches alone.
        for token in tokens:
            token.text = "4" + token.text
    for token in tokens:
        if "Q" in token.text or "q" in token.text:
            # humlib does not know that a gruppetto takes no time, and gives none to a chord with one grace note.
            notes = token.text.replace("Q", "q").split()
            token.text = " ".join([note for note in notes if "q" not in note and re.search(r"\d", note)] or notes)


class _Reader:
    def __init__(self, humdrum: Any, score: Score) -> None:
        self._humdrum, self._score = humdrum, score
        # Spines run from the lowest staff to the highest; parts run from the top down.
        tracks = [start.track for start in humdrum.spineStartListOfType(["**kern"])][::-1]
        self._part_of = {track: part for part, track in enumerate(tracks)}
        self._staves: dict[int, set[int]] = {}
        self._drums: set[int] = set()
        self._bar = Bar(0.0, 0.0, 0, (4, 4), 0)
        self._has_signature = False
        self._unread: list[str] = []
        self._drum_notes = 0
        score.parts = [""] * len(tracks)

    def read(self) -> None:
        for line in self._humdrum.lines():
            start = float(line.durationFromStart)
            if line.isData:
                self._data(line, start)
            elif line.isBarline:
                self._close_bar(start, line.barlineNumber)
            elif line.isInterpretation:
                for token in line.tokens():
                    self._interpretation(token, start)
        self._close_bar(max((head.end for head in self._score.heads), default=0.0), -1)
        self._warn()

    def _data(self, line: Any, start: float) -> None:
        tokens = [token for token in line.tokens() if token.text != "."]
        sung = {part for token in tokens if token.dataType.text in WORDS for part in self._parts_served(token)}
        for token in tokens:
            if token.isKern:
                part = self._part_of[token.track]
                self._score.heads += self._heads(token, start, part, LYRIC if part in sung else 0)
            elif token.isDataType("**dynam") and (dynamic := token.text.strip("<>()[] ")) in VELOCITIES:
                for part in self._parts_served(token):
                    self._score.dynamics[part].append((start, VELOCITIES[dynamic]))

    def _parts_served(self, token: Any) -> list[int]:
        """Words and dynamics belong to the staves that their spine names, or else to the nearest on its left."""
        staves = self._staves.get(token.track, set())
        named = [part for track, part in self._part_of.items() if staves & self._staves.get(track, set())]
        return named or [part for track, part in self._part_of.items() if track < token.track][:1]

    def _heads(self, token: Any, start: float, part: int, marks: int) -> Iterator[Head]:
        marks |= sum({mark for sign, mark in MARKS.items() if sign in token.text})
        for note in token.text.split():
            if "q" in note or "r" in note:
                continue
            # The later notes of a chord need not repeat its length.
            length = float(Convert.recipToDuration(note) or token.duration)
            if "R" in note or part in self._drums:
                self._drum_notes += 1
            elif length > 0 and len(set(re.findall("[A-Ga-g]", note))) == 1:
                pitch = Convert.kernToMidiNoteNumber(note)
                yield Head(
                    start, start + length, pitch, part, marks, "]" in note or "_" in note, "[" in note or "_" in note
                )
            else:
                self._unread.append(note)

    def _interpretation(self, token: Any, start: float) -> None:
        if token.isStaffInterpretation:
            self._staves[token.track] = set(token.staffNums)
        elif tempo := TEMPO.match(token.text):
            per_minute = tempo["number"] or MetronomeMark(text=tempo["words"]).number
            self._score.tempos.append((start, float(per_minute or 0)))
        elif token.isKern:
            self._name(token, self._part_of[token.track])
            self._signature(token, self._part_of[token.track])

    def _name(self, token: Any, part: int) -> None:
        if token.isInstrumentName:
            self._score.parts[part] = token.instrumentName
        elif token.isInstrumentCode and not self._score.parts[part]:
            try:
                self._score.parts[part] = fromHumdrumInstrument(token.instrumentCode).instrumentName
            except HumdrumInstrumentException:
                self._score.parts[part] = token.instrumentCode

    def _signature(self, token: Any, part: int) -> None:
        """The top part's meter and key stand for the score's."""
        if token.text.startswith("*clef"):
            (self._drums.add if token.text.startswith("*clefX") else self._drums.discard)(part)
        elif part:
            return
        elif meter := METER.match(token.text):
            self._bar = self._bar._replace(meter=_meter(*meter.groups()))
        elif token.isKeySignature:
            self._bar = self._bar._replace(sharps=token.text.count("#") - token.text.count("-"))
            self._has_signature = True
        elif named := KEY.match(token.text):
            self._key(Key(named[1]))

    def _key(self, key: Any) -> None:
        if self._score.tonic is None:
            self._score.tonic, self._score.minor = key.tonic.pitchClass, key.mode == "minor"
        if not self._has_signature:
            self._bar = self._bar._replace(sharps=key.sharps)

    def _close_bar(self, end: float, next_number: int) -> None:
        if end > self._bar.start:
            if not self._score.bars and not self._bar.number:  # No bar line opens the piece.
                self._bar = self._bar._replace(number=max(next_number - 1, 0))
            self._score.bars.append(self._bar._replace(length=end - self._bar.start))
        self._bar = self._bar._replace(start=end, number=next_number if next_number >= 0 else self._bar.number)

    def _warn(self) -> None:
        heads, warnings = self._score.heads, self._score.warnings
        if self._drum_notes:
            warnings.append(f"left out {counted(self._drum_notes, 'drum note')}")
        if self._unread:
            examples = " ".join(list(dict.fromkeys(self._unread))[:3])
            warnings.append(f"left out {counted(len(self._unread), 'token')} with no clear pitch or length: {examples}")
        struck = sounds(heads)
        if loose := sum(sound.tied_back for sound in struck):
            warnings.append(f"struck {counted(loose, 'tied note')} anew, since no tie leads there")
        if unclosed := sum(not head.tied_back for head in heads) - len(struck) + loose:
            warnings.append(f"joined {counted(unclosed, 'note')} to a tie that is not closed")


def _meter(beats: str, unit: str, stretch: str | None) -> tuple[int, int]:
    """`0` is a breve and `00` a long; `3%2` is two thirds of a whole note."""
    if not int(unit):
        return int(beats) * 2 ** len(unit), 1
    return int(beats) * int(stretch or 1), int(unit)
