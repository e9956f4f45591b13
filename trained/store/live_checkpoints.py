"""Saving a running service's memory as a checkpoint, and returning to one, while the music goes on."""

import asyncio
from pathlib import Path

from streams.state.live_memory import LiveMemory
from streams.state.memories import Seed
from trained.store import checkpoints


def seed_of(folder: Path, name: str) -> Seed:
    return Seed(f"returned to checkpoint {name}", checkpoints.lessons_of(folder, name))


async def save(memory: LiveMemory, name: str, replace: bool = False) -> Path:
    return await asyncio.to_thread(checkpoints.save, memory.folder, name, memory.model, await memory.lessons(), replace)


async def return_to(memory: LiveMemory, name: str) -> None:
    """A new piece starts, and the memory that was in use is kept."""
    await memory.begin(await asyncio.to_thread(seed_of, memory.folder, name))
