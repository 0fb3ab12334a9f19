"""Outlines and masks held in arrays: in memory, or in the variables of a NumPy or Matlab file."""

from collections.abc import Mapping, Sized
from itertools import zip_longest
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support import limits
from ..errors import InputError, listed
from .layouts import matrix_shapes
from .masks.kinds import is_flat
from .masks.stacks import are_shares, array_pages, page_outlines
from .options import Options, option
from .records import EMPTY_MASK, NO_POINTS, Record, check_count, padded


def variable_outlines(variables: Mapping[str, Any], stem: str, options: Options) -> list[Record]:
    """Return the outlines among a file's variables."""
    variables = _flattened(variables)
    if options.variable is not None:
        if options.variable not in variables:
            raise InputError(f"it has no variable {options.variable!r}, only {listed(list(variables), 10)}")
        return array_outlines(variables[options.variable], stem, options)
    if {"C", "Cn"} <= variables.keys():
        return _described(_counted_rows(variables["C"], variables["Cn"]), variables)
    if {"points", "offsets"} <= variables.keys():
        return _described(_packed(variables["points"], variables["offsets"]), variables)
    usable = {name: value for name, value in variables.items() if _may_hold_outlines(value)}
    if not usable:
        raise InputError(f"none of its variables ({listed(list(variables), 10)}) holds outlines")
    if len(usable) == 1:
        return _described(array_outlines(next(iter(usable.values())), stem, options), variables)
    if all(isinstance(value, np.ndarray) and _is_one_outline(value) for value in usable.values()):
        return [Record(_points(value), name) for name, value in usable.items()]
    raise InputError(f"pick one of its variables {listed(list(usable), 10)} with {option('variable')}")


def array_outlines(value: Any, stem: str, options: Options) -> list[Record]:
    """Return the outlines in an array or a list of arrays. `stem` starts the names of objects in masks."""
    if isinstance(value, Mapping) and {"x", "y"} <= value.keys():
        if _is_list(value["x"]) and _is_list(value["y"]) and not np.isscalar(value["x"][0]):
            value = [{"x": x, "y": y} for x, y in zip_longest(value["x"], value["y"])]
        else:
            return [Record(_points(_numeric([value["x"], value["y"]]).reshape(2, -1).T))]
    if isinstance(value, Mapping) and value:
        return [_part(points, str(name), stem, options) for name, points in value.items()]
    if _is_list(value) and not np.isscalar(value[0]) and not _is_point(value[0]):
        check_count(len(value))
        return [outline for i, item in enumerate(value, 1) for outline in _item(item, i, stem, options)]
    array = _numeric(value)
    # OpenCV, Matlab and neural networks each add an axis of one.
    if array.ndim == 4 and 1 in array.shape[1:]:
        array = array.squeeze(array.shape.index(1, 1))
    if options.layout == "mask" or (options.layout is None and _is_mask(array)):
        return page_outlines(array_pages(array), stem, options)
    if _is_one_outline(array) and options.layout is None:
        return [Record(_points(array))]
    shapes = _shapes(array, options)
    check_count(len(shapes))
    return [padded(shape, place=f"shape {i}") for i, shape in enumerate(shapes.astype(float), 1)]


def _part(value: Any, name: str, specimen: str, options: Options) -> Record:
    """Return one part of a mapping: its points, one point, or its mask. None or NaN is a missing part."""
    try:
        if value is None or (np.iterable(value) and isinstance(value, Sized) and not len(value)):
            record = Record()
        elif _is_point(value) and len(value) == 2:
            record = Record(_points(_numeric([value])))
        else:
            record, *others = array_outlines(value, specimen, options)
            if others:
                raise InputError(f"it holds {len(others) + 1} outlines")
    except InputError as error:
        record = Record(problem=str(error))
    if record.problem == EMPTY_MASK or np.isnan(record.points).all():
        record.points, record.problem = NO_POINTS, None if record.problem == EMPTY_MASK else record.problem
    record.name, record.part, record.specimen = None, name, specimen
    return record


def _item(item: Any, number: int, stem: str, options: Options) -> list[Record]:
    try:
        return array_outlines(item, f"{stem}_{number}", options)
    except InputError as error:
        return [Record(place=f"item {number}", problem=str(error))]


def _shapes(array: NDArray[Any], options: Options) -> NDArray[Any]:
    """Return (outlines, points, 2) from a matrix, or from an array with an axis for x and y."""
    if array.dtype.kind == "c" and array.ndim == 2:
        rows = array.T if (options.layout or "").startswith("column") else array
        return np.stack([rows.real, rows.imag], axis=2).astype(float)
    if array.dtype.kind != "c" and array.ndim == 3 and 2 in array.shape:
        # NumPy's order, then that of R and Matlab (points, 2, outlines), then (2, points, outlines).
        axes = (0, 1, 2) if array.shape[2] == 2 else (2, 0, 1) if array.shape[1] == 2 else (2, 1, 0)
        if axes == (2, 0, 1) and (options.layout or "").startswith("rows"):
            axes = (0, 2, 1)
        return array.transpose(axes)
    if array.ndim == 2 and 3 not in array.shape[1:]:
        return matrix_shapes(array if options.layout else array.astype(float), options.layout)[1]
    cause = (
        "has three columns of coordinates, and outlines are 2D"
        if 3 in array.shape[1:]
        else "holds no outlines"
    )
    raise InputError(f"an array of shape {array.shape} {cause}")


def _numeric(value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value.tolist() if getattr(value, "dtype", None) == np.dtype(object) else value)
    except ValueError:
        raise InputError("its rows differ in length") from None
    if array.dtype.kind not in "biufc" or not array.size:
        raise InputError("it holds no array of numbers")
    return array


def _is_list(value: Any) -> bool:
    """Whether a value is a list or a Matlab cell array, with something in it."""
    is_cells = isinstance(value, np.ndarray) and value.dtype == object and value.ndim > 0
    return (is_cells or isinstance(value, list | tuple)) and len(value) > 0


def _is_point(item: Any) -> bool:
    if isinstance(item, np.ndarray):
        return item.ndim == 1 and item.size > 0 and item.dtype.kind in "biuf"
    return _is_list(item) and isinstance(item[0], Real | str | None)


def _is_one_outline(array: NDArray[Any]) -> bool:
    if array.dtype.kind == "c":
        return array.ndim == 1
    return (array.ndim == 2 and 2 in array.shape) or array.shape[1:] == (1, 2)


def _points(array: NDArray[Any]) -> NDArray[np.float64]:
    if array.dtype.kind == "c":
        return np.column_stack([array.real.ravel(), array.imag.ravel()]).astype(float)
    return (array.reshape(-1, 2) if array.shape[-1] == 2 else array.T).astype(float)


def _is_mask(array: NDArray[Any]) -> bool:
    if array.dtype.kind == "b":
        return True
    if (
        array.dtype.kind == "c"
        or array.ndim < 2
        or min(array.shape[:2] if array.ndim == 2 else array.shape[1:2]) < 4
    ):
        return False
    if array.shape[-1] == 2:
        # Two masks, or the probabilities of object and ground, are shaped like a set of outlines.
        sample = array[:: max(1, len(array) // 64)]
        few_values = np.isin(sample, (0, sample.max())).all()
        return array.ndim == 3 and min(array.shape[:2]) >= 16 and bool(few_values or are_shares(sample))
    is_colour = array.ndim > 2 and array.shape[-1] in (3, 4)
    # So many numbers are refused as a mask, and need not be looked at.
    if array.size > limits.PIXELS:
        return True
    return is_flat((array[..., 0] if is_colour else array).reshape(-1, array.shape[-1 - is_colour]))


def _may_hold_outlines(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.dtype.kind in "biufc" and value.size > 4 and (value.ndim > 1 or value.dtype.kind == "c")
    return isinstance(value, Mapping) or (_is_list(value) and not np.isscalar(value[0]))


def _flattened(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Lift the fields of structures to the top, as `structure.field`."""
    flat: dict[str, Any] = {}
    for name, value in variables.items():
        if isinstance(value, Mapping) and not {"x", "y"} <= value.keys():
            flat |= {f"{name}.{field}": inner for field, inner in _flattened(value).items()}
        else:
            flat[name] = value
    return flat


def _counted_rows(contours: Any, counts: Any) -> list[Record]:
    """Thodberg's layout: row i of the complex matrix C holds a contour in its first Cn(i) places."""
    rows, lengths = np.atleast_2d(_numeric(contours)), _numeric(counts).real.ravel()
    if rows.dtype.kind != "c" or rows.ndim != 2 or len(rows) != len(lengths):
        raise InputError("C must be a complex matrix, with a row for each number in Cn")
    return [
        Record(_points(row[: int(length)]), place=f"row {i}")
        if 0 <= length <= len(row)
        else Record(place=f"row {i}", problem=f"Cn is {length:g}, but C has {len(row)} columns")
        for i, (row, length) in enumerate(zip(rows, lengths, strict=True), 1)
    ]


def _packed(points: Any, offsets: Any) -> list[Record]:
    """The layout of `Outlines`."""
    points, offsets = _numeric(points), _numeric(offsets).ravel()
    whole = offsets.dtype.kind != "c" and np.isfinite(offsets).all() and not (offsets % 1).any()
    spans = whole and offsets[0] == 0 and offsets[-1:] == points.shape[:1]
    if points.shape[1:] != (2,) or not spans or (offsets[1:] < offsets[:-1]).any():
        raise InputError("points must have two columns, and offsets must rise from 0 to its length")
    check_count(len(offsets) - 1)
    return [Record(part) for part in np.split(_points(points), offsets[1:-1].astype(int))]


def _described(records: list[Record], variables: Mapping[str, Any]) -> list[Record]:
    """Take names, labels and closedness from variables of those names that have an entry for each outline."""
    for variable, field, kind in (
        ("names", "name", str),
        ("labels", "label", str),
        ("closed", "closed", bool),
    ):
        values = np.asarray(variables.get(variable, ()), object).ravel().tolist()
        if variable == "closed" and len(values) == 1:
            values *= len(records)
        if len(values) == len(records) and all(map(np.isscalar, values)):
            for outline, value in zip(records, values, strict=True):
                # Matlab pads the rows of a matrix of characters.
                setattr(outline, field, str(value).rstrip(" \0") if kind is str else bool(value))
    return records
