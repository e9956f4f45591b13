"""Pearce and Eerola's corpus studies. A corpus is a list of melodies."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy, zscore
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.manifold import MDS
from sklearn.metrics import mutual_info_score, silhouette_samples

from listener.errors import InputError
from listener.ppm.style import Style
from listener.ppm.system import Smoothing, System
from trained.corpora.melodies import Melody
from trained.studies.evaluation import score

Corpora = Mapping[str, Sequence[Melody]]
FEATURES, LENGTHS = ("degree", "interval"), (1, 3, 5)
INTERVALS = range(-12, 13)
PIECES_PER_CORPUS, COMPONENTS = 100, 20
TRIGRAM_LISTENER = System(("cpint",), configuration="ltm", ltm=Smoothing(order_bound=2))


def ngrams(melodies: Sequence[Melody], feature: str, length: int) -> Counter[tuple[int, ...]]:
    counts: Counter[tuple[int, ...]] = Counter()
    for melody in melodies:
        if feature == "degree":
            values = [(tone.cpitch - tone.tonic) % 12 for tone in melody.tones]
        else:
            values = np.diff([tone.cpitch for tone in melody.tones]).tolist()
        counts.update(zip(*(values[start:] for start in range(length)), strict=False))
    return counts


def interval_shares(melodies: Sequence[Melody]) -> list[float]:
    counts = ngrams(melodies, "interval", 1)
    return [counts[interval,] / max(counts.total(), 1) for interval in INTERVALS]


class Similarity(NamedTuple):
    corpus: str
    feature: str
    n: int
    similarity: float
    jensen_shannon: float
    cross_entropy: float


def _frequency_classes(counts: np.ndarray) -> np.ndarray:
    return np.where(counts > 0, np.ceil(np.log2(np.maximum(counts, 1) / counts.sum())), 1).astype(int)


def similarity(reference: Counter, other: Counter) -> tuple[float, float, float]:
    """The paper's I(X;Y) / H(X,Y); Jensen-Shannon divergence; and the bits that `other` needs for a reference n-gram.

    The paper does not define its joint distribution. Here each n-gram that occurs in either corpus is one observation,
    and X and Y are its relative frequencies in the two corpora, in classes a factor of two wide, with one for absence.
    """
    kinds = list(reference | other)
    ours, theirs = (np.array([counts[kind] for kind in kinds]) for counts in (reference, other))
    classes = _frequency_classes(ours), _frequency_classes(theirs)
    joint = entropy(np.unique(np.stack(classes), axis=1, return_counts=True)[1])
    smoothed = (theirs + 0.5) / (theirs + 0.5).sum()
    shared = mutual_info_score(*classes) / joint if joint else 1.0
    return float(shared), float(jensenshannon(ours, theirs, base=2) ** 2), float(-ours @ np.log2(smoothed) / ours.sum())


def similarities(corpora: Corpora) -> list[Similarity]:
    """Table 3: each corpus against the first."""
    rows = []
    for feature in FEATURES:
        for length in LENGTHS:
            counts = {name: ngrams(melodies, feature, length) for name, melodies in corpora.items()}
            for name in (name for name, found in counts.items() if not found):
                raise InputError(f"{name} has no melody long enough for {length}-grams")
            reference = counts.pop(next(iter(counts)))
            rows += [Similarity(name, feature, length, *similarity(reference, other)) for name, other in counts.items()]
    return rows


class Point(NamedTuple):
    corpus: str
    piece: str
    x: float
    y: float
    silhouette: float
    """From -1 to 1: how much nearer the piece lies to its own corpus than to the next nearest."""


def piece_map(corpora: Corpora) -> list[Point]:
    """Fig. 3: interval trigrams, reduced by PCA, compared by correlation and laid out by non-metric scaling."""
    labels, profiles = [], []
    for name, melodies in corpora.items():
        pieces: dict[str, list[Melody]] = {}
        for melody in (melody for melody in melodies if len(melody.tones) > 3):
            pieces.setdefault(melody.piece, []).append(melody)
        for piece in random.Random(0).sample(list(pieces), min(len(pieces), PIECES_PER_CORPUS)):
            counts = ngrams(pieces[piece], "interval", 3)
            labels.append((name, piece))
            profiles.append({str(kind): count / counts.total() for kind, count in counts.items()})
    table = DictVectorizer(sparse=False).fit_transform(profiles)
    if len(np.unique(table, axis=0)) < 4 or table.shape[1] < 3 or len(labels) <= len(corpora):
        return []
    reduced = PCA(min(COMPONENTS, *table.shape), random_state=0).fit_transform(table)
    distances = (1 - np.corrcoef(reduced)).round(12).clip(0)
    places = MDS(2, metric_mds=False, metric="precomputed", init="classical_mds", n_init=1).fit_transform(distances)
    silhouettes = silhouette_samples(places, [name for name, _ in labels])
    return [
        Point(*label, *row) for label, row in zip(labels, np.column_stack([places, silhouettes]).tolist(), strict=True)
    ]


def note_by_note(melody: Melody, corpus: Sequence[Melody]) -> tuple[np.ndarray, np.ndarray]:
    """Figs. 4-6: each note's IC after the first, and its predictability as a z-score within the piece.

    Any piece that holds this very melody, in any key, is left out of the listener's training.
    """

    def intervals(other: Melody) -> list[int]:
        return np.diff([tone.cpitch for tone in other.tones]).tolist()

    own = {
        other.piece
        for other in corpus
        if len(other.tones) == len(melody.tones) and intervals(other) == intervals(melody)
    }
    style = Style.of(
        TRIGRAM_LISTENER, {"cpitch": range(128)}, [other.tones for other in corpus if other.piece not in own]
    )
    bits = np.array([row.ic for row in score(style, [melody])][1:])
    return bits, np.nan_to_num(-zscore(bits))
