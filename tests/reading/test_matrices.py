"""Wide tables, arrays, and NumPy and Matlab files."""

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from mdlshape import InputError, Notice
from mdlshape.io import read_outlines

LAYOUTS = {
    "rows-xyxy": lambda shapes: shapes.reshape(len(shapes), -1),
    "rows-xxyy": lambda shapes: shapes.transpose(0, 2, 1).reshape(len(shapes), -1),
    "columns-xyxy": lambda shapes: shapes.reshape(len(shapes), -1).T,
    "columns-xxyy": lambda shapes: shapes.transpose(0, 2, 1).reshape(len(shapes), -1).T,
    "column-pairs": lambda shapes: np.hstack(shapes),
}


def wide(shapes, title="{axis}{i}"):
    columns = [title.format(axis=axis, i=i + 1) for i in range(shapes.shape[1]) for axis in "xy"]
    return pd.DataFrame(shapes.reshape(len(shapes), -1), columns=columns)


@pytest.mark.parametrize("title", ["{axis}{i}", "LM{i}_{axis}", "{axis}.{i}"])
def test_titled_columns_in_any_order(write, blobs, title):
    frame = wide(blobs, title).assign(id=[f"00{i}" for i in range(10)], sex=list("fm") * 5, mass=1.5)
    outlines = read_outlines(write("wide.csv", frame[sorted(frame)].to_csv(index=False)), label="sex")
    assert (outlines.names[7], outlines.labels[:2]) == ("007", ["f", "m"])
    assert_array_equal(list(outlines), blobs)


def test_short_rows_end_early_but_a_gap_is_bad(write, ells):
    frame = wide(ells).assign(name=list("abc"))
    frame.loc[1, ["x6", "y6"]] = np.nan
    assert list(map(len, read_outlines(write("a.csv", frame.to_csv(na_rep="NA"))))) == [6, 5, 6]
    frame.loc[2, "y3"] = np.nan
    with pytest.raises(InputError, match="line 4, outline 'c': y3 is missing"):
        read_outlines(write("a.csv", frame.to_csv()))


def test_odd_or_3d_titles_are_refused(ells):
    with pytest.raises(InputError, match="'x6' has no y"):
        read_outlines(wide(ells).drop(columns="y6"))
    with pytest.raises(InputError, match="2D"):
        read_outlines(wide(ells).assign(z1=0.0))


def test_numbered_pairs_may_be_whole_outlines(blobs):
    assert_array_equal(list(read_outlines(wide(blobs.transpose(1, 0, 2)))), blobs)


@pytest.mark.parametrize("title", ["{axis}", "oak{i}a_{axis}"])
def test_column_pairs_under_any_titles(write, blobs, title):
    path = write("pairs.csv", wide(blobs.transpose(1, 0, 2), title).to_csv(index=False))
    assert_array_equal(list(read_outlines(path, layout="column-pairs")), blobs)


def test_named_rows_of_different_lengths_without_a_header(write, blobs):
    shapes = [shape[: 30 + i] for i, shape in enumerate(blobs)]
    text = "".join(f"s{i}," + ",".join(map(str, shape.ravel())) + "\n" for i, shape in enumerate(shapes))
    outlines = read_outlines(write("a.csv", text))
    assert outlines.names[9] == "s9"
    assert_array_equal(outlines.points, np.concatenate(shapes))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_of_smooth_outlines_is_found(tmp_path, blobs, layout):
    matrix = LAYOUTS[layout](blobs)
    np.savetxt(tmp_path / "a.txt", matrix)
    savemat(tmp_path / "a.mat", {"shapes": matrix, "count": 10, "title": "blobs"})
    for source in matrix, tmp_path / "a.txt", tmp_path / "a.mat":
        assert_array_equal(list(read_outlines(source)), blobs)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_unclear_layout_is_asked_about(layout):
    scatter = np.random.default_rng(0).random((8, 10, 2))
    with pytest.raises(InputError, match=f"{layout}.*--layout"):
        read_outlines(LAYOUTS[layout](scatter))
    assert_array_equal(list(read_outlines(LAYOUTS[layout](scatter), layout=layout)), scatter)


def test_arrays_of_every_usual_shape(tmp_path, blobs):
    complex_rows = blobs @ [1, 1j]
    for array in blobs, blobs.transpose(1, 2, 0), blobs.transpose(2, 1, 0), blobs[:, :, None], complex_rows:
        np.save(tmp_path / "a.npy", array)
        assert_array_equal(list(read_outlines(tmp_path / "a.npy")), blobs)
    for source in list(blobs), blobs.tolist(), list(complex_rows), list(blobs[:, :, None]):
        assert_array_equal(list(read_outlines(source)), blobs)
    assert read_outlines({"left": blobs[0], 7: blobs[1]}).names == ["left", "7"]


def test_npz_files(tmp_path, ells):
    path = tmp_path / "a.npz"
    np.savez(path, oak=ells[0], elm=ells[1, :4])
    assert read_outlines(path).names == ["oak", "elm"]
    np.savez(
        path, points=ells.reshape(-1, 2), offsets=[0, 6, 18], names=["a", "b"], labels=[1, 2], closed=True
    )
    outlines = read_outlines(path)
    assert (outlines.names, outlines.labels, outlines.closed, len(outlines[1])) == (
        ["a", "b"],
        ["1", "2"],
        True,
        12,
    )
    np.savez(path, train=ells, test=ells[:2])
    with pytest.raises(InputError, match=r"'train', 'test'.*--variable"):
        read_outlines(path)
    assert len(read_outlines(path, variable="test")) == 2


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_nothing_is_unpickled(tmp_path, ells, save):
    save(tmp_path / "a", np.array([ells[0], ells[1, :4]], object))
    with pytest.raises(InputError, match="plain arrays"):
        read_outlines(tmp_path)


def test_matlab_contours_cells_and_structures(tmp_path, ells):
    path, cells = tmp_path / "a.mat", np.array([ells[0], ells[1, :4], ells[2]], object)
    structures = np.array([(shape[:, 0], shape[:, 1]) for shape in cells], [("x", object), ("y", object)])
    for variables in (
        {"C": ells @ [1, 1j], "Cn": [[6.0], [4], [6]]},
        {"B": cells},
        {"s": {"B": cells}},
        {"s": structures},
    ):
        savemat(path, variables)
        outlines = read_outlines(path)
        assert list(map(len, outlines)) == [6, 4, 6]
        assert_array_equal(outlines.points, np.concatenate(cells))


def test_a_matlab_file_that_crashes_scipy_is_only_an_error(tmp_path, ells):
    savemat(tmp_path / "b.mat", {"a": ells[0]})
    data = bytearray((tmp_path / "b.mat").read_bytes())
    data[176] = 200  # the type of the numbers
    (tmp_path / "a.mat").write_bytes(data)
    with pytest.warns(Notice, match=r"a\.mat: it is damaged"):
        assert read_outlines(tmp_path, skip_bad=True).names == ["b"]


def test_matlab_7_3_is_stored_transposed(tmp_path, ells):
    contours = (ells @ [1, 1j]).T.copy().view([("real", float), ("imag", float)])
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        for name, array in ("C", contours), ("Cn", [[6.0, 6, 6]]):
            file.create_dataset(name, data=array).attrs["MATLAB_class"] = np.bytes_("double")
    with (tmp_path / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert_array_equal(list(read_outlines(tmp_path / "a.mat")), ells)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([[1, 2]], "only one point"),
        ([[0, 0], [np.nan, 1], [2, 2]], "point 2 is"),
        ([[1, 1]] * 5, "all its points are the same"),
        (np.arange(15.0).reshape(5, 3), "three columns"),
    ],
)
def test_a_bad_array_is_named(ells, bad, cause):
    with pytest.raises(InputError, match=f"outline 'odd': .*{cause}"):
        read_outlines({"good": ells[0], "odd": bad})


@pytest.mark.parametrize("axes", [(0, 2, 1), (1, 2, 0), (2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize("are_landmarks", [False, True])
def test_the_shapes_show_which_axis_counts_the_specimens(axes, are_landmarks, blobs):
    rng = np.random.default_rng(0)
    shapes = rng.normal(0, 9, (7, 2)) + rng.normal(0, 0.5, (30, 7, 2))
    if not are_landmarks:
        shapes = np.tile(blobs, (5, 1, 1)) + rng.uniform(0, 900, (50, 1, 2))
    outlines = read_outlines(shapes.transpose(axes))
    assert_array_equal(list(outlines), shapes)
    assert_array_equal(list(read_outlines(shapes.transpose(axes), **outlines.decided)), shapes)


def test_rings_down_the_first_axis_are_asked_about(blobs):
    with pytest.raises(InputError, match=r"40 specimens of 10 points.*10 of 40 \('columns-xyxy'\)"):
        read_outlines(blobs.swapaxes(0, 1))
    assert_array_equal(list(read_outlines(blobs.swapaxes(0, 1), layout="columns-xyxy")), blobs)
