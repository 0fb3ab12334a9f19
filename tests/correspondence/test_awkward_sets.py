"""Inputs of the kinds that break outline software."""

import warnings

import numpy as np
import pytest

from mdlshape import InputError, Notice, Outlines, ShapeModel, correspond
from mdlshape.synthetic import box_bumps
from tests.correspondence.shapes import TURN, L, as_complex, even_steps, grains, lobed, misses, varied

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "retrace",
    [
        *(lambda z, k=k: np.roll(z, k) for k in range(1, 6)),
        lambda z: z[::-1],
        lambda z: np.insert(z, 2, z[2]),
        lambda z: np.append(z, z[0]),
    ],
)
def test_retracing_polygons_changes_nothing(retrace):
    shapes = varied(L)
    expected = correspond(shapes)
    assert misses(expected, np.arange(6)).max() < 0.1
    for changed in ([retrace(shapes[0]), *shapes[1:]], [retrace(shape) for shape in shapes]):
        np.testing.assert_allclose(correspond(changed).marks, expected.marks, atol=1e-6)


@pytest.mark.parametrize("mirrors", [1, 5])
def test_mirror_images_are_named_and_kept_distinct_unless_reflected(mirrors):
    shapes = varied(L)
    shapes[2 : 2 + mirrors] = [shape.conj() for shape in shapes[2 : 2 + mirrors]]
    with pytest.warns(Notice, match="'2'.*reflect=True"):
        distinct = ShapeModel(keep_outliers=True).fit(shapes)
    together = ShapeModel(reflect=True).fit(shapes)
    for mask in (distinct.correspondence_.mirrored, together.correspondence_.flipped):
        assert np.flatnonzero(mask).tolist() == list(range(2, 2 + mirrors))
    assert not distinct.correspondence_.flipped.any()
    assert misses(together.correspondence_, np.arange(6)).max() < 0.1
    assert together.explained_variance_.sum() < distinct.explained_variance_.sum() / 3
    np.testing.assert_allclose(*together.transform([shapes[0], shapes[0].conj()]), atol=1e-4)


def test_a_set_of_half_mirror_images_is_noticed():
    with pytest.warns(Notice, match="mirror image"):
        result = correspond([shape.conj() if i % 2 else shape for i, shape in enumerate(lobed(24))])
    assert result.mirrored.tolist() in ([True, False] * 12, [False, True] * 12)


@pytest.mark.parametrize("count", [5, 8, 12, 24, 60, 200])
def test_box_bumps_raise_no_warning(count):
    sets = [box_bumps(count, seed) for seed in range(5)]
    pose = "alike" if count < 8 else None  # So few cannot show that they lie alike, and a notice would ask.
    errors = [
        misses(correspond(boxes.outlines, pose=pose), boxes.true_vertices[[0, 1, 4, 5, 6, 7]]).mean()
        for boxes in sets
    ]
    assert np.median(errors) < 0.05


@pytest.mark.parametrize("ends", ["closed", "fixed", "free"])
def test_forty_copies_have_no_variance(ends):
    with pytest.warns(Notice, match="and 34 more: an earlier specimen has just the same points"):
        model = ShapeModel(ends).fit([L] * 40)
    assert not model.explained_variance_.any() and not model.explained_variance_ratio_.any()
    assert abs(model.scores_).max() < 1e-9 and abs(model.transform([L])).max() < 1e-3


@pytest.mark.parametrize("widths", [np.ones(10), np.linspace(0.4, 0.8, 10)])
def test_circles_and_ellipses_keep_their_marks_spread(widths):
    model = ShapeModel(pose="alike").fit(
        [(k + 1) * (np.cos(TURN) + 1j * width * np.sin(TURN)) for k, width in enumerate(widths)]
    )
    steps = even_steps(model.correspondence_)
    assert steps.min() > 0.6 and steps.max() < 1.6
    assert (
        model.explained_variance_ratio_[0] > 0.98 if np.ptp(widths) else model.explained_variance_[0] < 1e-6
    )


def test_an_outline_of_another_kind_is_an_outlier_and_moves_no_other_marks():
    shapes = lobed(40)
    result = correspond([*shapes, (2 + np.cos(5 * TURN)) * np.exp(1j * TURN)])
    assert np.flatnonzero(result.outliers).tolist() == [40]
    np.testing.assert_allclose(result.marks[:40], correspond(shapes).marks, atol=1e-3)
    assert even_steps(result).min() > 0


def test_two_outlines_are_enough():
    assert misses(correspond(varied(L, 2)), np.arange(6)).max() < 0.3


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([[1, 2]], "only one point"),
        ([[1, 2]] * 5, "no length"),
        ([[0, 0], [1, np.nan], [1, 1]], "NaN"),
        ([[0, 0], [1, np.inf], [1, 1]], "infinite"),
        (np.ones((5, 3)), "two columns"),
        ([["a", "b"], ["c", "d"]], "not an array of x, y numbers"),
        ([[0, 0], [1, 1], [2, 2]], "encloses no area"),
        (np.random.default_rng(0).permutation(lobed(1)[0]), "in order"),
        (sorted(grains(1)[0], key=np.real), "in order"),
    ],
)
def test_a_bad_outline_is_named_with_the_cause(bad, cause):
    with pytest.raises(InputError, match=f"outline 'bad'.*{cause}"):
        correspond({"good": L, "bad": bad, "fine": L}, "closed")


def test_one_outline_is_refused():
    with pytest.raises(InputError, match=r"at least 2 outlines.*'only'"):
        ShapeModel().fit({"only": L})


def test_lobes_that_overlap_are_accepted():
    looped = np.exp(1j * TURN) + 0.7 * np.exp(2j * TURN)
    assert even_steps(correspond(varied(looped, amount=0.002))).min() > 0


def test_every_form_of_array_gives_the_same_marks():
    shapes = [(100 * shape).round() for shape in varied(L)]
    pairs = np.stack([np.real(shapes), np.imag(shapes)], axis=2)
    for form in (
        pairs,
        pairs.tolist(),
        pairs.astype(np.int16)[:, :, None],
        pairs.astype(np.float32),
        iter(pairs),
    ):
        assert (correspond(form).marks == correspond(shapes).marks).all()


def test_ends_come_from_the_source_or_the_gaps():
    arcs = [shape[:70] for shape in lobed()]
    assert correspond(arcs).ends == "fixed"
    assert correspond(Outlines.from_arrays(arcs, closed=True)).ends == "closed"
    with pytest.raises(InputError, match="Set ends"):
        correspond(arcs + lobed())
    with pytest.warns(Notice, match="wide gap between the ends of '0'"):
        assert correspond([lobed(1)[0][:105], *lobed()]).ends == "closed"


@pytest.mark.parametrize(
    "option",
    [
        {"n_marks": 100},
        {"n_marks": 2},
        {"ends": "open"},
        {"start": 0},
        {"curvature": -1},
        {"threads": 0},
        {"sigma_cut": 0},
        {"progress": True},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        correspond(varied(L), **option)


@pytest.mark.parametrize("n_marks", [4, 16, 256])
def test_the_number_of_marks_does_not_change_the_correspondence(n_marks):
    usual, other = correspond(lobed()), correspond(lobed(), n_marks=n_marks)
    assert other.marks.shape == (12, n_marks, 2) and other.node_parameters.shape == (12, len(other.nodes))
    np.testing.assert_allclose(other.marks[:, :: n_marks // 4], usual.marks[:, ::16])


def test_random_polygons_never_break_the_order_of_the_marks():
    rng = np.random.default_rng(0)
    for trial in range(60):
        sides, ends = rng.integers(3, 12, rng.integers(2, 10)), ("closed", "fixed", "free")[trial % 3]
        shapes = [
            rng.uniform(0.1, 1, n) * np.exp(2j * np.pi * (np.arange(n) + 0.4 * rng.random(n)) / n)
            for n in sides
        ]
        with warnings.catch_warnings(action="ignore", category=Notice):
            model = ShapeModel(ends, reflect=trial % 2 == 0).fit(shapes)
            for marked in (model.correspondence_, model.project(shapes)):
                steps = even_steps(marked)
                assert steps.min() > 0 and steps.max() < 6 and np.isfinite(as_complex(marked.aligned)).all()
