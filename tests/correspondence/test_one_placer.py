"""A specimen gets the same marks whether it is fitted or new, with all that its result has undergone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Outlines, ShapeModel, correspond, load, population, synthetic
from tests.correspondence.shapes import arches, grains, lobed, scrambled
from tests.leaves import leaves

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")

SETS = {
    "closed": (scrambled(lobed(14))[0], {}),
    "laid alike": (grains(14), {}),
    "free ends": (list(synthetic.femurs(12).outlines), {"ends": "free"}),
    "both sides": ([z.conj() if k % 3 else z for k, z in enumerate(lobed(12))], {"reflect": True}),
    "given starts": (arches(10), {"start": "given"}),
    "parts": (leaves(), {}),
}


def saved_and_loaded(model, folder):
    model.save(folder / "model.npz")
    return load(folder / "model.npz")


@pytest.mark.parametrize("slide", ["mdl", "bending", "distance", "none"])
@pytest.mark.parametrize("kind", SETS)
def test_fitted_specimens_have_the_marks_that_transform_gives_them(kind, slide, tmp_path):
    specimens, options = SETS[kind]
    model = ShapeModel(slide=slide, **options).fit(specimens)
    again = saved_and_loaded(model, tmp_path)
    assert again.get_params()["slide"] == slide
    assert_array_equal(again.project(specimens).positions, model.correspondence_.positions)
    assert_allclose(again.transform(specimens[::-1]), model.scores_[::-1], atol=1e-10)


@pytest.mark.parametrize("kind", ["closed", "free ends", "parts"])
def test_even_spacing_travels_with_the_model(kind, tmp_path):
    specimens, options = SETS[kind]
    slid = correspond(specimens, **options)
    model = saved_and_loaded(ShapeModel.from_correspondence(slid.evenly_spaced()), tmp_path)
    assert_allclose(model.transform(specimens), model.scores_, atol=1e-10)
    assert abs(model.correspondence_.marks - slid.marks).max() > 1e-3
    assert model.correspondence_.settings["slide"] == "none"


def growing(count, seed, unit=None):
    """Lobed shapes that grow taller with size. Kind b is the wider at any size."""
    random = np.random.default_rng(seed)
    sizes, kinds = np.exp(random.uniform(0, 2, count)), np.arange(count) % 2
    shapes = [
        size * (z.real * (1 + 0.25 * kind) + 1j * z.imag * size**0.3)
        for z, size, kind in zip(lobed(count, seed), sizes, kinds, strict=True)
    ]
    table = pd.DataFrame({"label": np.array(list("ab"))[kinds], "length_mm": sizes})
    return Outlines.from_arrays(shapes, table=table, unit=unit)


@pytest.mark.parametrize("sizes", [None, "length_mm"])
def test_size_correction_travels_with_the_model(sizes, tmp_path):
    known, new = growing(40, 0), growing(20, 1)
    corrected = population.size_corrected(correspond(known), sizes=sizes)
    model = saved_and_loaded(ShapeModel.from_correspondence(corrected), tmp_path)
    assert_allclose(model.transform(known), model.scores_, atol=1e-10)
    assert_allclose(model.correspondence_.marks, corrected.marks, atol=1e-12)

    def trend(result):
        return population.size_regression(result, "length_mm", permutations=9).r_squared

    assert trend(model.project(new)) < 0.1 < 0.3 < trend(correspond(new))
    assert trend(corrected.evenly_spaced()) < 0.1


def test_new_specimens_whose_sizes_cannot_be_compared_are_refused():
    result = correspond(growing(12, 0, "mm"))
    for sizes, new, cause in [
        (None, growing(3, 1, "cm"), "in mm, but these specimens are in cm"),
        ("length_mm", list(growing(3, 1)), "by the column 'length_mm'"),
        (list(result.sizes), growing(3, 1, "mm"), "by a list"),
    ]:
        model = ShapeModel.from_correspondence(population.size_corrected(result, sizes=sizes))
        with pytest.raises(InputError, match=cause):
            model.transform(new)
