import errno
import json
import pickle
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mdlshape import InputError, ShapeModel, load, optimise_con, read_outlines
from mdlshape.io import result_tables

KINDS = {
    "automatic": lambda outlines: ShapeModel(n_modes=0.99).fit(outlines),
    "open": lambda outlines: ShapeModel("free", 16).fit([outline[1:] for outline in outlines]),
    "landmarks": lambda outlines: ShapeModel(landmarks={0: [1, 4], 1: [1, 4]}).fit(outlines),
    "published": lambda outlines: ShapeModel.from_correspondence(optimise_con(outlines, passes=1)),
    "given": ShapeModel.from_marks,
}


class Trap:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("saved") / "model.npz")
    return path


def members(path):
    with np.load(path) as file:
        return dict(file)


def leaves(tree):
    for key, value in tree.items():
        yield from leaves(value) if isinstance(value, dict) else ()
        yield tree, key


def use(path, outlines):
    model = load(path)
    model.transform(outlines[:1])
    model.sample()
    result_tables(model)
    assert model.correspondence_.decisions
    assert np.isfinite(model.correspondence_.cost)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_gives_the_same_scores(kind, bumps, unseen, tmp_path):
    model = KINDS[kind](bumps[:8])
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert_array_equal(loaded.scores_, model.scores_)
    assert_array_equal(loaded.transform(list(unseen)), model.transform(list(unseen)))
    assert_array_equal(loaded.correspondence_.marks, model.correspondence_.marks)
    assert loaded.correspondence_.outlines.names == model.correspondence_.outlines.names
    assert loaded.n_modes == model.n_modes


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (Path.mkdir, "cannot load"),
        (Path.touch, "not saved by mdlshape"),
        (lambda path: path.write_text("x,y\n1,2\n"), "not saved by mdlshape"),
        (lambda path: np.savez(path, points=np.eye(2)), "not saved by mdlshape"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not saved by mdlshape"),
        (lambda path: np.savez(path, format_version=3), "version 3, which needs a newer mdlshape"),
    ],
)
def test_foreign_files_are_refused(tmp_path, write, cause):
    write(tmp_path / "other.npz")
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "other.npz")


def test_pickles_are_never_run(saved, tmp_path):
    trap = Trap(tmp_path / "sprung")
    (tmp_path / "plain.npz").write_bytes(pickle.dumps(trap))
    np.savez(tmp_path / "inside.npz", **members(saved) | {"arrays/modes/mean": np.array([trap])})
    for name in ("plain.npz", "inside.npz"):
        with pytest.raises(InputError, match="not saved by mdlshape"):
            load(tmp_path / name)
    assert not trap.path.exists()


@given(st.data())
def test_damaged_bytes_are_refused_or_harmless(saved, model, data):
    content = bytearray(saved.read_bytes())
    # The zip's directory, at the end, has no checksum.
    content[-data.draw(st.integers(1, 3000) | st.integers(1, len(content)))] ^= data.draw(st.integers(1, 255))
    (path := saved.with_name("damaged.npz")).write_bytes(content)
    with suppress(InputError):
        assert_array_equal(load(path).scores_, model.scores_)
    path.write_bytes(content[: data.draw(st.integers(0, len(content) - 1))])
    with pytest.raises(InputError):
        load(path)


@pytest.mark.parametrize("field", [6, 8, 10])
def test_a_zip_that_claims_another_version_or_a_cipher_or_a_packing_is_refused(saved, tmp_path, field):
    content = bytearray(saved.read_bytes())
    content[content.rindex(b"PK\x01\x02") + field] = 99
    (tmp_path / "odd.npz").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "odd.npz")


@pytest.mark.parametrize(
    "spoil",
    [lambda a: a[:-1], lambda a: a[None], lambda a: np.full(a.shape, np.nan), lambda a: a.astype("U3")],
    ids=["short", "deep", "nan", "text"],
)
def test_a_spoilt_array_is_refused_or_harmless(saved, unseen, tmp_path, spoil):
    arrays = members(saved)
    for name in (name for name in arrays if name.startswith("arrays/")):
        np.savez(tmp_path / "spoilt.npz", **arrays | {name: spoil(arrays[name])})
        with suppress(InputError):
            use(tmp_path / "spoilt.npz", unseen)


@pytest.mark.parametrize("value", [None, -7, "text", [[]]])
def test_a_spoilt_header_is_refused_or_harmless(saved, unseen, tmp_path, value):
    arrays = members(saved)
    header = json.loads(arrays["header"].tobytes())
    for tree, key in list(leaves(header)):
        before, tree[key] = tree[key], value
        text = np.frombuffer(json.dumps(header).encode(), np.uint8)
        np.savez(tmp_path / "spoilt.npz", **arrays | {"header": text})
        tree[key] = before
        with suppress(InputError):
            use(tmp_path / "spoilt.npz", unseen)


def test_a_failed_save_leaves_the_earlier_file_whole(model, tmp_path, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "model.npz").write_text("earlier")
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_a_model_never_replaces_its_input(bumps, tmp_path):
    np.savez(path := tmp_path / "outlines.npz", outlines=np.array(list(bumps[:5])))
    with pytest.raises(InputError, match="overwrite an input"):
        ShapeModel().fit(read_outlines(path)).save(path)
    assert len(read_outlines(path)) == 5
