import errno
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import mdlshape
from mdlshape import load, read_outlines, synthetic
from mdlshape.cli import main
from mdlshape.cli.summary import echo_summary
from mdlshape.io import write_marks
from tests.leaves import ENDS, leaves

BUMPS = np.array(list(synthetic.box_bumps(12).outlines))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A folder with bumps.csv and, in out/, what fit made of it; and what fit printed."""
    folder = tmp_path_factory.mktemp("fitted")
    write_marks(folder / "bumps.csv", BUMPS, y_down=True)
    result = CliRunner().invoke(main, ["fit", str(folder / "bumps.csv"), "-o", str(folder / "out")])
    assert result.exit_code == 0, result.output
    return folder, result.output


@pytest.fixture
def inside(fitted, monkeypatch):
    monkeypatch.chdir(fitted[0])


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_fit_writes_the_model_its_tables_and_pictures(fitted, inside):
    model = load("out/model.npz")
    assert_allclose(pd.read_csv("out/scores.csv").filter(like="PC"), model.scores_, atol=1e-15)
    assert_array_equal(list(read_outlines("out/marks.csv")), model.correspondence_.marks)
    assert Path("out/overview.png").read_bytes().startswith(b"\x89PNG")
    assert "Shape model of 12 outlines" in Path("out/report.html").read_text("utf-8")
    assert fitted[1].startswith("12 outlines, 64 marks each.\nThe outlines were taken as closed.")


def test_project_gives_the_scores_of_transform(run, inside, tmp_path):
    result = run("project", "out/model.npz", "bumps.csv", "-o", tmp_path, "--format", "tps")
    assert result.stdout.startswith("12 outlines, 64 marks and 11 scores each.")
    assert "images of unknown height" in result.stderr
    scores = pd.read_csv(tmp_path / "scores.csv").filter(like="PC")
    assert_allclose(scores, load("out/model.npz").transform(BUMPS), atol=1e-15)
    assert (tmp_path / "marks.tps").exists()


def test_options_reach_the_model(run, inside, tmp_path):
    run("fit", "bumps.csv", "-o", tmp_path, "--n-marks=16", "--n-modes=2", "--ends=fixed", "--no-report")
    assert load(tmp_path / "model.npz").components_.shape == (2, 17, 2)
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", (None, "mdl", True)),
        ("--pose any --slide bending --drop-outliers", ("any", "bending", False)),
        ("--pose alike --slide none --keep-outliers", ("alike", "none", True)),
    ],
)
def test_the_pose_the_sliding_and_the_outliers_are_the_users_to_choose(
    run, inside, tmp_path, flags, expected
):
    run("fit", "bumps.csv", "-o", tmp_path, "--n-marks=8", "--no-report", *flags.split())
    model = load(tmp_path / "model.npz")
    assert (model.pose, model.slide, model.keep_outliers) == expected


def test_version(run):
    assert run("--version").output == f"mdlshape, version {mdlshape.__version__}\n"


def test_every_command_has_help_and_a_place_in_the_manual(run):
    manual = (Path(__file__).parents[1] / "docs" / "command-line.md").read_text("utf-8")
    for name in main.list_commands(None):
        assert f"\n  {name} " in run("--help").output
        assert "--output" in run(name, "-h").output
        assert f"mdlshape {name} " in manual


def test_help_imports_nothing_heavy():
    program = (
        "import sys; from mdlshape.cli import main; main(['--help'], standalone_mode=False);"
        " sys.exit(str({'numpy', 'matplotlib', 'dask'} & set(sys.modules) or '') or None)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit absent.csv", "absent.csv: there is no such file"),
        ("fit *.svg", "no file matches"),
        ("fit {bad}/empty.csv", "empty.csv"),
        ("fit {bad}/noise.csv", "noise.csv"),
        ("fit {bad}/one.csv", "at least 2 outlines"),
        ("fit bumps.csv --n-marks 50", "power of two"),
        ("fit bumps.csv --n-modes 0", "n_modes"),
        ("fit bumps.csv --threads 0", "threads"),
        ("fit bumps.csv --sigma-cut nan", "sigma_cut"),
        ("fit bumps.csv --landmarks", "came with none"),
        ("fit bumps.csv --keep oak", "no outline has the label 'oak'"),
        ("project absent.npz bumps.csv", "cannot load absent.npz"),
        ("project bumps.csv bumps.csv", "not saved by mdlshape"),
        ("project out bumps.csv", "cannot load out"),
        ("project out/model.npz {bad}/one.csv", "--y-axis"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(run, inside, tmp_path, arguments, cause):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "noise.csv").write_bytes(np.random.default_rng(0).bytes(500))
    write_marks(tmp_path / "one.csv", BUMPS[:1])
    result = run(*(word.format(bad=tmp_path) for word in arguments.split()), "-o", tmp_path / "new")
    *notes, line = result.output.splitlines()
    assert result.exit_code == 1
    assert line.startswith("Error: ")
    assert cause in line
    assert all(note.startswith("Note: ") for note in notes)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit out/marks.csv -o out --no-report", "would overwrite an input"),
        ("project out/model.npz bumps.csv -o out", "a result of mdlshape fit"),
        ("fit bumps.csv -o bumps.csv/out", "cannot write"),
    ],
)
def test_a_bad_output_folder_changes_nothing(run, inside, arguments, cause):
    before = contents(".")
    result = run(*arguments.split())
    assert (result.exit_code, contents(".")) == (1, before)
    assert cause in result.output


@pytest.mark.parametrize("closed", [True, None])
def test_skip_bad_skips_what_cannot_be_given_marks(run, tmp_path, closed):
    line = np.column_stack([np.linspace(0, 1, 26), np.zeros(26)])
    tangle = np.random.default_rng(0).permutation(BUMPS[0])
    write_marks(path := tmp_path / "mixed.csv", [*BUMPS[:5], tangle, line], closed=closed)
    assert "outline '5' crosses" in run("fit", path, "-o", tmp_path).output
    with pytest.warns(mdlshape.Notice, match="skipped"):
        assert read_outlines(path, skip_bad=True).names == list("01234")
    output = run("fit", path, "-o", tmp_path, "--skip-bad", "--no-report", "--ends=fixed").output
    assert "outline '5': it crosses" in output
    assert "6 outlines, 65 marks" in output


def test_a_full_disk_leaves_the_earlier_results_whole(run, inside, monkeypatch):
    def fill_the_disk(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents("out")
    monkeypatch.setattr("mdlshape.plot.overview_image.write_overview", fill_the_disk)
    result = run("fit", "bumps.csv", "-o", "out", "--n-marks=8")
    assert (result.exit_code, result.output) == (1, "Error: cannot write to out: No space left on device\n")
    assert contents("out") == before


def test_ctrl_c_while_writing_leaves_the_earlier_results_whole(run, inside, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = contents("out")
    monkeypatch.setattr("mdlshape.plot.overview_image.write_overview", interrupt)
    result = run("fit", "bumps.csv", "-o", "out", "--n-marks=8")
    assert (result.exit_code, result.output.strip(), contents("out")) == (1, "Aborted!", before)


def test_ctrl_c_stops_a_long_search(run, tmp_path, monkeypatch, ctrl_c):
    fractions = []

    def interrupt(fraction):
        fractions.append(fraction)
        signal.raise_signal(signal.SIGINT)

    np.save(tmp_path / "many.npy", np.array(list(synthetic.box_bumps(10_000).outlines)))
    monkeypatch.setattr("mdlshape.cli.commands.fit.progress_bar", lambda title: nullcontext(interrupt))
    result = run("fit", tmp_path / "many.npy", "-o", tmp_path / "out", "--threads=2")
    assert (result.exit_code, result.output.strip(), len(fractions)) == (1, "Aborted!", 1)
    assert not (tmp_path / "out").exists()


@pytest.fixture
def leaf_file(tmp_path):
    rows = [
        (name, part, x, y)
        for name, specimen in zip(leaves().names, leaves(), strict=True)
        for part, points in specimen.items()
        for x, y in points
    ]
    pd.DataFrame(rows, columns=["name", "part", "x", "y"]).to_csv(tmp_path / "leaves.csv", index=False)
    return tmp_path / "leaves.csv"


BY_PART = [f"--ends={part}={ends}" for part, ends in ENDS.items()]


def test_options_by_part_reach_the_model_which_projects_without_its_specimens(run, leaf_file, tmp_path):
    out = tmp_path / "out"
    printed = run("fit", leaf_file, "-o", out, *BY_PART, "--n-marks", "blade=24", "--n-marks=vein=6").stdout
    assert printed.startswith(f"16 specimens, {len(load(out / 'model.npz').parts_.distinct)} marks each.")
    assert "landmarks, 1 closed curve and 1 open curve with fixed ends." in printed
    assert "were estimated from the model for &#39;leaf1&#39;" in (out / "report.html").read_text("utf-8")
    expected = load(out / "model.npz").transform(leaves()[3:])
    (out / "model.specimens.npz").unlink()
    printed = run("project", out / "model.npz", leaf_file, "-o", tmp_path / "new").output
    assert "estimated from the model for 'leaf1'" in printed
    assert_allclose(pd.read_csv(tmp_path / "new/scores.csv").filter(like="PC")[3:], expected, atol=1e-6)


def test_the_summary_is_short_however_much_was_decided(capsys):
    decisions = [f"Column {number} was taken for something." for number in range(99)]
    echo_summary(
        ["First."], decisions, ["Names " * 30, "Last."], ["one", "column 0 was taken for something; see"]
    )
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 6 and max(map(len, lines)) <= 110
    assert lines[1].startswith("Column 1 ") and lines[2].endswith("The settings list 93 more decisions.")


def test_a_real_study_is_summed_up_in_eight_lines(run, real_data, tmp_path):
    study = real_data / "studies" / "perdiz"
    result = run("fit", study, "--groups", f"{study}.csv", "-o", tmp_path, "--no-report")
    assert result.exit_code == 0 and not result.stderr and len(result.output.splitlines()) <= 8


def test_landmarks_alone_are_said_not_to_slide(run, inside, tmp_path):
    printed = run("fit", "bumps.csv", "-o", tmp_path, "--ends", "points", "--no-report").stdout
    assert printed.startswith(f"12 specimens, {BUMPS.shape[1]} marks each.") and "do not slide" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--ends=vein=open"], "'open' is not one of"),
        (["--n-marks=vein=some"], "not a valid integer"),
        (["--n-marks=32", "--n-marks=vein=8"], "either one value"),
        ([*BY_PART, "--n-marks=vien=8"], "Is 'vein' meant?"),
        ([*BY_PART, "--ends=vien=fixed"], "Is 'vein' meant?"),
    ],
)
def test_bad_options_by_part_are_named(run, leaf_file, tmp_path, options, message):
    result = run("fit", leaf_file, "-o", tmp_path / "out", *options)
    assert result.exit_code and message in result.stderr
    assert not (tmp_path / "out").exists()


def test_shapes_with_no_common_plan_are_said_to_be_so_once(tmp_path, fitted):
    angles, rng = np.linspace(0, 2 * np.pi, 80, endpoint=False), np.random.default_rng(0)
    radii = 1 + rng.uniform(0.1, 0.3, (30, 1)) * np.cos(2 * angles)
    z = radii * np.exp(1j * (angles + rng.uniform(0, 7, (30, 1))))
    z = np.array([np.roll(each, rng.integers(80)) for each in z])
    write_marks(tmp_path / "ovals.csv", np.stack([z.real, z.imag], -1), y_down=True)
    result = CliRunner().invoke(main, ["fit", str(tmp_path / "ovals.csv"), "-o", str(tmp_path / "out")])
    assert "no common plan" in result.output and "ambiguous for" not in result.output
    assert "no common plan" in (tmp_path / "out/report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "out/scores.csv")["ambiguous"].mean() > 0.5
    assert "no common plan" not in fitted[1]
