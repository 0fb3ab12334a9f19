"""Thodberg's method as published, in its four modes. Starts and directions are taken as given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support import defaults, limits
from .._support.arguments import Progress, checked_mark_count, checked_sigma_cut, one_of, whole_number
from ..correspondence.landmarks import Landmarks
from ..correspondence.result import Correspondence
from ..errors import InputError, notify
from ..specimens.outlines import OutlinesLike
from ..specimens.soundness import checked_curves
from .annotation import AnnotationReader
from .initial import start_and_target
from .nodes import make_hierarchy
from .runs import Published

Master = ArrayLike | Sequence[int | None] | Mapping[int, Any] | None
Initial = Correspondence | ArrayLike | Landmarks

_MODE = 2
_SOLVER = "probe"
_MANY_TO_PROBE = 300


def optimise(
    outlines: OutlinesLike,
    ends: str | None = None,
    solver: str = _SOLVER,
    n_marks: int = defaults.N_MARKS,
    nodes: Iterable[int] | None = None,
    sigma_cut: float = defaults.SIGMA_CUT,
    passes: int = defaults.PASSES,
    skip: tuple[float, float] = defaults.SKIP,
    target: ArrayLike | None = None,
    master: Master = None,
    initial: Initial = None,
    threads: int | None = None,
    *,
    lengths: ArrayLike | None = None,
    title: str = "",
    progress: Progress | None = None,
) -> Correspondence:
    """Run mode 1 of the published method: the first outline is frozen, and there is no node cost.

    The first outline keeps the nodes that `master` or `target` gives it, or else those that it starts with.
    Nothing else holds the others, which may drift away from it together, so `optimise_con` is the better
    choice. The arguments and the result are the same as there.
    """
    return _run(mode=1, **locals())


def optimise_con(
    outlines: OutlinesLike,
    ends: str | None = None,
    mode: int = _MODE,
    solver: str = _SOLVER,
    n_marks: int = defaults.N_MARKS,
    nodes: Iterable[int] | None = None,
    sigma_cut: float = defaults.SIGMA_CUT,
    passes: int = defaults.PASSES,
    skip: tuple[float, float] = defaults.SKIP,
    target: ArrayLike | None = None,
    master: Master = None,
    initial: Initial = None,
    threads: int | None = None,
    *,
    lengths: ArrayLike | None = None,
    title: str = "",
    progress: Progress | None = None,
) -> Correspondence:
    """Run mode 2, 3 or 4 of the published method, where a node cost holds the marks in place on average.

    The outlines must run the same way and start at about the same place, unless `initial` says otherwise.

    Args:
        outlines: Each an (n, 2) array of x, y or a complex vector; or a complex matrix with one in each row.
        ends: "closed", "fixed" (open, the ends correspond) or "free" (open, the ends are found). By default,
            what the file or the gaps between the ends say.
        mode: 2 holds the mean node parameters near the target. 3 ends with the first outline's on the
            target, and 4 with the mean on it.
        solver: "probe", the published search, or "gradient", which is far faster and stops by itself.
        n_marks: A power of two, P. Open outlines get one more.
        nodes: The marks to move, each with its parents. P is the end, and P + 1 the start of a free one. The
            default at P = 64 is [32, 64, 65, 16, 48, 8, 24, 40, 56], less the end nodes that do not apply.
        sigma_cut: The share of an outline's size below which variation counts as noise.
        passes: Of the probe solver, or the most batches of gradient steps. `result.resume` makes more.
        skip: The shares of the length to leave out on average at a free start and end.
        target: (nodes,) parameters. The default is even spacing, or the mean of an `initial` annotation.
        master: The first outline's true nodes, whose parameters become the target. They are vertex indices,
            counted from 0, or x, y points: a list in the order of their marks from mark 0, or a dict by node.
            A closed outline's list may repeat its first point. The deepest level may have None for some.
        initial: Where to start, by default with every outline on the target. An earlier result; (outlines,
            nodes) parameters; an annotation, which is a list like `master` for each outline, or True for
            `outlines.landmarks`; or "master", for the master's vertex indices on every outline.
        threads: For the gradient solver, by default all cores. The result does not depend on it.
        lengths: (outlines,): how many points of each outline count, if the rest is padding.
        title: For the heading of figures.
        progress: Called now and then with the fraction done.

    Returns:
        A result whose `marks` are (outlines, marks, 2), and whose `node_parameters` are (outlines, nodes).
    """
    one_of("mode (mode 1 is `optimise`)", mode, (2, 3, 4))
    return _run(**locals())


def optimise_in_mode(outlines: OutlinesLike, *, mode: int = _MODE, **options: Any) -> Correspondence:
    """Run `optimise` for mode 1, and `optimise_con` for the others."""
    return optimise(outlines, **options) if mode == 1 else optimise_con(outlines, mode=mode, **options)


def _run(outlines: Any, ends: str | None, threads: int | None, **given: Any) -> Correspondence:
    one_of("solver", given["solver"], ("probe", "gradient"))
    mode, n_marks = int(given["mode"]), checked_mark_count(given["n_marks"])
    passes = whole_number("passes", given["passes"], 0, limits.PASSES)
    sigma_cut = checked_sigma_cut(given["sigma_cut"])
    if given["lengths"] is not None:
        outlines = _unpadded(outlines, given["lengths"])
    outlines, ends = checked_curves(outlines, ends, threads, "the published method")
    hierarchy = make_hierarchy(ends, n_marks, given["nodes"])
    start, wanted = start_and_target(
        AnnotationReader(outlines, ends, n_marks, hierarchy),
        mode,
        *(given[name] for name in ("skip", "target", "master", "initial")),
    )
    if given["solver"] == "probe" and len(outlines) > _MANY_TO_PROBE and passes:
        notify(f"the probe solver is very slow on {len(outlines):,} outlines; solver='gradient' is not")
    settings = {
        "mode": mode,
        "solver": given["solver"],
        "n_marks": n_marks,
        "sigma_cut": sigma_cut,
        "passes": 0,
    }
    method = Published(settings, hierarchy.nodes, wanted, start.parameters, wanted, np.empty(0), start.source)
    result = method.run(outlines, ends, start.backwards, passes, threads, given["progress"])
    return replace(result, title=str(given["title"]))


def _unpadded(padded: Any, lengths: Any) -> list[Any]:
    try:
        rows = [np.asarray(row) for row in padded]
        sizes, counts = [len(row) for row in rows], np.asarray(lengths, float).reshape(len(rows))
    except (TypeError, ValueError):
        raise InputError("lengths must have one number for each row of a matrix of outlines") from None
    impossible = (counts != counts.round()) | (counts < 0) | (counts > sizes)
    if impossible.any():
        i = int(impossible.argmax())
        raise InputError(f"lengths gives {counts[i]:g} points to outline '{i}', whose row has {sizes[i]}")
    return [row[: int(count)] for row, count in zip(rows, counts, strict=True)]
