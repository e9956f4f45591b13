"""A bounded memory for tunes, which recognises one in a new key, tempo or variation and votes on its next note.

A beam of guesses follows the melody through the stored notes. A guess is a place and a transposition, with a score that
decays, and it survives notes that were added, left out or changed. An index of short runs of intervals starts new
guesses, so the work per note does not depend on how much is stored.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

BEAM, SEEDS, SEED_SPAN = 64, 24, 10
RUNS = (1, 2, 4)
SLOTS = 1 << 15
DECAY, SHARPNESS = 0.95, 1.0
MISS, SKIP, OUT_OF_TIME = 0.6, 0.6, 0.75
VOTES = 7
BOUNDARY = -1000
PITCH, WAIT = 0, 1
PLACE, SHIFT, SCORE, MISSES, ELAPSED, PACE = range(6)


@njit(cache=True, inline="always")
def _slot(notes: np.ndarray, place: int, run: int) -> int:
    """A hash of the run of intervals that ends here. A tune's opening counts as one more."""
    code, size = run, notes.shape[1]
    for back in range(run):
        earlier = notes[PITCH, (place - back - 1) % size]
        code = (
            code * 1000003 + (500 if earlier == BOUNDARY else int(notes[PITCH, (place - back) % size] - earlier))
        ) & 0xFFFFFFFF
        if earlier == BOUNDARY:
            break
    return code * 40503 >> 4 & SLOTS - 1


@njit(cache=True)
def _store(notes: np.ndarray, newest: np.ndarray, older: np.ndarray, count: int, added: np.ndarray) -> None:
    """Places count up for ever; the arrays are rings."""
    for place in range(count, count + len(added)):
        notes[:, place % notes.shape[1]] = added[place - count]
        for level, run in enumerate(RUNS):
            if added[place - count, PITCH] != BOUNDARY:
                slot = _slot(notes, place, run)
                older[level, place % notes.shape[1]], newest[level, slot] = newest[level, slot], place


@njit(cache=True, fastmath=True, inline="always")
def _in_time(mismatch: float) -> float:
    """The credit for a right pitch, whose timing is off by this many octaves."""
    return 1 - OUT_OF_TIME * min(1.0, 6 * mismatch * mismatch)


@njit(cache=True, inline="always")
def _offer(guesses: np.ndarray, table: np.ndarray, count: int, guess: tuple) -> int:
    """Add a guess, unless there is a better one at the same place and transposition."""
    slot = (int(guess[PLACE]) * 31 + int(guess[SHIFT]) * 257) & len(table) - 1
    while table[slot] and (guesses[table[slot] - 1, PLACE], guesses[table[slot] - 1, SHIFT]) != guess[:2]:
        slot = slot + 1 & len(table) - 1
    if not table[slot]:
        count += 1
        table[slot] = count
    elif guesses[table[slot] - 1, SCORE] >= guess[SCORE]:
        return count
    for column in range(6):
        guesses[table[slot] - 1, column] = guess[column]
    return count


@njit(cache=True, fastmath=True)
def _seed(notes: np.ndarray, place: int, own: np.ndarray, now: int) -> tuple:
    """A new guess, scored by looking back from here in both tunes."""
    size, own_size = notes.shape[1], own.shape[1]
    shift, score, weight, pace = own[PITCH, now % own_size] - notes[PITCH, place % size], 0.0, 1.0, np.nan
    for back in range(SEED_SPAN):
        here, there = (now - back) % own_size, (place - back) % size
        if own[PITCH, here] == BOUNDARY or notes[PITCH, there] == BOUNDARY:
            score += weight * (own[PITCH, here] == notes[PITCH, there])
            break
        if own[PITCH, here] - notes[PITCH, there] != shift:
            break
        ratio = np.log2(own[WAIT, here] / notes[WAIT, there])
        opening = own[PITCH, here - 1] == BOUNDARY or notes[PITCH, there - 1] == BOUNDARY
        pace = pace if back else 0.0 if opening else ratio
        score += weight * (0.5 if opening or not back else _in_time(ratio - pace))
        weight *= DECAY
    return float(place), np.float64(shift), score, 0.0, 0.0, pace


@njit(cache=True, fastmath=True)
def _follow(
    notes: np.ndarray,
    newest: np.ndarray,
    older: np.ndarray,
    count: int,
    beam: np.ndarray,
    alive: int,
    own: np.ndarray,
    now: int,
    sameness: float,
) -> int:
    """Move the beam on by the note at `now` in `own`. `sameness` is the extra credit for a match in the same key."""
    size, pitch, wait = notes.shape[1], own[PITCH, now % own.shape[1]], own[WAIT, now % own.shape[1]]
    guesses, table, found = np.empty((5 * BEAM + len(RUNS) * SEEDS, 6)), np.zeros(1024, np.int16), 0
    oldest = max(count - size + SEED_SPAN + 1, 1)
    for index in range(alive):
        place, shift, score, misses, elapsed, pace = beam[index]
        score, elapsed, stored = DECAY * score, elapsed + wait, 0.0
        for step in range(1, min(4, count - int(place)) if place >= oldest else 0):
            there = (int(place) + step) % size
            if notes[PITCH, there] == BOUNDARY:
                break
            stored += notes[WAIT, there]
            mismatch = np.log2(max(elapsed, 0.01) / stored) - pace
            if notes[PITCH, there] + shift == pitch:
                gained = _in_time(mismatch) - SKIP * (step - 1) * (1.5 - _in_time(mismatch)) + sameness * (shift == 0)
                found = _offer(
                    guesses,
                    table,
                    found,
                    (place + step, shift, score + gained, 0.0, 0.0, pace + 0.25 * min(max(mismatch, -0.4), 0.4)),
                )
            elif step == 1 and misses < 3:
                # It was changed, if it came when the stored note was due; it was added, if it came before.
                found = _offer(
                    guesses,
                    table,
                    found,
                    (place + 1, shift, score - MISS * (1.6 - _in_time(mismatch)), misses + 1, 0.0, pace),
                )
                found = _offer(
                    guesses,
                    table,
                    found,
                    (place, shift, score - MISS * (0.3 if mismatch < -0.3 else 1.5), misses + 1, elapsed, pace),
                )
    for level, run in enumerate(RUNS):
        place = newest[level, _slot(own, now, run)]
        for _ in range(SEEDS):
            if place < oldest:
                break
            if place < count - 1:
                found = _offer(guesses, table, found, _seed(notes, place, own, now))
            place = older[level, place % size]
    least = 0.0 if found <= BEAM else max(np.partition(guesses[:found, SCORE], found - BEAM)[found - BEAM], 0.0)
    alive = 0
    for tied in (False, True):
        for index in range(found):
            if alive < BEAM and (guesses[index, SCORE] == least if tied else guesses[index, SCORE] > least):
                beam[alive] = guesses[index]
                alive += 1
    return alive


@njit(cache=True, fastmath=True)
def _vote(notes: np.ndarray, count: int, beam: np.ndarray, votes: np.ndarray) -> None:
    """For each pitch, the share and best score of three kinds of vote: the next note of a guess that has just matched,
    the note after that, and the next note of a guess that has just missed. The last row is the share in the same key.
    """
    votes[:] = 0
    total = np.exp(2 * SHARPNESS)
    for guess in beam:
        weight, missed = np.exp(SHARPNESS * guess[SCORE]), guess[MISSES] > 0
        total += weight
        for step in range(1, min(2 if missed else 3, count - int(guess[PLACE]))):
            pitch = int(notes[PITCH, (int(guess[PLACE]) + step) % notes.shape[1]] + guess[SHIFT])
            if not 0 <= pitch < 128:
                break
            kind = 2 if missed else step - 1
            votes[kind, pitch] += weight
            votes[3 + kind, pitch] = max(votes[3 + kind, pitch], guess[SCORE] / 5)
            votes[6, pitch] += weight * (guess[SHIFT] == 0 and step == 1)
    for row in (0, 1, 2, 6):
        for pitch in range(128):
            votes[row, pitch] = np.sqrt(votes[row, pitch] / total)


class Tunes:
    """Stores rows of pitch and wait. The oldest notes make way for new ones."""

    def __init__(self, capacity: int, sameness: float = 0.0) -> None:
        self.notes = np.zeros((2, capacity), np.float32)
        self._index = np.zeros((len(RUNS), SLOTS), np.int64), np.zeros((len(RUNS), capacity), np.int64)
        self._beam, self._alive, self._sameness = np.zeros((BEAM, 6)), 0, sameness
        self.count = 0
        self.store(closed([]))

    def store(self, rows: np.ndarray) -> None:
        _store(self.notes, *self._index, self.count, rows)
        self.count += len(rows)

    def rows(self, start: int = 1) -> np.ndarray:
        """What is still held from this place on."""
        size = self.notes.shape[1]
        return np.ascontiguousarray(self.notes[:, np.arange(max(start, self.count - size), self.count) % size].T)

    def clear(self) -> None:
        self._index[0][:] = self.count = 0
        self.store(closed([]))
        self.lose_the_thread()

    def lose_the_thread(self) -> None:
        self._alive = 0

    def follow(self, piece: "Tunes", votes: np.ndarray) -> None:
        """Hear the latest note of the piece, which may be this very memory, and vote on the next."""
        self._alive = _follow(
            self.notes, *self._index, self.count, self._beam, self._alive, piece.notes, piece.count - 1, self._sameness
        )
        _vote(self.notes, self.count, self._beam[: self._alive], votes)


def closed(notes: Sequence[tuple[int, float]]) -> np.ndarray:
    """A whole tune's pitches and onset times, ready to store."""
    rows = np.full((len(notes) + 1, 2), (BOUNDARY, 1), np.float32)
    if notes:
        pitches, times = np.array(notes).T
        rows[:-1, PITCH], rows[1:-1, WAIT] = pitches, np.diff(times).clip(0.02, 1e5)
    return rows
