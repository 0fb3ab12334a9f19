"""The published method's nodes, and the parameters that a run aims for and starts from."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from ..arguments import real_number, whole_number
from ..errors import InputError
from ..outlines import Floats, Outlines
from .ends import ENDS
from .marked import Mask, unwound
from .result import Correspondence

Hierarchy = _core.mdl.Hierarchy

_DEFAULT_ARCS = 8


def make_hierarchy(ends: str, n_marks: int, nodes: Iterable[int] | None) -> Hierarchy:
    """Return the hierarchy of these nodes, or of the published ones. An invalid list is refused."""
    if nodes is None:
        nodes = Hierarchy.even_nodes(ENDS.index(ends), n_marks, _DEFAULT_ARCS)
    if not isinstance(nodes, Iterable):
        raise InputError(f"nodes must be a list of mark numbers, not {nodes!r}")
    return Hierarchy(ENDS.index(ends), n_marks, [whole_number("a node", node, 0, 2**31) for node in nodes])


def wanted_parameters(hierarchy: Hierarchy, skip: Any, target: Any) -> Floats:
    """Return the (nodes,) target: as given, or even spacing with `skip` left out at free ends."""
    if target is not None:
        return _parameters(hierarchy, "target", target, ())
    if np.shape(skip) != (2,):
        raise InputError(f"skip must be a pair, for the start and the end, not {skip!r}")
    even = hierarchy.even_parameters(*(real_number("skip", part, 0, 1) for part in skip))
    return _parameters(hierarchy, "skip", even, ())


def first_parameters(
    hierarchy: Hierarchy, outlines: Outlines, ends: str, wanted: Floats, initial: Any
) -> tuple[Floats, Mask]:
    """Return the (outlines, nodes) parameters to start from, and which outlines to run backwards."""
    count = len(outlines)
    if initial is None:
        return np.tile(wanted, (count, 1)), np.zeros(count, bool)
    if not isinstance(initial, Correspondence):
        return _parameters(hierarchy, "initial", initial, (count,)), np.zeros(count, bool)
    if (
        len(initial.outlines) != count
        or (initial.ends == "closed") != (ends == "closed")
        or initial.flipped.any()
    ):
        raise InputError("initial must be a result on the same outlines, with none of them flipped")
    if initial.nodes == hierarchy.nodes and initial.ends == ends:
        return initial.node_parameters, initial.reversed
    rising = unwound(initial.positions, ends, initial.reversed)
    places = np.linspace(0, rising.shape[1] - 1, hierarchy.positions_from(wanted[None]).shape[1])
    rising = np.array([np.interp(places, np.arange(len(row)), row) for row in rising])
    return _parameters(hierarchy, "initial", hierarchy.parameters_from(rising), (count,)), initial.reversed


def _parameters(hierarchy: Hierarchy, name: str, values: Any, rows: tuple[int, ...]) -> Floats:
    shape = (*rows, len(hierarchy.nodes))
    try:
        parameters = np.broadcast_to(np.asarray(values, float), shape).copy()
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be numbers of shape {shape}, for the nodes {hierarchy.nodes}"
        ) from None
    if not hierarchy.allows_all(np.atleast_2d(parameters)):
        raise InputError(
            f"{name} does not keep the marks in order: an inner node's parameter must lie between"
            " 0 and 1, and the arcs skipped at free ends must be 0 or more and leave part of the outline"
        )
    return parameters
