import pytest

from mdlshape import InputError
from mdlshape._support.atomic import UNFINISHED, output_folder


def write(folder, *names, text="new"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_new_files_join_the_others_and_superseded_ones_go(tmp_path):
    write(tmp_path, "a", "notes", "joined/old", "swapped/old", "stale", text="old")
    with output_folder(tmp_path, superseded=["swapped", "stale", "absent"]) as scratch:
        write(scratch, "a", "joined/new", "swapped/new", f"{UNFINISHED}1/half")
    new = dict.fromkeys(["a", "joined/new", "swapped/new"], "new")
    assert contents(tmp_path) == new | dict.fromkeys(["notes", "joined/old"], "old")


@pytest.mark.parametrize("source", ["b", "swapped/old"])
def test_nothing_moves_if_an_input_would_be_lost(tmp_path, source):
    write(tmp_path, "a", "b", "swapped/old", text="old")
    with (
        pytest.raises(InputError, match="overwrite an input"),
        output_folder(tmp_path, [tmp_path / source], ["swapped"]) as scratch,
    ):
        write(scratch, "a", "b")
    assert contents(tmp_path) == dict.fromkeys(["a", "b", "swapped/old"], "old")


def test_nothing_moves_if_a_folder_is_in_the_way(tmp_path):
    write(tmp_path, "a", "b/old", text="old")
    with pytest.raises(InputError, match="it is a folder"), output_folder(tmp_path) as scratch:
        write(scratch, "a", "b")
    assert contents(tmp_path) == {"a": "old", "b/old": "old"}
