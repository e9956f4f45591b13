"""A service in a forked process, which starts in a fraction of a second and can be killed outright."""

import asyncio
import multiprocessing

from listener import Learn, Title
from tests.harness import PATIENCE_S
from tests.operating import controls_of, play, send, serving
from tests.storage.model import tunes_in


class Forked:
    """After each request it has flushed, and has told us what it knows and whether it is learning and recording."""

    def __init__(self, state, seed):
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=lambda: asyncio.run(_serve(theirs, state, seed))
        )
        self._process.start()
        self.resumed = self._answer()

    def ask(self, *request):
        self._pipe.send(request)
        return self._answer()

    def _answer(self):
        assert self._pipe.poll(PATIENCE_S), "the service does not answer"
        tunes, self.learning, self.recording = self._pipe.recv()
        return tunes

    def stop(self):
        self._pipe.send(None)
        self._process.join(PATIENCE_S)
        assert self._process.exitcode == 0

    def kill(self):
        self._process.kill()
        self._process.join()


async def _serve(pipe, state, seed):
    async with serving(state, seed=seed) as live:
        known = live.memory.resumed
        while True:
            pipe.send((tunes_in(known), controls_of(live).learning, controls_of(live).recording))
            match await asyncio.to_thread(pipe.recv):
                case None:
                    return
                case "play", title, tune:
                    send(live, Title(title))
                    play(live, tune)
                case "learn", on:
                    send(live, Learn(on))
                case "begin", new_seed:
                    await live.memory.begin(new_seed)
            await live.memory.recorder.flush()
            known = await live.memory.lessons()
