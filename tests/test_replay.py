"""A performance with several senders, as the journal keeps it and as it is exported."""

import contextlib

import msgspec
import pytest

from listener import Clock, Control, Leave, Note, Reset
from streams.service import Service
from streams.state import recordings
from streams.state.journal import Performance
from streams.state.recorder import Recorder
from streams.state.writer import Writer
from tests.harness import listener_of
from tests.test_clocks import started, ticks, waltz

MPE = [(0.0, Control(number, value, sender="pad")) for number, value in ((101, 0), (100, 6), (6, 15))]


def gist(frames, since):
    said = [frame for frame in frames if frame.type in ("sound", "beat") and frame.time >= since]
    return [
        (frame.time, frame.pitch, frame.velocity, frame.drum)
        if frame.type == "sound"
        else (frame.time, round(frame.tempo, 6), frame.position)
        for frame in said
    ]


@pytest.mark.parametrize(
    "clock",
    [started(120, "daw"), [*started(120, "daw", stop=3), (3, Clock("stop", sender="daw")), *ticks(90, "daw", 3)]],
    ids=["running", "stopped"],
)
async def test_a_later_piece_replays_under_the_clock_and_zone_that_were_set_up_before_it(tmp_path, clock):
    music = [(time, msgspec.structs.replace(note, channel=10, sender="pad")) for time, note in waltz(90, 14)]
    earlier = [(1.0, Note(60, sender="keys")), (12.31, Reset()), (13, Control(64, 127, sender="keys"))]
    last = [(15, Note(84, sender="keys")), (15.2, Note(84, 0, sender="keys")), (20, Leave(sender="keys"))]
    service, said = Service(listener_of(new_piece_after=100)), []
    writer = Writer(tmp_path, 1e9, "default")
    writer.resume()
    with contextlib.closing(Recorder(service, writer)) as recorder:
        service.followers.append(lambda batch: said.extend(frame for frame, _ in batch))
        for time, event in sorted([*MPE, *clock, *earlier, *music, *last], key=lambda timed: timed[0]):
            service.now = lambda time=time: time
            service.take(event, "test")
        service.close()
        await recorder.flush()
    again = gist(listener_of(new_piece_after=100).perform(recordings.load(tmp_path, "2").events, tail=0), 14)
    assert len(again) > 50 and again == gist(said, 14)


def test_a_midi_export_lifts_the_pedal_of_a_sender_that_left_and_keeps_drums_drums():
    timed = [(0, Control(64, 127, sender="a")), (0, Note(60, releases=True, sender="a"))]
    timed += [(1, Note(38, channel=3, drum=True, sender="b")), (2, Leave(sender="a"))]
    performance = Performance(**dict.fromkeys(Performance._fields, 0) | {"end": 3})
    presses = list(recordings.key_presses(recordings.Recording(performance, timed, [])))
    assert presses[2:5] == [(1, Note(38, channel=10)), (2, Control(64, 0)), (2, Note(60, 0))]
