"""An operator at a service with a state folder, and at the `listener` command, inside the test's own process."""

import contextlib
import io
import math
from typing import NamedTuple
from unittest import mock

import trained
from clients.cli import main
from listener import Note, Reset, lessons
from streams import stalls
from streams.assembly import open_service
from streams.config import Config
from streams.state import memories
from tests.harness import TUNE


@contextlib.asynccontextmanager
async def serving(state=None, model="idyom", seed=None, **settings):
    """With no `state`, it stores nothing."""
    defaults = {"port": 0, "osc_port": 0, "midi": ("none",), "texture": "mono", "record": state is not None}
    config = Config(state=state and str(state), **defaults | settings)
    with mock.patch.object(stalls, "STALL_S", math.inf):  # A tune is played in one turn of the loop, however long.
        async with open_service([trained.load(model)], config, seed=seed, learner=model) as live:
            yield live


def said_by(live):
    said = []
    live.service.followers.append(lambda batch: said.extend(frame for frame, _ in batch))
    return said


def send(live, *events):
    for event in events:
        live.service.take(event, "websocket")


def play(live, pitches=TUNE, end=True):
    for pitch in pitches:
        send(live, Note(pitch), Note(pitch, 0))
    if end:
        send(live, Reset())


def controls_of(live):
    return live.service.standing()[-1]


def melody_in(learnt):
    return learnt["value"][learnt["kind"] == lessons.MELODY].tolist()


def remembered(state):
    known = memories.recall(state).known
    return melody_in(known.lessons) if known else []


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(list(map(str, arguments)))
    return Outcome(status, out.buffer.getvalue().decode(errors="replace"), err.getvalue())
