"""MusicXML, kern and ABC, read through music21. Repeats are read once, as written; grace notes are left out."""

import bisect
import contextlib
import io
import itertools
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from listener.errors import InputError
from streams.files.piece import ACCENT, BAR, CONTROL, FERMATA, LYRIC, NOTE, STACCATO, TEMPO, Piece, table

FORMATS = {".mxl": "musicxml", ".musicxml": "musicxml", ".xml": "musicxml", ".krn": "humdrum", ".abc": "abc"}
HEADERS = {"humdrum": re.compile(r"\*\*"), "abc": re.compile(r"\s*([A-Za-z]:|%)")}
MAX_UNPACKED_BYTES = 64 * 2**20
VELOCITIES = {"ppp": 28, "pp": 38, "p": 50, "mp": 62, "mf": 74, "f": 88, "ff": 102, "fff": 114}
MARKS = {"Fermata": FERMATA, "Staccato": STACCATO, "Staccatissimo": STACCATO, "Accent": ACCENT, "StrongAccent": ACCENT}
PITCHED_CHANNELS = [channel for channel in range(1, 17) if channel != 10]


def read_scores(path: Path) -> list[Piece]:
    """Every piece in the file: an ABC file may hold a whole tune book."""
    from music21 import stream

    try:
        # music21 prints and warns about each sign it skips.
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            parsed = _parse(path)
            scores = list(parsed.scores) if isinstance(parsed, stream.Opus) else [parsed]
            return [_piece(str(path), score) for score in scores]
    except InputError:
        raise
    except Exception as error:  # Its parsers raise whatever their internals happen to hit.
        raise InputError(f"not a readable {FORMATS[path.suffix.lower()]} score ({error})") from error


def _parse(path: Path) -> Any:
    from music21 import converter

    notation = FORMATS[path.suffix.lower()]
    if notation != "musicxml":
        lines = (line.rstrip() for line in path.read_text(encoding="utf-8-sig", errors="replace").split("\n"))
        # People type a title above the header, and leave empty lines, which in ABC alone mean something.
        music = itertools.dropwhile(lambda line: not HEADERS[notation].match(line), lines)
        text = "\n".join(line for line in music if line or notation == "abc")
        if not text:
            raise InputError(f"it has no {'X: or K: line' if notation == 'abc' else '**kern line'}")
        return converter.parseData(text, format=notation)
    return converter.parseData(_musicxml(path), format=notation)


def _musicxml(path: Path) -> str:
    """Without metronome marks that leave a unit empty, which MuseScore writes and music21 cannot read."""
    from music21.converter import ArchiveManager

    packed = zipfile.is_zipfile(path)
    if packed:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
    score = ElementTree.fromstring(ArchiveManager(path).getData() or "" if packed else path.read_bytes())
    for direction in score.iter("direction-type"):
        direction[:] = [mark for mark in direction if all(unit.text for unit in mark.iter("beat-unit"))]
    return ElementTree.tostring(score, "unicode")


def _piece(name: str, score: Any) -> Piece:
    parts = list(score.parts) or [score]
    for part in parts:
        if part.atSoundingPitch is False:
            part.toSoundingPitch(inPlace=True)
    flat_parts = [part.flatten() for part in parts]
    tempos = [
        (float(mark.offset), 60 / quarters_per_minute)
        for flat in flat_parts
        for mark in flat.getElementsByClass("MetronomeMark")
        if (mark.number or mark.numberSounding) and (quarters_per_minute := mark.getQuarterBPM())
    ]
    key = flat_parts[0].getElementsByClass("Key").first()
    return Piece(
        name=name,
        notes=table([row for index, flat in enumerate(flat_parts) for row in _notes(flat, index)], NOTE),
        bars=table(_bars(parts[0]), BAR),
        tempos=table(tempos, TEMPO),
        controls=table([], CONTROL),
        parts=[getattr(part, "partName", None) or f"part {index + 1}" for index, part in enumerate(parts)],
        is_score=True,
        tonic=key.tonic.pitchClass if key else None,
        minor=bool(key and key.mode in ("minor", "aeolian", "dorian", "phrygian")),
    )


def _notes(flat: Any, part: int) -> list[list]:
    dynamics = [
        (float(d.offset), VELOCITIES[d.value]) for d in flat.getElementsByClass("Dynamic") if d.value in VELOCITIES
    ]
    channel = PITCHED_CHANNELS[part % len(PITCHED_CHANNELS)]
    rows: list[list] = []
    tied: dict[int, list] = {}
    for element in flat.notes:
        if not element.quarterLength or "Harmony" in element.classes:
            continue
        start = float(element.offset)
        end = start + float(element.quarterLength)
        in_force = bisect.bisect(dynamics, (start, 128))
        velocity = dynamics[in_force - 1][1] if in_force else VELOCITIES["mf"]
        marks = sum({MARKS.get(type(sign).__name__, 0) for sign in (*element.expressions, *element.articulations)})
        marks |= LYRIC if element.lyrics else 0
        for note in getattr(element, "notes", [element]):
            if not note.isNote:
                continue
            row = tied.pop(note.pitch.midi, None)
            if row and abs(row[1] - start) < 1e-6:
                row[1], row[6] = end, row[6] | marks
            else:
                row = [start, end, note.pitch.midi, velocity, channel, part, marks]
                rows.append(row)
            if note.tie and note.tie.type in ("start", "continue"):
                tied[note.pitch.midi] = row
    return rows


def _bars(part: Any) -> list[tuple]:
    rows = []
    meter, sharps, short_by = (4, 4), 0, 0.0
    for index, measure in enumerate(part.getElementsByClass("Measure")):
        if measure.timeSignature:
            meter = measure.timeSignature.numerator, measure.timeSignature.denominator
        if measure.keySignature:
            sharps = measure.keySignature.sharps or 0
        missing = max(0.0, 4 * meter[0] / meter[1] - float(measure.duration.quarterLength))
        # An upbeat opens the piece, or completes a bar that a repeat sign split.
        upbeat = index == 0 or (short_by > 0 and abs(short_by - float(measure.duration.quarterLength)) < 1e-6)
        start = float(measure.offset)
        rows.append((start, start - missing if upbeat else start, measure.number, *meter, sharps))
        short_by = 0.0 if upbeat else missing
    return rows
