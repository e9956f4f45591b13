"""The steps that an operator, a disk and bad luck can take. Each is done for real, and then to the model."""

import contextlib
import random
import shutil
import subprocess

import mido

from listener import lessons
from streams.state import database, memories, recordings, reserve, snapshot
from streams.state.journal import Unreadable
from streams.state.memories import Seed
from tests.harness import ROOT, TUNE
from tests.operating import run
from tests.storage.forked import Forked
from tests.storage.model import JOURNAL, ONE_OR_OTHER, SERVICE, SNAPSHOT, Model, tunes_in
from trained.store import checkpoints, live_checkpoints

STEPS_IN_A_STORY = 40
FILES = {JOURNAL: database.NAME, SNAPSHOT: snapshot.NAME}


class World:
    def __init__(self, folder):
        self.disk, self.outside = folder / "disk", folder / "exported.mid"
        self.state, self.filler = self.disk / "state", self.disk / "filler"
        self.model, self.service, self.steps, self.chance = Model(), None, [], random.Random(0)

    def __enter__(self):
        self.disk.mkdir(exist_ok=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "small", self.disk], check=True)

    def __exit__(self, *problem):
        if self.service:
            self.service.kill()
        subprocess.run(["umount", "--lazy", self.disk], check=True)

    @property
    def full(self):
        return self.filler.exists()

    def act(self, story):
        """A story is a list of steps, or a seed for random ones."""
        if isinstance(story, int):
            self.chance = random.Random(story)
            story = (self.chance.choice(self._possible()) for _ in range(STEPS_IN_A_STORY))
        for step in story:
            self.steps.append(step)
            name, *arguments = step.split()
            if self.full and name != "free":
                self.fill()  # Whatever was freed, another program has taken.
            getattr(self, name)(*arguments)
            self._check()

    def _possible(self):
        steps = ["free" if self.full else "fill"]
        if self.service:
            steps += ["play"] * 5 + ["learn on", "learn off", "stop", "kill", "kill"]
        else:
            steps += ["start"] * 4 + [f"{harm} {place}" for harm in ("damage", "empty", "remove") for place in FILES]
        if not self.full:
            steps += ["fresh"] + ["checkpoint"] * bool(self.model.memory) + ["go_back"] * bool(self.model.checkpoints)
        if self._listed():
            steps += ["export", "delete", "save_and_delete"] + ["forget"] * (not self.service and not self.full)
        return steps

    def _listed(self):
        with contextlib.suppress(Unreadable):
            return recordings.listed(self.state)
        return []

    def _check(self):
        known = memories.recall(self.state).known
        self.model.check_memory(self.service.ask("wait") if self.service else tunes_in(known.lessons) if known else [])
        self.model.check_performances([performance.title for performance in self._listed()])
        for name, tunes in self.model.checkpoints.items():
            assert tunes_in(checkpoints.lessons_of(self.state, name)) == tunes
        if self.service and not self.full:
            assert self.service.recording

    def _has_reserve(self):
        """A service that first starts on a full disk has had no chance to keep one."""
        return any(path.stat().st_size for path in self.state.glob(reserve.NAME))

    def _command(self, *arguments):
        outcome = run(*arguments, "--state", self.state)
        assert outcome.status == 0, outcome.err
        return outcome.out

    def start(self, seed=None):
        journal_was_lost = not memories.listed(self.state)
        self.service = Forked(self.state, seed)
        self.model.check_memory(self.service.resumed)
        assert self.model.learning in (None, self.service.learning)
        self.model.keep_in(SERVICE)
        if not self.full:
            self.model.keep_in(SNAPSHOT)
            self.model.keep_in(JOURNAL, if_in=None if journal_was_lost else JOURNAL)

    def stop(self):
        if self.full:  # The room that was kept back is for this too.
            if self._has_reserve():
                self.model.keep_in(ONE_OR_OTHER)
        else:
            self.model.keep_in(SNAPSHOT)
        self.service.stop()
        self.service = None
        self.model.lose(SERVICE)

    def kill(self):
        self.service.kill()
        self.service = None
        self.model.lose(SERVICE)

    def play(self, notes=6):
        tune, title = tuple(self.chance.choices(range(55, 85), k=int(notes))), f"step {len(self.steps)}"
        self.service.ask("play", title, tune)
        self.model.performances[title] = tune, not self.full
        if self.service.learning:
            self.model.memory[tune] = {SERVICE} if self.full else {SERVICE, JOURNAL}
            if len(tune) >= 1000 and not self.full:
                self.model.keep_in(SNAPSHOT)

    def learn(self, switch):
        self.service.ask("learn", switch == "on")
        assert self.service.learning == (switch == "on")
        self.model.learning = None if self.full and not self._has_reserve() else self.service.learning

    def _begin(self, seed, tunes):
        self.model.begin_memory(tunes)
        if self.service:
            self.service.ask("begin", seed)
            self.model.keep_in(SERVICE)
        else:
            self.start(seed)

    def fresh(self):
        self._begin(Seed("started fresh", lessons.NONE), [])

    def go_back(self):
        name = self.chance.choice(list(self.model.checkpoints))
        self._begin(live_checkpoints.seed_of(self.state, name), self.model.checkpoints[name])

    def checkpoint(self):
        name = f"step-{len(self.steps)}"
        self._command("checkpoint", name)
        self.model.checkpoints[name] = list(self.model.memory)

    def export(self, *options):
        performance = self.chance.choice(self._listed())
        self.outside.unlink(missing_ok=True)
        self._command("export", performance.id, "-o", self.outside, *options)
        saved = [message.note for message in mido.MidiFile(self.outside) if getattr(message, "velocity", 0)]
        assert tuple(saved) == self.model.performances[performance.title][0]
        return performance

    def save_and_delete(self):
        del self.model.performances[self.export("--delete").title]

    def delete(self, option="--delete"):
        performance = self.chance.choice(self._listed())
        self._command("export", performance.id, option)
        return self.model.performances.pop(performance.title)[0]

    def forget(self):
        self.model.memory.pop(self.delete("--forget"), None)

    def fill(self):
        with contextlib.suppress(OSError), self.filler.open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))

    def free(self):
        self.filler.unlink()
        if self.service:
            self.service.ask("wait")
            self.model.keep_in(ONE_OR_OTHER)
            self.model.learning = self.service.learning

    def _harm(self, place, harm):
        if (self.state / FILES[place]).exists():
            harm(self.state / FILES[place])
            self.model.lose(place)

    def damage(self, place):
        def scribble(path):
            with contextlib.suppress(OSError), path.open("r+b", buffering=0) as file:
                file.write(b"\xff" * 100)

        self._harm(place, scribble)

    def empty(self, place):
        self._harm(place, lambda path: path.write_bytes(b""))

    def remove(self, place):
        self._harm(place, lambda path: path.unlink())

    def lock(self):
        subprocess.run(["mount", "-o", "remount,ro", self.disk], check=True)

    def upgrade(self):
        """The folder that the first release left. Its one performance has no title."""
        shutil.copytree(ROOT / "tests" / "stored" / "state-1", self.state)
        self.model.begin_memory([tuple(TUNE)])
        self.model.performances[None] = tuple(TUNE), True
