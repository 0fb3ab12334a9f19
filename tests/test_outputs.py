"""No command or function loses a file: the rule of test_atomic.py, as users meet it."""

import errno
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from skimage.draw import polygon2mask

from mdlshape import Finder, InputError, ShapeModel, io, load, plot, population, read_outlines, write_report
from mdlshape.cli.analysis_folders import folder_name
from mdlshape.errors import collected_notices
from mdlshape.find import fish_scenes
from mdlshape.io.images import write_image

FIT = "fit fish.csv --n-marks 16 -o"
QUICK = "--permutations 9 --figure-format svg"
TRAIN = "train photos masks --objective edges --n-copies 8 --n-marks 16 -o"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A folder of synthetic photographs, their masks and their outlines, with a model and a finder."""
    folder, (images, marks) = tmp_path_factory.mktemp("lab"), fish_scenes(6, seed=1)
    names = [f"fish{i}" for i in range(6)]
    for name, image, points in zip(names, images, marks, strict=True):
        write_image(folder / "photos" / f"{name}.png", image)
        write_image(folder / "masks" / f"{name}.png", polygon2mask(image.shape, points[:, ::-1]))
    io.write_marks(folder / "fish.csv", marks, names, labels="aaabbb", closed=True, y_down=True)
    ShapeModel(n_marks=16).fit(read_outlines(folder / "fish.csv")).save(folder / "fish.npz")
    Finder("edges", n_copies=8).fit(images, marks).save(folder / "finder.npz")
    return folder


@pytest.fixture
def shell(lab, run, tmp_path, monkeypatch):
    """A function that runs a line in a copy of the lab, checks its status and returns what it printed."""
    monkeypatch.chdir(shutil.copytree(lab, tmp_path / "lab"))

    def line(text, status=0):
        result = run(*text.split())
        assert result.exit_code == status, result.output
        return result.output

    return line


@pytest.fixture
def refusal(shell, monkeypatch):
    """A function that returns why a line is refused, which must be before the work and change nothing."""

    def line(text):
        before = contents()
        with monkeypatch.context() as patch:
            for work in (
                *("ShapeModel.fit", "ShapeModel.project", "Finder.fit", "Finder.locate", "matching.nearest"),
                *("warp.thin_plate", "studies.run_study", "population.linear_model"),
            ):
                patch.setattr(f"mdlshape.{work}", lambda *_, **__: pytest.fail("the work began"))
            output = shell(text, 1)
        assert contents() == before
        return output

    return line


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def visible(folder):
    return {path.name for path in Path(folder).iterdir() if not path.name.startswith(".")}


def test_find_leaves_the_masks_that_were_traced(refusal):
    output = refusal("find finder.npz photos -o .")
    assert "no record that mdlshape find wrote" in output and output.count("masks/fish") == 6


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (f"{FIT} out", "out/scores.csv"),
        (f"{FIT} out", "out/model.specimens.npz"),
        (f"{FIT} out --format tps", "out/marks.tps"),
        (f"{FIT} out --scheduler nowhere", "out/parts/marks-00000.csv"),
        ("project fish.npz fish.csv -o out", "out/overview.png"),
        ("find finder.npz photos -o out", "out/scores.csv"),
        ("find finder.npz photos -o out", "out/masks/traced.png"),
        ("study all -o out", "out/femur-free-mode1/quantities.txt"),
        ("test fish.npz label -o out", "out/anova.csv"),
        (f"{TRAIN} new.npz", "new.npz"),
        (f"{TRAIN} new.npz", "new.specimens.npz"),
        ("match fish.csv -o near.csv", "near.csv"),
        ("match fish.csv -o near.csv --figure best.png", "best.png"),
        ("warp photos/fish0.png fish.csv -o w.png", "w.png"),
        ("warp photos/fish0.png fish.csv -o w.png --figure grid.svg", "grid.svg"),
    ],
)
def test_a_file_of_the_users_is_refused_before_the_work(refusal, line, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("mine")
    assert "--overwrite" in refusal(line)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("project fish.npz fish.csv -o out", "out/scores.csv"),
        ("find finder.npz photos -o out", "out/masks/fish1.png"),
        ("test fish.npz label --permutations 9 --figure-format svg", "analyses/*/anova.csv"),
        (f"{TRAIN} new.npz", "new.npz"),
        ("match fish.csv -o near.csv --figure best.svg", "near.csv"),
        ("warp photos/fish0.png fish.csv -o w.png", "w.png"),
    ],
)
def test_a_command_runs_again_until_a_result_is_edited(shell, refusal, line, name):
    shell(line)
    (name,) = Path().glob(name)
    Path(name).chmod(0o600)
    mode = Path(name).stat().st_mode
    shell(line)
    assert Path(name).stat().st_mode == mode
    Path(name).write_text("edited")
    assert "changed since" in refusal(line)
    shell(f"{line} --overwrite")
    assert Path(name).read_bytes() != b"edited"


def test_a_fitted_folder_through_its_life(shell, refusal):
    shell(f"{FIT} out --format tps")
    assert "Added to" in shell("test out label --permutations 9 --figure-format svg")
    assert "a result of mdlshape fit, not of mdlshape project" in refusal("project fish.npz fish.csv -o out")
    assert "a result of mdlshape fit" in refusal("find finder.npz photos -o out")
    assert "a result of mdlshape fit" in refusal(f"{TRAIN} out/model.npz")
    assert "overwrite an input" in refusal("fit out/m*s.tps -o out --overwrite")

    Path("out").rename("moved")
    Path("moved/notes.txt").write_text("mine")
    assert "run them again: 'test-label'" in shell(f"{FIT} moved --no-report")
    assert not visible("moved") & {"marks.tps", "sliders.csv", "report.html", "analyses"}
    assert {"notes.txt", "marks.csv"} < visible("moved")


def test_a_folder_that_lost_its_record_gets_one_message_and_keeps_no_stale_analysis(shell, refusal):
    shell(f"{FIT} out --format tps")
    shell(f"test out label {QUICK}")
    shutil.rmtree("out/.mdlshape")
    results = [path.relative_to("out").as_posix() for path in Path("out").rglob("*.*")]
    notes = [Path("out/analyses/notes.csv"), Path("out/analyses/test-label/notes.txt")]
    for note in notes:
        note.write_text("mine")
    message = refusal(f"{FIT} out")
    assert all(name in message for name in results) and "notes" not in message and "--overwrite" in message
    message = refusal(f"test out label {QUICK}")
    assert all(name in message for name in results if name.startswith("analyses"))

    assert "run them again: 'test-label'" in shell(f"{FIT} out --overwrite")
    assert sorted(Path("out/analyses").rglob("*.*")) == notes and "marks.tps" not in visible("out")
    assert "Added to" in shell(f"test out label {QUICK}")
    assert "run them again: 'test-label'" in shell(f"{FIT} out --no-report")
    assert sorted(Path("out/analyses").rglob("*.*")) == notes


def test_analyses_that_differ_get_folders_that_differ():
    start = " + ".join(f"measure{i}" for i in range(9))
    formulas = [f"{start} + sex", f"{start} + site", "a + b", "a - b", "a * b", "a + x + b", "a:b", "a / b"]
    formulas += ["(a + b) * c", "a + b * c", "log(a)", "log + a", "a ~ b", "a + on + b", "0-3,9", "0,3-9"]
    names = [folder_name(f"test {formula}") for formula in formulas]
    assert len(set(names)) == len(names) and max(map(len, names)) < 70
    assert folder_name("test log( size )+sex  * site") == "test-log-size-sex-x-site"


def test_another_model_in_a_folder_has_analyses_of_its_own(shell):
    shell(f"{FIT} out")
    shell(f"test out label {QUICK}")
    load("fish.npz").save("out/other.npz")
    before = contents()
    assert "Added to" not in shell(f"test out/other.npz label {QUICK}")
    assert before.items() < contents().items()
    shell(f"{FIT} out --no-report")
    assert [name[:20] for name in visible("out/analyses")] == ["test-label-other-npz"]


@pytest.mark.parametrize("place", ["", "-o elsewhere"])
def test_an_analysis_that_ends_after_a_refit_is_refused(shell, monkeypatch, place):
    def refit_meanwhile(*arguments, **options):
        monkeypatch.setattr(population, "linear_model", linear_model)
        shell(f"{FIT} out --no-report --n-marks 8")
        return linear_model(*arguments, **options)

    shell(f"{FIT} out --no-report")
    linear_model = population.linear_model
    monkeypatch.setattr(population, "linear_model", refit_meanwhile)
    assert "was refitted while" in shell(f"test out label {QUICK} {place}", 1)
    assert not list(Path().rglob("anova.csv"))


def test_a_read_only_folder_is_analysed_into_another(shell, refusal, monkeypatch):
    def unless_in_out(path, *arguments):  # Modes do not stop root.
        if Path(path).resolve().parent == Path("out").resolve():
            raise OSError(errno.EROFS, "Read-only file system")
        mkdir(path, *arguments)

    shell(f"{FIT} out")
    mkdir = os.mkdir
    monkeypatch.setattr(os, "mkdir", unless_in_out)
    assert "Read-only" in refusal(f"test out label {QUICK}")
    printed = shell(f"test out label {QUICK} -o elsewhere")
    assert "Note: the results are not in" in printed and "anova.csv" in visible("elsewhere")


def test_find_removes_the_pictures_of_images_that_it_no_longer_has(shell):
    shell("find finder.npz photos -o out --format tps")
    shell("find finder.npz photos/fish1.png -o out --no-overlays")
    assert (visible("out"), visible("out/masks")) == ({"marks.csv", "scores.csv", "masks"}, {"fish1.png"})


def test_records_are_not_read_as_input(shell):
    shell("match fish.csv -o masks/near.csv")
    Path("masks/near.csv").unlink()
    with collected_notices() as notices:
        assert len(read_outlines("masks")) == len(read_outlines("masks/**")) == 6
    assert Path("masks/.mdlshape").is_dir() and notices == []


@pytest.mark.parametrize("output", ["sets", "sets/out", "sets/a"])
@pytest.mark.parametrize(("source", "line"), [("masks", "fit --no-report"), ("photos", "find finder.npz")])
def test_results_among_the_inputs_are_not_read_on_a_rerun(shell, source, line, output):
    shutil.copytree(source, "sets/a")
    shell(f"{line} sets -o {output}")
    first = Path(output, "scores.csv").read_text()
    assert "results of an earlier run were not read" in shell(f"{line} sets -o {output}")
    assert Path(output, "scores.csv").read_text() == first


def test_results_are_read_when_they_are_all_that_was_asked_for(shell):
    shell("find finder.npz photos -o out")
    assert len(read_outlines("out/masks")) == len(read_outlines("o*/marks.csv")) == 6
    assert io.find_files("out/overlays", [".jpg"]) == sorted(Path("out/overlays").iterdir())
    assert io.find_files("out", [".jpg"]) == [Path("out/contact_sheet.jpg")]


def test_one_name_for_two_files_is_refused_and_a_failure_writes_neither(shell, refusal):
    assert "both name" in refusal("warp photos/fish0.png fish.csv -o w.png --figure photos/../w.png")
    assert "both name" in refusal("match fish.csv -o m.svg --figure m.svg")
    assert "format" in refusal("match fish.csv -o m.csv --figure m.doc")
    assert f"cannot write .{os.sep}w.doc:" in shell(
        "warp photos/fish0.png fish.csv -o w.doc --figure g.svg", 1
    )
    assert not Path("g.svg").exists()


@pytest.mark.parametrize(
    "line",
    [
        *(FIT, TRAIN, "project fish.npz fish.csv -o", "find finder.npz photos -o", "study all -o"),
        *("match fish.csv -o", "warp photos/fish0.png fish.csv -o", "test fish.npz label -o"),
    ],
)
@pytest.mark.parametrize("folder", ["", "absent/"])
def test_a_name_that_is_too_long_is_refused(refusal, line, folder):
    assert re.match("Error: .*x{300}", refusal(f"{line} {folder}{'x' * 300}.png"))


WRITERS = {
    "model.npz": lambda model, path: model.save(path),
    "finder2.npz": lambda model, path: Finder.from_model(model).save(path),
    "report.html": write_report,
    "figure.svg": lambda model, path: plot.save(Figure(), path),
    "marks.tps": lambda model, path: io.write_marks(path, model.correspondence_.marks),
    "table.csv": lambda model, path: io.write_csv(path, {"a": ["b"]}),
    "image.png": lambda model, path: write_image(path, np.eye(9)),
}
FOLDER_WRITERS = {
    "tables": lambda **options: io.write_tables(load("fish.npz"), "tables", **options),
    "found": lambda **options: load("finder.npz").locate("photos/fish0.png").write("found", **options),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_function_replaces_the_file_that_it_is_given_and_leaves_nothing_hidden(shell, monkeypatch, name):
    (home := Path("home").resolve()).mkdir()
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(home))
    (home / name).write_text("mine")
    WRITERS[name](load("fish.npz"), f"~/{name}")
    assert (home / name).read_bytes() != b"mine"
    assert not list(home.glob(".*")) and not Path("~").exists()


def test_a_copied_model_is_loaded_and_saved_in_place(shell):
    Path("copy").mkdir()
    for name in "fish.npz", "fish.specimens.npz":
        Path(shutil.copy(name, "copy")).chmod(0o444)
    load("copy/fish.npz").save("copy/fish.npz")
    assert load("copy/fish.npz").has_specimens and len(list(Path("copy").iterdir())) == 2


@pytest.mark.parametrize("folder", FOLDER_WRITERS)
def test_a_function_that_fills_a_folder_replaces_only_its_own_files_unless_told(shell, folder):
    for _ in range(2):
        FOLDER_WRITERS[folder]()
    (path := Path(folder, "scores.csv")).write_text("mine")
    with pytest.raises(InputError, match="changed since"):
        FOLDER_WRITERS[folder]()
    assert path.read_text() == "mine"
    FOLDER_WRITERS[folder](overwrite=True)
    assert path.read_text() != "mine"


def test_tables_supersede_those_of_their_kind_and_other_formats_add_to_them(shell):
    model = load("fish.npz")
    with collected_notices():
        io.write_tables(model, "out")
        io.write_tables(model, "out", "tps")
    assert {"marks.csv", "marks.tps"} < visible("out")
    with pytest.raises(InputError, match="a result of write_tables for a model"):
        io.write_tables(model.project(read_outlines("fish.csv")), "out")
    assert {path.name for path in io.write_tables(model, "out")} == visible("out")


def test_another_format_never_joins_the_tables_of_another_model(shell):
    first, second = (ShapeModel(n_marks=count).fit(read_outlines("fish.csv")) for count in (16, 32))
    io.write_tables(first, "out")
    first.save("first.npz")
    io.write_tables(load("first.npz"), "out", "xlsx")
    assert "marks.csv" in visible("out")
    io.write_tables(second, "out", "xlsx")
    assert visible("out") == {"scores.xlsx"}


def test_a_model_takes_the_place_of_both_files_of_the_earlier_one(shell):
    load(shutil.copy("fish.npz", "alone.npz")).save("fish.npz")
    assert not Path("fish.specimens.npz").exists()


def in_new_process(line, **options):
    command = [sys.executable, "-m", "mdlshape", *line.split()]
    return subprocess.run(command, stderr=subprocess.PIPE, encoding="cp1252", **options)


def test_letters_that_the_console_lacks_are_escaped(shell):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = in_new_process(
        "warp photos/fish0.png fish.csv -o é魚.png", stdout=subprocess.PIPE, env=environment
    )
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("Wrote é\\u9b5a.png")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is full")
@pytest.mark.parametrize("line", ["--help", "match fish.csv"])
def test_a_full_standard_output_gives_one_line(shell, line):
    with Path("/dev/full").open("w") as full:
        done = in_new_process(line, stdout=full)
    assert done.returncode == 1
    assert done.stderr == "Error: cannot write to standard output: No space left on device\n"
