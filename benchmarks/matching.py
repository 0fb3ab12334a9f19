"""Matching: time for a pair against OpenCV, retrieval on Kimia-99, and the cascade against a full search."""

import numpy as np

from mdlshape.correspondence.positions import marks_at
from mdlshape.matching import distance_matrix, match, nearest

from .common import print_ratio, real_outlines, timed


def main():
    kimia = real_outlines("kimia99")
    labels = np.array(kimia.labels)
    for reflect in (False, True):
        distances = distance_matrix(kimia, reflect=reflect)
        np.fill_diagonal(distances, np.inf)
        hits = (labels[distances.argsort(1)[:, :10]] == labels[:, None]).sum(0)
        print(f"Kimia-99, reflect={reflect}: own class at ranks 1 to 10: {hits.tolist()} of 99")
    compare_cascade()
    compare_pairs(kimia)


def compare_cascade():
    shapes = real_outlines("mpeg7_full")
    asked = np.arange(len(shapes)) % 28 == 5
    queries, library = shapes[asked], shapes[~asked]
    ours, quick = timed(lambda: nearest(queries, library, reflect=True, threads=1), 1)
    full, exact = timed(lambda: nearest(queries, library, reflect=True, threads=1, exhaustive=True), 1)
    kept = (quick.indices[:, None] == exact.indices[..., None]).any(2)
    correctness = f"finds {kept[:, 0].mean():.1%} of the nearest, {kept.mean():.1%} of the nearest five"
    print_ratio(
        f"cascade, {len(queries)} queries in {len(library):,}", ours, "full search", full, correctness
    )


def compare_pairs(kimia):
    """Each of nine shapes against one of its own class and two of others, at 100 points."""
    import cv2

    cv2.setNumThreads(1)
    classes = np.argsort(kimia.labels, kind="stable").reshape(9, 11)
    points = marks_at(kimia, "closed", np.tile(np.arange(100) / 100, (99, 1)))
    pairs = [(points[classes[i, 0]], points[classes[i - j, 1]]) for i in range(9) for j in range(3)]

    def run(distance):
        seconds, distances = timed(lambda: [distance(a, b) for a, b in pairs])
        return seconds / len(pairs), (np.reshape(distances, (9, 3)).argmin(1) == 0).sum()

    extractor = cv2.createShapeContextDistanceExtractor()
    theirs, their_hits = run(lambda *pair: extractor.computeDistance(*(np.float32(p[:, None]) for p in pair)))
    for job, ordered in (("published loop", False), ("ordered match", True)):
        options = {"ends": "closed"} if ordered else {"ordered": False}
        ours, hits = run(lambda a, b, options=options: match(a, b, **options).distance)
        correctness = f"own class nearest in {hits} of 9, OpenCV {their_hits}"
        print_ratio(f"{job}, a pair of 100 points", ours, "OpenCV", theirs, correctness)
    ours, distances = timed(lambda: distance_matrix(points, ends="closed", threads=1), 1)
    correctness = f"symmetric: {(distances == distances.T).all()}"
    print_ratio("ordered distance, a pair in a matrix", ours / (99 * 49), "OpenCV", theirs, correctness)
