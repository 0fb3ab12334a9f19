"""The nodes of Thodberg's method, which are the marks that it moves, and checks of their parameters."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._support.arguments import real_number, whole_number
from ..errors import InputError
from ..specimens.packing import Floats
from ..specimens.parts import points_along

Hierarchy = _core.published.Hierarchy

_DEFAULT_ARCS = 8


def make_hierarchy(ends: str, n_marks: int, nodes: Iterable[int] | None) -> Hierarchy:
    """Return the hierarchy of these nodes, or of the published ones. An invalid list is refused."""
    if nodes is None:
        nodes = Hierarchy.even_nodes(ends, n_marks, _DEFAULT_ARCS)
    if not isinstance(nodes, Iterable):
        raise InputError(f"nodes must be a list of mark numbers, not {nodes!r}")
    return Hierarchy(ends, n_marks, [whole_number("a node", node, 0, 2**31) for node in nodes])


def node_marks(nodes: Iterable[int], ends: str, n_marks: int) -> list[int]:
    """Return the index of each node's mark. It is the node's number, but 0 for the start."""
    start = points_along(n_marks, ends == "closed")
    return [0 if node == start else node for node in nodes]


def even_parameters(hierarchy: Hierarchy, skip: Any) -> Floats:
    """Return the (nodes,) parameters of even spacing, with the arcs in `skip` left out at free ends."""
    if not isinstance(skip, Iterable) or len(skip := list(skip)) != 2:
        raise InputError(f"skip must be a pair, for the start and the end, not {skip!r}")
    even = hierarchy.even_parameters(*(real_number("skip", part, 0, 1) for part in skip))
    return checked_parameters(hierarchy, "skip", even)


def checked_parameters(hierarchy: Hierarchy, name: str, values: Any, *rows: int) -> Floats:
    """Return the values as (*rows, nodes) parameters, if they keep the marks in order."""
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
