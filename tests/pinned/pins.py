"""Finding, storing and comparing the pinned values."""

import functools
import gzip
import json
import math
from pathlib import Path

import msgspec
import numpy as np

from tests.harness import ROOT, TUNE, heard, melody
from tests.pinned.performances import PERFORMANCES
from trained.store import catalogue

FOLDER, STORED = Path(__file__).parent, ROOT / "tests" / "stored"
STORED_MODELS = sorted(path.stem for path in STORED.glob("*.safetensors"))
# Kernels reorder their sums to suit the processor, and training's cues are kept in half precision.
RELATIVE, ABSOLUTE = 5e-3, 2e-3


def frames_of(model):
    return {name: heard(perform(), models=[model]) for name, perform in PERFORMANCES.items()}


def predictions_of(name):
    """A stored model's frames for the tune that it was made from."""
    return heard(melody(TUNE), models=[STORED / f"{name}.safetensors"])


def _cue_vectors():
    from tests.pinned.cues import cue_vectors  # It needs torch.

    return cue_vectors()


PINS = {
    **{f"frames-{name}": functools.partial(frames_of, name) for name in catalogue.shipped_names()},
    **{f"stored-{name}": functools.partial(predictions_of, name) for name in STORED_MODELS},
    "cues": _cue_vectors,
}


def plain(values):
    """As JSON would hold them, to four significant digits."""
    text = msgspec.json.encode(values, enc_hook=np.ndarray.tolist)
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.4g}"))


def pinned(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def renew(name):
    """Returns whether it had changed."""
    path, found = FOLDER / f"{name}.json.gz", plain(PINS[name]())
    changed = not path.exists() or any(differences(found, pinned(name)))
    if changed:
        path.write_bytes(gzip.compress(json.dumps(found, separators=(",", ":")).encode(), mtime=0))
    return changed


def differences(found, wanted, place=""):
    """A line for each value that is not as it was pinned."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in found | wanted:
            yield from differences(found.get(key), wanted.get(key), f"{place}/{key}")
    elif isinstance(found, list) and isinstance(wanted, list):
        if len(found) != len(wanted):
            yield f"{place} has {len(found)} items, not {len(wanted)}"
        for index, pair in enumerate(zip(found, wanted, strict=False)):
            yield from differences(*pair, f"{place}/{index}")
    elif found != wanted and not _close(found, wanted):
        yield f"{place} is {found!r:.60}, not {wanted!r:.60}"


def _close(found, wanted):
    numbers = isinstance(found, float) and isinstance(wanted, float)
    return numbers and math.isclose(found, wanted, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
