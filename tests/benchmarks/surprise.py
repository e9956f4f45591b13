"""Whether the biggest surprises are true ones: python -m tests.benchmarks.surprise DATA [validation]

With `list` in place of a split, it prints the twenty highest moments of five unseen scores.
"""

import collections
import functools
import sys
import time
from pathlib import Path

import numpy as np

import trained
from listener import Settings, frames
from listener.deadlines import perform
from listener.hearing.ear import Ear
from listener.hearing.percepts import Attack, Pulse
from listener.moments.moments import Moments
from streams import files
from streams.files.timeline import timeline
from tests.benchmarks import planting, true_surprises
from tests.harness import heard, listener_of
from trained.corpora import classical, note_tables, pop
from trained.corpora.corpus import music21_folder
from trained.parallel import in_parallel

SCORES = (
    "schumann_clara/polonaise_op1n2.mxl",
    "chopin/mazurka06-2.krn",
    "corelli/opus3no1/1grave.xml",
    "cpebach/h186.mxl",
    "joplin/maple_leaf_rag.mxl",
)


def judge_melody(read, path):
    judged = true_surprises.judged_notes(read(path), true_surprises.unlabelled(path))
    return true_surprises.true_share(judged), [(note.confidence, label) for note, label, _ in judged]


def report_melody(name, read, paths):
    shares, beliefs = zip(*in_parallel(functools.partial(judge_melody, read), paths, name), strict=True)
    confidence, right = np.array([row for rows in beliefs for row in rows]).T
    bands = np.digitize(confidence, [0.6, 0.8, 0.95])
    calibration = ", ".join(f"{confidence[bands == b].mean():.2f}: {right[bands == b].mean():.2f}" for b in range(4))
    print(f"{name}, {len(paths)} pieces: {np.nanmean(shares):.3f} of the top surprises are true")
    print(f"  confidence, and the share of such notes that are melody: {calibration}", flush=True)


def notice_plants(read, job):
    kinds, seed, path = job
    piece, plants = planting.planted(read(path).piece, np.random.default_rng(seed), kinds)
    moments = heard(timeline(piece), "moment", ["pop"], wanted=[frames.Moment])
    times, scores = np.array([(frame.time, frame.surprise) for frame in moments]).T
    return list(zip((plant.kind for plant in plants), planting.noticed(plants, times, scores), strict=True))


def report_plants(name, read, paths):
    for kinds, chosen in ((planting.KINDS, paths), (planting.FURTHER_KINDS, paths[::3])):
        jobs, hits = [(kinds, seed, path) for seed, path in enumerate(chosen)], collections.defaultdict(list)
        for found in in_parallel(functools.partial(notice_plants, read), jobs, name):
            for kind, hit in found:
                hits[kind].append(hit)
        every = [hit for own in hits.values() for hit in own]
        by_kind = ", ".join(f"{kind} {np.mean(own):.2f} of {len(own)}" for kind, own in sorted(hits.items()))
        print(
            f"{name}, {len(chosen)} pieces: {np.mean(every):.3f} of {len(every)} plants are noticed; {by_kind}",
            flush=True,
        )


def report_cost(song):
    model = trained.load()
    percepts = [p for p in perform(Ear(model.hearing, Settings()), timeline(song.piece)) if type(p) in (Attack, Pulse)]
    for _ in range(2):  # The first round loads the kernels.
        moments, start = Moments(model.moments, model.concert_jordan, None, frames.Stamps()), time.process_time()
        onsets = sum(len(moments.answer(percept, percept.time)) for percept in percepts)
    print(f"A moment takes {1e6 * (time.process_time() - start) / onsets:.0f} us, with its share of the Jordan net")


def list_highest():
    for score in SCORES:
        piece = files.read(music21_folder() / score)[0]
        end = piece.seconds(piece.notes["start"].max())
        moments = [f for f in listener_of().perform(timeline(piece)) if f.type == "moment" and f.time <= end + 0.01]
        print(f"\n{score}, {len(moments)} moments")
        for moment in sorted(moments, key=lambda moment: -moment.surprise)[:20]:
            print(
                f"  bar {moment.bar:3} beat {moment.beat:<5.4g} {moment.surprise:.4f} {moment.cause:9} {moment.why or ''}"
            )


def main(data, split="test"):
    if split == "list":
        return list_highest()
    data = Path(data)
    songs, concerts = pop.pop909_paths(data, split), classical.asap_paths(data, split)
    report_cost(classical.asap(concerts[-1]))
    report_melody("POP909", pop.pop909, songs)
    report_melody("Batik's Mozart", note_tables.read, note_tables.batik_paths(data, split))
    report_plants("POP909", pop.pop909, songs)
    return report_plants("ASAP", classical.asap, concerts)


if __name__ == "__main__":
    main(*sys.argv[1:])
