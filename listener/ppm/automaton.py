"""Context counts of every order, held in suffix automata over flat arrays.

A state stands for a run of contexts that have always ended at the same places, so n symbols need at most 2n states
and 3n edges. How often `x` followed a context is the count of the state that its `x` edge leads to. The
update-excluded count is the number of distinct symbols seen before that string, which is 1 for all but a state's
longest string and is stored for that one.
"""

import math
import mmap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, inlined, kernel_with, subkernel

# Counts are kept for contexts up to this long. That bounds the work per note when a phrase loops.
HORIZON = 256

END, SKIP, BREAK = 0, -1, -2  # A melody's end marker; an undefined viewpoint; a boundary with no marker.
ROOT, NONE = 0, -1
LENGTH, LINK, FIRST_EDGE, STAMP = range(4)
FULL, EXCLUDED = range(2)
SYMBOL, TARGET, NEXT_EDGE = range(3)
STATES, EDGES, CLOCK, WRITE, TALLY, TALLY_LENGTH, READ, READ_LENGTH, SYMBOLS_READ = range(9)
COPY_ROWS = 2048


def _untouched(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that cost no memory until they are written. np.zeros may clear them all, or commit a huge page at a time."""
    return np.frombuffer(
        mmap.mmap(-1, math.prod(shape) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY), dtype
    ).reshape(shape)


class Automaton(NamedTuple):
    states: np.ndarray
    counts: np.ndarray
    edges: np.ndarray
    cursor: np.ndarray


class Automata(NamedTuple):
    """One automaton per viewpoint, along the first axis."""

    states: np.ndarray
    counts: np.ndarray
    edges: np.ndarray
    cursors: np.ndarray

    @classmethod
    def empty(cls, viewpoints: int, symbols: int, beyond: "Automata | None" = None) -> "Automata":
        """Room for `symbols` more than `beyond` holds."""
        states, edges = (0, 0) if beyond is None else beyond.cursors[:, [STATES, EDGES]].max(axis=0)
        # New symbols may also split each state that is already there, and a split copies the state's edges.
        rows = int(states) + 2 * symbols + 2, int(edges) * 2 + 3 * symbols + 2
        automata = cls(
            _untouched((viewpoints, rows[0], 4), np.int32),
            _untouched((viewpoints, rows[0], 2), np.float32),
            _untouched((viewpoints, rows[1], 3), np.int32),
            np.zeros((viewpoints, 9), np.int64),
        )
        automata.clear()
        return automata

    def clear(self) -> None:
        self.cursors[:] = 0
        self.cursors[:, STATES] = 1
        self.states[:, ROOT] = 0, NONE, NONE, 0

    def copy_from(self, source: "Automata") -> Iterator[None]:
        """Copy a little at each step, so that a performance need not pause."""
        for index, cursor in enumerate(source.cursors):
            for mine, theirs, used in zip(self, source, cursor[[STATES, STATES, EDGES]], strict=False):
                for begin in range(0, used, COPY_ROWS):
                    rows = slice(begin, min(begin + COPY_ROWS, used))
                    mine[index, rows] = theirs[index, rows]
                    yield
        self.cursors[:] = source.cursors


@inlined
def of_viewpoint(automata: Automata, index: int) -> Automaton:
    return Automaton(automata.states[index], automata.counts[index], automata.edges[index], automata.cursors[index])


@in_place
def _find(states: np.ndarray, edges: np.ndarray, state: int, symbol: int) -> int:
    """The edge found moves to the front of its list, where common symbols then stay."""
    edge, before = states[state, FIRST_EDGE], NONE
    while edge != NONE and edges[edge, SYMBOL] != symbol:
        edge, before = edges[edge, NEXT_EDGE], edge
    if edge != NONE and before != NONE:
        edges[before, NEXT_EDGE], edges[edge, NEXT_EDGE] = edges[edge, NEXT_EDGE], states[state, FIRST_EDGE]
        states[state, FIRST_EDGE] = edge
    return edge


@in_place
def _connect(states: np.ndarray, edges: np.ndarray, cursor: np.ndarray, state: int, symbol: int, target: int) -> None:
    edge = cursor[EDGES]
    if edge >= len(edges):
        raise MemoryError("a context automaton is out of edges")
    cursor[EDGES] += 1
    edges[edge, SYMBOL], edges[edge, TARGET], edges[edge, NEXT_EDGE] = symbol, target, states[state, FIRST_EDGE]
    states[state, FIRST_EDGE] = edge


@in_place
def _add_state(states: np.ndarray, counts: np.ndarray, cursor: np.ndarray, length: int) -> int:
    state = cursor[STATES]
    cursor[STATES] += 1
    states[state, LENGTH], states[state, LINK], states[state, FIRST_EDGE] = length, ROOT, NONE
    states[state, STAMP] = cursor[CLOCK] & 0x7FFFFFFF
    counts[state, FULL] = counts[state, EXCLUDED] = 0
    return state


@inlined
def faded(states: np.ndarray, cursor: np.ndarray, state: int, forgetting: float) -> float:
    """The share of a state's counts that is left since they were last written."""
    return np.exp(-forgetting * ((cursor[CLOCK] - states[state, STAMP]) & 0x7FFFFFFF)) if forgetting else 1.0


@in_place
def holding(states: np.ndarray, state: int, length: int) -> int:
    """The state of the suffix of this length."""
    while state != ROOT and states[states[state, LINK], LENGTH] >= length:
        state = states[state, LINK]
    return state


@in_place
def _follow(
    states: np.ndarray, counts: np.ndarray, edges: np.ndarray, cursor: np.ndarray, state: int, edge: int
) -> int:
    """The state whose longest string is `state`'s plus the edge's symbol, split off if need be."""
    symbol, target = edges[edge, SYMBOL], edges[edge, TARGET]
    if states[target, LENGTH] == states[state, LENGTH] + 1:
        return target
    shorter = _add_state(states, counts, cursor, states[state, LENGTH] + 1)
    states[shorter, LINK], states[shorter, STAMP] = states[target, LINK], states[target, STAMP]
    counts[shorter, FULL], counts[shorter, EXCLUDED] = counts[target, FULL], 1
    states[target, LINK] = shorter
    copied = states[target, FIRST_EDGE]
    while copied != NONE:
        _connect(states, edges, cursor, shorter, edges[copied, SYMBOL], edges[copied, TARGET])
        copied = edges[copied, NEXT_EDGE]
    while edge != NONE and edges[edge, TARGET] == target:
        edges[edge, TARGET] = shorter
        state = states[state, LINK]
        edge = NONE if state == NONE else _find(states, edges, state, symbol)
    return shorter


@in_place
def _extend(states: np.ndarray, counts: np.ndarray, edges: np.ndarray, cursor: np.ndarray, symbol: int) -> int:
    """Append a symbol. Returns the longest state that was already there, if a new one now extends it."""
    state = cursor[WRITE]
    edge = _find(states, edges, state, symbol)
    if edge != NONE:
        cursor[WRITE] = _follow(states, counts, edges, cursor, state, edge)
        return NONE
    new = cursor[WRITE] = _add_state(states, counts, cursor, states[state, LENGTH] + 1)
    while state != NONE and edge == NONE:
        _connect(states, edges, cursor, state, symbol, new)
        state = states[state, LINK]
        edge = NONE if state == NONE else _find(states, edges, state, symbol)
    if state != NONE:
        states[new, LINK] = _follow(states, counts, edges, cursor, state, edge)
    return states[new, LINK]


@in_place
def _learn(automaton: Automaton, symbol: int, weight: float, forgetting: float) -> None:
    states, counts, edges, cursor = automaton
    if symbol != BREAK:
        extended = _extend(states, counts, edges, cursor, symbol)
        cursor[CLOCK] += weight > 0
        context = holding(states, cursor[TALLY], cursor[TALLY_LENGTH])
        state = cursor[TALLY] = edges[_find(states, edges, context, symbol), TARGET]
        cursor[TALLY_LENGTH] = min(cursor[TALLY_LENGTH] + 1, HORIZON)
        while weight and state != ROOT:
            left = faded(states, cursor, state, forgetting)
            counts[state, FULL] = counts[state, FULL] * left + weight
            counts[state, EXCLUDED] *= left
            states[state, STAMP] = cursor[CLOCK] & 0x7FFFFFFF
            state = states[state, LINK]
        counts[cursor[WRITE], EXCLUDED] += weight
        if extended != NONE:
            counts[extended, EXCLUDED] += 1
    if symbol in (END, BREAK):
        cursor[WRITE] = cursor[TALLY] = cursor[TALLY_LENGTH] = 0


@in_place
def _read(states: np.ndarray, edges: np.ndarray, cursor: np.ndarray, symbol: int) -> None:
    """Move to the longest known context that ends with this symbol."""
    if symbol == END:
        cursor[READ] = cursor[READ_LENGTH] = cursor[SYMBOLS_READ] = 0
        return
    length = cursor[READ_LENGTH]
    state = holding(states, cursor[READ], length)
    edge = _find(states, edges, state, symbol)
    while edge == NONE and state != ROOT:
        state = states[state, LINK]
        length = states[state, LENGTH]
        edge = _find(states, edges, state, symbol)
    cursor[READ_LENGTH] = 0 if edge == NONE else min(length + 1, HORIZON)
    cursor[READ] = ROOT if edge == NONE else holding(states, edges[edge, TARGET], cursor[READ_LENGTH])
    cursor[SYMBOLS_READ] += 1


@kernel_with(_nrt=False)
def hear(tables: tuple, symbols: np.ndarray, learning: bool, forgetting: float) -> None:
    """Take in one note: a symbol for each viewpoint.

    `tables` is an `Automata` as a plain tuple: numba takes longer to check a named one than to learn the note.
    """
    automata = Automata(*tables)
    for index, symbol in enumerate(symbols):
        automaton = of_viewpoint(automata, index)
        if learning and symbol != SKIP:
            _learn(automaton, symbol, 1.0, forgetting)
        if symbol >= END:
            _read(automaton.states, automaton.edges, automaton.cursor, symbol)


@kernel_with(nogil=True)
def study(automata: Automata, index: int, symbols: np.ndarray, weights: np.ndarray, forgetting: float) -> None:
    """Learn a corpus into one viewpoint's automaton. Each symbol counts as often as its weight says."""
    automaton = of_viewpoint(automata, index)
    for position, symbol in enumerate(symbols):
        _learn(automaton, symbol, float(weights[position]), forgetting)
    _gather(automaton)


@subkernel
def _gather(automaton: Automaton) -> None:
    """Renumber breadth first, so that a context's followers lie together. Live, a prediction finds the caches cold."""
    states, counts, edges, cursor = automaton
    size = cursor[STATES]
    old_states, old_counts, old_edges = states[:size].copy(), counts[:size].copy(), edges[: cursor[EDGES]].copy()
    number, order = np.full(size, NONE, np.int32), np.zeros(size, np.int32)
    found, written = 1, 0
    number[ROOT] = ROOT
    for state in range(size):
        old = order[state]
        edge = old_states[old, FIRST_EDGE]
        states[state, LENGTH], states[state, STAMP] = old_states[old, LENGTH], old_states[old, STAMP]
        counts[state, FULL], counts[state, EXCLUDED] = old_counts[old, FULL], old_counts[old, EXCLUDED]
        states[state, FIRST_EDGE] = NONE if edge == NONE else written
        while edge != NONE:
            symbol, target, edge = old_edges[edge, SYMBOL], old_edges[edge, TARGET], old_edges[edge, NEXT_EDGE]
            if number[target] == NONE:
                number[target], order[found] = found, target
                found += 1
            edges[written, SYMBOL], edges[written, TARGET] = symbol, number[target]
            edges[written, NEXT_EDGE] = NONE if edge == NONE else written + 1
            written += 1
    for state in range(1, size):
        states[state, LINK] = number[old_states[order[state], LINK]]
    for place in (WRITE, TALLY, READ):
        cursor[place] = number[cursor[place]]
