"""Outlines and scales from synthetic photographs, whose true ones are known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageFilter
from scipy import ndimage

from benchmarks import studio
from benchmarks.studio import SETTINGS, Setting, misses, shell
from mdlshape import InputError, load, read_outlines
from mdlshape._core import photo
from mdlshape.errors import collected_notices
from mdlshape.reading.photographs import judging, outline_photographs
from mdlshape.reading.photographs.division import Division
from mdlshape.writing import contact_sheet

WIDTH = 480
BLUE = Setting(ground=(60, 90, 160))


@pytest.fixture(autouse=True)
def notices():
    with collected_notices() as notices:
        yield notices


@pytest.fixture
def take(tmp_path):
    """A function that writes a photograph, and returns its path and its true outlines."""

    def take(setting=BLUE, name="a.jpg", rings=None, width=WIDTH, seed=0):
        return tmp_path / name, studio.photograph(tmp_path / name, setting, width, seed, rings)

    return take


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A folder of three photographs, each of two specimens and a scale bar."""
    folder = tmp_path_factory.mktemp("sound")
    for seed in range(3):
        studio.photograph(
            folder / f"s{seed}.jpg", BLUE, WIDTH, seed, [egg(50 + 50j, seed), egg(140 + 60j, seed + 9)]
        )
    return folder


@cache
def egg(place, seed=20):
    return place + shell(np.random.default_rng(seed), 20)


def told(notices, words):
    return [notice for notice in notices if words in notice]


@pytest.mark.parametrize(
    "name",
    [
        *("dark ground, dark specimen", "blue cloth", "equally bright", "heavy vignette", "shadows"),
        *("glare and writing", "dark, with furniture", "grainy", "paper on a table"),
    ],
)
def test_specimens_are_outlined_to_a_fraction_of_a_pixel_and_nothing_else_is(take, name):
    path, true = take(SETTINGS[name], width=640)
    outlines = read_outlines(path)
    assert len(outlines) == len(true)
    assert np.median(np.concatenate(list(map(misses, outlines, true)))) < 0.3
    assert (outlines.closed, outlines.y_down, outlines.unit) == (True, True, None)


@pytest.mark.parametrize("name", ["plate", "plate with gaps"])
def test_a_plate_gives_its_drawings_in_reading_order_without_frame_or_numbers(take, name):
    path, true = take(SETTINGS[name], width=900)
    outlines = read_outlines(path)
    assert outlines.names == [f"a_{number}" for number in range(1, 7)]
    assert np.quantile(np.concatenate(list(map(misses, outlines, true))), 0.95) < 1.2


def test_the_edge_is_found_at_full_size_though_objects_are_sought_on_an_overview(take):
    path, (true,) = take(replace(BLUE, teeth=0.07, ruler=None), width=1900)
    assert np.quantile(misses(read_outlines(path)[0], true), 0.9) < 0.5


@pytest.mark.parametrize(
    ("kind", "ruler", "turn"),
    [("squares", "1 cm", 0), ("bare squares", "10 mm", 37), ("ticks", "1 mm", 72), ("ticks", "10mm", 135)],
)
def test_the_scale_comes_from_squares_or_ticks_at_any_angle(tmp_path, kind, ruler, turn):
    canvas = studio.Canvas(760, 570, replace(BLUE, blur=0.6), np.random.default_rng(0))
    canvas.ruler(kind, 140 + 75j, np.exp(1j * np.radians(turn)))
    canvas.specimen(egg(45 + 70j))
    Image.fromarray(canvas.exposed()).save(tmp_path / "a.jpg", quality=90)
    outlines = read_outlines(tmp_path, ruler=ruler, unit="mm")
    assert (len(outlines), outlines.unit) == (1, "mm")
    assert_allclose(outlines.scales, 200 / 760, rtol=0.004)
    assert any("The scale of 1 specimen was read" in sentence for sentence in outlines.decisions)


@pytest.mark.parametrize(
    ("ruler", "black", "white"),
    [
        ("1 cm", [(-20.3, -2.3, 20.3, 2.3)], [(x, -2, x + 10, 2) for x in (-10, 10)]),
        ("1 cm", [(x - 0.4, -4, x + 0.4, 4) for x in range(-25, 26, 10)], []),
        ("2 mm", [(x, -4, x + 2, 4) for x in range(-24, 25, 4)], []),
    ],
    ids=["four squares in an outline", "six ticks", "narrow bars"],
)
def test_short_rulers(tmp_path, ruler, black, white):
    canvas = studio.Canvas(700, 525, Setting(), np.random.default_rng(0))
    for boxes, level in (black, 20), (white, 245):
        for sides in boxes:
            canvas.paint(studio.polygon(140 + 75j + np.exp(0.4j) * studio.box(*sides)), (level,) * 3)
    canvas.specimen(egg(45 + 70j))
    Image.fromarray(canvas.exposed()).save(tmp_path / "a.jpg", quality=90)
    assert_allclose(read_outlines(tmp_path, ruler=ruler, unit="mm").scales, [[200 / 700] * 2], rtol=0.006)


def test_a_photograph_without_a_ruler_has_no_size_and_is_named(take, sound, notices):
    path, _ = take(replace(BLUE, ruler=None, count=24, things=("card",)))
    outlines = read_outlines([sound / "s0.jpg", path], ruler="10 mm")
    assert outlines.unscaled.tolist() == [False] * 2 + [True] * 24
    assert "a.jpg" in told(notices, "no ruler")[0]
    assert read_outlines(path, ruler="10 mm", unit="mm").unscaled.all()


@pytest.mark.parametrize(
    ("text", "unit", "wanted"),
    [
        ("10 mm", None, (10, "mm")),
        ("0,5cm", "mm", (0.5, "cm")),
        ("1/16 inch", None, (1 / 16, "in")),
        (100, "um", (100, "µm")),
    ],
)
def test_a_division_as_users_type_it(text, unit, wanted):
    assert Division.of(text, unit) == wanted


@pytest.mark.parametrize(
    "options",
    [
        {"ruler": "10"},
        {"ruler": "0 mm"},
        {"ruler": "ten mm"},
        {"ruler": "1 mm", "spacing": 2},
        {"unit": "mm"},
    ],
)
def test_a_scale_that_cannot_be_is_refused(sound, options):
    with pytest.raises(InputError, match="ruler"):
        read_outlines(sound / "s0.jpg", **options)


def test_a_ruler_needs_photographs(blobs):
    with pytest.raises(InputError, match="is for photographs"):
        read_outlines(blobs, ruler="1 mm")


@pytest.mark.parametrize("orientation", range(2, 9))
def test_outlines_lie_on_the_photograph_as_it_is_shown(tmp_path, sound, orientation):
    undo = dict(zip(range(2, 9), [0, 3, 1, 5, 2, 6, 4], strict=True))  # Pillow's numbers of transposes
    exif = Image.Exif()
    exif[274] = orientation
    with Image.open(sound / "s0.jpg") as image:
        image.transpose(Image.Transpose(undo[orientation])).save(tmp_path / "a.jpg", quality=95, exif=exif)
    turned, upright = read_outlines(tmp_path / "a.jpg"), read_outlines(sound / "s0.jpg")
    for one, other in zip(turned, upright, strict=True):
        assert np.linalg.norm(one.mean(0) - other.mean(0)) < 0.3
        assert np.sum((one @ [1, -1j] * np.roll(one @ [1, 1j], -1)).imag) > 0


@pytest.mark.parametrize("kind", ["grey", "12 bits", "opaque alpha", "palette"])
def test_any_kind_of_pixel(tmp_path, take, kind):
    path, (true,) = take(Setting(ruler=None), "a.bmp")
    with Image.open(path) as image:
        if kind == "12 bits":
            tifffile.imwrite(path := tmp_path / "a.tif", np.asarray(image).astype(np.uint16) * 16)
        else:
            mode = {"grey": "L", "opaque alpha": "RGBA", "palette": "P"}[kind]
            image.convert(mode).save(path := tmp_path / "a.png")
    outlines = read_outlines(path)
    assert len(outlines.photographs) == len(outlines) == 1
    assert np.median(misses(outlines[0], true)) < 0.3


@pytest.mark.parametrize(
    ("ground", "figure"), [(0, 255), (255, 0), ((255, 255, 255), (200, 30, 30)), (0, 128)]
)
@pytest.mark.parametrize(("ending", "blur"), [("jpg", 0), ("png", 1), ("png", 4), ("jpg", 1)])
def test_soft_and_compressed_masks_stay_masks(tmp_path, disc, ground, figure, ending, blur):
    mode = "L" if isinstance(ground, int) else "RGB"
    shape = Image.fromarray(disc(width=45) * np.uint8(255)).filter(ImageFilter.GaussianBlur(blur))
    image = Image.new(mode, shape.size, ground)
    image.paste(figure, mask=shape)
    image.save(path := tmp_path / f"a.{ending}")
    outlines = read_outlines(path)
    assert not outlines.photographs
    assert_array_equal(outlines.points, read_outlines(path, layout="mask").points)


def test_touching_and_cut_specimens_are_flagged(take, sound, notices):
    pair = [egg(60 + 40j), egg(60 + 40j).conj() + 2j * (egg(60 + 40j).imag.max() - 0.5)]
    path, _ = take(rings=[*pair, egg(196 + 60j)])
    outlines = read_outlines([path, sound])
    doubts = outlines.table["doubt"]
    assert sorted(doubts[:3]) == [judging.TOUCHING, judging.TOUCHING, judging.CUT]
    assert doubts[3:].isna().all()
    assert told(notices, "parted") and told(notices, "border")
    assert len(read_outlines([path, sound], skip_border=True)) == len(outlines) - 1
    # By itself, nothing shows that two lobes are not one specimen.
    assert judging.CLUMP in read_outlines(path).table["doubt"].tolist()


def test_a_specimen_is_parted_from_the_tape_that_holds_it(tmp_path, sound):
    canvas = studio.Canvas(WIDTH, 360, BLUE, np.random.default_rng(0))
    canvas.paint(studio.polygon(studio.box(60, 55, 140, 67)), (230, 220, 90))
    canvas.specimen(egg(100 + 60j))
    Image.fromarray(canvas.exposed()).save(tmp_path / "a.jpg", quality=90)
    found, *_ = outline_photographs([tmp_path / "a.jpg", *sound.iterdir()])
    assert [one.passed_over for one in found.objects] == ["", judging.HOLDER]
    assert np.quantile(misses(found.specimens[0].points, canvas.outlines[0]), 0.9) < 0.5


@pytest.mark.parametrize(
    "ring",
    [
        12 * studio.circle(300),
        np.exp(0.3j) * studio.box(-9, -12, 9, 12),
        40 * studio.circle(300).real + 1.2j * studio.circle(300).imag,
        egg(0),
    ],
    ids=["coins", "tiles", "needles", "casts"],
)
def test_specimens_may_look_like_things_that_are_passed_over(take, ring):
    setting = replace(BLUE, things=("label", "card"))
    taken = [take(setting, f"{seed}.jpg", [100 + 60j + seed + ring], 400, seed) for seed in range(3)]
    outlines = read_outlines([path for path, _ in taken])
    assert_allclose([own.mean(0) for own in outlines], [true.mean(0) for _, (true,) in taken], atol=2)


@pytest.mark.parametrize("thing", ["clip", "scrawl"])
def test_what_lies_beside_the_specimens_is_passed_over_and_named(tmp_path, notices, thing):
    for seed in range(3):
        canvas = studio.Canvas(400, 300, BLUE, np.random.default_rng(seed))
        if thing == "clip":
            canvas.paint(studio.polygon(160 + 110j + 16 * studio.circle(3)), BLUE.colour)
        else:
            x = np.linspace(20, 130 + 20 * seed, 300)
            canvas.paint(studio.polygon(x + 115j + 8j * np.sin(x / 4), closed=False), BLUE.colour, line=1.2)
        canvas.specimen(80 + 55j + shell(canvas.random, 18 + 2 * seed))
        Image.fromarray(canvas.exposed()).save(tmp_path / f"{seed}.jpg", quality=90)
    assert read_outlines(tmp_path).names == ["0", "1", "2"]
    assert "0.jpg" in told(notices, "passed over")[0]


@pytest.mark.parametrize(("count", "copies"), [(1, 1), (6, 3)])
def test_a_few_images_or_many_of_another_kind_do_not_show_that_those_are_no_specimens(
    tmp_path, count, copies
):
    for seed in range(copies):
        random = np.random.default_rng(seed)
        canvas = studio.Canvas(400, 300, BLUE, random)
        canvas.specimen(100 + 55j + shell(random, 40))
        for k in range(count):
            canvas.paint(studio.polygon(20 + 32 * k + 125j + shell(random, 14)), (230, 230, 120))
        Image.fromarray(canvas.exposed()).save(tmp_path / f"{seed}.jpg", quality=90)
    assert len(read_outlines(tmp_path)) == copies * (count + 1)


def test_pieces_overrules_the_set(take, notices):
    path, _ = take(replace(BLUE, things=("label", "coin"), count=2, ruler=None))
    assert len(read_outlines(path)) == 2
    assert told(notices, "passed over")
    assert [len(read_outlines(path, pieces=pieces)) for pieces in ("each", "largest")] == [4, 1]


@pytest.mark.parametrize("kind", ["scene", "empty"])
def test_a_photograph_that_cannot_be_outlined_is_refused_by_name(tmp_path, take, sound, kind):
    if kind == "empty":
        take(replace(BLUE, things=("label", "dust")), rings=[])
    else:
        patches = np.random.default_rng(0).integers(0, 255, (18, 24, 3), np.uint8)
        Image.fromarray(patches).resize((WIDTH, 360), Image.Resampling.BICUBIC).save(tmp_path / "a.jpg")
    cause = "no plain ground" if kind == "scene" else "no specimen"
    with pytest.raises(InputError, match=rf"a\.jpg: .*{cause}.*digitise.*train"):
        read_outlines([sound, tmp_path])
    outlines = read_outlines([sound, tmp_path], skip_bad=True)
    assert len(outlines) == 6
    assert contact_sheet.doubtful_first(outlines.photographs)[0].path.name == "a.jpg"


def test_a_table_beside_photographs_is_read_only_if_it_has_coordinates(take, tmp_path):
    take()
    (tmp_path / "t.csv").write_text("name,site,length,width,weight\na,cave,3.5,1.2,40\n")
    assert read_outlines(tmp_path).photographs
    (tmp_path / "t.csv").write_text("x,y\n1,1\n9,1\n5,8\n")
    assert read_outlines(tmp_path).names == ["t"]


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=integers(0, 1)),
    integers(0, 3),
)
def test_dilation_is_by_a_square(mask, reach):
    assert_array_equal(
        photo.dilated(mask, reach), ndimage.maximum_filter(mask, 2 * reach + 1, mode="constant")
    )


@given(integers(3, 70), integers(3, 70), integers(1, 30), integers(0, 99))
def test_no_picture_breaks_the_outliner(height, width, patch, seed):
    from mdlshape.reading.photographs.survey import settled, survey_of

    patches = np.random.default_rng(seed).choice([0, 0, 0, 0, 90, 255], (9, 9)).astype(np.uint8)
    image = np.pad(np.kron(patches, np.ones((patch, patch), np.uint8))[:height, :width], seed % 12)
    division = Division(1, "cm")
    (found,) = settled([survey_of(studio.__file__, image, division)], ["a"], division)
    assert bool(found.problem) != bool(found.specimens)
    for one in found.objects:
        assert (abs(one.points - np.divide(found.size, 2)) <= np.divide(found.size, 2) + 1).all()


def test_photographs_serve_the_commands_without_being_named_again(run, sound, tmp_path, monkeypatch):
    monkeypatch.setattr(contact_sheet, "MOST_TILES", 2)
    out, progress = tmp_path / "out", []
    fitted = run("fit", sound, "--ruler", "10 mm", "--images", "--no-report", "--n-marks", 16, "-o", out)
    assert "contact_sheet.jpg" in fitted.output
    assert sorted(path.name for path in out.glob("contact*")) == ["contact_sheet.jpg", "contact_sheet_2.jpg"]
    saved = load(out / "model.npz").correspondence_
    assert [each.path for each in saved.outlines.photographs] == sorted(sound.iterdir())
    assert [picture.path.name for picture in saved.pictures] == [f"s{k // 2}.jpg" for k in range(6)]
    assert str(sound).encode() not in (out / "model.npz").read_bytes()
    assert run("appearance", out, "--n-pixels", 300, "--figure-format", "svg").exit_code == 0
    assert (
        "from 6 tracings"
        in run("train", out, "--n-marks", 8, "--n-copies", 8, "-o", tmp_path / "f.npz").output
    )
    read_outlines(sound, progress=progress.append)
    assert progress == [1 / 3, 2 / 3, 1]


def test_real_flints_agree_with_their_scans(real_data):
    folder = real_data / "photographs"
    rows = [line.split(",") for line in (folder / "flints.csv").read_text().splitlines()[-6:]]
    outlines = read_outlines([folder / "flints" / f"{row[0]}.jpg" for row in rows], ruler="10 mm")
    assert_allclose(outlines.scales[:, 0], [float(row[4]) for row in rows], rtol=0.006)
    assert_allclose([np.ptp(knife[:, 1]) for knife in outlines], [float(row[2]) for row in rows], atol=1)
