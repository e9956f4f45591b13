"""Notes from real recordings, and from noise: python -m tests.benchmarks.audio DATA [test|validation] [INSTRUMENT...]

Talk is that of Debian's asterisk-core-sounds-{en,it,fr,ru}-wav and pocketsphinx-testdata.
"""

import difflib
import sys
import tempfile
import time
from pathlib import Path

import mir_eval
import numpy as np
import soundfile
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import trained
from listener.audio.performer import Tuning
from listener.audio.spectra import RATE, hertz
from listener.audio.transcriber import INSTRUMENTS, PICKING
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table
from streams.files.timeline import timeline
from tests.benchmarks.true_surprises import TOP_SHARE, TRUE_SHARE
from tests.harness import listener_of
from trained.corpora import note_tables, recordings
from trained.sounds import noises, room

TALKERS = {
    "validation": ["asterisk/sounds/en_US_f_Allison/vm-*.wav", "asterisk/sounds/it_IT_m_Carlo/vm-*.wav"],
    "test": [
        "asterisk/sounds/fr_CA_f_June/vm-*.wav",
        "asterisk/sounds/ru_RU_f_IvrvoiceRU/vm-*.wav",
        "pocketsphinx/test/data/*/*.wav",
    ],
}
NOISES = {"hum": noises.hum, "hiss": noises.hiss, "applause": noises.applause, "knocks": noises.knocks}
PLAYED = {"onset_tolerance": 0.12, "pitch_tolerance": 75}
"""Whether a note was played at all is judged more loosely than F1, since the labels themselves stray that far."""
CONFIDENCES, FLARE = (0, 0.5, 0.7, 0.85, 1), 0.9


def matches(true, heard, offset_ratio=None, **tolerances):
    """Pairs of a true note's index and a heard one's. Both are rows of onset, offset and pitch."""
    sides = [part for notes in (true, heard) for part in (notes[:, :2], hertz(notes[:, 2]))]
    return np.array(mir_eval.transcription.match_notes(*sides, offset_ratio=offset_ratio, **tolerances), int).reshape(
        -1, 2
    )


def scores(true, heard, offset_ratio=None):
    found = len(matches(true, heard, offset_ratio))
    return found / max(len(heard), 1), found / len(true), 2 * found / (len(true) + len(heard))


def frames_of(piece, **settings):
    return list(listener_of(**settings).perform(timeline(piece)))


def as_played(true, instrument):
    """The frames of the true notes, sent as MIDI at one loudness."""
    tuning = Tuning(PICKING[instrument].tuning_notes)
    notes = table([(start, end, tuning.name(pitch), 68, 1, 0, 0) for start, end, pitch in true], NOTE)
    piece = Piece("true", notes, table([], BAR), table([(0, 1.0)], TEMPO), table([], CONTROL), ["keys"], False)
    return frames_of(piece, **({} if instrument == "piano" else {"melody_channel": 1}))


class Recording:
    """One recording, as `analyze` hears it and as it was played."""

    def __init__(self, path, instrument):
        self.path, self.true, began = path, recordings.notes_of(path), time.process_time()
        (self.piece,) = trained.read(path, instrument)
        self.cpu_s, notes = time.process_time() - began, self.piece.notes
        starts, ends = self.piece.seconds(notes["start"]), self.piece.seconds(notes["end"])
        self.heard = np.column_stack([starts, np.maximum(ends, starts + 1e-3), notes["pitch"] + self.piece.cents / 100])
        self.pairs = matches(self.true, self.heard, **PLAYED)
        self.frames, self.true_frames = frames_of(self.piece, instrument=instrument), as_played(self.true, instrument)

    def same_roots(self):
        """Every tenth of a second at which the true notes have a chord."""
        times = np.arange(0, self.true[:, 1].max(), 0.1)
        heard, true = (roots_at(times, said) for said in (self.frames, self.true_frames))
        return (heard == true)[true >= 0]

    def top_surprises(self):
        """For each: whether its note was played, and whether that was among the melody's most unexpected."""
        played = dict(self.pairs[:, ::-1].tolist())
        unexpected = {index_of(note, self.true) for note in highest(self.true_frames, "ic", TRUE_SHARE)}
        top = [played.get(index_of(note, self.heard)) for note in highest(self.frames, "surprise", TOP_SHARE)]
        return [(index is not None, index in unexpected) for index in top]

    def loudness_agreement(self, data):
        """The correlation with the velocities of the sequence that the piano played, where that is at hand."""
        source = data / "piano_midi_de" / f"{self.path.stem.rpartition('_')[0]}{note_tables.SUFFIX}"
        if not source.exists():
            return np.nan
        sent = np.sort(note_tables.read(source).piece.notes, order=["start", "pitch"])[: 2 * len(self.true)]
        order = np.lexsort((self.true[:, 2], np.cumsum(np.diff(self.true[:, 0], prepend=0) > 0.015)))
        runs = difflib.SequenceMatcher(None, self.true[order, 2].tolist(), sent["pitch"].tolist(), False)
        velocities = {
            order[a + n]: sent["velocity"][b + n] for a, b, size in runs.get_matching_blocks() for n in range(size)
        }
        both = [
            (velocities[true], self.piece.notes["velocity"][heard]) for true, heard in self.pairs if true in velocities
        ]
        return np.corrcoef(np.array(both).T)[0, 1]


def roots_at(times, said):
    chords = [frame for frame in said if frame.type == "chord"]
    return np.array([-1, *(chord.root for chord in chords)])[np.searchsorted([chord.time for chord in chords], times)]


def highest(said, field, share):
    melody = [frame for frame in said if frame.type == "note" and frame.voice == "melody"]
    return sorted(melody, key=lambda note: -getattr(note, field))[: max(round(share * len(melody)), 1)]


def index_of(note, rows):
    return int((20 * np.abs(rows[:, 0] - note.time) + np.abs(rows[:, 2] - note.pitch)).argmin())


def report_notes(heard):
    precision, recall, f1 = np.mean([scores(one.true, one.heard) for one in heard], 0)
    print(f"  onset F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}")
    print("  each:", ", ".join(f"{one.path.stem} {scores(one.true, one.heard)[2]:.2f}" for one in heard))
    whole = [scores(one.true, np.column_stack([one.heard[:, :2], one.piece.notes["pitch"]]))[2] for one in heard]
    ends = [scores(one.true, one.heard, 0.2)[2] for one in heard]
    print(f"  F1 without cents {np.mean(whole):.3f}; with releases too {np.mean(ends):.3f}")
    misses = np.concatenate([one.heard[one.pairs[:, 1]] - one.true[one.pairs[:, 0]] for one in heard])
    print(f"  median miss: {1000 * np.median(misses[:, 0]):+.0f} ms, {100 * np.median(misses[:, 2]):+.0f} cents")
    latest = max(frame.at - frame.time for one in heard for frame in one.frames if frame.type in ("note", "moment"))
    share = sum(one.cpu_s for one in heard) / sum(soundfile.info(one.path).duration for one in heard)
    print(f"  `at` is at most {latest:.3f} s after `time`; share of a core {share:.3f}")


def report_confidence(heard, picking):
    confidences = np.concatenate([one.piece.confidences for one in heard])
    right = np.concatenate([np.isin(np.arange(len(one.heard)), one.pairs[:, 1]) for one in heard])
    bands = [np.digitize(confidences, CONFIDENCES[1:-1]) == band for band in range(len(CONFIDENCES) - 1)]
    shown = [
        f"{confidences[band].mean():.2f} -> {right[band].mean():.2f} ({band.sum()})" for band in bands if band.any()
    ]
    peaks = (logit(confidences) - picking.bias) / picking.slope
    fit = LogisticRegression(C=100).fit(peaks[:, None], right)
    print(
        f"  confidence -> share right: {'; '.join(shown)}; best slope {fit.coef_[0, 0]:.2f}, bias {fit.intercept_[0]:.2f}"
    )


def noise_files(folder, split):
    """By kind. The synthetic ones come from the generators that training uses, with other seeds."""
    chance, sounds = np.random.default_rng(list(split.encode())), {"silence": [(np.zeros(30 * RATE), RATE)]}
    for kind, noise in NOISES.items():
        sounds[kind] = [(0.03 * room.heard(noise(chance, 10 * RATE), chance, 0), RATE) for _ in range(6)]
    for pattern in TALKERS[split]:
        parts = [soundfile.read(path) for path in sorted(Path("/usr/share").glob(pattern))]
        if not parts:
            sys.exit(f"found no talk at /usr/share/{pattern}\n{__doc__}")
        rate = parts[0][1]
        sounds.setdefault("talk", []).append((np.concatenate([part for part, _ in parts])[: 60 * rate], rate))
    paths = {kind: [Path(folder, f"{kind}{index}.wav") for index in range(len(sounds[kind]))] for kind in sounds}
    for kind in sounds:
        for path, sound in zip(paths[kind], sounds[kind], strict=True):
            soundfile.write(path, *sound)
    return paths


def report_noise(files, instrument):
    shown = []
    for kind, paths in files.items():
        pieces = [trained.read(path, instrument)[0] for path in paths]
        minutes = sum(soundfile.info(path).duration for path in paths) / 60
        said = [frame for piece in pieces if len(piece.notes) for frame in frames_of(piece, instrument=instrument)]
        flares = sum(frame.type == "moment" and frame.surprise >= FLARE for frame in said)
        shown.append(f"{kind} {sum(len(piece.notes) for piece in pieces) / minutes:.1f} ({flares / minutes:.1f})")
    print(f"  false notes a minute (and moments of {FLARE} or more): {', '.join(shown)}")


def main(data, split="test", *instruments):
    with tempfile.TemporaryDirectory() as folder:
        files = noise_files(folder, split)
        for instrument in instruments or INSTRUMENTS:
            trained.transcriber(instrument).hear(np.zeros(RATE, np.float32))
            heard = [Recording(path, instrument) for path in recordings.paths(Path(data), instrument, split)]
            print(f"{instrument}: {len(heard)} recordings, {sum(len(one.true) for one in heard)} notes")
            report_notes(heard)
            report_confidence(heard, PICKING[instrument])
            top = np.concatenate([one.top_surprises() for one in heard])
            print("  of {} top surprises, {:.3f} were played and {:.3f} are true".format(len(top), *top.mean(0)))
            if instrument == "piano":
                print(f"  the chord's root agrees {np.concatenate([one.same_roots() for one in heard]).mean():.3f}")
                print(f"  loudness, median r {np.nanmedian([one.loudness_agreement(Path(data)) for one in heard]):.2f}")
            report_noise(files, instrument)


if __name__ == "__main__":
    main(*sys.argv[1:])
