"""Music recast in rhythms that the corpora lack: swung, with five or seven to the bar, or with a drummer."""

import numpy as np
from numpy.random import Generator

from streams.files.timeline import BEAT
from trained.corpora.annotated import Annotated

END_S = 1e5


def swung(song: Annotated, chance: Generator) -> Annotated:
    """Of a bare song: the middle of each beat comes late."""
    beats = song.beats["time"]
    lengths = np.diff(beats, append=END_S)
    even, late = (
        np.column_stack([beats, beats + share * lengths]).ravel() for share in (0.5, chance.uniform(0.57, 0.72))
    )
    late[-1] = even[-1]
    return song.warped(even, late)


def _halved(beats: np.ndarray) -> np.ndarray:
    halves = np.repeat(beats, 2)[:-1]
    halves["time"][1::2] = (beats["time"][:-1] + beats["time"][1:]) / 2
    halves["position"] = 2 * halves["position"] - 1 + np.arange(len(halves)) % 2
    return halves


def in_odd_bars(song: Annotated, chance: Generator) -> Annotated:
    """Of a bare song: every six pulses lose their last, or every eight do. A slow beat counts as two pulses."""
    pulses, per_bar = song.beats, int(np.median(song.beats["per_bar"]))
    if per_bar in (3, 4) and np.median(np.diff(pulses["time"])) > chance.uniform(0.4, 1.0):
        pulses = _halved(pulses)
    whole = 6 if per_bar == 3 or (per_bar == 2 and chance.random() < 0.6) else 8
    times = pulses["time"][np.argmax(pulses["position"] == 1) :]
    position = np.arange(len(times)) % whole + 1
    lengths = np.diff(times, append=times[-1] + 1)
    cut = np.concatenate([[0], np.cumsum(np.where(position == whole, 1e-4, lengths))])
    pulse = np.searchsorted(times, song.piece.notes["start"] + 0.03, side="right") - 1
    odd = song.only((pulse >= 0) & (position[pulse] < whole)).warped(np.append(times, times[-1] + 1), cut)
    kept = [(time, time, place, whole - 1, 0.5) for time, place in zip(cut, position, strict=False) if place < whole]
    odd.beats = np.array(kept, BEAT)
    odd.beats["length"] = np.diff(odd.beats["time"], append=cut[-1] + 1)
    return odd


def with_drummer(song: Annotated, take: Annotated) -> Annotated:
    """Of a bare song in four: the take's whole bars, over and over, stretched to the song's beats."""
    beats, hits, clicks = song.beats, take.piece.notes, take.beats["time"]
    beats, loop = beats["time"][np.argmax(beats["position"] == 1) :], (len(clicks) - 1) // 4 * 4
    places = np.interp(hits["start"], clicks, np.arange(len(clicks)))
    hits, places = hits[places < loop - 0.1], places[places < loop - 0.1]
    rounds = np.arange(0, len(beats), loop)
    drums, places = np.tile(hits, len(rounds)), (rounds[:, None] + places).ravel()
    drums["start"] = np.interp(places, np.arange(len(beats)), beats)
    drums["end"] = drums["start"] + 0.1
    band = song.with_notes(drums[places < len(beats) - 1].tolist(), melody=False)
    return band.only(np.argsort(band.piece.notes["start"], kind="stable"))
