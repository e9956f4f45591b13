"""Which notes of a bare song belong to a voice, and where nobody can say."""

import numpy as np

from trained.corpora.annotated import Annotated

LONG_REST_S = 4.0


def _melody(song: Annotated) -> np.ndarray:
    assert song.melody is not None
    return song.melody


def bass_of(song: Annotated) -> np.ndarray:
    """No corpus labels it. Here it is each accompanying note that nothing lower joins within half a beat."""
    notes, reach = song.piece.notes, 0.5 * np.median(np.diff(song.beats["time"]))
    spans = np.searchsorted(notes["start"], [notes["start"] - reach, notes["start"] + reach]).T
    lowest = np.array([notes["pitch"][first:last].min() for first, last in spans])
    return (notes["pitch"] == lowest) & ~_melody(song)


class Labels:
    def __init__(self, song: Annotated, voice: str = "melody") -> None:
        notes = song.piece.notes[{"melody": _melody, "bass": bass_of}[voice](song)]
        self._starts = notes["start"].round(6)
        ends = np.maximum.accumulate(notes["end"])
        self._long_rests = np.concatenate([[np.inf], self._starts[1:] - ends[:-1], [np.inf]]) > LONG_REST_S
        keys = zip(self._starts.tolist(), notes["pitch"].tolist(), strict=True)
        self._places = {key: place for place, key in enumerate(keys)}

    def resting(self, times: np.ndarray) -> np.ndarray:
        """Whether each time is in one of the voice's long rests, where another part often has its role unlabelled."""
        return self._long_rests[np.searchsorted(self._starts, times)]

    def holds(self, time: float, pitch: int) -> bool:
        return (time, pitch) in self._places

    def of(self, time: float, pitch: int) -> bool | None:
        """None for other notes in the voice's long rests."""
        return self.holds(time, pitch) or (None if self.resting(np.array(time)) else False)

    def follows(self, note: tuple[float, int], before: tuple[float, int]) -> bool:
        """Whether two notes, by time and pitch, are neighbours in the voice."""
        return self._places.get(note, np.nan) - self._places.get(before, np.nan) == 1
