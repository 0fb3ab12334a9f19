"""Converting the items of a JSON list one by one, so that a malformed one spoils no other."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...errors import InputError
from ...specimens.packing import Floats
from ..records import Fault, Record, check_count

_MALFORMED = ArithmeticError, AttributeError, IndexError, OSError, RecursionError, TypeError, ValueError


def each(items: Any, noun: str, convert: Callable[[Any], Record]) -> list[Record]:
    """Convert each item, so that a malformed one is one bad outline."""
    if not isinstance(items, list):
        raise InputError(f"it has no list of {noun}s")
    check_count(len(items))
    records = []
    for number, item in enumerate(items, 1):
        try:
            record = convert(item)
        except KeyError as error:
            record = Fault(f"it has no {error}")
        except InputError as error:
            record = Fault(str(error))
        except _MALFORMED as error:
            record = Fault(f"it is malformed ({error})")
        record.tag.place = f"{noun} {number}"
        records.append(record)
    return records


def as_pairs(rows: Any, columns: tuple[int, ...] = (2,)) -> Floats:
    """Return (n, 2) from rows that have any of the given numbers of columns."""
    points = np.array(rows, float)
    if points.size and (points.ndim != 2 or points.shape[1] not in columns):
        raise InputError("its points are not pairs of x and y")
    return points[:, :2] if points.size else points.reshape(0, 2)


def as_text(value: Any) -> str | None:
    """Return a value as text, or None if it is null or empty."""
    return None if value in (None, "") else str(value).strip()
