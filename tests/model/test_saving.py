import errno
import json
import pickle
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mdlshape import InputError, Notice, Outlines, ShapeModel, load, optimise_con, read_outlines
from mdlshape.io import result_tables

ENDS = {"box/edge": "closed", "seam": "fixed", "spots": "points"}
pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


def with_table(specimens, **known):
    count = len(specimens)
    columns = {
        "label": ["secret-label", None],
        "text": ["secret-\udc80 ø", None],
        "digits": ["007", "=1+1"],
        "a/b": [918273.645, np.nan],
        "whole": [2**60 + 1, 2],
        "flag": [True, False],
        "empty": [None, None],
        "secret-title": pd.Categorical(["u", "v"]),
        "day": pd.to_datetime(["2001-02-03", None]),
        "counted": pd.array([1, None], "Int64"),
    }
    table = pd.DataFrame(columns | {"text": pd.Series(columns["text"], dtype=object)}).iloc[
        np.arange(count) % 2
    ]
    names = [f"secret-name-{i}" for i in range(count)]
    return Outlines.from_arrays(
        specimens, names, table=table.set_axis(names), sources=(Path("secret.csv"),), **known
    )


def in_parts(boxes):
    """Two spots pin the box. The second specimen lacks a part, and the third a spot."""
    specimens = [
        {"box/edge": box, "seam": box[6:18] / 2, "spots": np.array([box[1], box.mean(0), box[4]])}
        for box in boxes
    ]
    del specimens[1]["seam"]
    specimens[2]["spots"][1] = np.nan
    return with_table(specimens, ends=ENDS)


def as_is(outlines):
    return with_table(list(outlines))


# How the specimens are made of box-bumps, and how they are fitted.
KINDS = {
    "automatic": (as_is, ShapeModel(n_modes=0.99).fit),
    "open": (lambda boxes: as_is(box[1:] for box in boxes), ShapeModel("free", 16).fit),
    "landmarks": (as_is, ShapeModel(landmarks={"secret-name-0": [1, 4], "secret-name-1": [1, 4]}).fit),
    "published": (as_is, lambda outlines: ShapeModel.from_correspondence(optimise_con(outlines, passes=1))),
    "given": (as_is, ShapeModel.from_marks),
    "points": (as_is, ShapeModel("points").fit),
    "parts": (in_parts, ShapeModel(n_marks={"box/edge": 16, "seam": 4}, reflect=True).fit),
    "given parts": (in_parts, ShapeModel.from_marks),
}


class Trap:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture(scope="module", params=["automatic", "parts"])
def saved(request, bumps, tmp_path_factory):
    make, fit = KINDS[request.param]
    fit(make(bumps[:8])).save(path := tmp_path_factory.mktemp("saved") / "model.npz")
    return path


@pytest.fixture(params=["model.npz", "model.specimens.npz"])
def victim(request, saved, tmp_path):
    """One of the two files, in a copy of their folder."""
    return shutil.copytree(saved.parent, tmp_path / "copy") / request.param


def members(path):
    with np.load(path) as file:
        return dict(file)


def leaves(tree, arrays, path="arrays"):
    """Of a list, only the first item is taken. The places of arrays are left out, as loading fills them."""
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree[:1]):
        yield from leaves(value, arrays, f"{path}/{key}") if isinstance(value, dict | list) else ()
        if f"{path}/{key}" not in arrays:
            yield tree, key


def use(folder, outlines):
    model = load(folder / "model.npz")
    model.transform(outlines)
    model.sample()
    result_tables(model)
    assert model.correspondence_.decisions
    assert np.isfinite(model.correspondence_.cost)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_is_the_same(kind, bumps, unseen, tmp_path):
    make, fit = KINDS[kind]
    model = fit(make(bumps[:8]))
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert_array_equal(loaded.scores_, model.scores_)
    assert_array_equal(loaded.transform(make(unseen)), model.transform(make(unseen)))
    for name in ("marks", "missing", "pinned_marks", "landmark_marks", "decisions", "cost"):
        assert_array_equal(getattr(loaded.correspondence_, name), getattr(model.correspondence_, name))
    assert_array_equal(loaded.correspondence_.resume(1).marks, model.correspondence_.resume(1).marks)
    pd.testing.assert_frame_equal(loaded.correspondence_.table, model.correspondence_.table, check_exact=True)
    assert (loaded.n_modes, loaded.parts_, loaded.parts_.ends) == (
        model.n_modes,
        model.parts_,
        model.parts_.ends,
    )
    assert bool(loaded.correspondence_.pinned_marks) == (kind == "parts")


@pytest.mark.parametrize("kind", KINDS)
def test_the_model_alone_tells_of_no_specimen_and_still_works(kind, bumps, unseen, tmp_path, secrets_in):
    make, fit = KINDS[kind]
    blur = np.random.default_rng(0).normal(0, 1e-3, (12, 25, 2))
    model = fit(make(np.array(list(bumps[:12]))[:, :-1] + blur + 5))
    unseen = [box[:-1] for box in unseen]
    model.save(tmp_path / "model.npz")
    assert secrets_in(tmp_path / "model.specimens.npz", model) >= {"text", "numbers"}
    assert not secrets_in(tmp_path / "model.npz", model)
    (tmp_path / "model.specimens.npz").rename(tmp_path / "private")
    alone = load(tmp_path / "model.npz")
    assert_array_equal(alone.project(make(unseen)).marks, model.project(make(unseen)).marks)
    assert_array_equal(alone.transform(make(unseen)), model.transform(make(unseen)))
    assert_array_equal(alone.sample(3, 0), model.sample(3, 0))
    for name in ("scores_", "correspondence_"):
        with pytest.raises(InputError, match=r"model\.specimens\.npz"):
            getattr(alone, name)
    # Saved again by itself, it still belongs with its specimens.
    alone.save(tmp_path / "model.npz")
    assert not (tmp_path / "model.specimens.npz").exists()
    (tmp_path / "private").rename(tmp_path / "model.specimens.npz")
    assert_array_equal(load(tmp_path / "model.npz").scores_, model.scores_)


def test_the_specimens_of_another_model_are_not_taken(model, saved, tmp_path):
    model.save(tmp_path / "model.npz")
    for other in (saved.with_name("model.specimens.npz"), tmp_path / "model.npz"):
        shutil.copy(other, tmp_path / "model.specimens.npz")
        with pytest.warns(Notice, match="does not hold this model's specimens"):
            assert not load(tmp_path / "model.npz").has_specimens
    with pytest.raises(InputError, match="only the specimens"):
        load(saved.with_name("model.specimens.npz"))


def test_a_foreign_file_in_the_place_of_the_specimens_is_named_and_kept(model, tmp_path):
    model.save(tmp_path / "model.npz")
    (tmp_path / "model.specimens.npz").write_text("notes")
    with pytest.raises(InputError, match=r"cannot load .*model\.specimens\.npz.* loads with no specimens"):
        load(tmp_path / "model.npz")
    with pytest.raises(InputError, match="no file of specimens"):
        model.save(tmp_path / "model.npz")
    assert (tmp_path / "model.specimens.npz").read_text() == "notes"


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (Path.mkdir, "cannot load"),
        (Path.touch, "not saved by mdlshape"),
        (lambda path: path.write_text("x,y\n1,2\n"), "not saved by mdlshape"),
        (lambda path: np.savez(path, points=np.eye(2)), "not saved by mdlshape"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not saved by mdlshape"),
        (lambda path: np.savez(path, format_version=4), "version 4, which needs a newer mdlshape"),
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
def test_damaged_bytes_are_refused_or_harmless(saved, tmp_path_factory, data):
    folder = shutil.copytree(saved.parent, tmp_path_factory.mktemp("damaged"), dirs_exist_ok=True)
    path = folder / data.draw(st.sampled_from(["model.npz", "model.specimens.npz"]))
    content = bytearray(path.read_bytes())
    # The zip's directory, at the end, has no checksum.
    content[-data.draw(st.integers(1, 3000) | st.integers(1, len(content)))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    with suppress(InputError):
        assert_array_equal(load(folder / "model.npz").scores_, load(saved).scores_)
    path.write_bytes(content[: data.draw(st.integers(0, len(content) - 1))])
    with pytest.raises(InputError):
        load(folder / "model.npz")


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
def test_a_spoilt_array_is_refused_or_harmless(saved, victim, spoil):
    arrays, outlines = members(victim), load(saved).correspondence_.outlines[1:3]
    for name in (name for name in arrays if name.startswith("arrays/") and arrays[name].ndim):
        np.savez(victim, **arrays | {name: spoil(arrays[name])})
        with suppress(InputError):
            use(victim.parent, outlines)


@pytest.mark.parametrize("value", [None, -7, "text", [[]]])
def test_a_spoilt_header_is_refused_or_harmless(saved, victim, value):
    arrays, outlines = members(victim), load(saved).correspondence_.outlines[1:3]
    header = json.loads(arrays["header"].tobytes())
    for tree, key in list(leaves(header, arrays)):
        before, tree[key] = tree[key], value
        text = np.frombuffer(json.dumps(header).encode(), np.uint8)
        np.savez(victim, **arrays | {"header": text})
        tree[key] = before
        with suppress(InputError):
            use(victim.parent, outlines)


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
