"""Whether a shipped listener gives away a tune that it grew up on: python -m tests.benchmarks.recovery DATA

A listener is played a tune's opening in its true rhythm, and guesses each next note. A streak of right guesses is what it
would have sung by itself, with all before the streak as its prompt. A note that only repeats an earlier pattern of the
tune is not counted. The long-term counts also guess by themselves. Tunes that were never heard show what style alone
gives, and a listener that holds its corpus shows that the check can fail. It exits with 1 if any tune is recovered.
"""

import sys
from pathlib import Path

import numpy as np

import trained
from listener import Settings
from listener.melody import line
from listener.melody.line_predictor import LinePredictor
from listener.ppm.smoothing import LONG
from listener.ppm.style import Style
from trained.corpora import styles
from trained.store.historical import CLASSICAL
from trained.training import heard

# Each corpus that is or may be in copyright, and the listeners that heard it.
HEARD_BY = {
    "pop": ("default", "pop", "idyom"),
    "jazz": ("default", "jazz"),
    "irish": ("default", "irish"),
    "lead sheets": ("default",),
}
OPENING, PATTERN = 64, 3
PHRASE, RECOVERED = 10, 24


def opening(tune):
    first = tune.only(np.argsort(tune.piece.notes["start"], kind="stable")[:OPENING]).bare()
    stretches = heard.hear(first.events(with_beats=False), Settings(texture="mono"))
    return [note for stretch in stretches for note in stretch.voices["melody"]]


def streak(predictor, melody):
    """The most new notes that the listener, or its long-term counts, guess with no mistake between them."""
    predictor.set_learning(False)
    predictor.start_piece()
    predictor.opening()
    steps, met = np.diff([note.pitch for note in melody]).tolist(), set()
    running, longest = np.zeros(2, int), 0
    for index, note in enumerate(melody[:-1]):
        beliefs = predictor.hear(note).pitches, predictor.counts.by_memory[LONG]
        pattern = tuple(steps[max(0, index + 1 - PATTERN) : index + 1])
        running = (running + (pattern not in met)) * (np.argmax(beliefs, 1) == melody[index + 1].pitch)
        longest = max(longest, running.max())
        met.add(pattern)
    return longest


def streaks(style, network, melodies):
    predictor = LinePredictor.of(style, network)
    return np.array([streak(predictor, melody) for melody in melodies])


def holding(melodies):
    """Counts of whole tunes, as `train` makes them."""
    return Style.of(CLASSICAL, line.ALPHABETS, list(map(line.tones, melodies)))


def summary(found):
    return (
        f"{np.sum(found >= RECOVERED)} of {len(found)} recovered, longest {found.max()}, mean {found.mean():.1f}, "
        f"{np.mean(found >= PHRASE):.1%} reach {PHRASE}"
    )


def main(data):
    recovered = 0
    for corpus, names in HEARD_BY.items():
        known, unseen = (list(map(opening, styles.tunes(Path(data), corpus, split))) for split in ("train", "test"))
        print(f"{corpus}, a listener that holds it: {summary(streaks(holding(known), None, known[:100]))}")
        for model in map(trained.load, names):
            own, others = (streaks(model.melody, model.network, melodies) for melodies in (known, unseen))
            print(f"{corpus}, {model.name}: {summary(own)}; never heard: {summary(others)}", flush=True)
            recovered += np.sum(own >= RECOVERED)
    return int(recovered > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
