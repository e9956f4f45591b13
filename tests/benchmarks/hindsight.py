"""The Jordan net with hindsight and without: python -m tests.benchmarks.hindsight DATA [validation]"""

import sys
import time
from pathlib import Path

import numpy as np

import trained
from listener import Settings, frames
from listener.deadlines import perform
from listener.harmony.beats import KEYS, Beats
from listener.hearing.ear import Ear
from listener.hearing.percepts import Pulse
from listener.theory import CHORD_TONES
from trained.corpora import classical
from trained.corpora.annotated import label_at

VALIDATION_SONATAS = ("K281", "K332")
JUST_AFTER_S = 0.001


def percepts_of(song, with_beats):
    ear = Ear(trained.load().hearing, Settings(texture="mono", new_piece_after=1000))
    return [percept for percept in perform(ear, song.events(with_beats)) if type(percept) in Beats.topics]


def told_the_key(song, percept):
    key = int(label_at(song.keys, percept.time + JUST_AFTER_S))
    return percept._replace(key=key, earlier_key=key) if type(percept) is Pulse and key >= 0 else percept


def answers(percepts, hindsight):
    mind = Beats("default", trained.load().jordan, Settings(hindsight=hindsight), frames.Stamps())
    return [frame for percept in percepts for frame in mind.answer(percept, 0.0) + mind.learn(percept, 0.0)]


def bars_from(song, times, bars):
    """The times that lie so many annotated bars later."""
    beats, counts = song.beats["time"], np.arange(len(song.beats))
    at = np.interp(times, beats, counts)
    return np.interp(at + bars * song.beats["per_bar"][at.astype(int)], counts, beats)


def errors(song, said):
    """For each beat: whether the key has just changed, its DRE, and its DRE against the annotated chord."""
    beats = [frame for frame in said if frame.type == "beat"]
    times = np.array([beat.time for beat in beats]) + JUST_AFTER_S
    changes = song.keys["start"][1:][np.diff(song.keys["label"]) != 0]
    soon = ((times[:, None] >= changes) & (times[:, None] < bars_from(song, changes, 2))).any(axis=1)
    labels = label_at(song.chords, times)
    annotated = ((np.array([beat.expected for beat in beats]) - CHORD_TONES[labels]) ** 2).sum(axis=1)
    return np.column_stack([soon, [beat.dre for beat in beats], np.where(labels >= 0, annotated, np.nan)])


def verdicts(song, said):
    """Each reading; whether the annotated key is another than a bar before the surprise; and whether it is the one named."""
    for frame in (frame for frame in said if frame.type == "hindsight"):
        times = np.append(bars_from(song, np.array([frame.since]), -1), frame.time)
        before, now = label_at(song.keys, times + JUST_AFTER_S)
        if min(before, now) >= 0:
            yield frame.reading, before != now, KEYS[now] == frame.key


def report_errors(songs, ways):
    tables = {way: np.concatenate(list(map(errors, songs, said))) for way, said in ways.items()}
    soon = tables["without"][:, 0] > 0
    for label, rows, column in (
        (f"{soon.sum()} beats in the two bars after a change of key", soon, 1),
        ("those, against the annotated chords", soon, 2),
        (f"all {len(soon)} beats", slice(None), 1),
    ):
        means = {way: np.nanmean(table[rows, column]) for way, table in tables.items()}
        told = "; ".join(f"{way} {mean:.3f} ({mean / means['without'] - 1:+.1%})" for way, mean in means.items())
        print(f"  DRE, {label}: {told}")


def report_verdicts(songs, said):
    found = [verdict for song, own in zip(songs, said, strict=True) for verdict in verdicts(song, own)]
    readings, changed, named = map(np.array, zip(*found, strict=True))
    moved = readings == "modulation"
    print(
        f"  {len(found)} verdicts agree in {np.mean(moved == changed):.3f}; always passing, {np.mean(~changed):.3f}.",
        f"Of {moved.sum()} modulations, {changed[moved].mean():.2f} have a change and {named[moved].mean():.2f} its key.",
        f"Of {changed.sum()} changes, {moved[changed].mean():.2f} are found. New meters: {sum(readings == 'new meter')}",
    )


def report(name, songs, with_beats):
    heard, ways, seconds = [percepts_of(song, with_beats) for song in songs], {}, {}
    told = [[told_the_key(song, percept) for percept in own] for song, own in zip(songs, heard, strict=True)]
    answers(heard[0], True)  # Loads the kernels.
    for way, pieces, hindsight in (
        ("without", heard, False),
        ("hindsight", heard, True),
        ("told the key", told, False),
    ):
        start = time.process_time()
        ways[way] = [answers(percepts, hindsight) for percepts in pieces]
        seconds[way] = time.process_time() - start
    print(f"{name}, {len(songs)} pieces, beats {'given' if with_beats else 'tracked'}")
    report_errors(songs, ways)
    report_verdicts(songs, ways["hindsight"])
    beats = sum(map(len, ways["without"]))
    print(f"  us a beat: {1e6 * seconds['hindsight'] / beats:.0f}; without, {1e6 * seconds['without'] / beats:.0f}")


def main(data, split="test"):
    paths = classical.mozart_paths(Path(data))
    chosen = [path for path in paths if path.name.startswith(VALIDATION_SONATAS) == (split == "validation")]
    sonatas = [classical.mozart(path).bare() for path in chosen]
    report("Mozart", sonatas, with_beats=True)
    report("Mozart", sonatas, with_beats=False)
    songs = [classical.analysed(path).bare() for path in classical.analysis_paths(Path(data), split)]
    report("When in Rome", songs, with_beats=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
