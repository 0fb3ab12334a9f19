import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest

import mdlshape
from mdlshape import InputError, ShapeModel, synthetic
from mdlshape.report import write_report


def report_of(model, folder):
    write_report(model, folder / "report.html")
    return (folder / "report.html").read_text("utf-8")


def test_the_summary_comes_first_and_the_version_last(tmp_path):
    model = ShapeModel(n_marks=32).fit(synthetic.box_bumps(12).outlines)
    page = report_of(model, tmp_path)
    parts = [
        "12, closed",
        model.correspondence_.decisions[0],
        "Nothing was flagged",
        "<h2>Morphospace",
        "<h2>Quality",
    ]
    places = [page.index(part) for part in [*parts, f"<dd>{mdlshape.__version__}<"]]
    assert places == sorted(places)
    model.save(tmp_path / "model.npz")
    assert report_of(mdlshape.load(tmp_path / "model.npz"), tmp_path) == page


def test_too_few_marks_are_pointed_out(tmp_path):
    assert "ask for 16 marks" in report_of(
        ShapeModel(n_marks=8).fit(synthetic.box_bumps(4).outlines), tmp_path
    )


def test_the_size_is_bounded_and_a_flagged_outline_is_kept(tmp_path):
    ring = np.exp(2j * np.pi * np.arange(64) / 64)
    outlines = mdlshape.Outlines.from_arrays(ring * np.random.default_rng(0).normal(1, 0.01, (13_000, 64)))
    outlines = replace(outlines, at_border=np.arange(13_000) == 12_999)
    page = report_of(ShapeModel.from_marks(outlines, "closed"), tmp_path)
    assert len(page) < 10e6
    assert "12,000 of the 13,000" in page
    assert '"12999"' in page


def test_an_input_is_never_overwritten(tmp_path):
    (source := tmp_path / "report.html").write_text("input")
    model = ShapeModel().fit(replace(synthetic.box_bumps(3).outlines, sources=(source,)))
    with pytest.raises(InputError, match="overwrite an input"):
        write_report(model, source)
    assert source.read_text() == "input"


def test_the_page_holds_each_specimens_scores_and_each_groups_mean(tmp_path):
    outlines = replace(synthetic.box_bumps(12).outlines, labels=[*"aabbbbbccccc"]).with_y_down(True)
    model = ShapeModel(n_marks=16).fit(outlines)
    data = json.loads(re.search('id="data"[^>]*>(.*?)</script>', report_of(model, tmp_path))[1])
    assert data["specimens"]["names"] == outlines.names
    assert np.allclose(data["modes"]["scores"][:3], model.scores_.T[:3], atol=1e-4)
    (means,) = data["groupMeans"]
    shapes = np.frombuffer(b64decode(means["shapes"]["base64"]), "<i2") * means["shapes"]["scale"]
    expected = [own.mean(0) for own in np.split(model.correspondence_.aligned, [2, 7])]
    assert (means["groups"], means["counts"]) == ([*"abc"], [2, 5, 5])
    assert np.allclose(shapes, np.ravel(expected), atol=1e-4)
