"""No start, failure or command loses what the user did not ask to lose. Each step is checked against a plain model.

$LISTENER_STORIES sets how many random stories are acted out.
"""

import os

import pytest

from tests.storage import small_disk

STORIES = {
    "saved and then deleted": "start, play, stop, save_and_delete",
    "an emptied journal": "start, play, stop, empty journal, start, stop, start, kill, remove snapshot, start",
    "a missing journal": "start, play, stop, remove journal, checkpoint, start, play, kill, start",
    "a journal removed while serving": "start, play, play, remove journal, play, kill, start, export",
    "a recent snapshot": "start, play 1200, kill, remove journal, start",
    "a start on a full disk": "start, play, kill, remove snapshot, fill, start, play, free, play, kill, start",
    "a first start on a full disk": "fill, start, play, free, play, kill, start, export",
    "a stop on a full disk": "start, fill, play, stop, start",
    "a full disk after a stop": "start, play, play, play, stop, fill, export, save_and_delete, delete, delete",
    "a full disk after a crash": "start, play, play, kill, fill, export, save_and_delete, delete, free, start",
    "a full disk while serving": "start, play 1200, play, fill, play, export, save_and_delete, free, play, kill",
    "a full disk and a journal of format 1": "upgrade, fill, export, save_and_delete, free, start, play, export",
    "a read-only folder": "start, play, stop, lock, export",
    "a read-only folder after a crash": "start, play, kill, lock, export",
    "a read-only folder of format 1": "upgrade, lock, export",
    "forgetting in format 1": "upgrade, start, play, stop, forget, forget, start",
    "learning off through every mishap": "start, fill, learn off, kill, free, remove journal, start, play, stop, start",
}


@pytest.fixture(scope="module")
def act(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survival")
    if not small_disk.is_possible(folder):
        pytest.skip("this system will not let a test mount a small disk of its own")
    with small_disk.stage(folder) as act:
        yield act


@pytest.mark.parametrize("story", STORIES)
def test_what_must_survive_does(act, story):
    act(STORIES[story].split(", "))


@pytest.mark.parametrize("seed", range(int(os.environ.get("LISTENER_STORIES", 6))))
def test_what_must_survive_a_random_story_does(act, seed):
    act(seed)
