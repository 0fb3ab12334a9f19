"""The MPEG-7 bullseye score: the share of each shape's class of 20 among its 40 nearest, itself included."""

import numpy as np

from mdlshape.matching import distance_matrix

from .common import real_outlines, timed


def main():
    shapes = real_outlines("mpeg7_full")
    seconds, distances = timed(lambda: distance_matrix(shapes, reflect=True, threads=1), 1)
    labels = np.array(shapes.labels)
    same = labels[distances.argsort(1, kind="stable")[:, :40]] == labels[:, None]
    print(f"bullseye {same.sum(1).mean() / 20:.2%} (published: inner distance 85.4%, shape contexts 76.5%)")
    print(f"nearest of its own class: {same[:, 1].mean():.2%}; {len(shapes):,} shapes in {seconds:.0f} s")
