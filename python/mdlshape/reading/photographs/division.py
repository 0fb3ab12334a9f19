"""The length of one square or division of a ruler, as the user gives it."""

import re
from typing import NamedTuple

from ...errors import InputError
from ..options import option
from ..units import METRES, unit_name

_LENGTH = re.compile(r"\s*([0-9]{0,12}[.,]?[0-9]{1,12})(?:\s*/\s*([1-9][0-9]{0,5}))?\s*(\D*?)\s*")


class Division(NamedTuple):
    """A length, in one of the units of `METRES`."""

    size: float
    unit: str

    @classmethod
    def of(cls, text: object, unit: str | None = None) -> "Division":
        """Return the length in a text such as "10 mm" or "1/16 in". A bare number is in `unit`."""
        if match := _LENGTH.fullmatch(str(text)):
            size, own = float(match[1].replace(",", ".")) / int(match[2] or 1), unit_name(match[3] or unit)
            if size > 0 and own in METRES:
                return cls(size, str(own))
        raise InputError(
            f"{option('ruler')} must be the length of one square or division with its unit, such as '10 mm',"
            f" not {text!r}; the units are {', '.join(METRES)}"
        )

    @property
    def metres(self) -> float:
        """The length in metres."""
        return self.size * METRES[self.unit]

    def __str__(self) -> str:
        return f"{self.size:g} {self.unit}"
