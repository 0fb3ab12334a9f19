"""Mapper beside KeplerMapper with single linkage on the same cover, and what it finds at its defaults."""

import numpy as np

from mdlshape.population import mapper
from mdlshape.population.topology.cover import trimmed

from . import clouds
from .common import print_ratio, timed


def kepler_nodes(points, lens, intervals, overlap, gap):
    import kmapper
    from sklearn.cluster import AgglomerativeClustering

    linkage = AgglomerativeClustering(None, linkage="single", distance_threshold=gap)
    lens = np.column_stack([trimmed(values) for values in lens.T])
    graph = kmapper.KeplerMapper().map(lens, points, linkage, kmapper.Cover(intervals, overlap))
    return {tuple(sorted(rows)) for rows in graph["nodes"].values()}


def compare(count, lens_dimensions, intervals, overlap=0.3, gap=3.0):
    points = clouds.blob(count, np.random.default_rng(0), 10)
    lens = points[:, :lens_dimensions]
    theirs, expected = timed(lambda: kepler_nodes(points, lens, intervals, overlap, gap), 1)
    for cut, words in ((gap, "same cut"), (None, "own cut")):
        options = {"intervals": intervals, "overlap": overlap, "gap": cut, "threads": 1}
        ours, graph = timed(lambda options=options: mapper(points, lens, **options))
        found = {tuple(rows.tolist()) for _, rows in graph.nodes("members")}
        job = f"{count:,} points, {intervals}^{lens_dimensions} cells, {words}"
        agreement = f"{len(found & expected)} of our {len(found)} nodes are among its {len(expected)}"
        if cut is None:
            agreement = f"parts found in the one blob: {clouds.form(graph)[0]}"
        print_ratio(job, ours, "KeplerMapper", theirs, agreement)


def main():
    known = {clouds.circle: (1, 1), clouds.letter_y: (1, 0, 3), clouds.two_blobs: (2, 0)}
    for make, form in known.items():
        for count in (150, 1000, 10_000):
            graphs = (mapper(make(count, np.random.default_rng(seed))) for seed in range(2000, 2020))
            right = sum(clouds.form(graph)[: len(form)] == form for graph in graphs)
            print(f"{make.__name__}, {count:,} points: the right form in {right} of 20")
    kepler_nodes(np.eye(9), np.eye(9)[:, :1], 2, 0.3, 1)  # so that imports are not timed
    compare(1000, 1, 10)
    compare(100_000, 2, 10)
    compare(100_000, 1, 20)
