"""POP909, its corrected edition POP909-CL, and the McGill Billboard chord annotations."""

import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np

from listener.theory import MAJOR_SCALE, PLAIN_CHORDS, chord_of, nearest_chord, pitch_class
from streams import files
from streams.files import timeline
from trained.corpora import Split, rated_chords, split_of
from trained.corpora.annotated import UNKNOWN, Annotated, spans

# Harte's shorthands, as the degrees that they add to the root.
BILLBOARD_QUALITIES = {
    **{"1": "", "5": "5", "maj": "3 5", "min": "b3 5", "dim": "b3 b5", "aug": "3 #5", "sus4": "4 5", "sus2": "2 5"},
    **{"7": "3 5 b7", "9": "3 5 b7 9", "11": "3 5 b7 9 11", "13": "3 5 b7 9 13", "maj6": "3 5 6", "min6": "b3 5 6"},
    **{"maj7": "3 5 7", "maj9": "3 5 7 9", "maj11": "3 5 7 9 11", "maj13": "3 5 7 9 13", "minmaj7": "b3 5 7"},
    **{"min7": "b3 5 b7", "min9": "b3 5 b7 9", "min11": "b3 5 b7 9 11", "min13": "b3 5 b7 9 13"},
    **{"hdim7": "b3 b5 b7", "dim7": "b3 b5 6"},
}


def pop909_paths(data: Path, split: Split) -> list[Path]:
    return [path for path in sorted(data.glob("pop909/POP909/*/*.mid")) if split_of(int(path.stem)) == split]


def pop909(path: Path) -> Annotated:
    """A performance, with its melody track marked and its machine-extracted beats."""
    piece = files.read(path)[0]
    song = Annotated(piece, piece.notes["part"] == piece.parts.index("MELODY")).bare()
    rows = np.loadtxt(path.with_name("beat_midi.txt"), ndmin=2)
    downbeats = np.flatnonzero(rows[:, 2])
    song.beats = np.array(
        [
            (rows[beat, 0], rows[beat, 0], beat - first + 1, last - first, 0)
            for first, last in itertools.pairwise(downbeats)
            for beat in range(first, last)
        ],
        timeline.BEAT,
    )
    return song


def pop909_cl_paths(data: Path, split: Split) -> list[Path]:
    paths = sorted(data.glob("pop909_cl/POP909_processed/*.mid"))
    return [path for path in paths if split_of(int(path.stem.strip())) == split and len(files.read(path)[0].parts) == 3]


def pop909_cl(path: Path) -> Annotated:
    """The last track holds the chord labels, and is taken out of the music."""
    piece, midi = files.read(path)[0], mido.MidiFile(path)
    labels = piece.notes["part"] == len(piece.parts) - 1
    chords: dict[float, int] = {}
    for start, together in itertools.groupby(piece.notes[labels].tolist(), key=lambda note: note[0]):
        notes = list(together)
        chords |= {start: chord_of([note[2] for note in notes], PLAIN_CHORDS), notes[0][1]: UNKNOWN}
    ticks = itertools.accumulate(message.time for message in midi.tracks[0])
    keys = [
        (tick / midi.ticks_per_beat, pitch_class(message.key.rstrip("m")) + 12 * message.key.endswith("m"))
        for tick, message in zip(ticks, midi.tracks[0], strict=True)
        if message.type == "key_signature"
    ]
    song = Annotated(piece, keys=spans(keys), chords=spans(chords.items())).only(~labels)
    song.beats = timeline.beats(song.piece)
    return song


class Sheet(NamedTuple):
    """A song's chords, a row for each beat: chord, key, position and beats per bar."""

    number: int
    title: str
    beats: np.ndarray
    coloured: np.ndarray
    """Each beat's chord as its pitches are heard, with ninths and the like."""
    bass: np.ndarray
    """Each beat's pitch class."""


def billboard(data: Path) -> list[Sheet]:
    """Each song once, although it may have charted several times."""
    sheets: dict[str, Sheet] = {}
    for path in sorted(data.glob("mcgill_billboard/**/SalamiFiles/*.txt")):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        title = rated_chords.title_letters(
            next(line for line in lines if line.startswith("# title:")).partition(":")[2]
        )
        beats = np.array(list(_billboard_beats(lines)))
        if len(beats) > 16:
            # The annotations give a tonic but no mode: the commoner tonic triad decides.
            on_tonic = beats[(beats[:, 0] % 12 == beats[:, 1]) & (beats[:, 0] >= 0), 0] // 12
            beats[:, 1] += 12 * (2 * np.isin(on_tonic, (1, 6)).sum() > len(on_tonic))
            sheets.setdefault(title, Sheet(int(path.stem), title, beats[:, :4], *beats[:, 4:].T))
    return list(sheets.values())


def _semitones(degree: str) -> int:
    return MAJOR_SCALE[(int(degree.lstrip("#b")) - 1) % 7] + degree.count("#") - degree.count("b")


@functools.cache
def _billboard_chord(label: str) -> tuple[int, int, int]:
    """The plain chord on the annotated root; the chord, colour and all, that its pitches are heard as; and the bass."""
    match = re.match(r"([A-G][#b]?):(\w*)(?:\((.*)\))?(?:/(\S+))?", label)
    if not match:
        return UNKNOWN, UNKNOWN, UNKNOWN
    root, degrees = pitch_class(match[1]), ["1", *BILLBOARD_QUALITIES.get(match[2], "3 5").split()]
    pitches = [root + 24 + _semitones(degree) for degree in degrees]
    added = [root + 24 + _semitones(degree) for degree in re.findall(r"[#b]*\d+", match[3] or "")]
    bass = root + _semitones(match[4] or "1")
    return nearest_chord(pitches, root), chord_of([bass, *pitches, *added]), bass % 12


def _billboard_beats(lines: list[str]) -> Iterator[tuple[int, ...]]:
    tonic, usual_meter, chord = 0, 4, (UNKNOWN, UNKNOWN, UNKNOWN)
    for line in lines:
        if line.startswith("# tonic:"):
            tonic = pitch_class(line.split()[-1])
        elif line.startswith("# metre:"):
            usual_meter = int(re.findall(r"\d+", line)[0])
        repeats = re.search(r"\|\s*x(\d+)", line)
        for bar in line.split("|")[1:-1] * (int(repeats[1]) if repeats else 1):
            own_meter = re.match(r"\s*\((\d+)/\d+\)", bar)
            count = int(timeline.pulses(np.array(int(own_meter[1]) if own_meter else usual_meter)))
            labels = bar.split()[bool(own_meter) :]
            heard = [chord := chord if label == "." else _billboard_chord(label) for label in labels]
            for beat in range(count if heard else 0):
                plain, coloured, bass = heard[beat * len(heard) // count]
                yield plain, tonic, beat + 1, count, coloured, bass


def billboard_split(data: Path, split: Split) -> list[Sheet]:
    """Without the songs that Harrison and Pearce's listeners rated."""
    rated = {stimulus.title for stimulus in rated_chords.stimuli(data)}
    return [sheet for sheet in billboard(data) if sheet.title not in rated and split_of(sheet.title) == split]
