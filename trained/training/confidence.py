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
from trained.corpora.labels import Labels

SHAPE = ConfidenceShape(hidden=16)


def _examples(song: Annotated, hearing: Networks) -> Iterator[tuple[str, tuple[float, ...], bool, bool]]:
    heard = [note for note in perform(Ear(hearing, Settings()), timeline(song.piece)) if isinstance(note, VoiceNote)]
    for voice in VOICES:
        labels = Labels(song, voice)
        for before, note in itertools.pairwise(note for note in heard if note.voice == voice):
            if note.belief.cues and (belongs := labels.of(note.time, note.pitch)) is not None:
                yield (
                    voice,
                    note.belief.cues,
                    belongs,
                    labels.follows((note.time, note.pitch), (before.time, before.pitch)),
                )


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
