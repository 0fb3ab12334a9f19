"""Even spacing, and sliding by bending energy and by Procrustes distance."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mdlshape import InputError, correspond
from tests.correspondence.shapes import arches, as_complex, even_steps, lobed, misses, scrambled
from tests.leaves import leaves

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")
SLIDES = ["none", "bending", "distance"]


def bending_energy(result):
    shapes = as_complex(result.parts.once(result.aligned))
    mean = shapes.mean(0)
    squares, affine = abs(mean[:, None] - mean) ** 2, np.column_stack([mean.real**0, mean.real, mean.imag])
    system = np.block([[squares * np.log(squares + 1e-300), affine], [affine.T, np.zeros((3, 3))]])
    bending = np.linalg.inv(system)[: len(mean), : len(mean)]
    return np.einsum("ij,jk,ik->", shapes.conj(), bending, shapes).real


@pytest.mark.parametrize("specimens", [lobed(12), arches(), leaves()[3:]], ids=["closed", "open", "parts"])
def test_each_criterion_is_least_where_it_is_the_one_asked_for(specimens):
    results = {slide: correspond(specimens, slide=slide) for slide in ("mdl", *SLIDES)}
    assert min(results, key=lambda slide: bending_energy(results[slide])) == "bending"
    assert min(results, key=lambda slide: results[slide].aligned.var(0).sum()) == "distance"


def test_bending_energy_finds_the_marks_of_an_affine_map():
    """Even spacing misses them, since a stretch changes the lengths along a curve."""
    stretches = np.linspace(0.7, 1.4, 10)
    shapes = [lobed(1)[0].real * stretch + 1j * lobed(1)[0].imag for stretch in stretches]
    errors = {slide: misses(correspond(shapes, slide=slide), range(0, 120, 10)).mean() for slide in SLIDES}
    assert errors["bending"] < 0.1 * errors["none"]


@pytest.mark.parametrize("ends", ["closed", "fixed"])
def test_no_sliding_is_even_spacing_from_the_given_start(ends):
    result = correspond(lobed(8) if ends == "closed" else arches(8), ends, slide="none", start="given")
    assert_allclose(even_steps(result), 1)
    assert_allclose((result.positions[:, 0] + 0.5) % 1, 0.5, atol=1e-6)


@given(st.sampled_from(SLIDES), st.booleans(), st.integers(0, 1000))
def test_pose_start_and_direction_change_nothing_and_marks_keep_their_order(slide, closed, seed):
    shapes = lobed(6, seed) if closed else [z[:100] for z in lobed(6, seed)]
    ends = "closed" if closed else "fixed"
    plain, other = (
        correspond(some, ends, slide=slide) for some in (shapes, scrambled(shapes, closed, seed)[0])
    )
    assert even_steps(other).min() > 0
    assert_allclose(other.aligned.var(0).sum(), plain.aligned.var(0).sum(), rtol=0.01)


@pytest.mark.parametrize("slide", SLIDES)
def test_landmarks_and_placed_marks_hold(slide):
    shapes = lobed(8)
    result = correspond(shapes, slide=slide, landmarks=[[0, 30, 80]] * 8)
    assert_allclose(as_complex(result.landmarks), np.array(shapes)[:, [0, 30, 80]], atol=1e-6)
    assert_allclose(result.evenly_spaced().landmarks, result.landmarks)

    x, y = correspond(shapes, slide=slide).marks[3, 21]
    placed = [{"name": "3", "action": "place", "mark": 20, "x": x, "y": y}]
    assert_allclose(correspond(shapes, slide=slide, corrections=placed).marks[3, 20], (x, y), atol=2e-3)


@pytest.mark.parametrize("slide", SLIDES)
def test_a_mirror_image_slides_as_its_original_does(slide):
    shapes = lobed(9)
    result = correspond([*shapes, shapes[0].conj()], slide=slide, reflect=True)
    assert_allclose(result.aligned[-1], result.aligned[0], atol=2e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"slide": "elastic"}, "slide must be one of"),
        ({"slide": "bending", "n_marks": 1024}, "limit is 1,000"),
    ],
)
def test_what_cannot_be_slid_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        correspond(lobed(4), **options)
