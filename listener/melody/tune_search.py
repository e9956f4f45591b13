"""The search of a tune memory.

A beam of guesses follows the melody through the stored notes. A guess is a place and a transposition, with a score that
decays, and it survives notes that were added, left out or changed. An index of short runs of intervals starts new
guesses, so the work per note does not depend on how much is stored.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, inlined, kernel, subkernel
from listener.network import highest

BEAM, SEEDS, SEED_SPAN = 64, 24, 10
RUNS = (1, 2, 4)
SLOTS = 1 << 15
DECAY, SHARPNESS = 0.95, 1.0
MISS, SKIP, OUT_OF_TIME = 0.6, 0.6, 0.75
# A pitch's share of three kinds of vote: as the next note of a guess that has just matched, as the note after that, and
# as the next note of a guess that has just missed. Then the best score behind each kind, and the share in the same key.
VOTES = 7
NEXT, AFTER_NEXT, AFTER_MISS, BEST_NEXT, BEST_AFTER_NEXT, BEST_AFTER_MISS, SAME_KEY = range(VOTES)
BOUNDARY = -1000
PITCH, WAIT = 0, 1
PLACE, SHIFT, SCORE, MISSES, ELAPSED, PACE = range(6)
"""The columns of the beam, which are a guess's fields."""


class Guess(NamedTuple):
    place: float
    shift: float
    score: float
    misses: float
    elapsed: float
    """Seconds since the note at `place`."""
    pace: float
    """How many octaves slower than it was stored."""


class Pool(NamedTuple):
    """The guesses that compete for the beam."""

    guesses: np.ndarray
    table: np.ndarray
    """A hash table of their rows, counted from 1."""


class TuneMemory(NamedTuple):
    """Places count up for ever; `notes` and `older` are rings."""

    notes: np.ndarray
    newest: np.ndarray
    """For each length of run and each slot, the last place where such a run ends."""
    older: np.ndarray
    """For each length of run and each place, the place before it in the same slot."""
    beam: np.ndarray


@in_place
def _slot(notes: np.ndarray, place: int, run: int) -> int:
    """A hash of the run of intervals that ends here. A tune's opening counts as one more."""
    code, size = run, notes.shape[1]
    for back in range(run):
        earlier = notes[PITCH, (place - back - 1) % size]
        interval = 500 if earlier == BOUNDARY else int(notes[PITCH, (place - back) % size] - earlier)
        code = (code * 1000003 + interval) & 0xFFFFFFFF
        if earlier == BOUNDARY:
            break
    return code * 40503 >> 4 & SLOTS - 1


@kernel
def store(memory: TuneMemory, count: int, added: np.ndarray) -> None:
    notes, newest, older, _ = memory
    for place in range(count, count + len(added)):
        for row in (PITCH, WAIT):
            notes[row, place % notes.shape[1]] = added[place - count, row]
        for level, run in enumerate(RUNS):
            if added[place - count, PITCH] != BOUNDARY:
                slot = _slot(notes, place, run)
                older[level, place % notes.shape[1]], newest[level, slot] = newest[level, slot], place


@inlined
def _in_time(mismatch: float) -> float:
    """The credit for a right pitch, whose timing is off by this many octaves."""
    return 1 - OUT_OF_TIME * min(1.0, 6 * mismatch * mismatch)


@in_place
def _offer(guesses: np.ndarray, table: np.ndarray, count: int, guess: Guess) -> int:
    """Add a guess, unless there is a better one at the same place and transposition."""
    slot = (int(guess.place) * 31 + int(guess.shift) * 257) & len(table) - 1
    while table[slot] and (guesses[table[slot] - 1, PLACE], guesses[table[slot] - 1, SHIFT]) != (
        guess.place,
        guess.shift,
    ):
        slot = slot + 1 & len(table) - 1
    if not table[slot]:
        count += 1
        table[slot] = count
    elif guesses[table[slot] - 1, SCORE] >= guess.score:
        return count
    for column in range(len(guess)):
        guesses[table[slot] - 1, column] = guess[column]
    return count


@in_place
def _seed(notes: np.ndarray, place: int, own: np.ndarray, now: int) -> Guess:
    """A new guess, scored by looking back from here in both tunes."""
    size, own_size = notes.shape[1], own.shape[1]
    shift = own[PITCH, now % own_size] - notes[PITCH, place % size]
    score, weight, pace = 0.0, 1.0, np.nan
    for back in range(SEED_SPAN):
        here, there = (now - back) % own_size, (place - back) % size
        if own[PITCH, here] == BOUNDARY or notes[PITCH, there] == BOUNDARY:
            score += weight * (own[PITCH, here] == notes[PITCH, there])
            break
        if own[PITCH, here] - notes[PITCH, there] != shift:
            break
        ratio = np.log2(own[WAIT, here] / notes[WAIT, there])
        opening = own[PITCH, here - 1] == BOUNDARY or notes[PITCH, there - 1] == BOUNDARY
        if not back:
            pace = 0.0 if opening else ratio
        score += weight * (0.5 if opening or not back else _in_time(ratio - pace))
        weight *= DECAY
    return Guess(float(place), np.float64(shift), score, 0.0, 0.0, pace)


@inlined
def _oldest(notes: np.ndarray, count: int) -> int:
    """The first place from which a guess can still look back."""
    return max(count - notes.shape[1] + SEED_SPAN + 1, 1)


@in_place
def _carry_on(notes: np.ndarray, count: int, beam: np.ndarray, note: np.ndarray, sameness: float, pool: Pool) -> int:
    """Offer each way in which each guess might account for this note. Returns how many the pool then holds."""
    (guesses, table), found = pool, 0
    for index in range(len(beam)):
        place, shift, score, misses, elapsed, pace = beam[index]
        score, elapsed, stored = DECAY * score, elapsed + note[WAIT], 0.0
        for step in range(1, min(4, count - int(place)) if place >= _oldest(notes, count) else 0):
            there = (int(place) + step) % notes.shape[1]
            if notes[PITCH, there] == BOUNDARY:
                break
            stored += notes[WAIT, there]
            mismatch = np.log2(max(elapsed, 0.01) / stored) - pace
            credit = _in_time(mismatch)
            if notes[PITCH, there] + shift == note[PITCH]:
                gained = credit - SKIP * (step - 1) * (1.5 - credit) + sameness * (shift == 0)
                new_pace = pace + 0.25 * min(max(mismatch, -0.4), 0.4)
                found = _offer(guesses, table, found, Guess(place + step, shift, score + gained, 0.0, 0.0, new_pace))
            elif step == 1 and misses < 3:
                # It was changed, if it came when the stored note was due; it was added, if it came before.
                changed = Guess(place + 1, shift, score - MISS * (1.6 - credit), misses + 1, 0.0, pace)
                added = Guess(place, shift, score - MISS * (0.3 if mismatch < -0.3 else 1.5), misses + 1, elapsed, pace)
                found = _offer(guesses, table, found, changed)
                found = _offer(guesses, table, found, added)
    return found


@in_place
def _sow(memory: TuneMemory, count: int, own: np.ndarray, now: int, pool: Pool, found: int) -> int:
    """Offer new guesses, at the latest places where the piece's last intervals were heard before."""
    (notes, newest, older, _), (guesses, table) = memory, pool
    for level, run in enumerate(RUNS):
        place = newest[level, _slot(own, now, run)]
        for _seeds in range(SEEDS):
            if place < _oldest(notes, count):
                break
            if place < count - 1:
                found = _offer(guesses, table, found, _seed(notes, place, own, now))
            place = older[level, place % notes.shape[1]]
    return found


@subkernel
def _prune(guesses: np.ndarray, beam: np.ndarray) -> int:
    """Keep the best. Returns how many."""
    scores, alive = guesses[:, SCORE], 0
    least = max(highest(scores, BEAM)[-1], 0.0)
    for tied in (False, True):
        for index, score in enumerate(scores):
            if alive < BEAM and (score == least if tied else score > least):
                for column in range(PACE + 1):
                    beam[alive, column] = guesses[index, column]
                alive += 1
    return alive


@in_place
def _vote(notes: np.ndarray, count: int, beam: np.ndarray, votes: np.ndarray) -> None:
    votes[:] = 0
    total = np.exp(2 * SHARPNESS)
    for guess in beam:
        weight, missed = np.exp(SHARPNESS * guess[SCORE]), guess[MISSES] > 0
        total += weight
        for step in range(1, min(2 if missed else 3, count - int(guess[PLACE]))):
            pitch = int(notes[PITCH, (int(guess[PLACE]) + step) % notes.shape[1]] + guess[SHIFT])
            if not 0 <= pitch < 128:
                break
            kind = AFTER_MISS if missed else NEXT + step - 1
            votes[kind, pitch] += weight
            votes[BEST_NEXT + kind, pitch] = max(votes[BEST_NEXT + kind, pitch], guess[SCORE] / 5)
            votes[SAME_KEY, pitch] += weight * (guess[SHIFT] == 0 and step == 1)
    for row in (NEXT, AFTER_NEXT, AFTER_MISS, SAME_KEY):
        for pitch in range(128):
            votes[row, pitch] = np.sqrt(votes[row, pitch] / total)


@kernel
def follow(
    memory: TuneMemory, count: int, alive: int, own: np.ndarray, now: int, sameness: float, votes: np.ndarray
) -> int:
    """Move the beam on by the note at `now` in `own`, and vote. Returns how many guesses are alive.

    `sameness` is the extra credit for a match in the same key.
    """
    pool = Pool(np.empty((5 * BEAM + len(RUNS) * SEEDS, PACE + 1)), np.zeros(1024, np.int16))
    found = _carry_on(memory.notes, count, memory.beam[:alive], own[:, now % own.shape[1]], sameness, pool)
    found = _sow(memory, count, own, now, pool, found)
    alive = _prune(pool.guesses[:found], memory.beam)
    _vote(memory.notes, count, memory.beam[:alive], votes)
    return alive
