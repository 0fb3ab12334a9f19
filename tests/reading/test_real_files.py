"""Files that other programs wrote."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mdlshape import InputError
from mdlshape.io import read_outlines

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


@pytest.fixture
def no_unexpected_notice():
    """These files give many."""


@pytest.mark.parametrize(
    ("name", "count", "closed"),
    [
        ("tps/outlines.tps", 2, True),
        ("tps/lm.tps", 2, None),
        ("tps/data.TPS", 3, None),
        ("tps/Rhinella.TPS", 18, None),
        ("imagej/polygon.roi", 1, True),
        ("imagej/freehand.roi", 1, True),
        ("imagej/freeline.roi", 1, False),
        ("imagej/ellipse.roi", 1, True),
        ("txt_grape/", 4, None),
        ("csv/data_outline_mosquito_wings.csv", 126, None),
        ("csv/csv-example.csv", 58, None),
        ("labelme/2011_000003.json", 3, True),
        ("coco/annotations.json", 12, True),
        ("svg/ch.svg", 1, True),
        ("mat/correctpdms.mat", 32, None),
        ("mat/Example_FindFace_Landmarks_standard.mat", 50, None),
    ],
)
def test_counts_and_first_points(real_data, name, count, closed):
    facts = json.loads((real_data / "files/expected.json").read_text())[name]
    outlines = read_outlines(real_data / "files" / name, part=1 if "Rhinella" in name else None)
    assert (len(outlines), outlines.closed) == (count, closed)
    assert_allclose(outlines[0][0] / (facts.get("first_scale") or 1), facts["first_point"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("allo1.tps", "specimen 2.*curve 4 is missing"),
        ("allo2.tps", "line 14 the points overrun LM=12"),
        ("Phacops_flat_20230619.tps", "landmarks .* are 3D"),
    ],
)
def test_refusals(real_data, name, cause):
    with pytest.raises(InputError, match=cause):
        read_outlines(real_data / "files/tps" / name)


def test_real_specimens_of_several_parts(real_data):
    toads = read_outlines(real_data / "files/tps/Rhinella.TPS")
    assert toads.counts.tolist() == [[11, 30, 10, 30, 20]] * 18
    folder = real_data / "specimens"
    fossils = read_outlines(folder / "trilobites.tps", groups=folder / "trilobites.csv")
    assert fossils.parts == {"landmarks": "points", "1": "fixed", "2": "fixed", "3": "fixed", "4": "fixed"}
    assert (len(fossils), len(fossils.facts), fossils.labels) == (300, 10, None)
    assert sum(np.isnan(fossil["landmarks"]).any() for fossil in fossils) == 15
    assert 3 < np.nanmedian([np.ptp(own["landmarks"][:, 1]) for own in fossils[~fossils.unscaled]]) < 30  # mm
    assert read_outlines(folder / "trilobites.tps", part=1).landmarks.shape == (300, 16, 2)
    wings = read_outlines(real_data / "studies/mosquito_sides.csv", skip_bad=True)
    assert (len(wings), list(wings.facts)) == (40, ["individual", "side", "replicate"])


def test_masks_and_mixed_shapes(real_data):
    def read(name):
        return read_outlines(real_data / "files" / name)

    (hand,) = read("masks/kimia_hand.png")
    assert abs(
        (hand @ [1, -1j] * (hand[[*range(1, len(hand)), 0]] @ [1, 1j])).imag.sum()
    ) / 2 == pytest.approx(5270, 0.01)
    nuclei = read("masks/nuclei_labels.tif")
    assert (len(nuclei), nuclei.at_border.sum()) == (65, 7)
    assert len(read("imagej/RoiSet.zip")) == 115
    assert read("masks/voc_objects.png").labels == ["1", "2", "3"]
    assert read("labelme/primitives.json").labels == ["circle", "polygon", "line_strip", "octagon"]
    assert list(map(len, read("geojson/ITA.geo.json"))) == [66]
