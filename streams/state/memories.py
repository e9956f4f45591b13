"""What has been learnt, as the journal and the snapshot tell it together. Nothing here writes."""

import contextlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streams.state import snapshot
from streams.state.journal import Journal, Memory, Unreadable, opened
from streams.state.snapshot import Snapshot


class Seed(NamedTuple):
    """The start of a new memory."""

    origin: str
    lessons: np.ndarray


class InUse(NamedTuple):
    memory: Memory | None
    """None if the journal does not hold it."""
    known: Snapshot | None
    """None if nothing has been learnt here yet."""


def in_use(folder: Path, journal: Journal) -> InUse:
    """The latest memory. Only the snapshot has it if the journal was lost, or replaced by an older copy."""
    stored, memories = snapshot.read(folder / snapshot.NAME), journal.memories()
    if not memories or (stored and stored.began > max(memory.began for memory in memories)):
        return InUse(None, stored)
    return InUse(memories[-1], snapshot.current(folder, journal, memories[-1]))


def recall(folder: Path) -> InUse:
    """As `in_use`, whatever has become of the journal."""
    with contextlib.suppress(Unreadable), opened(folder) as journal:
        return in_use(folder, journal)
    return InUse(None, snapshot.read(folder / snapshot.NAME))


def listed(folder: Path) -> list[Memory]:
    """Oldest first, and none if the journal cannot be read."""
    with contextlib.suppress(Unreadable), opened(folder) as journal:
        return journal.memories()
    return []
