"""Synthetic point clouds whose form is known, for Mapper's tests and benchmark."""

import networkx
import numpy as np


def circle(count, random, noise=0.08):
    angles = random.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angles), np.sin(angles)]) + random.normal(0, noise, (count, 2))


def letter_y(count, random, noise=0.04):
    angles = np.pi * (2 / 3 * (np.arange(count) % 3) - 0.5)
    arms = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0, 1, (count, 1))
    return arms + random.normal(0, noise, (count, 2))


def blob(count, random, dimensions=2):
    return random.normal(size=(count, dimensions))


def two_blobs(count, random, dimensions=2, apart=10):
    points = blob(count, random, dimensions)
    points[::2, 0] += apart
    return points


def form(graph):
    """Return the numbers of parts, loops and tips of a graph."""
    parts = networkx.number_connected_components(graph)
    tips = sum(degree == 1 for _, degree in graph.degree)
    return parts, graph.number_of_edges() - len(graph) + parts, tips
