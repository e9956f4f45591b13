"""How numba compiles this project's kernels.

All share one set of options, since numba compiles each numpy function again for every set that calls it.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. Infinities keep their meaning, and dividing by zero gives one.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp", "afn"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    return njit(cache=True, **_OPTIONS | options)


def kernel(function: Function) -> Function:
    """One that Python calls. It is kept in numba's cache."""
    return kernel_with()(function)


def subkernel(function: Function) -> Function:
    """One that only kernels call, which spares compiling a way in. From Python it runs as plain Python."""
    return register_jitable(_nrt=True, **_OPTIONS)(function)


def in_place(function: Function) -> Function:
    """A subkernel that neither makes nor returns an array. It counts no references, so it is far less to compile."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """One that is copied into its callers, where a call would cost more than its work."""
    return njit(function, inline="always", **_OPTIONS)


@in_place
def put(row: np.ndarray, values: np.ndarray) -> None:
    """`row[: len(values)] = values`, for which numba would take seconds to compile the text of an error."""
    for index in range(len(values)):
        row[index] = values[index]


@in_place
def add(row: np.ndarray, values: np.ndarray) -> None:
    """`row += values[: len(row)]`, for the same reason."""
    for index in range(len(row)):
        row[index] += values[index]


@in_place
def scale(row: np.ndarray, factor: float) -> None:
    """`row *= factor`, for a row that is cut from a larger array, for the same reason."""
    for index in range(len(row)):
        row[index] *= factor


@in_place
def largest(row: np.ndarray) -> float:
    """`row.max()`, which is slow to compile and cannot be had in place."""
    most = row[0]
    for index in range(1, len(row)):
        most = max(most, row[index])
    return most
