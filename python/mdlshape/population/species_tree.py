"""The place of each specimen on a phylogeny."""

from dataclasses import replace

import numpy as np

from .._support import limits
from .._support.atomic import PathLike
from ..errors import InputError, listed
from .cohort import Cohort
from .design import Design, crossed, firsts
from .formula import as_factor
from .tree import Tree
from .tree_files import read_tree

MOST_SPECIES = 10_000


def on_tree(cohort: Cohort, design: Design, source: PathLike, species: str | None) -> tuple[Design, Tree]:
    """Return the design of the species' means, and the tree of those species, from a file or its text.

    Tips are named by the column `species`, or else by that of "name", "species" and "label" which fits best.
    """
    names, parents, lengths = read_tree(source)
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
