"""Landmarks are matched by name or number in every format that has them. All inputs are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Notice, read_outlines

NAMES = ["snout", "eye", "dorsal fin", "tail_top", "tail_base", "vent", "pelvic", "jaw"]


def round_a_body(count, specimens=6):
    """Return (specimens, count, 2) points that lie unevenly round an oval."""
    rng = np.random.default_rng(count)
    angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    oval = np.column_stack([500 + 300 * np.cos(angles), 400 + 120 * np.sin(angles)])
    return (oval + rng.normal(0, 3, (specimens, count, 2))).round(1)


FISH = round_a_body(8)


def long_table(names=NAMES, title="landmark", shapes=FISH):
    rows = [
        (f"f{i}", name, *xy) for i, fish in enumerate(shapes) for name, xy in zip(names, fish, strict=True)
    ]
    return pd.DataFrame(rows, columns=["specimen", title, "x", "y"])


def assert_fish(outlines, names=NAMES, expected=FISH):
    """Compare by the names of the specimens and of the landmarks, whatever their order."""
    assert sorted(outlines.all_landmark_names()) == sorted(names)
    points = outlines.points.reshape(len(outlines), -1, 2)[np.argsort(outlines.names)]
    assert_allclose(points[:, [outlines.all_landmark_names().index(name) for name in names]], expected)


def tps(shapes):
    return "".join(f"LM={len(s)}\n" + "".join(f"{x} {y}\n" for x, y in s) for s in shapes)


@pytest.mark.parametrize(
    "title", ["landmark", "Landmark name", "point", "bodypart", "name", "label", "feature"]
)
@pytest.mark.parametrize("seed", range(2))
def test_named_rows_in_any_order_with_some_left_out(title, seed, write):
    table, expected = long_table(title=title).drop(index=[1, 21]), FISH.copy()
    expected[0, 1] = expected[2, 5] = np.nan
    table = table.sample(frac=1, random_state=seed)
    table = table.sort_values("specimen", kind="stable") if seed else table
    outlines = read_outlines(write("a.csv", table.to_csv(index=False)))
    assert_fish(outlines, expected=expected)
    assert not (outlines.labels or outlines.decisions)


@pytest.mark.parametrize(("given", "name"), [("{}", "landmark_{}"), ("LM{}", "LM{}")])
def test_numbered_rows_keep_their_numbers(given, name, write):
    numbers = [1, 2, 3, 5, 8, 9, 10, 11]
    table = long_table([given.format(n) for n in numbers]).sample(frac=1, random_state=0)
    path = write("a.csv", table.to_csv(index=False))
    assert read_outlines(path).all_landmark_names() == [name.format(n) for n in numbers]
    assert_fish(
        read_outlines(path, drop_landmarks=5),
        [name.format(n) for n in numbers if n != 5],
        np.delete(FISH, 3, 1),
    )


@pytest.mark.parametrize("title", ["{name}_{axis}", "{axis}.{name}", "{name} {axis} (mm)", "{name}{AXIS}"])
def test_wide_columns_in_another_order_in_each_file(title, write):
    columns = [title.format(name=name, axis=axis, AXIS=axis.upper()) for name in NAMES for axis in "xy"]
    table = pd.DataFrame(FISH.reshape(6, -1), [f"f{i}" for i in range(6)], columns).assign(mass=2.5)
    second = table[3:].sample(frac=1, axis=1, random_state=0)
    outlines = read_outlines(
        [write(f"{i}.csv", t.to_csv(index_label="id")) for i, t in enumerate([table[:3], second])]
    )
    assert outlines.all_landmark_names() == NAMES
    assert_fish(outlines)


@pytest.mark.parametrize("form", ["csv", "slicer", "labelme", "stereomorph", "nts"])
def test_a_file_for_each_specimen_in_an_order_of_its_own(form, write, tmp_path):
    names = [name.replace(" ", "_") for name in NAMES]
    for i, fish in enumerate(FISH):
        own = [(names[k], *fish[k].tolist()) for k in np.random.default_rng(i).permutation(8)]
        rows = "".join(f"{name}\t{x}\t{y}\n" for name, x, y in own)
        if form == "csv":
            write(f"f{i}.csv", "name\tx\ty\n" + rows)
        elif form == "nts":
            write(f"f{i}.nts", "1 8B 2 0\n" + rows)
        elif form == "stereomorph":
            head = "<shapes type=list>\n<landmarks.pixel type=matrix rownames=TRUE ncol=2 >\n"
            write(f"f{i}.txt", f"{head}{rows}</landmarks.pixel>\n</shapes>")
        elif form == "slicer":
            points = [{"label": name, "position": [x, y, 0]} for name, x, y in own]
            write(f"f{i}.mrk.json", json.dumps({"markups": [{"type": "Fiducial", "controlPoints": points}]}))
        else:
            shapes = [{"label": name, "shape_type": "point", "points": [xy]} for name, *xy in own]
            write(f"f{i}.json", json.dumps({"shapes": shapes}))
    assert_fish(read_outlines(tmp_path), names)
    assert_fish(read_outlines(tmp_path, drop_landmarks="snout"), names[1:], FISH[:, 1:])


def test_coco_keypoints_bring_their_names_and_skeleton(write):
    paths = []
    for file, order in enumerate([range(8), range(7, -1, -1)]):
        category = {"id": 1, "name": "fish", "keypoints": [NAMES[k] for k in order], "skeleton": [[1, 2]]}
        rows = [
            {
                "id": i,
                "image_id": f"f{i}",
                "category_id": 1,
                "keypoints": [n for k in order for n in (*FISH[i, k], 2)],
            }
            for i in range(3 * file, 3 * file + 3)
        ]
        paths.append(write(f"{file}.json", json.dumps({"categories": [category], "annotations": rows})))
    assert_fish(outlines := read_outlines(paths))
    assert outlines.links == [("snout", "eye")]


def test_specimens_that_share_a_name_stay_apart(write):
    table = long_table().replace({"f1": "f0"})
    with pytest.warns(Notice, match="kept apart"):
        assert_array_equal(list(read_outlines(write("a.csv", table.to_csv(index=False)))), FISH)


@pytest.mark.parametrize(
    ("slip", "message"),
    [("vent", "'f2': it has the landmark 'vent' twice"), ("Eye", "'f2' has 'Eye', and others have 'eye'")],
)
def test_a_slip_names_the_specimen_and_the_landmark(slip, message):
    table = long_table()
    table.loc[17, "landmark"] = slip
    with pytest.raises(InputError, match=message):
        read_outlines(table)


@pytest.mark.parametrize("count", [5, 14, 29, 36])
def test_a_block_of_landmarks_round_a_body_is_landmarks(count, write):
    outlines = read_outlines(write("a.tps", tps(round_a_body(count))))
    assert outlines.parts == {"outline": "points"} and not outlines.decisions


def test_a_block_that_plainly_traces_a_curve_is_an_outline(write, blobs):
    outlines = read_outlines(write("a.tps", tps(blobs)))
    assert outlines.parts == {"outline": None} and "plainly trace a curve" in outlines.decisions[0]
    angles = np.linspace(0, 2 * np.pi, 900)
    pixels = np.column_stack([150 * np.cos(angles), 70 * np.sin(angles)]).round()
    for shapes in [pixels], [blob[: 20 + i] for i, blob in enumerate(blobs)]:
        assert read_outlines(write("a.tps", tps(shapes))).parts == {"outline": None}


def test_blocks_of_two_sizes_are_no_polygons(write):
    with pytest.raises(InputError, match="13 points where most have 12"):
        read_outlines(write("a.tps", tps([*round_a_body(12), *round_a_body(13)])))


def wide(shapes):
    return pd.DataFrame(
        shapes.reshape(len(shapes), -1), columns=[f"{a}{k + 1}" for k in range(shapes.shape[1]) for a in "xy"]
    ).assign(name=list("abcdef"))


def test_numbered_points_round_a_body_are_landmarks_and_corners_are_not(ells):
    outlines = read_outlines(wide(round_a_body(14)))
    assert (outlines.parts, outlines.decided) == ({"outline": "points"}, {"ends": "points"})
    assert read_outlines(wide(np.vstack([ells, ells + 1]))).parts == {"outline": None}


@pytest.mark.parametrize("code", [0, -1, -99, 9999, -999])
@pytest.mark.parametrize("form", ["wide", "long", "tps"])
def test_codes_for_missing_landmarks(code, form, write):
    coded, expected = FISH.copy(), FISH.copy()
    coded[[1, 4], [2, 7]], expected[[1, 4], [2, 7]] = code, np.nan
    source = {"wide": wide(coded), "long": long_table(shapes=coded), "tps": write("a.tps", tps(coded))}[form]
    if form == "tps" and code == -1:
        assert_array_equal(list(read_outlines(source)), expected)
        return
    with pytest.warns(Notice, match="read as missing"):
        outlines = read_outlines(source)
    assert_array_equal(list(outlines), expected)
    assert_array_equal(list(read_outlines(source, **outlines.decided)), expected)
    assert_array_equal(list(read_outlines(source, missing="none")), coded)


def test_zeros_among_other_coordinates_are_asked_about_unless_they_are_the_origin():
    centred = FISH - FISH.mean()
    centred[3, 1] = 0
    with pytest.raises(InputError, match=r"landmark 'eye' of 'f3' is at \(0, 0\).*--missing"):
        read_outlines(long_table(shapes=centred))
    assert np.isnan(read_outlines(long_table(shapes=centred), missing=0)[3][1]).all()
    assert_fish(read_outlines(long_table(shapes=FISH - FISH[:, :1])), expected=FISH - FISH[:, :1])


@pytest.mark.parametrize(
    "text",
    [
        "snout,eye\neye,dorsal fin\n",
        "from;to\r\n1;2\r\n2;3\r\n",
        '"","V1","V2"\n"1",1,2\n"2",2,3\n',
        "1 2\n\n2 3",
    ],
)
def test_links_from_a_file_beside_the_specimens(text, write, tmp_path):
    write("a.csv", long_table().to_csv(index=False))
    outlines = read_outlines(tmp_path, links=write("links.csv", text), drop_landmarks="snout")
    assert outlines.links == [("eye", "dorsal fin")]
    with pytest.raises(InputError, match=r"links\.csv: a link has the landmark 'ey'.*Is 'eye' meant"):
        read_outlines(tmp_path, links=write("links.csv", "snout,ey\n"))


def test_a_corner_at_the_origin_is_no_missing_landmark(ells):
    shapes = np.tile(ells, (2, 1, 1)) - ells[0, 3]
    rows = [(i, j, *point) for i, shape in enumerate(shapes) for j, point in enumerate(shape)]
    outlines = read_outlines(pd.DataFrame(rows, columns=["name", "vertex", "x", "y"]))
    assert outlines.parts == {"outline": None}
    assert_array_equal(list(outlines), shapes)


@pytest.mark.parametrize("title", ["no", "index", "lmk", "id"])
def test_shuffled_rows_are_matched_by_their_numbers_under_any_title(title):
    table = long_table(range(1, 9), title).sample(frac=1, random_state=0).sort_values("specimen")
    assert_allclose(list(read_outlines(table)), FISH)


def test_shuffled_rows_are_matched_by_name_where_no_title_is_known():
    table = long_table(title="feature").sample(frac=1, random_state=0).sort_values("specimen")
    assert_fish(read_outlines(table.rename(columns={"specimen": "fish"})))


@pytest.mark.parametrize("form", ["{} ({})", "{}[{}]"])
def test_the_axis_of_a_title_may_stand_in_brackets(form):
    table = pd.DataFrame(FISH.reshape(6, -1), columns=[form.format(n, a) for n in NAMES for a in "xy"])
    assert_fish(read_outlines(table.assign(name=list("abcdef"))))


def test_a_json_file_may_be_the_named_landmarks_of_one_specimen(write):
    files = [
        write(f"f{i}.json", json.dumps(dict(zip(NAMES, fish.tolist(), strict=True))))
        for i, fish in enumerate(FISH)
    ]
    assert_fish(read_outlines(files))


def test_morphoj_needs_no_layout_where_its_code_for_a_gap_spoils_the_shapes():
    coded = FISH.copy()
    coded[2, 3] = 9999
    table = pd.DataFrame(coded.reshape(6, -1), columns=[f"RawCoord{k + 1}" for k in range(16)])
    with pytest.warns(Notice, match="read as missing"):
        outlines = read_outlines(table.assign(Id=list("abcdef")))
    assert_array_equal(list(outlines), np.where(coded == 9999, np.nan, coded))


def test_a_table_of_specimens_may_have_the_paths_of_their_images():
    table = pd.DataFrame({"where": [f"C:\\fish\\f{i}.JPG" for i in range(6)], "age": range(6)})
    assert read_outlines(long_table(), groups=table[::-1]).table["age"].tolist() == [*range(6)]


@pytest.mark.parametrize(
    "odd",
    [
        ("m1", "m2"),
        ("1", "2"),
        ("origin_anal", "scale_top"),
        ("A", "A'"),
        ("eye (L)", "eye (R)"),
        ("x_ray", "Eye"),
    ],
)
def test_wide_titles_keep_every_landmark_and_its_name(odd):
    names = [*odd, *NAMES[2:]]
    table = pd.DataFrame(FISH.reshape(6, -1), columns=[f"{name}_{a}" for name in names for a in "xy"])
    assert_fish(read_outlines(table.assign(name=list("abcdef"), pixel_size_x=2, pixel_size_y=2)), names)


@pytest.mark.parametrize(
    ("header", "row"),
    [(" ,Label,X,Y", "{k},fish {i},{x},{y}"), ("index,axis-0,axis-1,axis-2", "{k},{i},{y},{x}")],
)
def test_the_points_of_imagej_and_napari_are_landmarks(header, row, write):
    rows = [row.format(k=k + 1, i=k // 8, x=x, y=y) for k, (x, y) in enumerate(FISH.reshape(-1, 2))]
    outlines = read_outlines(write("a.csv", "\n".join([header, *rows])))
    assert outlines.parts == {"outline": "points"}
    assert_allclose(list(outlines), FISH)
