"""What each constant of the beat decoder earns, on validation performances: python -m tests.benchmarks.decoder DATA"""

import sys
from pathlib import Path
from unittest import mock

import mir_eval
import numpy as np

from listener.events import Beat
from listener.hearing import bars, rhythm
from trained.corpora import classical, note_tables, pop
from trained.store import catalogue
from trained.training.hearing.examples import onsets_of

BEATS_COUNTED = 120
TRIALS = {
    "as shipped": {},
    "in free playing, no first beat without an onset": {"rhythm.UNSTRUCK": 2.0},
    "every beat without an onset": {"rhythm.UNSTRUCK": 0.0},
    "no trust in steady playing": {"rhythm.STEADY": 0.0},
    "the network's lengths as they are": {"rhythm.SAME_TEMPO": 0.0},
    "no phase model": {"rhythm.PHASE_SHARE": 0.0, "rhythm.ON_BEAT": -0.4},
    "the phase model alone": {"rhythm.PHASE_SHARE": 1.0},
    "more beats": {"rhythm.ON_BEAT": -1.3},
    "fewer beats": {"rhythm.ON_BEAT": -0.5},
    "no phase model of the bar": {"rhythm.BAR_SHARE": 0.0, "rhythm.DOWNBEAT": -1.2},
}


def readings_of(song):
    reader = rhythm.RhythmReader(catalogue.shared_part("rhythm"))
    return [(onset.time, reader.read(onset.cues.rhythm, onset.time)) for onset in onsets_of(song)]


def decoded(readings):
    """Each beat's time and position, as the ear would send them if the music never fell silent."""
    tracker, bar = rhythm.Rhythm(), bars.Bar()
    for time, reading in readings:
        while tracker.next_beat + rhythm.BEAT_DECIDED_AFTER_S < time:
            if (beat := tracker.carry_on(0.0)) is not None:
                yield beat, bar.place(None, tracker.evidence(beat))[0]
        if tracker.hear(reading, time):
            yield time, bar.place(None, tracker.evidence(time))[0]


def scores(song, readings):
    """Beat F, downbeat F, and the share of beats that keep the pace of the last."""
    times, positions = np.array(sorted(decoded(readings))).reshape(-1, 2).T
    true, f_measure = song.beats["time"], mir_eval.beat.f_measure
    downbeats = f_measure(true[song.beats["position"] == 1], times[positions == 1])
    return (
        f_measure(true, times),
        downbeats,
        np.mean(np.abs(np.diff(np.log(np.diff(times)))) < 0.25) if len(times) > 2 else 0,
    )


def rightly_counted(song, upbeat):
    """The share of beats that get their true position, in a file that starts so many beats before a downbeat."""
    beats, starts = song.beats, song.piece.notes["start"]
    opening = ((beats["position"] - 1 + upbeat) % beats["per_bar"] == 0) & np.isin(
        beats["time"].round(3), starts.round(3)
    )
    beats = beats[opening.argmax() :][:BEATS_COUNTED]
    readings = readings_of(song.only((starts > beats["time"][0] - 0.01) & (starts <= beats["time"][-1])))
    tracker, finder, right = rhythm.Rhythm(), bars.Upbeat(), []
    for _, time, position, per_bar, length in beats.tolist():
        while readings and readings[0][0] < time + 0.05:
            onset, reading = readings.pop(0)
            tracker.hear(reading, onset)
        written = Beat((position - 1 + upbeat) % per_bar + 1, per_bar, length)
        right.append(finder.corrected(written, tracker.evidence(time)).position == position)
    return np.mean(right)


def report_upbeats(data):
    songs = [classical.score(path).bare() for path in classical.lieder_paths(data, "validation")]
    songs += [pop.pop909_cl(path).bare() for path in pop.pop909_cl_paths(data, "validation")]
    songs = [song for song in songs if song.beats["per_bar"].min() == song.beats["per_bar"].max() > 1]
    for upbeat, name in enumerate(("rightly barred", "with an unmarked upbeat")):
        share = np.mean([rightly_counted(song, upbeat) for song in songs])
        print(f"{len(songs)} files {name}: {share:.3f} of beats get their true position")


def main(data):
    data, split = Path(data), "validation"
    corpora = {
        "ASAP": map(classical.asap, classical.asap_paths(data, split)),
        "Batik": map(note_tables.read, note_tables.batik_paths(data, split)),
        "drummers": map(note_tables.read, note_tables.drummer_paths(data, split)),
        "jazz": map(note_tables.read, note_tables.paths(data, "weimar_jazz", split)),
    }
    heard = {name: [(song, readings_of(song)) for song in songs] for name, songs in corpora.items()}
    print("Beat F, downbeat F and steadiness on", ", ".join(heard))
    for name, changes in TRIALS.items():
        patches = [mock.patch(f"listener.hearing.{constant}", value) for constant, value in changes.items()]
        for patch in patches:
            patch.start()
        means = [np.mean([scores(*one) for one in songs], axis=0) for songs in heard.values()]
        mock.patch.stopall()
        print("   ".join("{:.3f} {:.3f} {:.2f}".format(*mean) for mean in means), " ", name, flush=True)
    report_upbeats(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
