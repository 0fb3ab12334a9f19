"""The correspondence depends on the shapes, and not on how they were posed, traced or listed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.landmarks import transfer_errors
from mdlshape import correspond
from tests.correspondence.shapes import as_complex, lobed, scrambled

seeds = st.integers(0, 1000)
ends = st.sampled_from(["closed", "fixed", "free"])
poses = st.builds(lambda size, turn: size * np.exp(1j * turn), st.floats(1e-6, 1e6), st.floats(0, 7))


def outlines_for(ends, seed):
    shapes = lobed(8, seed)
    return shapes if ends == "closed" else [np.roll(shape, 15)[:110] for shape in shapes]


def assert_same_marks(marks, expected):
    length = abs(np.diff(expected)).sum(1)
    assert (abs(marks - expected).mean(1) < 1e-3 * length).all()


@given(ends, seeds, poses, st.complex_numbers(max_magnitude=100))
def test_moving_the_whole_set(ends, seed, pose, shift):
    outlines = outlines_for(ends, seed)
    before, after = correspond(outlines, ends), correspond([(z + shift) * pose for z in outlines], ends)
    assert_same_marks(as_complex(after.marks) / pose - shift, as_complex(before.marks))
    assert after.sizes == pytest.approx(before.sizes * abs(pose), rel=1e-3)


@given(ends, seeds, st.permutations(range(8)))
def test_reordering_the_set(ends, seed, order):
    outlines = outlines_for(ends, seed)
    after = correspond([outlines[i] for i in order], ends)
    assert (after.marks == correspond(outlines, ends).marks[order]).all()


@given(ends, seeds)
def test_adding_points_along_the_edges(ends, seed):
    outlines, rng = outlines_for(ends, seed), np.random.default_rng(seed)
    denser = []
    for z in outlines:
        indices = np.arange(len(z))
        denser.append(np.interp(np.sort([*indices, *rng.uniform(0, len(z) - 1, 200)]), indices, z))
    assert_same_marks(
        as_complex(correspond(denser, ends).marks), as_complex(correspond(outlines, ends).marks)
    )


@given(ends, seeds, poses, st.integers(0, 119), st.booleans())
def test_posing_and_retracing_one_outline(ends, seed, pose, start, reverse):
    outlines = outlines_for(ends, seed)
    changed = np.roll(outlines[0], start * (ends == "closed"))[:: -1 if reverse else 1] * pose
    marks = as_complex(correspond([changed, *outlines[1:]], ends).marks)
    marks[0] /= pose
    assert_same_marks(marks, as_complex(correspond(outlines, ends).marks))


@given(ends, seeds)
def test_rounding_the_coordinates(ends, seed):
    outlines = outlines_for(ends, seed)
    exact, rounded = correspond(outlines, ends), correspond([z.round(5) for z in outlines], ends)
    assert transfer_errors(exact.positions, rounded.positions[:, 2:-2], ends == "closed").max() < 0.1


def test_every_run_and_thread_count_gives_the_same_bits():
    outlines = scrambled(lobed(150))[0]
    first, *others = (correspond(outlines, threads=threads) for threads in (1, 1, 2, 5))
    for other in others:
        assert (other.marks == first.marks).all() and other.cost == first.cost
