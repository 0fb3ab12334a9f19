"""A phylogeny in Newick form, and the place of each specimen on it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._support import limits
from .._support.atomic import PathLike
from ..errors import InputError, listed
from .cohort import Cohort
from .design import Design, crossed, firsts
from .formula import as_factor
from .tree import Tree

MOST_SPECIES = 10_000


def on_tree(cohort: Cohort, design: Design, source: PathLike, species: str | None) -> tuple[Design, Tree]:
    """Return the design of the species' means, and the tree of those species, from a file or Newick text.

    Tips are named by the column `species`, or else by that of "name", "species" and "label" which fits best.
    """
    names, parents, lengths = _read(source)
    inner = set(parents)
    tips = [(_plain(name), node) for node, name in enumerate(names) if node not in inner]
    if len(nodes := dict(tips)) < len(tips):
        raise InputError(f"the tree has several tips called {listed([n for n, k in tips if nodes[n] != k])}")
    titles = [species] if species else [t for t in ("name", "species", "label") if cohort.has(t)]
    title = max(titles, key=lambda t: sum(_plain(str(cell)) in nodes for cell in cohort.column(t)))
    factor = as_factor(cohort.column(title))
    if unplaced := cohort.specimens.names_where(factor.missing & cohort.kept):
        raise InputError(f"the specimen {listed(unplaced)} has no {title!r}, so it has no place in the tree")
    factor = factor.only(cohort.rows)
    cells = crossed([firsts(factor.values)[factor.values]], len(design))  # in the order of the rows
    levels = [(factor.levels or [])[code] for code in factor.values[firsts(cells)]]
    found = {_plain(level) for level in levels}
    spare = [names[node] for name, node in tips if name not in found]
    if absent := [level for level in levels if _plain(level) not in nodes]:
        also = f"; its tips with no specimen are {listed(spare)}" if spare else ""
        raise InputError(f"the tree has no tip for {listed(absent)} of the column {title!r}{also}")
    limits.at_most(MOST_SPECIES, len(levels), "species", "the study")
    if len(levels) < 3:
        raise InputError(f"a tree needs specimens of at least three species, not just {listed(levels)}")
    if spare:
        cohort.tell(f"the tree was pruned of the tips that have no specimen: {listed(spare)}")
    if len(levels) < len(design):
        cohort.tell(
            f"the {len(design):,} specimens were averaged for each of {len(levels):,} species, by the column"
            f" {title!r}"
        )
    tree = _pruned(parents, lengths, [nodes[_plain(level)] for level in levels], levels)
    return replace(design.averaged(cells), individuals=None), tree


def _read(source: PathLike) -> tuple[list[str], list[int], list[float]]:
    """Return each node's name, parent and branch length."""
    import newick

    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a tree is a Newick file or Newick text, not {type(source).__name__}")
    is_text = isinstance(source, str) and source.lstrip().startswith(("(", "["))
    where = "the tree" if is_text else f"the tree {source}"
    try:
        text = str(source) if is_text else Path(source).read_text("utf-8-sig")
        roots = newick.loads(text.strip(), strip_comments=True)
        if len(roots) != 1 or not roots[0].descendants:
            raise ValueError("it must hold one tree in Newick form")
        nodes, parents = [roots[0]], [-1]
        for place, node in enumerate(nodes):
            nodes += node.descendants
            parents += [place] * len(node.descendants)
        lengths = [float(node.length) for node in nodes]
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {where}: {getattr(error, 'strerror', None) or error}") from None
    bare = [node for node in nodes[1:] if node._length is None]  # newick's length would be 0
    if 0 < len(bare) < len(nodes) - 1:
        names = listed([_branch(node) for node in bare])
        raise InputError(f"{where} gives no length for the branch to {names}; write 0 if it has none")
    lengths[0] = 0  # What leads to the root is common to all the species.
    if not (any(lengths) and all(0 <= length < np.inf for length in lengths)):
        raise InputError(f"{where} must have branch lengths, and none below zero")
    return [node.unquoted_name or "" for node in nodes], parents, lengths


def _branch(node: Any) -> str:
    """Return the name of a tip, or else those of the first and last tips below a node."""
    tips = [tip.unquoted_name for tip in node.get_leaves()]
    return tips[0] if len(tips) == 1 else f"the clade from {tips[0]} to {tips[-1]}"


def _pruned(parents: list[int], lengths: list[float], tips: list[int], species: list[str]) -> Tree:
    counts = np.bincount(tips, minlength=len(parents))
    for node in range(len(parents) - 1, 0, -1):
        counts[parents[node]] += counts[node]
    root = np.flatnonzero(counts == len(tips))[-1]
    kept = np.append(root, np.flatnonzero((counts > 0) & (counts < len(tips))))
    places = np.full(len(parents) + 1, -1)
    places[kept] = np.arange(len(kept))
    return Tree(places[np.array(parents)[kept]], np.array(lengths)[kept], places[tips], species)


def _plain(name: str) -> str:
    """Newick writes a space as an underscore."""
    return name.strip().replace(" ", "_")
