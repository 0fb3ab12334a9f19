import numpy as np
import pytest
from numpy.testing import assert_allclose

from mdlshape import InputError, Outlines, ShapeModel, synthetic, warp
from mdlshape.cli.warp_marks import read_marks
from mdlshape.io import write_tables
from mdlshape.io.images import read_image, write_image

ENDS = {"box": "closed", "spots": "points"}
RING = np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False))[:, None].view(float)
pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


@pytest.mark.parametrize("fit", [warp.similarity, warp.thin_plate, warp.membrane, warp.brownian])
def test_parts_are_paired_by_name_and_missing_ones_left_out(fit):
    source = {"ring": RING, "spots": [[0, 0], [np.nan] * 2], "tip": (2, 0), "lost": RING + 5}
    target = {"tip": (2.2, 0.1), "spots": [[0.1, 0], [9, 9]], "ring": RING * [1, 1.2]}
    joined = np.vstack([RING, [0, 0], [2, 0]]), np.vstack([target["ring"], [0.1, 0], target["tip"]])
    assert_allclose(fit(source, target)(RING / 2), fit(*joined)(RING / 2))


@pytest.mark.parametrize("gap", [0, 1e-6, 0.01])
@pytest.mark.parametrize("fit", [warp.thin_plate, warp.brownian])
def test_a_landmark_on_a_curve_does_not_twist_the_warp(fit, gap):
    source = {"spot": RING[3] + [gap, 0], "ring": RING}
    fitted = fit(source, {"spot": 2 * RING[3] - [0.003, 0], "ring": 2 * RING})
    assert len(fitted.source) == 24 and not fitted.folds()
    assert_allclose(fitted(RING), 2 * RING, atol=0.03)


def test_landmarks_that_coincide_on_one_specimen_are_met_once():
    fitted = warp.thin_plate(
        {"ring": RING, "spots": [[0, 0], [0, 0]]}, {"ring": RING, "spots": [[0.1, 0], [0.3, 0]]}
    )
    assert_allclose(fitted([0, 0]), [0.1, 0], atol=1e-9)


@pytest.mark.parametrize("signs", [(1, 1), (-3, 3)])
def test_both_sides_of_a_thin_wall_are_met(signs):
    other = RING * signs
    fitted = warp.thin_plate({"out": RING, "in": 0.98 * RING}, {"out": other, "in": 0.975 * other})
    assert_allclose(fitted(0.98 * RING), 0.975 * other, atol=1e-6)


def test_parts_that_do_not_pair_are_refused():
    source = {"ring": RING, "hole": RING / 2}
    for target, cause in [
        (RING, "'source' is a mapping of parts, but 'target' is not"),
        ({"ring": RING, "hoel": RING / 2}, "the target has the part 'hoel'.* Is 'hole' meant"),
        ({"ring": RING[:5]}, "part 'ring' has 24 source landmarks but 5"),
    ]:
        with pytest.raises(InputError, match=cause):
            warp.thin_plate(source, target)
    for job in (lambda: warp.diffusion(source, source), lambda: warp.growth([source, source])):
        with pytest.raises(InputError, match=r"takes one curve.* pick one"):
            job()


def spot_after(run, specimen, *arguments):
    y, x = np.indices((140, 140))
    write_image("in.png", np.exp(-np.hypot(x - specimen[0], y - specimen[1]) / 3))
    assert run("warp", "in.png", *arguments, "-o", "out.png").exit_code == 0
    return np.unravel_index(read_image("out.png").argmax(), (140, 140))[::-1]


@pytest.fixture
def specimens(tmp_path, monkeypatch):
    """Two spots pin each box, and the third lies inside it."""
    monkeypatch.chdir(tmp_path)
    boxes = [80 * (box - box.min(0)) + 20 for box in synthetic.box_bumps(12).outlines]
    blur = np.random.default_rng(0).normal(0, 0.1, (12, 3, 2))
    whole = [
        {"box": box, "spots": np.array([box[1], box[4], box[:6].mean(0)]) + blur[i]}
        for i, box in enumerate(boxes)
    ]
    whole[2]["spots"][0] = np.nan
    return whole


@pytest.mark.parametrize("marks", ["model.npz", "marks.csv"])
@pytest.mark.parametrize("own", [0, 2])
def test_the_command_takes_parts(run, specimens, marks, own):
    model = ShapeModel(ENDS).fit(Outlines.from_arrays(specimens, ends=ENDS, y_down=True))
    assert model.atlas_.pinned_marks
    model.save("model.npz")
    write_tables(model, ".")
    spot = specimens[own]["spots"][2]
    assert_allclose(spot_after(run, spot, marks, "--from", own, "--to", 1), specimens[1]["spots"][2], atol=1)
    mean = warp.similarity(model.mean_, model.correspondence_.marks[own])(model.mean_)
    assert_allclose(spot_after(run, spot, marks, "--from", own), mean[-1], atol=1)


def test_a_mirror_image_goes_to_the_mirrored_mean(run, specimens):
    places = []
    for flip in (False, True):
        specimens[0] = {name: abs([139 * flip, 0] - points) for name, points in specimens[0].items()}
        ShapeModel(ENDS, reflect=True).fit(specimens).save("model.npz")
        places.append(spot_after(run, specimens[0]["spots"][2], "model.npz", "--from", 0))
    assert_allclose(places[1], [139 - places[0][0], places[0][1]], atol=2)


def test_a_model_without_its_specimens_says_where_they_are(run, specimens, tmp_path):
    ShapeModel(ENDS).fit(specimens).save("model.npz")
    (tmp_path / "model.specimens.npz").unlink()
    write_image("0.png", np.zeros((9, 9)))
    assert "model.specimens.npz" in run("warp", "0.png", "model.npz", "-o", "out.png").output


@pytest.mark.parametrize("separator", ",;")
def test_a_table_warps_by_observed_marks_alone(run, specimens, tmp_path, separator):
    write_tables(ShapeModel(ENDS).fit(Outlines.from_arrays(specimens, ends=ENDS, y_down=True)), ".")
    table = tmp_path / "marks.csv"
    table.write_text(table.read_text().replace(",", separator).replace("true", "TRUE"))
    points = np.array(list(read_marks(str(table), {})[0]))
    assert np.argwhere(np.isnan(points[..., 0]))[:, 0].tolist() == [2]
    write_image("2.png", np.zeros((140, 140)))
    assert "read as missing" in run("warp", "2.png", table, "--part", "spots", "-o", "out.png").output


@pytest.mark.parametrize("curves", [1, 2])
def test_a_tps_file_warps_by_observed_marks_alone(specimens, curves):
    curve = next(name for name, kind in ENDS.items() if kind != "points")
    more = [specimen | {"copy": specimen[curve] + 200} for specimen in specimens] if curves > 1 else specimens
    ends = ENDS | ({"copy": ENDS[curve]} if curves > 1 else {})
    write_tables(ShapeModel(ends).fit(Outlines.from_arrays(more, ends=ends, y_down=False)), ".", "tps")
    points = np.array(list(read_marks("marks.tps", {})[0]))
    assert np.argwhere(np.isnan(points[..., 0])).tolist() == [[2, 0]]


def test_the_mean_of_a_table_of_both_sides_is_refused(run, specimens):
    specimens[5] = {name: abs([139, 0] - points) for name, points in specimens[5].items()}
    write_tables(ShapeModel(ENDS, reflect=True).fit(specimens), ".")
    write_image("0.png", np.zeros((140, 140)))
    assert "'5' look like mirror images of '0'" in run("warp", "0.png", "marks.csv", "-o", "out.png").output
    assert run("warp", "0.png", "marks.csv", "--to", 1, "-o", "out.png").exit_code == 0
