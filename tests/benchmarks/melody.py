"""Melody prediction from bare MIDI, through `train` and `analyze`: python -m tests.benchmarks.melody IDYOM_DIR DATA [PART...]

The parts are chorales, twins, sets, pop, styles, human and calibration.
"""

import csv
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit
from scipy.sparse.csgraph import connected_components

from listener.ppm.style import Style
from listener.ppm.system import System
from streams import files
from streams.files.midi_writer import write_midi
from streams.files.piece import TEMPO, table
from tests.benchmarks.analysis import analyze, analyze_files
from tests.benchmarks.idyom import CLIVE
from tests.harness import command, played
from trained.corpora import classical, pop, styles
from trained.corpora.melodies import melodies_of, read_set
from trained.store import catalogue
from trained.studies.evaluation import alphabets_of, cross_validate, folds_of, mean_ic, score

MONO = ("--texture", "mono", "--beat", "track")
SECONDS_PER_TICK = 0.6 / 24
TWIN_SIMILARITY = 0.6


def bits(results):
    return [frame["ic"] for frames in results for frame in frames if frame["type"] == "note"]


def write_melody(path, melody, chance=None):
    """From time 0 at 100 beats a minute, with no key or bars. With `chance`: transposed, at another tempo, and jittered."""
    shift, pace, jitter = (int(chance.integers(-6, 7)), 2 ** chance.uniform(-0.7, 0.7), 0.015) if chance else (0, 1, 0)
    seconds, first = SECONDS_PER_TICK * pace, melody.tones[0].onset
    notes = [
        (
            abs(seconds * (tone.onset - first) + (chance.normal(0, jitter) if chance else 0)),
            0.9 * seconds * tone.dur,
            tone.cpitch + shift,
        )
        for tone in melody.tones
    ]
    with path.open("wb") as out:
        write_midi(out, played(notes))
    return path


def cross_validated(melodies, folds, disturbed=False):
    """Bits a note; and the same for test melodies that are transposed and played loosely at other tempos."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        paths = [write_melody(Path(folder) / f"{index}.mid", melody) for index, melody in enumerate(melodies)]
        loose = [
            write_melody(Path(folder) / f"loose-{index}.mid", melody, np.random.default_rng(index))
            for index, melody in enumerate(melodies)
        ]

        def fold(number):
            model, start = Path(folder) / f"{number}.model", time.perf_counter()
            command(
                "train",
                *(path for path, own in zip(paths, folds, strict=True) if own != number),
                "-o",
                model,
                check=True,
            )
            spent, tested = time.perf_counter() - start, np.flatnonzero(np.array(folds) == number)
            versions = [paths, loose] if disturbed else [paths]
            return spent, [
                bits(analyze_files([version[index] for index in tested], "--model", model, "--types", "note", *MONO))
                for version in versions
            ]

        spent, results = zip(*pool.map(fold, range(10)), strict=True)
    joined = [np.concatenate(version) for version in zip(*results, strict=True)]
    assert len(joined[0]) == sum(len(melody.tones) for melody in melodies)
    return [version.mean() for version in joined], max(spent)


def compare(name, melodies, folds, disturbed=False):
    (ours, *loose), spent = cross_validated(melodies, folds, disturbed)
    clive = mean_ic(cross_validate(System(CLIVE), melodies, folds))
    extra = f"; {loose[0]:.3f} transposed and loosely played" if loose else ""
    print(f"{name:24} {ours:.3f} bits; Clive {clive:.3f}; slowest train {spent:.0f} s{extra}", flush=True)
    return ours, clive


@njit
def edit_similarity(one, other):
    least = len(one) + len(other)
    for shift in range(-12, 13):
        row = np.arange(len(other) + 1)
        for pitch in one:
            diagonal, row[0] = row[0], row[0] + 1
            for place in range(len(other)):
                diagonal, row[place + 1] = (
                    row[place + 1],
                    min(diagonal + (pitch + shift != other[place]), row[place] + 1, row[place + 1] + 1),
                )
        least = min(least, row[-1])
    return 1 - least / max(len(one), len(other))


def twin_folds(melodies):
    tunes = [np.array([tone.cpitch for tone in melody.tones]) for melody in melodies]
    twins = np.array(
        [
            [row < column and edit_similarity(one, other) >= TWIN_SIMILARITY for column, other in enumerate(tunes)]
            for row, one in enumerate(tunes)
        ]
    )
    families = connected_components(twins, directed=False)[1]
    return (np.unique(families, return_index=True)[1][families] % 10).tolist()


def pop_melodies(data, split):
    return [song.only(song.melody) for song in map(pop.pop909, pop.pop909_paths(data, split))]


def quantised(song):
    """Clive needs written durations, so it is given the annotated beats and a grid of sixteenths and triplets."""
    notes, beats = song.piece.notes.copy(), song.beats["time"]
    for column in ("start", "end"):
        ticks = 24 * np.interp(notes[column], beats, np.arange(len(beats)))
        sixteenths, triplets = 6 * np.rint(ticks / 6), 8 * np.rint(ticks / 8)
        notes[column] = np.where(np.abs(ticks - triplets) < np.abs(ticks - sixteenths) - 1, triplets, sixteenths) / 24
    notes["end"] = np.clip(notes["end"], notes["start"] + 0.25, np.append(notes["start"][1:], np.inf))
    return melodies_of(type(song.piece)(**vars(song.piece) | {"notes": notes, "tempos": table([], TEMPO)}))[0]


def unseen_pop(data):
    test = pop_melodies(data, "test")
    results = {
        name: analyze([song.piece for song in test], "--model", name, "--types", "note", *MONO)
        for name in ("default", "idyom")
    }
    scores = map(classical.score, classical.lieder_paths(data, "train"))
    training = [melodies_of(song.only(song.melody).piece)[0] for song in scores] + list(
        map(quantised, pop_melodies(data, "train"))
    )
    tested = list(map(quantised, test))
    # Rare durations are capped, since each distinct one widens every alphabet.
    for melody in training + tested:
        melody.tones[:] = [tone._replace(dur=min(tone.dur, 96)) for tone in melody.tones]
    style = Style.of(System(CLIVE), alphabets_of(training + tested), [melody.tones for melody in training])
    clive = mean_ic(row for melody in tested for row in score(style, [melody]))
    print(
        f"Unseen POP909 melodies   {np.mean(bits(results['default'])):.3f} bits; Clive {clive:.3f}; --model idyom {np.mean(bits(results['idyom'])):.3f}"
    )
    for name, found in results.items():
        print(f"  ic_time with {name}: {np.mean([frame['ic_time'] for frames in found for frame in frames]):.3f} bits")


def unseen_styles(data):
    for style in ("jazz", "irish", "hymns", "lead sheets"):
        tunes = [tune.bare().piece for tune in styles.tunes(data, style, "test")]
        names = ["default", *([style] if style in catalogue.shipped_names() else [])]
        results = (np.mean(bits(analyze(tunes, "--model", name, "--types", "note", *MONO))) for name in names)
        print(
            f"Unseen {style}, {len(tunes)} tunes:", "; ".join(map("{} {:.3f} bits".format, names, results)), flush=True
        )


def human(data):
    folder = data / "human_expectation" / "melody"
    with (folder / "human" / "cuddy_lunney.csv").open() as cuddy, (folder / "human" / "manzara.csv").open() as manzara:
        rated, guessed = list(csv.DictReader(cuddy)), list(csv.DictReader(manzara))
    paths = sorted(folder.glob("stimuli/cuddy_lunney/*.mid"))
    last = {
        path.stem: frames[-1]["pitch"]
        for path, frames in zip(paths, analyze_files(paths, "--types", "expect", *MONO), strict=True)
    }
    centre = files.read(paths[0])[0].notes["pitch"][-1]
    logs = [
        np.log(last[f"{row['Interval_Type']}_{row['Direction']}"][centre + int(row["Continuation_Tone"]) - 13])
        for row in rated
    ]
    print(
        f"Cuddy and Lunney         r = {np.corrcoef(logs, [float(row['Trained_M']) + float(row['Untrained_M']) for row in rated])[0, 1]:.3f}"
    )
    ours = bits(
        analyze_files(
            [folder / "stimuli" / "manzara" / name for name in ("long.mid", "short.mid")], "--types", "note", *MONO
        )
    )
    print(
        f"Manzara                  r = {np.corrcoef(ours, [float(row['human_bits_pdf_vector']) for row in guessed])[0, 1]:.3f}"
    )


def calibration(data):
    given, happened, ranks = [], [], []
    for frames in analyze([song.piece for song in pop_melodies(data, "test")], "--types", "note,expect", *MONO):
        for frame in frames:
            if frame["type"] == "expect":
                expected = frame["pitch"]
            else:
                (
                    given.append(expected),
                    happened.append(np.arange(128) == frame["pitch"]),
                    ranks.append(frame["surprise"]),
                )
    given, happened = np.array(given), np.array(happened)
    for low, high in ((0.005, 0.02), (0.03, 0.07), (0.15, 0.25), (0.4, 0.6), (0.7, 0.9), (0.9, 1)):
        band = (given > low) & (given <= high)
        print(f"Pitches given {given[band].mean():5.1%} happen {happened[band].mean():5.1%} of the time")
    print(f"surprise is over 0.95 on {np.mean(np.array(ranks) > 0.95):.1%} of notes")


def main(folder, data, *parts):
    sets, data = {path.stem: read_set(path) for path in sorted(Path(folder).glob("melodies/*.jsonl"))}, Path(data)
    shipped = {"pop": unseen_pop, "styles": unseen_styles, "human": human, "calibration": calibration}
    parts = parts or ("chorales", "twins", "sets", *shipped)
    kept_out = styles.measured_tunes(data)
    assert all(kept_out.has_twin_of([tone.cpitch for tone in melody.tones]) for melody in sets["chorales"])
    figures = [
        compare(name, melodies, folds_of(melodies, 10), name == "chorales")
        for name, melodies in sets.items()
        if "sets" in parts or name in parts
    ]
    if "sets" in parts:
        print("{:24} {:.3f} bits; Clive {:.3f}".format("Mean of the eight sets", *np.mean(figures, axis=0)))
    if "twins" in parts:
        compare("chorales, twins together", sets["chorales"], twin_folds(sets["chorales"]))
    for name, part in shipped.items():
        if name in parts:
            part(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
