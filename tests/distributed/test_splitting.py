"""One large file is shared among the workers, and gives what one reader would."""

import numpy as np
import pandas as pd
import pytest

from mdlshape import InputError, Notice, read_outlines
from mdlshape.distributed import read_bag
from mdlshape.specimens.joining import joined

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


@pytest.fixture(autouse=True)
def small_stretches(monkeypatch):
    monkeypatch.setattr("mdlshape.distributed.reading._LEAST_STRETCH", 15_000)


@pytest.fixture
def long(arrays):
    who, point = np.indices(arrays.shape[:2]).reshape(2, -1)
    x, y = arrays.reshape(-1, 2).T
    names = [f"é, {i:03}" for i in who]
    return pd.DataFrame({"name": names, "point": point, "x": x, "y": y, "age": who // 7, "group": who // 70})


def count_partitions_of_the_same(path, **options):
    pieces, theirs = read_bag(path, **options).compute(scheduler="sync"), read_outlines(path, **options)
    ours = joined(pieces)
    np.testing.assert_allclose(ours.points, theirs.points, rtol=1e-13)
    np.testing.assert_array_equal(ours.offsets, theirs.offsets)
    pd.testing.assert_frame_equal(ours.table, theirs.table)
    assert (ours.parts, ours.sources) == (theirs.parts, theirs.sources)
    return len(pieces)


def wide(long):
    table = long.pivot(index="name", columns="point", values=["x", "y"])
    return table.set_axis([f"{axis}{k + 1}" for axis, k in table.columns], axis=1).reset_index()


def of_two_parts(long):
    return pd.concat([long.assign(part="outer"), long.assign(part="inner", x=long.x / 2, y=long.y / 2)])


@pytest.mark.parametrize(
    "arrange",
    [
        lambda long: long,
        lambda long: long.assign(name=long.name.where(long.point == 0, "")),
        lambda long: of_two_parts(long).sort_values("name", kind="stable"),
        wide,
    ],
    ids=["long", "named once", "parts", "wide"],
)
@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet"])
def test_a_table_is_cut_between_specimens(long, tmp_path, arrange, ending):
    path, table = tmp_path / f"all.{ending}", arrange(long)
    if ending == "parquet":
        pytest.importorskip("pyarrow")
        table.to_parquet(path, index=False, row_group_size=len(table) // 9)
    else:
        table.to_csv(path, sep=",\t"[ending == "tsv"], index=False)
    assert count_partitions_of_the_same(path) > 3
    assert count_partitions_of_the_same(path, name_column="name") > 3


@pytest.mark.parametrize(
    "arrange",
    [
        lambda long: long.sort_values("point", kind="stable"),
        of_two_parts,
        lambda long: long.assign(name=long.name.factorize()[0] % 70),
        lambda long: long.assign(age=long.age.astype(str).where(long.age < 16, "old")),
        lambda long: long.assign(age=long.age.where(long.index != 2000, 99)),
        lambda long: long.assign(image=long.name.factorize()[0] // 80, name=long.name.factorize()[0] % 80),
        lambda long: long.assign(note=[f"a\n{k},1,2,3" * 3 for k in long.name.factorize()[0]]),
    ],
    ids=["by point", "by part", "repeats", "late text", "late change", "two names", "lines in cells"],
)
def test_a_table_whose_stretches_do_not_stand_alone_is_read_whole(long, tmp_path, arrange):
    arrange(long).to_csv(path := tmp_path / "all.csv", index=False)
    with pytest.warns(Notice, match="read by one worker"):
        assert count_partitions_of_the_same(path) == 1


def test_a_bad_cell_is_found_on_its_line_of_the_file(long, tmp_path):
    long.assign(x=long.x.astype(object).where(long.index != 2510, "oops")).to_csv(
        tmp_path / "all.csv", index=False
    )
    errors = []
    for read in read_bag, read_outlines:
        with pytest.raises(InputError, match="line 2512") as error:
            read(tmp_path / "all.csv")
        errors.append(str(error.value))
    assert errors[0] == errors[1]
    assert count_partitions_of_the_same(tmp_path / "all.csv", skip_bad=True) > 3


def test_the_outlines_of_any_other_large_file_are_shared_out(arrays, tmp_path, monkeypatch):
    monkeypatch.setattr("mdlshape.distributed.reading._PARTITION_OUTLINES", 25)
    np.save(tmp_path / "all.npy", arrays)
    assert count_partitions_of_the_same(tmp_path / "all.npy") == 4
