"""Compiles the kernels into numba's cache, once, so that the suite's two processes do not each do it."""

import time

import numpy as np

import trained
from clients import compiling
from listener.audio.transcriber import INSTRUMENTS
from listener.warm_up import warm_up
from streams.audio.notes import Notes
from trained.store import catalogue

if __name__ == "__main__":
    for _ in compiling.progress() if compiling.is_needed([trained.load()]) else ():
        time.sleep(compiling.POLL_S)
    warm_up([trained.load(name) for name in catalogue.shipped_names()])
    for instrument in INSTRUMENTS:
        Notes(trained.transcriber(instrument), 48_000, 2).hear(np.zeros((4800, 2), np.float32))
