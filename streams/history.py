"""The frames of the piece so far, ready to be written to a subscriber who comes late.

They lie in a chain of blocks. A reader holds its own block, so neither a new piece nor the cap takes away what it has yet to read.
"""

from dataclasses import dataclass, field

from listener import frames

MAX_HISTORY_BYTES = 32 << 20
BLOCK_BYTES = 64 << 10

Filter = frozenset[type]


@dataclass(slots=True, eq=False)
class Block:
    start: int
    """The bytes that came before it, since the service started."""
    kinds: list[type] = field(default_factory=list)
    messages: list[bytes] = field(default_factory=list)
    last_at: float = 0.0
    next: "Block | None" = None


@dataclass(slots=True)
class Bookmark:
    block: Block
    index: int = 0

    @property
    def at_end(self) -> bool:
        return self.block.next is None and self.index == len(self.block.messages)

    def read(self, wanted: Filter) -> bytes:
        """The rest of one block."""
        block = self.block
        unread = zip(block.kinds[self.index :], block.messages[self.index :], strict=True)
        self.block, self.index = (block.next, 0) if block.next else (block, len(block.messages))
        return b"".join([message for kind, message in unread if kind in wanted])


def is_a_note(frame: frames.Frame) -> bool:
    """The first of these begins a piece."""
    return type(frame) is frames.Note or (type(frame) is frames.Sound and frame.velocity > 0)


def _subject(frame: frames.Frame) -> tuple:
    return type(frame), frame.listener, getattr(frame, "voice", None)


class History:
    def __init__(self) -> None:
        self._first = self._last = Block(0)
        self._end = 0
        self._in_force: dict[tuple, tuple[int, int]] = {}
        """The `seq` of each standing frame, and the start of its block."""
        self.piece_began: float | None = None
        """The time of the piece's first note, which may be older than anything that is kept."""

    def add(self, frame: frames.Frame, message: bytes) -> None:
        kind = type(frame)
        if kind is frames.Level:  # It is of no use later, and a night of them would fill the history.
            return
        if kind is frames.Reset:
            self.clear()
        elif self._end - self._last.start >= BLOCK_BYTES:
            self._turn_block()
        block = self._last
        block.kinds.append(kind)
        block.messages.append(message)
        block.last_at = frame.at
        self._end += len(message)
        if kind is frames.Expect or kind is frames.Controls:
            self._in_force[_subject(frame)] = frame.seq, block.start
        elif self.piece_began is None and is_a_note(frame):
            self.piece_began = frame.time

    def clear(self) -> None:
        self._turn_block()
        self._first, self.piece_began = self._last, None
        self._in_force.clear()

    def since(self, time: float) -> Bookmark:
        """From this time, or from up to a block before it."""
        block = self._first
        while block.next and block.last_at < time:
            block = block.next
        return Bookmark(block)

    def lies_ahead(self, bookmark: Bookmark, standing: frames.Frame) -> bool:
        seq, start = self._in_force.get(_subject(standing), (None, 0))
        return seq == standing.seq and start >= bookmark.block.start

    def is_outrun(self, bookmark: Bookmark) -> bool:
        """Whether its reader is slower than the music, and so keeps ever more of it alive."""
        return self._end - bookmark.block.start > 2 * MAX_HISTORY_BYTES

    def _turn_block(self) -> None:
        block = Block(self._end)
        self._last.next, self._last = block, block
        while self._first.next and self._end + BLOCK_BYTES - self._first.start > MAX_HISTORY_BYTES:
            self._first = self._first.next
