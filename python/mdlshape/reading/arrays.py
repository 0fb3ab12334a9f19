"""Outlines and masks held in arrays: in memory, or in the variables of a NumPy or Matlab file."""

from collections.abc import Mapping, Sized
from itertools import zip_longest
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support import limits
from ..errors import InputError, Question, listed
from ..specimens.parts import UNNAMED
from .gathering import of_parts
from .layouts import layout_note, matrix_shapes, stacked_shapes
from .masks.kinds import is_flat
from .masks.objects import EMPTY_MASK
from .masks.stacks import are_shares, array_pages, page_outlines
from .options import Options, option
from .records import NO_POINTS, Fault, Flaw, Record, Specimen, Tag, Trace, check_count, outline, unpadded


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
        return [outline(_points(value), name) for name, value in usable.items()]
    raise Question(
        f"pick one of its variables {listed(list(usable), 10)} with {option('variable')}", "variable"
    )


def array_outlines(value: Any, stem: str, options: Options) -> list[Record]:
    """Return the outlines in an array or a list of arrays. `stem` starts the names of objects in masks."""
    if isinstance(value, Mapping) and {"x", "y"} <= value.keys():
        if _is_list(value["x"]) and _is_list(value["y"]) and not np.isscalar(value["x"][0]):
            value = [{"x": x, "y": y} for x, y in zip_longest(value["x"], value["y"])]
        else:
            return [outline(_points(_numeric([value["x"], value["y"]]).reshape(2, -1).T))]
    if isinstance(value, Mapping) and value:
        specimen = of_parts([(str(name), _part(points, stem, options)) for name, points in value.items()])
        return [Specimen(Tag(notes=specimen.tag.notes), specimen.parts, specimen.frame)]
    if _is_list(value) and not np.isscalar(value[0]) and not _is_point(value[0]):
        check_count(len(value))
        return [record for i, item in enumerate(value, 1) for record in _item(item, i, stem, options)]
    array = _numeric(value)
    # OpenCV, Matlab and neural networks each add an axis of one.
    if array.ndim == 4 and 1 in array.shape[1:]:
        array = array.squeeze(array.shape.index(1, 1))
    if options.layout == "mask" or (options.layout is None and _is_mask(array)):
        return page_outlines(array_pages(array), stem, options)
    if _is_one_outline(array) and options.layout is None:
        return [outline(_points(array))]
    layout, shapes = _shapes(array, options)
    check_count(len(shapes))
    notes = (layout_note(layout),) if layout and not options.layout else ()
    return [
        Specimen(Tag(place=f"shape {i}", notes=notes), {UNNAMED: unpadded(Trace(shape))})
        for i, shape in enumerate(shapes.astype(float), 1)
    ]


def _part(value: Any, stem: str, options: Options) -> Specimen:
    """Return one part of a mapping: its points, one point, or its mask. None or NaN is a missing part."""
    if value is None or (np.iterable(value) and isinstance(value, Sized) and not len(value)):
        return outline(NO_POINTS)
    try:
        if _is_point(value) and len(value) == 2:
            records: list[Record] = [outline(_points(_numeric([value])))]
        else:
            records = array_outlines(value, stem, options)
    except InputError as error:
        records = [Fault(str(error))]
    record = records[0]
    if len(records) == 1 and isinstance(record, Specimen) and list(record.parts) == [UNNAMED]:
        return outline(NO_POINTS) if np.isnan(record.parts[UNNAMED].points).all() else record
    problem = record.problem if isinstance(record, Fault) else f"it holds {max(len(records), 2)} outlines"
    return Specimen(Tag(), {UNNAMED: Trace(NO_POINTS, flaw=None if problem == EMPTY_MASK else Flaw(problem))})


def _item(item: Any, number: int, stem: str, options: Options) -> list[Record]:
    try:
        return array_outlines(item, f"{stem}_{number}", options)
    except InputError as error:
        return [
            Fault(
                str(error), Tag(place=f"item {number}"), error.option if isinstance(error, Question) else None
            )
        ]


def _shapes(array: NDArray[Any], options: Options) -> tuple[str | None, NDArray[Any]]:
    """Return any layout, and (outlines, points, 2), from a matrix or an array with an axis for x and y."""
    if array.dtype.kind == "c" and array.ndim == 2:
        rows = array.T if (options.layout or "").startswith("column") else array
        return None, np.stack([rows.real, rows.imag], axis=2).astype(float)
    if array.dtype.kind != "c" and array.ndim == 3 and 2 in array.shape:
        return stacked_shapes(array, options.layout)
    if array.ndim == 2 and 3 not in array.shape[1:]:
        return matrix_shapes(array if options.layout else array.astype(float), options.layout)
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
    grey = array[..., 0] if is_colour else array
    return is_flat(grey.reshape(-1, grey.shape[-1]))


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
        outline(_points(row[: int(length)]), place=f"row {i}")
        if 0 <= length <= len(row)
        else Fault(f"Cn is {length:g}, but C has {len(row)} columns", Tag(place=f"row {i}"))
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
    return [outline(part) for part in np.split(_points(points), offsets[1:-1].astype(int))]


def _described(records: list[Record], variables: Mapping[str, Any]) -> list[Record]:
    """Take names, labels and closedness from variables of those names that have an entry for each outline."""

    def entries(variable: str) -> list[tuple[Record, Any]]:
        values = np.asarray(variables.get(variable, ()), object).ravel().tolist()
        if variable == "closed" and len(values) == 1:
            values *= len(records)
        fits = len(values) == len(records) and all(map(np.isscalar, values))
        return list(zip(records, values, strict=True)) if fits else []

    # Matlab pads the rows of a matrix of characters.
    for record, name in entries("names"):
        record.tag.name = str(name).rstrip(" \0")
    for record, label in entries("labels"):
        record.tag.label = str(label).rstrip(" \0")
    for record, closed in entries("closed"):
        if isinstance(record, Specimen):
            ends = "closed" if closed else "fixed"
            record.parts = {name: trace._replace(ends=ends) for name, trace in record.parts.items()}
    return records
