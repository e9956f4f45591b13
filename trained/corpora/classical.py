"""The OpenScore Lieder and quartets, When in Rome, the DCML Mozart sonatas and ASAP."""

import csv
import re
import warnings
from fractions import Fraction
from pathlib import Path

import numpy as np

from listener.theory import MAJOR_SCALE, nearest_chord, pitch_class
from streams import files
from streams.files import timeline
from streams.files.piece import BAR, CONTROL, LYRIC, NOTE, TEMPO, Piece, table
from trained.corpora import Split, score_cache, split_of
from trained.corpora.annotated import UNKNOWN, Annotated, spans
from trained.corpora.melodies import top_line

# When in Rome's own analyses. The rest were converted from other projects and keep their terms.
OWN_ANALYSTS = re.compile(
    r"^Analyst:(?!.*(Chen|DCML|Tymoczko|TAVERN)).*(Gotham|Working in Harmony|Reenan)", re.MULTILINE
)
NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
NATURAL_MINOR = (0, 2, 3, 5, 7, 8, 10)


def _song_split(path: Path) -> Split:
    """By composer and the start of the title, so that a song has one split in every corpus that holds it."""
    composer, _, title = path.parts[-4:-1]
    return split_of(
        composer.split(",")[0] + ("".join(filter(str.isalpha, title))[:6] or chr(97 + sum(map(ord, title)) % 26))
    )


def lieder_paths(data: Path, split: Split) -> list[Path]:
    return [path for path in sorted(data.glob("openscore_lieder/scores/**/*.mxl")) if _song_split(path) == split]


def quartet_paths(data: Path, split: Split) -> list[Path]:
    return [
        path
        for path in sorted(data.glob("openscore_quartets/scores/**/*.mxl"))
        if split_of(path.parts[-3] + path.parts[-2]) == split
    ]


def score(path: Path) -> Annotated:
    """The melody is the top line of the first part that has words, or else of the first part."""
    piece = score_cache.read(path)[0]
    notes = piece.notes
    sung = notes["part"][notes["marks"] & LYRIC > 0]
    part = sung.min() if len(sung) else notes["part"].min()
    melody = np.isin(notes, top_line(notes[notes["part"] == part]))
    return Annotated(piece, melody, timeline.beats(piece)).without_unisons()


def analysis_paths(data: Path, split: Split) -> list[Path]:
    return [
        path
        for path in sorted(data.glob("when_in_rome/Corpus/**/analysis.txt"))
        if path.with_name("score.mxl").exists()
        and "Piano_Sonatas" not in path.parts
        and OWN_ANALYSTS.search(path.read_text(encoding="utf-8"))
        and _song_split(path) == split
    ]


def analysed(path: Path) -> Annotated:
    from music21 import converter

    song = score(path.with_name("score.mxl"))
    bars = {int(bar["number"]): bar for bar in song.piece.bars[::-1]}
    with warnings.catch_warnings(action="ignore"):
        analysis = converter.parse(path, format="romantext", forceSource=True, storePickle=False)
    keys: dict[float, int] = {}
    chords: dict[float, int] = {}
    for measure in analysis.parts[0].getElementsByClass("Measure"):
        for numeral in measure.getElementsByClass("RomanNumeral") if measure.number in bars else ():
            if numeral.key is None:  # The analyst marked "no chord".
                continue
            start = float(bars[measure.number]["origin"] + measure.paddingLeft + numeral.offset)
            keys.setdefault(start, numeral.key.tonic.pitchClass + 12 * (numeral.key.mode == "minor"))
            chords.setdefault(start, nearest_chord(numeral.pitchClasses, numeral.root().pitchClass))
    song.keys, song.chords = spans(keys.items()), spans(chords.items())
    return song


def mozart_paths(data: Path) -> list[Path]:
    return sorted(data.glob("dcml_mozart/notes/*.tsv"))


def _dcml_rows(path: Path, kind: str) -> list[dict[str, str]]:
    """Rows outside first-time bars."""
    with (path.parents[1] / kind / path.name.replace("notes", kind)).open(encoding="utf-8") as source:
        return [row for row in csv.DictReader(source, delimiter="\t") if row["quarterbeats"]]


def _dcml_tonic(row: dict[str, str]) -> int:
    numeral = row["localkey"].split("/")[0]
    scale = NATURAL_MINOR if row["globalkey_is_minor"] == "1" else MAJOR_SCALE
    degree = scale[NUMERALS.index(numeral.lstrip("#b").upper())] + numeral.count("#") - numeral.count("b")
    return (pitch_class(row["globalkey"]) + degree) % 12


def mozart(path: Path) -> Annotated:
    """The tables give no tempo, so one is chosen that brings six onsets a second."""
    notes: list[list] = []
    latest: dict[int, list] = {}
    for row in _dcml_rows(path, "notes"):
        start, length, pitch = float(Fraction(row["quarterbeats"])), float(row["duration_qb"]), int(row["midi"])
        if row["tied"] in ("0", "-1") and pitch in latest:
            latest[pitch][1] = start + length
        elif length:
            latest[pitch] = [start, start + length, pitch, 70, 1, int(row["staff"]) - 1, 0]
            notes.append(latest[pitch])
    bars = []
    for row in _dcml_rows(path, "measures"):
        start = float(Fraction(row["quarterbeats"]))
        bars.append(
            (
                start,
                start - 4 * float(Fraction(row["mc_offset"])),
                int(row["mn"]),
                *map(int, row["timesig"].split("/")),
                0,
            )
        )
    keys, chords = [], []
    for row in _dcml_rows(path, "harmonies"):
        start, tonic = float(Fraction(row["quarterbeats"])), _dcml_tonic(row)
        keys.append((start, tonic + 12 * int(row["localkey_is_minor"])))
        if row["chord_tones"]:  # They are counted in fifths from the local tonic.
            chords.append(
                (
                    start,
                    nearest_chord(
                        [tonic + 7 * int(tone) for tone in row["chord_tones"].split(",")],
                        (tonic + 7 * int(row["root"])) % 12,
                    ),
                )
            )
        elif row["label"] == "@none":
            chords.append((start, UNKNOWN))
    pace = len({note[0] for note in notes}) / notes[-1][1] / 6
    piece = Piece(
        str(path),
        table(notes, NOTE),
        table(bars, BAR),
        table([(0, pace)], TEMPO),
        table([], CONTROL),
        ["right", "left"],
        True,
    )
    return Annotated(piece, None, timeline.beats(piece), spans(keys), spans(chords))


def asap_paths(data: Path, split: Split) -> list[Path]:
    """Nothing trains on ASAP. A third of its pieces are for choosing settings, and the rest for testing."""
    paths = [path for path in sorted(data.glob("asap_subset/**/*.mid")) if path.stem != "midi_score"]
    pieces = sorted({path.parent for path in paths})
    return [path for path in paths if (pieces.index(path.parent) % 3 == 0) == (split == "validation")]


def asap(path: Path) -> Annotated:
    song = Annotated(files.read(path)[0]).bare()
    rows = [
        line.split("\t")
        for line in path.with_name(f"{path.stem}_annotations.txt").read_text(encoding="utf-8").splitlines()
    ]
    song.beats = np.array(
        [(float(row[0]), float(row[0]), 1 if row[2].startswith("db") else 2, 0, 0) for row in rows], timeline.BEAT
    )
    return song
