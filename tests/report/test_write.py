import json
import os
import re
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mdlshape
from mdlshape import InputError, ShapeModel, synthetic
from mdlshape.errors import collected_notices
from mdlshape.population.permutations import Permuter
from mdlshape.quality import missed_outline
from mdlshape.report import write_report
from mdlshape.report.analyses import with_analysis
from mdlshape.report.summary import concerns
from mdlshape.report.write import without_folders


def report_of(model, folder):
    write_report(model, folder / "report.html")
    return (folder / "report.html").read_text("utf-8")


def test_what_needs_a_look_comes_first_and_then_the_users_analyses(tmp_path):
    model = ShapeModel(n_marks=32).fit(synthetic.box_bumps(12).outlines)
    page = report_of(model, tmp_path)
    analysed = with_analysis(page, "mine", "My own test", [], {}, {}, "Methods.", ["it does not hold"])
    parts = [
        "No outline was flagged",
        "<h2>My own test",
        "It does not hold",
        "12, closed",
        model.correspondence_.decisions[0],
        "<h2>Morphospace",
        "<h2>Quality",
        "<dd>found by a search<",
        f"<dd>{mdlshape.__version__}<",
    ]
    places = [analysed.index(part) for part in parts]
    assert places == sorted(places)
    model.save(tmp_path / "model.npz")
    assert report_of(mdlshape.load(tmp_path / "model.npz"), tmp_path) == page


def test_outliers_are_said_to_stay_unless_they_were_left_out_and_copies_are_named():
    bumps = list(synthetic.box_bumps(20).outlines)
    outlines = [*bumps, bumps[0] * [1, 4], bumps[1] * [4, 1], bumps[2]]
    with collected_notices():
        result = mdlshape.correspond(
            outlines, n_marks=16, corrections=[{"name": "21", "action": "leave out"}]
        )
    found = {concern.word: concern for concern in concerns(result, missed_outline(result))}
    assert "20" in found["outlier"].names and "21" not in found["outlier"].names
    assert "stay in the model" in found["outlier"].text
    assert (found["left out of this fit"].names, found["a copy"].names) == (["21"], ["22"])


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
    assert (means["groups"], means["counts"]) == ([0, 1, 2], [2, 5, 5])
    assert np.allclose(shapes, np.ravel(expected), atol=1e-4)


def test_a_table_is_listed_and_none_of_its_columns_is_tested(leaf_model, tmp_path, monkeypatch):
    monkeypatch.setattr(Permuter, "of", lambda *_: pytest.fail("the report made a permutation test"))
    assert re.search(r"<dt>Columns</dt>\s*<dd>site, mass, note, batch<", report_of(leaf_model, tmp_path))


def test_the_same_fit_gives_the_same_bytes_on_any_number_of_threads(run, tmp_path):
    source = Path(__file__).parents[2] / "data" / "box_bumps.csv"
    for threads in "12":
        assert (
            run("fit", source, "--n-marks", 16, "--threads", threads, "-o", tmp_path / threads).exit_code == 0
        )
    for name in ("report.html", "overview.png"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


@pytest.mark.parametrize("folder", [Path("data"), Path("data").absolute()])
def test_a_notice_reads_the_same_however_its_folder_was_written(folder):
    texts = [f"{folder / 'a.csv'} lacks metadata{os.sep}units", f"{folder} has others"]
    assert without_folders(texts, [folder / "a.csv"]) == [
        f"a.csv lacks metadata{os.sep}units",
        "data has others",
    ]
