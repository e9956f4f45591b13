"""Gathering the melody network's cues, note by note. Training records them from here."""

from typing import NamedTuple

import numpy as np

from listener.hearing.percepts import MusicalContext, VoiceNote
from listener.kernels import kernel
from listener.melody import candidate_cues, features, metrical_position, note_cues
from listener.melody.features import CANDIDATES, EXPERTS, PIECE, REACH, TUNES, LineMemory
from listener.melody.line import Line
from listener.melody.metrical_position import Tapping
from listener.melody.tune_search import VOTES
from listener.melody.tunes import Tunes, closed

PIECE_NOTES, HEARD_NOTES, SAME_KEY_CREDIT = 8192, 65536, 0.05


class EvidenceMemory(NamedTuple):
    line: LineMemory
    tapping: Tapping
    votes: np.ndarray
    """Each tune memory's latest votes."""
    candidates: np.ndarray
    """The latest candidates' cues."""

    @classmethod
    def blank(cls) -> "EvidenceMemory":
        candidates = np.zeros((CANDIDATES, candidate_cues.WIDTH), np.float32)
        return cls(LineMemory.blank(), Tapping.blank(), np.zeros((2, VOTES, 128), np.float32), candidates)


@kernel
def _cues(
    memory: EvidenceMemory, pitch: int, wait: float, usual: float, context: MusicalContext, experts: np.ndarray
) -> np.ndarray:
    """The note's cues. The candidates' are renewed in the memory."""
    cues, line = np.zeros((1, note_cues.WIDTH), np.float32), memory.line.summary[0]
    row, first = cues[0], not line.notes
    if not first:
        step = min(max(pitch - line.latest[0], -REACH), REACH)
        note_cues.of_foresight(row, memory.candidates[REACH + step])
        metrical_position.cues(row[note_cues.AT.metrical_phases :], wait, usual, memory.tapping)
    features.remember(memory.line, pitch, wait, usual)
    note_cues.of_pitch(row, memory.line)
    note_cues.of_time(row, memory.line, wait, usual)
    note_cues.of_recognition(row, memory.votes)
    note_cues.of_context(row, pitch, context, usual, first)
    candidate_cues.renew(memory.candidates, memory.line, experts.reshape(EXPERTS, 128), memory.votes, context)
    return cues


class Evidence:
    def __init__(self, known: np.ndarray, room: int = HEARD_NOTES) -> None:
        self._piece, self.tunes = Tunes(PIECE_NOTES, SAME_KEY_CREDIT), Tunes(len(known) + room)
        self.tunes.store(known)
        self._passage_start = self._piece.count
        self._memory = EvidenceMemory.blank()
        self.note = np.zeros((1, note_cues.WIDTH), np.float32)
        """The latest note's cues."""

    @property
    def candidates(self) -> np.ndarray:
        """The cues of each pitch that might come next. The next note overwrites them."""
        return self._memory.candidates

    def end_passage(self, learning: bool) -> None:
        """A passage runs to the end of a piece or a change of learning, and is stored as a tune if learning was on."""
        notes = self._piece.count - self._passage_start
        if learning and notes:
            self.tunes.store(np.concatenate([self._piece.rows()[-notes:], closed([])]))
        self._passage_start = self._piece.count

    def end_piece(self, learning: bool) -> None:
        self.end_passage(learning)
        self._piece.clear()
        self._passage_start = self._piece.count
        self.tunes.lose_the_thread()
        self._memory = EvidenceMemory.blank()

    def hear(self, note: VoiceNote, line: Line, experts: np.ndarray) -> None:
        """Renew the cues. `experts` are the counting models' predictions of the next note."""
        memory = self._memory
        self._piece.store(np.array([[note.pitch, 2**line.wait]], np.float32))
        self._piece.follow(self._piece, memory.votes[PIECE])
        self.tunes.follow(self._piece, memory.votes[TUNES])
        self.note = _cues(memory, note.pitch, line.wait, line.usual_wait, note.context, experts)
