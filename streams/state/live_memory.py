"""The memory of a running service: resumed at the start, read for a checkpoint, and exchanged for another."""

import asyncio

import numpy as np

from listener import events, lessons
from listener.errors import InputError
from listener.pipeline import Listener
from streams.config import Config
from streams.service import Service
from streams.state import choices, state_folder
from streams.state.memories import Seed
from streams.state.recorder import Recorder
from streams.state.writer import Writer

SOURCE = "memory"


class LiveMemory:
    """`resume` it in a listener, then `attach` the service. Nothing is stored until the recorder's first flush."""

    def __init__(self, config: Config, model: str, seed: Seed | None) -> None:
        self.folder = state_folder(config.state)
        self.model = model
        """The name or path of the model that a checkpoint of this memory rests on."""
        self.resumed = seed.lessons if seed else lessons.NONE
        """The lessons that it starts with."""
        self.restored: list[events.Event] = []
        """What the operator asked of the last run, and still holds."""
        self.recorder: Recorder | None = None
        """None if the service stores nothing."""
        self._writer = Writer(self.folder, config.disk_limit_gb * 1e9, model, seed) if config.record else None

    def resume(self, listener: Listener) -> None:
        if self._writer:
            self.resumed, self.restored = self._writer.resume(), choices.read(self.folder, listener.settings)
        listener.teach(self.resumed)

    def attach(self, service: Service) -> None:
        self._service = service
        self.recorder = Recorder(service, self._writer) if self._writer else None
        for event in self.restored:
            service.take(event, SOURCE)

    def close(self) -> None:
        if self.recorder:
            self.recorder.close()
        elif self._writer:
            self._writer.close()

    async def lessons(self) -> np.ndarray:
        """All that it holds at this moment, even what a full disk has not taken."""
        if self.recorder is None:
            raise InputError("this service was started to store nothing, so it has no memory to save")
        return await self.recorder.known()

    async def begin(self, seed: Seed) -> None:
        """Starts a new piece with a new memory, and keeps the old one. The music goes on while the seed is studied."""
        service = self._service
        minds = await asyncio.to_thread(service.listener.minds_taught, seed.lessons)
        service.take(events.Reset(), SOURCE)
        if self.recorder:
            self.recorder.begin_memory(seed)
        service.publish(service.listener.change_minds(minds, service.now()))
        service.report(SOURCE, True, seed.origin)
