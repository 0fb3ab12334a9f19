"""Checks for the arguments that many public functions share."""

import math
import os
from collections.abc import Callable, Collection
from numbers import Integral, Real

import numpy as np

from ..errors import InputError
from . import limits

Progress = Callable[[float], object]
"""Called now and then during long work, with the fraction done."""


def one_of(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among the choices."""
    if not (value is None or isinstance(value, str | Integral | np.bool_)) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def whole_number(name: str, value: object, low: int, high: float = math.inf) -> int:
    """Return the value as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number {_span(low, high)}, not {value!r}")
    return int(value)


def real_number(name: str, value: object, low: float, high: float = math.inf) -> float:
    """Return the value as a float, if it is a finite number from `low` to `high`."""
    if not isinstance(value, Real) or not (math.isfinite(value) and low <= float(value) <= high):
        raise InputError(f"{name} must be a number {_span(low, high)}, not {value!r}")
    return float(value)


def checked_mark_count(n_marks: object) -> int:
    """Return `n_marks` if it is a power of two within the limits."""
    count = whole_number("n_marks", n_marks, 4, limits.MARKS)
    if count & (count - 1):
        raise InputError(f"n_marks must be a power of two, such as 32, 64 or 128, not {count}")
    return count


def checked_sigma_cut(sigma_cut: object) -> float:
    """Return `sigma_cut` if it is in the range where rounding does not decide the cost."""
    return real_number("sigma_cut", sigma_cut, 1e-6, 10)


def thread_count(threads: int | None) -> int:
    """Return how many threads to use: every core that this process may run on, unless limited."""
    if threads is not None:
        return min(whole_number("threads", threads, 1), 1024)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def part_of(progress: Progress | None, start: float, end: float) -> Progress | None:
    """Return a callback that reports its fractions from 0 to 1 as `start` to `end`."""
    if not callable(progress):
        return progress
    return lambda fraction: progress(start + fraction * (end - start))


def _span(low: float, high: float) -> str:
    return f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
