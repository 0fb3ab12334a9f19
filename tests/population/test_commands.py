import re
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from mdlshape import Outlines, ShapeModel, io, load, plot, population, synthetic, write_report
from mdlshape._support.output_folder import OutputFolder
from mdlshape._support.record import FIT

KINDS = ["<b>slim</b>", "=$stout_$"]


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder, bones = tmp_path_factory.mktemp("study"), synthetic.metacarpals(24).outlines
    who = np.arange(48) // 2
    noise = np.random.default_rng(0).normal(0, 0.001, (48, 281, 2))
    shapes = [bones[int(i)] * (1 + 0.3 * (i % 2), 1) * (1 + i / 30) for i in who] + noise
    table = pd.DataFrame(
        {"kind": np.array(KINDS)[who % 2], "site": np.array([*"abc"])[who % 3], "individual": who}
    )
    table.loc[46:, "kind"] = None
    outlines = Outlines.from_arrays(shapes[:, :-1], [f"b{i}" for i in range(48)], table=table, closed=True)
    model = ShapeModel(n_marks=32).fit(outlines)
    with OutputFolder(folder, FIT).writing() as scratch:
        model.save(scratch / "model.npz")
        write_report(model, scratch / "report.html")
    return folder


@pytest.fixture
def folder(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path / "out")


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_a_test_writes_what_python_gives_and_joins_the_report(run, folder):
    result = run("test", folder, "log(size) + kind * site", "--ss-type", "2", "--width", "85")
    assert result.exit_code == 0, result.output
    assert "Repeatability is 0.9" in result.output
    own = folder / "analyses" / "test-log-size-kind-x-site"
    expected = population.linear_model(load(folder / "model.npz"), "log(size) + kind * site", ss_type=2).table
    written = pd.read_csv(own / "anova.csv", index_col="term")
    assert np.allclose(written.astype(float), expected.astype(float), equal_nan=True)
    assert len(pd.read_csv(own / "pairs.csv")) == 1 + 3 + 15
    assert not re.search(r'(^|,)"?=', (own / "pairs.csv").read_text("utf-8"), re.MULTILINE)
    methods = (own / "methods.txt").read_text("utf-8")
    for words in (
        "type II",
        "23 individuals",
        "“b46”, “b47”",
        "32 semilandmarks",
        "mdlshape 0.",
        "Holm",
        "Heredity",
    ):
        assert words in methods
    svg = (own / "effects.svg").read_text("utf-8")
    assert float(re.search(r'width="([\d.]+)pt"', svg)[1]) == pytest.approx(85 / 25.4 * 72)
    assert ">=$stout_$</text>" in svg

    assert run("test", folder, "site", "-o", own, "--figure-format", "svg").exit_code == 0
    assert not list(own.glob("*.pdf"))
    assert run("test", folder, "kind", "--individual", "none", "--figure-format", "svg").exit_code == 0
    page = (folder / "report.html").read_text("utf-8")
    assert re.findall("<h2>Shape by (.*)</h2>", page) == ["site", "kind"]
    assert "&lt;b&gt;slim" in page and "<b>slim" not in page


def test_classify_answers_for_unlabelled_and_new_specimens(run, folder, tmp_path):
    io.write_marks(tmp_path / "new.csv", synthetic.box_bumps(2).outlines)
    result = run("classify", folder, "kind", "--unknown", tmp_path / "new.csv", "--figure-format", "svg")
    assert result.exit_code == 0, result.output
    answers = pd.read_csv(folder / "analyses" / "classify-kind" / "unknown.csv")["predicted"]
    assert answers.str.contains("stout").tolist() == [True, True, False, False]
    assert (answers[2:] == "like none of these").all()


def test_asymmetry_covariation_and_a_tree_from_a_second_table(run, folder, tmp_path):
    (tmp_path / "more.csv").write_text(
        "name,taxon\n" + "".join(f"b{i},t{i // 12}\n" for i in range(47, -1, -1))
    )
    (tmp_path / "t.nwk").write_text("((t0:1,t1:1):1,(t2:1,t3:1):1);")
    tree = ["--table", tmp_path / "more.csv", "--tree", tmp_path / "t.nwk", "--species", "taxon"]
    for command, *rest in ["asymmetry"], ["covary", "0-15", "area,solidity"], ["test", *tree]:
        result = run(command, folder, *rest, "--permutations", "19", "--figure-format", "svg")
        assert result.exit_code == 0, result.output
    titles = re.findall(r'class="analysis">\s*<h2>(\w+)', (folder / "report.html").read_text("utf-8"))
    assert titles == ["Asymmetry", "Covariation", "Phylogenetic"]


def test_a_failed_run_writes_nothing_and_a_foreign_page_is_left_alone(run, folder):
    result = run("test", folder, "knd")
    assert (result.exit_code, "Is 'kind' meant?" in result.output) == (1, True)
    assert not (folder / "analyses").exists()
    (folder / "report.html").write_text("mine")
    assert run("test", folder, "log(size)", "--figure-format", "svg").exit_code == 0
    assert (folder / "report.html").read_text() == "mine"
    (folder / "pairs.csv").write_text("mine")
    assert "test wrote these: pairs.csv" in run("test", folder, "site", "-o", folder).output


def test_regions_hold_what_they_say(kites):
    from matplotlib.path import Path

    model = ShapeModel.from_correspondence(kites(np.random.default_rng(1).normal(0, 0.02, 2000)))
    held = {}
    for regions in "hulls", "ellipses", "confidence":
        ax = plot.morphospace(model, ax=Figure().add_subplot(), regions=regions, shapes="none")
        edge = ax.collections[-1].get_paths()[0].vertices
        held[regions] = Path(edge).contains_points(0.999 * model.scores_[:, :2]).mean()
    assert held == pytest.approx({"hulls": 1, "ellipses": 0.95, "confidence": 0.0015}, abs=0.012)


def test_an_error_term_needs_both_its_terms(run, folder):
    result = run("test", folder, "kind * site", "--error", "kind")
    assert result.exit_code == 2 and "write the term, = and its error term" in result.output
    assert run("test", folder, "kind * site", "--error", "kind=kind:site", "--permutations=9").exit_code == 0
    (methods,) = folder.glob("analyses/test-kind-x-site/methods.txt")
    assert "kind was tested against kind × site" in methods.read_text("utf-8")


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_names_that_are_no_unicode_reach_every_table(run, tmp_path):
    names, kinds = [f"\udcff{i}" for i in range(12)], ["\udcfea", "b"] * 6
    outlines = Outlines.from_arrays(synthetic.box_bumps(12).outlines, names, kinds)
    ShapeModel(n_marks=8).fit(outlines).save(tmp_path / "model.npz")
    for command, *rest in ["asymmetry"], ["test", "label"], ["classify", "--folds", "2"]:
        result = run(command, tmp_path, *rest, "--figure-format", "svg", "-o", tmp_path / command)
        assert result.exit_code == 0, result.output
    assert len(pd.read_csv(tmp_path / "asymmetry" / "individuals.csv")) == 12


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_covary_takes_a_run_of_marks_and_the_seed(run, folder):
    options = "--seed", 5, "--permutations", 19, "--figure-format", "svg", "-o", folder / "own"
    assert run("covary", folder, "0-3,9", "16-20", *options).exit_code == 0
    blocks = [0, 1, 2, 3, 9], [*range(16, 21)]
    expected = population.covariation(load(folder / "model.npz"), *blocks, permutations=19, random_state=5)
    written = pd.read_csv(folder / "own" / "covariation.csv").loc[0, ["r", "Z"]]
    assert written.tolist() == pytest.approx([expected.r, expected.Z])
