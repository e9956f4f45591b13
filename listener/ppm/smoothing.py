"""From context counts to a distribution over the target's values, and the merging of distributions."""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, inlined, kernel, kernel_with
from listener.ppm.automaton import (
    EXCLUDED,
    FIRST_EDGE,
    FULL,
    LENGTH,
    LINK,
    NEXT_EDGE,
    NONE,
    READ,
    READ_LENGTH,
    ROOT,
    SYMBOL,
    SYMBOLS_READ,
    TARGET,
    Automata,
    Automaton,
    faded,
    holding,
    of_viewpoint,
)

ESCAPES = "abcdx"
A, B, C, D, X = range(5)
ORDER, FIXED, ESCAPE, UPDATE_EXCLUSION, EXCLUSION, MIXTURES, FORGETTING = range(7)
UNBOUNDED = -1
LONG, SHORT = 0, 1

# A symbol's low bits name the part that is made from the target, and its high bits the rest of a linked viewpoint.
OWN_BITS = 16
OWN_VALUES, OTHER_VALUES = 1 << OWN_BITS, 1 << 15
MEMBERS, OWNERS, IN_LONGER, UNTOUCHED = MARKS = range(4)
SHARES, SHARERS, MASS, ENTROPIES = SUMS = range(4)


class Workings(NamedTuple):
    """What might come next, as each viewpoint sees it; and what each memory makes of that, in rows LONG and SHORT."""

    own_ids: np.ndarray
    """By viewpoint and target value, what the viewpoint makes of that value."""
    other_ids: np.ndarray
    """By viewpoint, the values that the rest of its link might take."""
    other_counts: np.ndarray
    """How many of those there are. A viewpoint with none is undefined."""
    places: np.ndarray
    """Scratch space, all -1 between calls."""
    marks: np.ndarray
    sums: np.ndarray
    """More scratch space, whose rows are named above. Making arrays would take longer than a short prediction."""
    rules: np.ndarray
    by_viewpoint: np.ndarray
    by_memory: np.ndarray
    entropies: np.ndarray
    """-1 for a memory that is not used."""
    viewpoint_bias: float
    memory_bias: float


@in_place
def _start(states: np.ndarray, edges: np.ndarray, cursor: np.ndarray, rules: np.ndarray) -> tuple[int, int, int]:
    """The state and order to start from, and the longest order that has a follower."""
    longest = cursor[READ_LENGTH]
    state = holding(states, cursor[READ], longest)
    while state != ROOT and states[state, FIRST_EDGE] == NONE:
        state = states[state, LINK]
        longest = states[state, LENGTH]
    if rules[ORDER] != UNBOUNDED:
        order = min(longest, int(rules[ORDER]))
        if rules[FIXED] and order < min(rules[ORDER], cursor[SYMBOLS_READ]):
            order = -1
        return holding(states, state, order), order, longest
    order, shorter = longest, state
    while shorter != ROOT and edges[states[shorter, FIRST_EDGE], NEXT_EDGE] == NONE:
        state, shorter = shorter, states[shorter, LINK]
        order = states[shorter, LENGTH] + 1
    return state, order, longest


@inlined
def _adjusted(count: float, escape: int) -> tuple[float, float]:
    """What a follower keeps, and what it adds to the escape. One that has faded below a count of 1 adds less."""
    presence = min(count, 1.0)
    if escape == A:
        return count, 0.0
    if escape == B:
        return count - presence, presence
    if escape == C:
        return count, presence
    if escape == D:
        return count - presence / 2, presence / 2
    return count, presence * max(0.0, min(1.0, 2 - count))


@in_place
def _blend(automaton: Automaton, rules: np.ndarray, workings: Workings, others: int, mass: np.ndarray) -> None:
    """PPM over today's alphabet, which is `mass`'s values by `others`, summed over the others into `mass`."""
    states, counts, edges, cursor = automaton
    size, escape = len(mass) * others, int(rules[ESCAPE])
    places, marks, shares = workings.places, workings.marks, workings.sums[SHARES]
    members, owners, in_longer, untouched = marks[MEMBERS], marks[OWNERS], marks[IN_LONGER], marks[UNTOUCHED]
    for member in range(size):
        in_longer[member] = False
    for own in range(len(mass)):
        mass[own], untouched[own] = 0, others
    state, start, longest = _start(states, edges, cursor, rules)
    order, left, followers = start, 1.0, 0
    while order >= 0:
        excluding = rules[UPDATE_EXCLUSION] and not (order == start and start < longest)
        followers, total = 0, 0.0
        escaping = 1.0 if escape in (A, X) else 0.0
        edge = states[state, FIRST_EDGE]
        while edge != NONE:
            symbol, target, edge = edges[edge, SYMBOL], edges[edge, TARGET], edges[edge, NEXT_EDGE]
            own, other = places[symbol & (OWN_VALUES - 1)], places[OWN_VALUES + (symbol >> OWN_BITS)]
            if own < 0 or other < 0 or counts[target, FULL] <= 0:
                continue
            count = counts[target, FULL]
            if excluding:
                count = counts[target, EXCLUDED] if states[target, LENGTH] == order + 1 else min(count, np.float32(1))
            share, given = _adjusted(count * faded(states, cursor, target, rules[FORGETTING]), escape)
            members[followers], owners[followers], shares[followers] = own * others + other, own, share
            if not (rules[EXCLUSION] and in_longer[members[followers]]):
                total += share
            followers += 1
            escaping += given
        scale = left / (total + escaping) if total > 0 else 0.0
        for follower in range(followers):
            member = members[follower]
            if total > 0 and shares[follower] > 0 and (rules[MIXTURES] or not in_longer[member]):
                mass[owners[follower]] += scale * shares[follower]
                untouched[owners[follower]] -= not rules[MIXTURES]
            in_longer[member] = True
        if total > 0:
            left *= escaping / (total + escaping)
        if rules[FIXED] or state == ROOT:
            break
        # Under exclusion a state's shorter contexts add nothing: they have the same followers.
        order = states[states[state, LINK], LENGTH] if rules[EXCLUSION] else order - 1
        state = holding(states, state, order)
    floor = max(left, 1e-100) / (size + 1 - followers if rules[EXCLUSION] else size)
    for own in range(len(mass)):
        mass[own] += floor * untouched[own]


@in_place
def merge(logs: np.ndarray, entropies: np.ndarray, bias: float, merged: np.ndarray) -> float:
    """The geometric mean of distributions, each weighted by its entropy to the power -bias. Returns its entropy.

    All are in natural logs. A distribution with a negative entropy is left out.
    """
    merged[:], weights = 0, 0.0
    for index, entropy in enumerate(entropies):
        if entropy >= 0:
            weight = max(entropy, 1e-12) ** -bias
            weights += weight
            for value in range(len(merged)):
                merged[value] += weight / weights * (logs[index, value] - merged[value])
    total = weighted = 0.0
    log, probability = 0.0, 1.0
    for value in range(len(merged)):
        if merged[value] != log:  # Most pitches have never been seen, and share one value.
            log, probability = merged[value], np.exp(merged[value])
        total, weighted = total + probability, weighted + probability * log
    excess = np.log(total)
    for value in range(len(merged)):
        merged[value] -= excess
    return max(excess - weighted / total, 0.0)


@in_place
def _to_logs(mass: np.ndarray, sharers: np.ndarray) -> float:
    """Each mass becomes the log probability of one of the target values that share it. Returns the entropy."""
    total, entropy = mass.sum(), 0.0
    probability, log = 1.0, 0.0
    for place in range(len(mass)):
        each = mass[place] / (total * sharers[place])
        if each != probability:
            probability, log = each, np.log(each)
        entropy -= sharers[place] * probability * log
        mass[place] = log
    return max(entropy, 0.0)


@inlined
def _predict_viewpoint(
    automaton: Automaton, rules: np.ndarray, own: np.ndarray, others: np.ndarray, workings: Workings, logs: np.ndarray
) -> float:
    """One viewpoint's log distribution over the target's values. Returns its entropy."""
    distinct, places, sharers = 0, workings.places, workings.sums[SHARERS]
    for own_id in own:
        if places[own_id] < 0:
            places[own_id], sharers[distinct] = distinct, 0
            distinct += 1
        sharers[places[own_id]] += 1
    for place, other in enumerate(others):
        places[OWN_VALUES + other] = place
    mass = workings.sums[MASS, :distinct]
    _blend(automaton, rules, workings, len(others), mass)
    entropy = _to_logs(mass, sharers)
    for value in range(len(own)):
        logs[value] = mass[places[own[value]]]
    for own_id in own:
        places[own_id] = -1
    for other in others:
        places[OWN_VALUES + other] = -1
    return entropy


@inlined
def _predict_memory(automata: Automata, workings: Workings, row: int) -> float:
    """Each viewpoint's log distribution over the target's values, and their merge, whose entropy is returned."""
    own_ids, other_ids, other_counts = workings[:3]
    rules, logs, merged = workings.rules[row], workings.by_viewpoint[row], workings.by_memory[row]
    values, entropies = len(merged), workings.sums[ENTROPIES, : len(logs)]
    for index in range(len(logs)):
        own, others = own_ids[index, :values], other_ids[index, : other_counts[index]]
        if len(others):
            automaton = of_viewpoint(automata, index)
            entropies[index] = _predict_viewpoint(automaton, rules, own, others, workings, logs[index])
        else:
            logs[index, :values], entropies[index] = -np.log(values), -1
    if len(logs) > 1 or entropies[0] < 0:
        return merge(logs, entropies, workings.viewpoint_bias, merged)
    for value in range(values):
        merged[value] = logs[0, value]
    return entropies[0]


@kernel_with(_nrt=False)
def predict(long_term: tuple, short_term: tuple, first: int, last: int, workings: tuple, merged: np.ndarray) -> float:
    """Consult the memories from `first` to `last`, and merge both. Returns the entropy.

    The `Automata` and `Workings` come as plain tuples, which numba checks far more quickly.
    """
    own = Workings(*workings)
    for row in range(first, last + 1):
        automata = Automata(*(short_term if row == SHORT else long_term))
        own.entropies[row] = _predict_memory(automata, own, row)
    return merge(own.by_memory, own.entropies, own.memory_bias, merged)


@kernel
def divergence(logs: np.ndarray, reference: np.ndarray) -> float:
    """Kullback-Leibler, in bits."""
    return max((np.exp(logs) * (logs - reference)).sum() / np.log(2), 0.0)
