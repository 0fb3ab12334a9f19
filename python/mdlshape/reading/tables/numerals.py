"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import Question
from ...specimens.packing import Floats
from ..options import option

_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d+(?:[.,'\xa0\u202f]\d+)*\.?(?:[eE][-+]?\d+)?\s*")
# The only spellings in which a mark may stand between thousands.
_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[-+−]?\d{3}")


def is_number(cell: object) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(_NUMBER.fullmatch(cell)) if isinstance(cell, str) else isinstance(cell, int | float)


def decimal_mark(cells: Iterable[object], comma_separated: bool = False) -> str | None:
    """Return the decimal mark that the cells show, if any. `1,234` beside `987` is refused as unclear."""
    numbers = [cell.strip() for cell in cells if isinstance(cell, str) and _NUMBER.fullmatch(cell)]
    marked = [number for number in numbers if "." in number or "," in number]
    if not marked:
        return None
    telling = [number for number in marked if not _EITHER.fullmatch(number)]
    if not telling and not (comma_separated and "." in marked[0]) and any(map(_HUNDREDS.fullmatch, numbers)):
        raise Question(
            f"the mark in {marked[0]!r} may stand before decimals or between thousands;"
            f" give the decimal mark with {option('decimal')}",
            "decimal",
        )
    commas = sum(number.rfind(",") > number.rfind(".") for number in telling or marked)
    return "," if 2 * commas > len(telling or marked) else "."


def as_numbers(cells: NDArray[Any], decimal: str | None) -> Floats:
    """Return a column as floats, with NaN wherever a cell is not a number."""
    if cells.dtype != object or decimal != ",":
        with suppress(ValueError, TypeError, OverflowError):
            return cells.astype(float, copy=False)
    mark = decimal or decimal_mark(cells) or "."
    return np.array([_number(cell, mark) for cell in cells.tolist()], float)


def _number(cell: Any, mark: str) -> float:
    if isinstance(cell, str):
        cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
        if _GROUPED[mark].fullmatch(cell):
            cell = re.sub(rf"[^-\d{mark}]", "", cell)
        if mark == ",":
            cell = None if "." in cell else cell.replace(",", ".")
    try:
        return float(cell)
    except (ValueError, TypeError, OverflowError):
        return np.nan
