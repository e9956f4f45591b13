"""Fitting hearing's confidence to labels, on pieces that the picker never learnt from."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import block_diag
from sklearn.neural_network import MLPClassifier

from listener.deadlines import perform
from listener.hearing.confidence import VOICES, ConfidenceNet, ConfidenceShape
from listener.hearing.ear import Ear
from listener.hearing.networks import Networks
from listener.hearing.percepts import VoiceNote
from listener.settings import Settings
from streams.files.timeline import timeline
from trained.corpora.annotated import Annotated

SHAPE = ConfidenceShape(hidden=16)
LONG_REST_S = 4.0


def _melody(song: Annotated) -> np.ndarray:
    assert song.melody is not None
    return song.melody


def _bass(song: Annotated) -> np.ndarray:
    """No corpus labels it. Here it is each accompanying note that nothing lower joins within half a beat."""
    notes, reach = song.piece.notes, 0.5 * np.median(np.diff(song.beats["time"]))
    spans = np.searchsorted(notes["start"], [notes["start"] - reach, notes["start"] + reach]).T
    lowest = np.array([notes["pitch"][first:last].min() for first, last in spans])
    return (notes["pitch"] == lowest) & ~_melody(song)


class Labels:
    """Which of a bare song's notes belong to a voice."""

    def __init__(self, song: Annotated, voice: str = "melody") -> None:
        notes = song.piece.notes[{"melody": _melody, "bass": _bass}[voice](song)]
        self._starts = notes["start"].round(6)
        self._ends = np.maximum.accumulate(notes["end"])
        keys = zip(self._starts.tolist(), notes["pitch"].tolist(), strict=True)
        self._places = {key: place for place, key in enumerate(keys)}

    def of(self, time: float, pitch: int) -> bool | None:
        """None in the voice's long rests, where another part often has its role and no label shows it."""
        if (time, pitch) in self._places:
            return True
        after = int(np.searchsorted(self._starts, time))
        inside = 0 < after < len(self._starts) and self._starts[after] - self._ends[after - 1] <= LONG_REST_S
        return False if inside else None

    def follows(self, note: VoiceNote, before: VoiceNote) -> bool:
        places = [self._places.get((heard.time, heard.pitch), np.nan) for heard in (before, note)]
        return places[1] - places[0] == 1


def _examples(song: Annotated, hearing: Networks) -> Iterator[tuple[str, tuple[float, ...], bool, bool]]:
    heard = [note for note in perform(Ear(hearing, Settings()), timeline(song.piece)) if isinstance(note, VoiceNote)]
    for voice in VOICES:
        labels = Labels(song, voice)
        for before, note in itertools.pairwise(note for note in heard if note.voice == voice):
            if note.belief.cues and (belongs := labels.of(note.time, note.pitch)) is not None:
                yield voice, note.belief.cues, belongs, labels.follows(note, before)


def _logistic_net(cues: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    net = MLPClassifier(SHAPE.hidden // 2, solver="lbfgs", alpha=3.0, max_iter=2000, random_state=0).fit(cues, answers)
    entry, exit = (np.vstack(layer) for layer in zip(net.coefs_, net.intercepts_, strict=True))
    return entry, exit[:, 0]


def fit(songs: Iterable[Annotated], hearing: Networks) -> ConfidenceNet:
    """Half of the hidden units say whether a note belongs, and half whether one that does follows the last."""
    examples, weights = [example for song in songs for example in _examples(song, hearing)], {}
    for voice in VOICES:
        _, cues, belongs, follows = map(np.array, zip(*(row for row in examples if row[0] == voice), strict=True))
        entries, exits = zip(_logistic_net(cues, belongs), _logistic_net(cues[belongs], follows[belongs]), strict=True)
        units = block_diag(*(exit[:-1, None] for exit in exits))
        weights[f"{voice}_entry"] = np.hstack(entries).astype(np.float32)
        weights[f"{voice}_exit"] = np.vstack([units, [exit[-1] for exit in exits]]).astype(np.float32)
    return ConfidenceNet(SHAPE, weights)
