"""The Jordan nets on unseen music: python -m tests.benchmarks.harmony DATA [validation]"""

import itertools
import sys
from pathlib import Path

import numpy as np

from listener import Beat, Chord
from listener.spelling import C_MAJOR, chord_symbol
from listener.theory import CHORD_TONES
from streams import files
from streams.files.timeline import timeline
from tests.harness import heard
from trained.corpora import classical, pop
from trained.corpora.annotated import Annotated, label_at

MODELS = ("default", "berger-gang")


def stated(song):
    """The annotated chords and beats as `/chord` and `/beat` events."""
    timed = []
    for beat, chord in zip(song.beats.tolist(), label_at(song.chords, song.beats["time"]).tolist(), strict=True):
        timed += [
            (beat[1], Beat(beat[2], beat[3])),
            (beat[1], Chord(name=chord_symbol(chord, C_MAJOR)) if chord >= 0 else Chord()),
        ]
    return timed


def errors(song, timed):
    """Each scored beat's DRE for the two nets and two baselines, and whether the harmony changes on it."""
    beats = heard(timed, "beat", MODELS, texture="mono", new_piece_after=1000)
    at = {name: {round(beat.time, 4): beat for beat in beats if beat.listener == name} for name in MODELS}
    labels, times, rows = label_at(song.chords, song.beats["time"]), song.beats["time"].round(6).tolist(), []
    for index in range(1, len(times)):
        now, before = round(times[index], 4), round(times[index - 1], 4)
        if min(labels[index - 1 : index + 1]) >= 0 and now in at["default"] and before in at["default"]:
            guesses = [
                *(at[name][now].expected for name in MODELS),
                at["default"][before].heard,
                CHORD_TONES[labels[index - 1]],
            ]
            rows.append(
                [
                    *((np.array(guesses) - CHORD_TONES[labels[index]]) ** 2).sum(axis=1),
                    labels[index] != labels[index - 1],
                ]
            )
    return np.array(rows).reshape(-1, 5)


def report(name, songs):
    for source, events in (("notes", lambda song: song.events(with_beats=True)), ("chords", stated)):
        pieces = [rows for song in songs if len(rows := errors(song, events(song)))]
        for label, chosen in (
            ("all beats", pieces),
            ("changes", [rows[rows[:, 4] > 0] for rows in pieces if rows[:, 4].any()]),
        ):
            ours, paper, repeat, oracle, _ = np.mean([rows.mean(axis=0) for rows in chosen], axis=0)
            others = {"paper's": paper, "last heard beat": repeat, "last annotated beat": oracle}
            print(
                f"{name:13}from {source:7}{label:10} {ours:.3f};",
                "; ".join(f"{key} {value:.3f} ({ours / value - 1:+.0%})" for key, value in others.items()),
                flush=True,
            )


def haydn(path):
    said = heard(timeline(files.read(path)[0]), beat="track")
    beats = sorted(
        (frame for frame in said if frame.type == "beat" and 2 <= frame.time <= 7.3), key=lambda beat: -beat.dre
    )
    return beats, [frame.time for frame in said if frame.type == "silence" and frame.time < 9]


def haydn_disturbed(path, copies=100):
    """In how many copies, each with its own rubato, chord spread and dynamics, the peak and the silence are right."""
    chance, peaks, silences = np.random.default_rng(1), 0, 0
    whole, written = Annotated(files.read(path)[0]).bare(), np.arange(0, 300, 0.4)
    for _ in range(copies):
        warped = np.cumsum([0, *(0.4 * np.exp(chance.normal(0, 0.1) + chance.normal(0, 0.06, len(written) - 1)))])
        song = whole.only(whole.piece.notes["start"] < 10).warped(written, warped)
        notes = song.piece.notes
        late = chance.normal(0, 0.01, len(notes))
        notes["start"], notes["end"] = notes["start"] + late, notes["end"] + late
        notes["velocity"] = (notes["velocity"] + chance.normal(0, 6, len(notes))).clip(5, 127)
        first, shock, last = np.interp([2, 6.65, 7.3], written, warped)
        timed = itertools.takewhile(lambda event: event[0] < 14, timeline(song.only(np.argsort(notes["start"])).piece))
        said = heard(timed, beat="track")
        beats = [frame for frame in said if frame.type == "beat" and first <= frame.time <= last]
        peaks += max(beats, key=lambda beat: beat.dre).time > shock
        quiet = np.array([frame.time - last for frame in said if frame.type == "silence"])
        silences += np.sum(quiet < 0) <= 1 and np.any((quiet > 0) & (quiet < 1.5))
    print(f"Of {copies} disturbed copies, B major is the peak in {peaks} and the silence is right in {silences}")


def main(data, split="test"):
    data = Path(data)
    corpora = {
        "When in Rome": map(classical.analysed, classical.analysis_paths(data, split)),
        "POP909-CL": map(pop.pop909_cl, pop.pop909_cl_paths(data, split)),
    }
    for name, songs in (
        corpora | ({"Mozart": map(classical.mozart, classical.mozart_paths(data))} if split == "test" else {})
    ).items():
        report(name, [song.bare() for song in songs])
    if split == "test":
        concert = next(data.glob("haydn_test_pieces/hob*/*.mid"))
        beats, silences = haydn(concert)
        print(
            "Haydn, highest DRE from 2 s to 7.3 s:",
            ", ".join(f"{beat.dre:.2f} at {beat.time:.2f} s" for beat in beats[:3]),
            "; silences at",
            np.round(silences, 2),
        )
        haydn_disturbed(concert)


if __name__ == "__main__":
    main(*sys.argv[1:])
