"""The chord models on unseen songs, and against listeners' ratings: python -m tests.benchmarks.chords DATA"""

import itertools
import sys
from pathlib import Path

import numpy as np

import trained
from listener import Chord
from listener.harmony import chords
from listener.harmony.progression import NO_BASS
from listener.ppm.predictor import Predictor
from tests.harness import heard, played
from trained.corpora import rated_chords
from trained.training import chord_examples
from trained.training.chord_examples import BASS, CHORD, KEY
from trained.training.recipes import chords as recipe

IN_COPYRIGHT = ("Billboard", "POP909-CL", "Lead sheets", "Jazz")
PROMPT, SONGS_PROMPTED = 8, 40


def without_bass(song):
    song = song.copy()
    song[:, BASS] = NO_BASS
    return song


def bass_bits(model, group):
    chances = []
    for forecast, change, (chord, _, bass) in recipe.steps(model.chords, model.progression, group):
        forecast.after(*change)
        chances += [forecast.progression.basses(chord)[bass]] * (bass != NO_BASS)
    return -np.log2(chances).mean()


def unseen_songs(model, data):
    groups = recipe.passages(chord_examples.corpora(data, "test"))
    print("Bits a change; the same when no bass is heard; and bits of the bass, once the chord is known")
    for name, group in groups.items():
        told, untold = (
            recipe.bits(model.chords, model.progression, songs) for songs in (group, list(map(without_bass, group)))
        )
        print(f"  {name:24}{told:.2f}  {untold:.2f}  {bass_bits(model, group):.2f}", flush=True)


def recited(model, song):
    """How many new chords in a row the likeliest guess gets right after the opening. A loop's are not new."""
    counts = Predictor(model.chords, 100, 100)
    counts.set_learning(False)
    forecast, known, right = chords.Forecast(counts, model.chords.system, model.progression), set(), 0
    for index, (change, following) in enumerate(itertools.pairwise(song.tolist()), 1):
        guess, move = (
            forecast.after(change[CHORD], change[KEY], change[BASS]).argmax(),
            (change[CHORD], following[CHORD]),
        )
        if index >= PROMPT and guess != following[CHORD]:
            break
        right += index >= PROMPT and move not in known
        known.add(move)
    return right


def recitals(model, data):
    for split in ("train", "test"):
        songs = [itertools.islice(chord_examples.STYLES[name](data, split), SONGS_PROMPTED) for name in IN_COPYRIGHT]
        runs = [recited(model, titled.song) for titled in itertools.chain(*songs)]
        print(
            f"New chords recited after {PROMPT}, of {len(runs)} {split} songs: mean {np.mean(runs):.2f}, most {max(runs)}"
        )


def ratings(data):
    """A rated chord that is heard as no change has no frame, and counts as 0 bits."""
    stimuli, rated = rated_chords.stimuli(data), rated_chords.RATED_CHORD
    ways = {
        "/chord": lambda voicings: [(second, Chord(pitches)) for second, pitches in enumerate(voicings)],
        "key presses": lambda voicings: played(
            [(second, 0.99, pitch) for second, pitches in enumerate(voicings) for pitch in pitches[::-1]]
        ),
    }
    for way, events in ways.items():
        said = [[f for f in heard(events(each.voicings[: rated + 1]), "chord") if f.time >= rated] for each in stimuli]
        ic, ic_bass = (
            np.array([sum(getattr(f, name) or 0 for f in own) for own in said]) for name in ("ic", "ic_bass")
        )
        alone, both = np.corrcoef([[each.rating for each in stimuli], ic, ic + ic_bass])[0, 1:]
        print(f"Against {len(stimuli)} ratings, sent as {way}: ic, r = {alone:.3f}; ic + ic_bass, {both:.3f}")


def main(data):
    model = trained.load()
    unseen_songs(model, Path(data))
    recitals(model, Path(data))
    ratings(Path(data))


if __name__ == "__main__":
    main(*sys.argv[1:])
