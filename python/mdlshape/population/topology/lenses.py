"""Mapper's lenses: one or two numbers for each sample, by which the set is sliced."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...specimens.packing import Floats
from .point_cloud import PointCloud, finite_columns

Lens = str | Sequence[str] | ArrayLike


def look_through(lens: Lens, samples: PointCloud) -> tuple[Floats, tuple[str, ...]]:
    """Return the (n, 1) or (n, 2) values of a lens, and a name for each column."""
    parts = [lens] if isinstance(lens, str) else lens
    if isinstance(parts, list | tuple) and parts and all(isinstance(part, str) for part in parts):
        names = tuple(map(str, parts))
        values = np.column_stack([_named_lens(name, samples) for name in names])
    else:
        values = finite_columns(lens, "lens")
        names = ("lens",) * values.shape[1]
    if len(values) != len(samples) or values.shape[1] > 2:
        raise InputError(
            f"lens must have one or two values for each of the {len(samples):,} samples,"
            f" but its shape is {values.shape}"
        )
    return values, names


def _distance(samples: PointCloud) -> Floats:
    return samples.mean_distances(among=_eccentricity(samples).argmax(0, keepdims=True))[0]


def _density(samples: PointCloud) -> Floats:
    # Its negative is the distance to measure, which is smoother than a count of neighbours.
    return -samples.mean_distances(max(3, len(samples.references) // 10))[0]


def _eccentricity(samples: PointCloud) -> Floats:
    return samples.mean_distances()[0]


_LENSES = {"distance": _distance, "density": _density, "eccentricity": _eccentricity}


def _named_lens(name: str, samples: PointCloud) -> Floats:
    if name in _LENSES:
        return _LENSES[name](samples)
    if not (mode := re.fullmatch(r"mode[ _]?([1-9]\d{0,8})?", name)):
        known = ", ".join(map(repr, _LENSES))
        raise InputError(f"lens must be numbers, or one of {known}, 'mode1', 'mode2' and so on, not {name!r}")
    number = int(mode[1] or 1)
    centred, axes = samples.principal_coordinates
    if number > axes.shape[1]:
        raise InputError(f"there is no {name!r}: the samples have {axes.shape[1]} dimensions")
    return centred @ axes[:, number - 1]
