"""What a page starts with, and the file that it saves, without a browser."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mdlshape import InputError, Notice, Outlines, ShapeModel, read_outlines, write_digitiser
from mdlshape.digitising.proposals import add_found, images_to_search
from mdlshape.errors import collected_notices
from mdlshape.find.tracings import read_tracings
from mdlshape.reading.digitised import Digitised, DigitisedImage, DigitisedSpecimen, Ruler
from mdlshape.reading.images.collection import Picture
from mdlshape.reading.records import Scale
from tests.digitising.spots import NAMES, SIZE, spot_centres, write_spots

RULER = Ruler(np.array([[0.0, 0], [30, 40]]), 5, "mm")


def specimen(name, seed=0, **known):
    return DigitisedSpecimen(name, dict(zip(NAMES, spot_centres(seed)[:, None], strict=True)), **known)


def work_of(*specimens):
    images = [DigitisedImage(f"spots {i}", f"spots {i}.png", SIZE) for i in range(len(specimens))]
    for image, own in zip(images, specimens, strict=True):
        image.specimens = [own] if own else []
    return Digitised(dict.fromkeys(NAMES, "landmark"), images)


def saved(work, folder, name="digitised.json"):
    (folder / name).write_text(json.dumps(work.to_json()))
    return folder / name


def guessed(name, seed):
    return specimen(name, seed, source="found", unchecked=dict.fromkeys(NAMES, "found"))


def test_the_reader_says_what_it_left_out_and_what_was_not_checked(tmp_path):
    begun = DigitisedSpecimen("e", dict(zip(NAMES[:2], spot_centres(0)[:, None], strict=False)))
    checked = specimen("f", source="found")
    work = work_of(specimen("a"), None, specimen("c", rejected=True), guessed("d", 1), begun, checked)
    work.images[1].specimens = [specimen("label", passed_over="label")]
    with collected_notices() as notices:
        outlines = read_outlines(saved(work, tmp_path))
    assert outlines.table["digitised"].to_dict() == {
        "a": "clicked",
        "d": "found",
        "e": "clicked",
        "f": "checked",
    }
    assert [notice.rpartition(": ")[2] for notice in notices] == ["'spots 1'", "'c'", "'d'", "'e'"]
    assert len(outlines.decisions) == 3 and np.isnan(outlines[2][2]).all()
    with collected_notices():
        assert read_tracings(tmp_path / "digitised.json").names == ["a", "e", "f"]


def test_a_ruler_gives_the_size_of_pixels_and_keeps_their_shape(tmp_path):
    work = work_of(specimen("a"), specimen("b"), specimen("c"))
    work.images[0].ruler = work.images[1].ruler = RULER
    work.images[1].scale = Scale(2, 0.0001, "cm")
    with pytest.warns(Notice, match="no scale.*'c'"):
        outlines = read_outlines(saved(work, tmp_path))
    np.testing.assert_allclose(outlines.scales, [[0.1, 0.1], [1 / 6, 1 / 120_000], [1, 1]], rtol=1e-6)
    assert (outlines.unit, outlines.unscaled.tolist()) == ("mm", [False, False, True])


@given(st.data())
def test_a_damaged_file_is_read_or_refused_with_a_message(tmp_path_factory, data):
    work = work_of(specimen("a"), guessed("b", 1))
    work.images[0].ruler, work.images[1].scale = RULER, Scale(1, 2, "mm")
    tree = contents = json.loads(json.dumps(work.to_json()))
    while True:
        key = data.draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
        if not (tree[key] and isinstance(tree[key], dict | list)) or not data.draw(st.integers(0, 4)):
            break
        tree = tree[key]
    tree[key] = data.draw(st.sampled_from([None, -1, 1e308, "x", [], {}, [[1]], {"a": 1}, [[0, 0], [0, 0]]]))
    (path := tmp_path_factory.mktemp("damaged") / "d.json").write_text(json.dumps(contents))
    try:
        with collected_notices():
            assert len(read_outlines(path)) in (1, 2)
    except InputError as error:
        assert "d.json" in str(error) or "specimen" in str(error) or "outline" in str(error)


def test_tracings_of_other_programs_come_back_with_their_scale(tmp_path):
    centres = write_spots(tmp_path / "photos")
    lines = [
        "LM=3\n" + "".join(f"{x} {SIZE[1] - 1 - y}\n" for x, y in own) + f"IMAGE=spots {i}.png\nSCALE=0.5\n"
        for i, own in enumerate(centres)
    ]
    (tmp_path / "old.tps").write_text("".join(lines))
    work = write_digitiser(
        tmp_path / "photos", tmp_path / "d.html", landmarks=NAMES, start_from=tmp_path / "old.tps"
    )
    with collected_notices():
        outlines = read_outlines(saved(work, tmp_path))
    assert outlines.all_landmark_names() == NAMES
    np.testing.assert_allclose(list(outlines), centres / 2, atol=1e-3)


def test_of_two_saved_files_the_later_edit_counts_and_other_images_are_kept(tmp_path):
    write_spots(tmp_path / "photos", 2)
    first, second = (
        work_of(specimen("a"), specimen("b"), specimen("far")),
        work_of(specimen("A"), specimen("B")),
    )
    first.images[0].edited, second.images[1].edited = 5, 7
    files = [saved(first, tmp_path), saved(second, tmp_path, "second.json")]
    with pytest.warns(Notice, match="further images.*'spots 2'"):
        work = write_digitiser(tmp_path / "photos", tmp_path / "d.html", start_from=files)
    assert [image.specimens[0].name for image in work.images] == ["a", "B", "far"]


def test_a_finder_fills_gaps_and_replaces_only_its_own_guesses():
    begun = DigitisedSpecimen("d", {"red": spot_centres(3)[:1], "green": spot_centres(3)[1:2]})
    work = work_of(specimen("a"), specimen("b", rejected=True), guessed("c", 2), begun, None, None)
    marks = np.array([spot_centres(seed) + 1 for seed in range(6)])
    model = ShapeModel().fit(Outlines.from_arrays(marks, point_names=NAMES))
    assert images_to_search(work, model.parts_, False) == {f"spots {i}" for i in range(2, 6)}
    status, names = np.array(["found"] * 4 + ["doubtful", "absent"]), [image.name for image in work.images]
    findings = SimpleNamespace(
        known_marks=marks.copy(), status=status, found=status != "absent", confidence=[0.5] * 6
    )
    findings.parts, findings.names, findings.numbered = model.parts_, names, False
    findings.pictures = [Picture(name, None) for name in names]
    findings.known_marks[4, 1] = np.nan
    add_found(work, findings)

    first = [image.specimens[0] for image in work.images[:5]]
    shifts = [np.vstack(list(own.points.values()))[:, 0] - marks[i, :, 0] for i, own in enumerate(first[:4])]
    np.testing.assert_allclose([shifts[0], *shifts[2:]], [[-1] * 3, [0] * 3, [-1, -1, 0]], atol=1e-9)
    assert [own.status for own in first] == ["clicked", "clicked", "found", "found", "found"]
    assert first[4].points["green"] is None and "did not see 'green'" in first[4].doubt
    assert first[1].rejected and "50%" in first[4].doubt and "no specimen" in work.images[5].doubt


def test_the_outliner_proposes_and_a_rejection_lasts(tmp_path):
    y, x = np.indices((200, 300))
    discs = np.minimum(np.hypot(x - 80, y - 100), np.hypot(x - 210, y - 100))
    photo = 220 - 150 * (40.5 - discs).clip(0, 1) + np.random.default_rng(0).normal(0, 2, x.shape)
    Image.fromarray(np.dstack([photo, photo, 0.8 * photo]).astype(np.uint8)).save(
        tmp_path / "two.jpg", quality=95
    )
    work = write_digitiser([tmp_path / "two.jpg"], tmp_path / "d.html", outline=True)
    left, right = work.images[0].specimens
    assert abs(np.hypot(*(right.points["outline"] - (210, 100)).T) - 40).max() < 1
    left.rejected = True
    again = write_digitiser(
        [tmp_path / "two.jpg"], tmp_path / "d.html", outline=True, start_from=saved(work, tmp_path)
    )
    assert [(own.name, own.rejected) for own in again.images[0].specimens] == [
        ("two_1", True),
        ("two_2", False),
    ]


def test_an_image_that_cannot_be_read_is_named_and_the_rest_are_shown(tmp_path):
    write_spots(tmp_path / "photos", 1)
    (tmp_path / "photos" / "torn.jpg").write_bytes(b"\xff\xd8 no more")
    with pytest.warns(Notice, match="does not show .*torn.jpg"):
        assert len(write_digitiser(tmp_path / "photos", tmp_path / "d.html").images) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--landmarks", "a,b,a"], "two landmarks are called 'a'"),
        (["--landmarks", "a,b", "--open-curve", "a"], "both a landmark and an open curve"),
        (["--closed-curve", "landmarks"], "cannot be the name"),
        (["--ruler", "long"], "ruler"),
        (["-o", "page.txt"], "must end in .html"),
        (["-o", "mine.html"], "no record that mdlshape digitise wrote"),
        (["--from", "resized.json"], "was 80 x 60 pixels and is now 160 x 120"),
        (["--from", "others.json"], "is of the images 'other'"),
        (["--finder", "others.json"], "cannot load"),
    ],
)
def test_the_command_refuses_and_writes_nothing(options, cause, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    write_spots(tmp_path / "photos", 1)
    (tmp_path / "mine.html").write_text("mine")
    work = work_of(specimen("a"))
    for name, change in {"resized.json": {"size": (80, 60)}, "others.json": {"name": "other"}}.items():
        saved(replace(work, images=[replace(work.images[0], **change)]), tmp_path, name)
    before = sorted(tmp_path.rglob("*"))
    result = run("digitise", "photos", *options)
    assert result.exit_code == 1 and cause in result.output
    assert sorted(tmp_path.rglob("*")) == before
