"""A fit is repeated from its settings.toml."""

import shutil
import time
import tomllib
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mdlshape import load, synthetic
from mdlshape.cli import main
from mdlshape.cli.settings.keys import parameters_of

FORMATS = [f"--format={name}" for name in ("csv", "tps", "imagej", "xlsx", "parquet", "fourier")]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A folder with a file for each synthetic outline, their table, and in out/ what fit made of them."""
    folder = tmp_path_factory.mktemp("study") / "lab [1]"
    (folder / "bumps").mkdir(parents=True)
    for number, points in enumerate(synthetic.box_bumps(8).outlines):
        np.savetxt(folder / "bumps" / f"b{number}.txt", points)
    pd.DataFrame({"name": [f"b{i}" for i in range(8)], "site": [*"xy"] * 4}).to_csv(
        folder / "t.csv", index=False
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        line = ["fit", "bumps/*.txt", "--groups", "t.csv", "--n-marks", "16", "-o", "out", *FORMATS]
        result = CliRunner().invoke(main, line)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def settings(study, tmp_path, monkeypatch):
    """The settings in a copy of the results, seen from another working directory."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(study / "out", "out")
    return Path("out/settings.toml")


@pytest.fixture
def fit(run):
    """A function that fits quickly, and returns what was printed."""

    def line(*arguments, status=0):
        result = run("fit", *arguments, "--no-report")
        assert result.exit_code == status, result.output
        return result.output

    return line


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_the_same_settings_give_the_same_bytes_in_every_file(run, settings, monkeypatch):
    later = time.time() + 1e5
    monkeypatch.setattr(time, "time", lambda: later)
    assert run("fit", settings, "-o", "elsewhere/again", "--threads", 1).exit_code == 0
    first, second = contents("out"), contents("elsewhere/again")
    assert first.keys() == second.keys() and len(first) > 20
    assert not [name for name in first if first[name] != second[name]]


def test_every_option_is_in_the_file_with_its_value_or_as_not_set(settings):
    text = settings.read_text("utf-8")
    values = tomllib.loads(text)
    assert (values["n_marks"], values["ends"], values["start"]) == (16, "closed", "search")
    assert 'ends = "closed" # decided' in text
    unset = text.partition("# Not set:")[2].partition(".")[0].replace("#", "").replace(",", " ").split()
    assert {*values, *unset, "output", "threads", "scheduler"} == set(
        parameters_of(main.get_command(None, "fit"))
    )


def test_edits_are_obeyed_and_the_command_line_overrides_them(fit, settings):
    edit(settings, '"closed"', '"fixed"')
    edit(settings, "n_marks = 16", "n_marks = 32")
    settings.write_text(settings.read_text("utf-8") + "n_modes = 2\n", "utf-8-sig")
    fit(settings, "-o", "edited")
    assert load("edited/model.npz").components_.shape == (2, 33, 2)
    fit(settings, "-o", "overridden", "--n-marks", 8)
    assert load("overridden/model.npz").components_.shape == (2, 9, 2)
    assert tomllib.loads(Path("overridden/settings.toml").read_text("utf-8"))["n_marks"] == 8


def test_settings_that_are_passed_back_into_their_folder_stay_as_the_user_left_them(fit, settings):
    edit(settings, "n_marks = 16", "n_marks = 8  # my choice")
    edit(settings, "no_report = false", "no_report = true")
    mine, latest = settings.read_bytes(), Path("out/settings.latest.toml")
    assert "settings.latest.toml repeats" in fit(settings, "-o", "out", "--n-modes", 1)
    assert tomllib.loads(latest.read_text("utf-8"))["n_modes"] == 1
    assert "settings.toml repeats" in fit(settings, "-o", "out")
    assert len(load("out/model.npz").mean_) == 8 and not latest.exists()
    assert "wrote them: settings.toml" in fit(shutil.copy(settings, "copy.toml"), "-o", "out", status=1)
    assert settings.read_bytes() == mine


def test_other_inputs_take_the_place_of_the_files_and_another_decision_is_told(fit, settings):
    np.save("arcs.npy", [points[: len(points) // 2] for points in synthetic.metacarpals(6).outlines])
    edit(settings, "groups =", "# groups =")
    assert "where the settings have 'closed'" in fit(settings, "arcs.npy", "-o", "arcs")


def test_relative_paths_start_from_the_file(fit, study, settings):
    (study / "own").mkdir()
    (study / "own/mine.toml").write_text(
        'inputs = "../bumps/b[0-4].txt"\nn_marks = {outline = 8}\noutput = "fit"'
    )
    assert fit(study / "own/mine.toml").startswith("5 outlines, 8 marks")
    assert (study / "own/fit/marks.csv").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("n_mraks = 8", "no setting 'n_mraks' (is 'n_marks' meant?)"),
        ("n_marks = 8.5", "n_marks: it must be a whole number"),
        ('n_marks = {blade = "8"}', "n_marks: it must be a whole number"),
        ("n_modes = true", "n_modes: it must be a whole number"),
        ('reflect = "no"', "reflect: it must be true or false"),
        ('elastic = "70"', "elastic: it must be a number"),
        ("groups = [1]", "groups: it must be text"),
        ('format = ["csv", "doc"]', "format: 'doc' is not one of"),
        ('xy_columns = "x"', "xy_columns: it must be a list of 2"),
        ("a = 1\nreflect = 1", "no setting 'a'; reflect: it must"),
        ('scheduler = "cluster"', "scheduler can be given only on the command line"),
        ("start = given", "not valid TOML: Invalid value (at line 1"),
        ("n_marks = 8", "names no inputs"),
    ],
)
def test_bad_settings_are_refused_by_name(fit, tmp_path, line, message):
    (path := tmp_path / "bad.toml").write_text(line)
    printed = fit(path, "-o", tmp_path / "out", status=1)
    assert "bad.toml" in printed and message in printed
    assert not (tmp_path / "out").exists()


def test_a_new_option_needs_no_more_than_its_declaration():
    command = click.Command("fit", params=[click.Option(["-w", "--with-more/--with-less", "more"])])
    assert list(parameters_of(command)) == ["with_more"]
