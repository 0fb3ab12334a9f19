"""Synthetic outlines, as complex vectors, whose equally numbered vertices correspond."""

import numpy as np

from benchmarks.landmarks import transfer_errors

L = np.array([0, 4, 4 + 1j, 1 + 1j, 1 + 3j, 3j])
TURN = np.linspace(0, 2 * np.pi, 120, endpoint=False)


def varied(shape, count=12, amount=0.05, seed=0):
    rng = np.random.default_rng(seed)
    return [shape + amount * (rng.normal(size=(len(shape), 2)) @ [1, 1j]) for _ in range(count)]


def lobed(count=12, seed=0):
    """Smooth, handed shapes with three unequal lobes that move and grow."""
    rng = np.random.default_rng(seed)
    shapes = []
    for _ in range(count):
        radius = 1 + sum(
            height * rng.uniform(0.8, 1.2) * np.exp(25 * (np.cos(TURN - place) - 1))
            for height, place in ((1.2, 0), (0.7, TURN[30]), (0.4, TURN[80]))
        )
        shapes.append(radius * np.exp(1j * (TURN + 0.15 * np.sin(TURN + rng.uniform(0, 7)))))
    return shapes


def grains(count=30, skew=0.05, bias=0.0, seed=0):
    """Ellipses that are a little wider at one end or the other, all lying and starting alike."""
    rng = np.random.default_rng(seed)
    x, y = np.cos(TURN), np.sin(TURN)
    return [
        x
        + 1j * rng.uniform(0.35, 0.5) * y * (1 + (bias + skew * rng.normal()) * x)
        + 0.03j * rng.normal() * x**2
        for _ in range(count)
    ]


def arches(count=20, seed=0):
    """Open arcs that lean a little to one side or the other."""
    rng = np.random.default_rng(seed)
    x = np.linspace(-1, 1, 80)
    return [x + 1j * rng.uniform(0.4, 0.6) * (1 - x**2) * (1 + 0.1 * rng.normal() * x) for _ in range(count)]


def scrambled(shapes, closed=True, seed=0, turn=True, retrace=True):
    """Return the shapes with random poses, starts and directions, and where each old vertex went."""
    rng = np.random.default_rng(seed)
    outlines, vertices = [], []
    for shape in shapes:
        order = np.arange(len(shape))
        if retrace:
            order = np.roll(order, rng.integers(len(order)) * closed)[:: rng.choice([1, -1])]
        pose = rng.uniform(0.5, 2) * np.exp(2j * np.pi * rng.random() * turn)
        outlines.append(shape[order] * pose + rng.normal(size=2) @ [5, 5j])
        vertices.append(np.argsort(order))
    return outlines, np.array(vertices)


def misses(result, vertices):
    """Each outline's error at these (outlines, k) or (k,) vertices, in % of its length."""
    vertices = np.broadcast_to(vertices, (len(result.outlines), np.shape(vertices)[-1]))
    truth = []
    for outline, own in zip(result.outlines, vertices, strict=True):
        path = np.vstack([outline, outline[:1]]) if result.ends == "closed" else outline
        arc = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
        truth.append(arc[own] / arc[-1])
    return transfer_errors(result.positions, np.array(truth), result.ends == "closed")


def as_complex(points):
    return points @ [1, 1j]


def even_steps(result):
    """(outlines, steps): the distances between marks along each outline, over the even distance."""
    positions = result.positions
    if result.ends == "closed":
        steps = (np.diff(positions, append=positions[:, :1]) + 0.5) % 1 - 0.5
    else:
        steps = np.diff(positions)
    return steps * np.where(result.reversed, -1, 1)[:, None] * steps.shape[1]
