"""Notes from sound, causally."""

from collections.abc import Mapping

import numpy as np

from listener.audio.net import Reader, TranscriberNet
from listener.audio.picking import LOOK_AHEAD_S, Detection, NotePicker, Picking
from listener.audio.spectra import HOP, RATE, Spectra
from listener.errors import InputError

__all__ = ["INSTRUMENTS", "RATE", "Detection", "Transcriber"]

PICKING = {
    "piano": Picking(
        threshold=0.5, smoothing=0.0, slope=3.2, bias=0.2, talk=-0.5, soonest_s=0.05, tuning_notes=200, treble_db=0.25
    ),
    "solo": Picking(threshold=0.5, smoothing=0.0, slope=2.5, bias=0.8, talk=0.5, soonest_s=0.06, tuning_notes=30),
    "voice": Picking(threshold=0.38, smoothing=0.5, slope=1.3, bias=0.6, talk=0.7, soonest_s=0.13, tuning_notes=12),
}
INSTRUMENTS = tuple(PICKING)
LOUDEST_SAMPLE = 1e5
"""Full scale is 1, but some files of floats keep the scale of 16-bit samples. Anything larger is no sound."""


class Transcriber:
    """Hears one stream. How its samples are cut into blocks makes no difference to the notes.

    >>> from trained.store import catalogue
    >>> Transcriber(catalogue.transcribers(), "voice").hear(np.zeros(RATE, np.float32))
    []
    """

    def __init__(self, networks: Mapping[str, TranscriberNet], instrument: str) -> None:
        if instrument not in INSTRUMENTS:
            raise InputError(f"the instrument must be one of {', '.join(INSTRUMENTS)}, not {instrument!r}")
        net = networks[instrument]
        self.delay = net.shape.lag_s + LOOK_AHEAD_S
        """The most seconds of sound that follow a detection's `time` before it is made."""
        self._spectra, self._reader = Spectra(), Reader(net)
        self._picker = NotePicker(net.shape, PICKING[instrument])
        self._waiting = np.zeros(0, np.float32)

    def hear(self, samples: np.ndarray) -> list[Detection]:
        """Takes the next mono samples, at `RATE`. Detections come in time order, from one call to the next as well."""
        # One sample that is not a number would stay in the network's memory for good.
        ordinary = np.where(np.abs(samples) <= LOUDEST_SAMPLE, samples, 0)
        sound = np.concatenate([self._waiting, ordinary], dtype=np.float32)
        whole = len(sound) - len(sound) % HOP
        self._waiting, found = sound[whole:].copy(), []
        for hop in sound[:whole].reshape(-1, HOP):
            (cues,), (spectrum,) = self._spectra.take(hop)
            found += self._picker.take(self._reader.read(cues), spectrum)
        return found
