"""Sorts what the service hears and says into performances. Each runs from a piece's first note to its end."""

import time

from listener import events, frames
from listener.controls import Controls
from streams.history import is_a_note
from streams.service import Batch, Service, encode
from streams.state.lead_in import LeadIn
from streams.state.recordings import RECORDED
from streams.state.writer import Chunk, Take

MAX_WAITING_LINES = 200_000


class Takes:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._take: Take | None = None
        self._ended: tuple[Take, float] | None = None
        """The last performance, and when. The reset that ended it is observed only after its frame."""
        self._chunks: list[Chunk] = []
        self._lines = 0
        self._recording, self._title = service.listener.controls.recording, service.listener.controls.title
        self._lead_in = LeadIn()
        service.followers.append(self._note_frames)
        service.on_event.append(self._note_event)

    @property
    def overflowed(self) -> bool:
        return self._lines > MAX_WAITING_LINES

    def gathered(self) -> list[Chunk]:
        """Since the last call."""
        chunks, self._chunks, self._lines = self._chunks, [], 0
        return chunks

    def _add(self, take: Take, line: bytes) -> Chunk:
        if not self._chunks or self._chunks[-1].take is not take:
            self._chunks.append(Chunk(take, self._title))
        self._lines += 1
        if not self.overflowed:
            self._chunks[-1].lines.append(line)
        return self._chunks[-1]

    def _note_frames(self, batch: Batch) -> None:
        for frame, data in batch:
            if type(frame) is frames.Controls:
                self._note_controls(frame, data)
            elif self._recording:
                if self._take is None and is_a_note(frame):
                    self._begin(frame.time)
                if self._take and type(frame) in RECORDED:
                    self._add(self._take, data)
            if type(frame) is frames.Reset:
                self._ended = (self._take, frame.at) if self._take else None
                self._take = None
                self._lead_in.start_piece()

    def _note_controls(self, frame: frames.Controls, data: bytes) -> None:
        """Recording that is turned off and on within a piece leaves a gap in its one performance."""
        controls, was_recording = self._service.listener.controls, self._recording
        self._recording, self._title = controls.recording, controls.title
        if self._take:
            self._add(self._take, data).title = self._title
            if was_recording and not self._recording:  # The keys that are down will come up unseen.
                self._add(self._take, encode((frame.time, events.Panic())))

    def _begin(self, start: float) -> None:
        service, controls = self._service, self._service.listener.controls
        self._take, self._title = Take(time.time(), start, encode(service.hello(False))), controls.title
        lead_in = self._lead_in.timed(start)
        first = lead_in[0][0] if lead_in else start
        in_force = [(first, event) for event in controls.changes_from(Controls.configured(service.listener.settings))]
        for line in (service.controls_frame(start), *in_force, *lead_in):
            self._add(self._take, encode(line))

    def _note_event(self, event: events.Event, now: float, source: str) -> None:
        if type(event) is not events.Note:
            if self._recording:
                self._lead_in.keep(event, now)
            self._lead_in.follow(event, now)
        if self._recording and self._take:
            chunk = self._add(self._take, encode((now, event)))
            if type(event) is events.Note:
                chunk.end, chunk.notes = now, chunk.notes + (event.velocity > 0)
            elif type(event) is events.Chord:
                chunk.end, chunk.notes = now, chunk.notes + len(event.pitches)
        elif self._recording and type(event) is events.Reset and self._ended and self._ended[1] == now:
            self._add(self._ended[0], encode((now, event)))
