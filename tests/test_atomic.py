"""What a run may replace, in the one place that decides it."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlshape import InputError
from mdlshape._support import file_system, output_folder
from mdlshape._support.atomic import output_file
from mdlshape._support.file_system import UNFINISHED
from mdlshape._support.output_folder import OutputFolder
from mdlshape._support.record import RECORDS

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and links")


def write(folder, *names, text="new"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run(folder, *names, text="new", writer="fit", inputs=(), **options):
    with OutputFolder(folder, writer, **options).writing(inputs) as scratch:
        write(scratch, *names, text=text)


def check_folder(folder, writer, names, inputs=(), **options):
    OutputFolder(folder, writer, **options).check(names, inputs)


def save(path, text="new", inputs=()):
    with output_file(path, inputs) as scratch:
        scratch.write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and RECORDS not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def assert_refused(folder, names, cause, writer="fit", inputs=(), **options):
    """Both ahead of the work and after it, with nothing changed."""
    before = contents(folder)
    with pytest.raises(InputError, match=cause):
        check_folder(folder, writer, names, inputs, **options)
    with pytest.raises(InputError, match=cause):
        run(folder, *names, writer=writer, inputs=inputs, **options)
    assert contents(folder) == before


def test_a_rerun_replaces_its_results_and_removes_those_that_it_no_longer_writes(tmp_path):
    run(tmp_path, "a", "stale", "kept/old", "emptied/deep/old", "deleted", text="old")
    write(tmp_path, "notes", "kept/notes", text="mine")
    (tmp_path / "deleted").unlink()
    run(tmp_path, "a", "kept/new", "deleted", f"{UNFINISHED}worker/half")
    assert contents(tmp_path) == {"notes": "mine", "kept/notes": "mine"} | dict.fromkeys(
        ["a", "kept/new", "deleted"], "new"
    )
    assert not (tmp_path / "emptied").exists()


@pytest.mark.parametrize("text", ["mine", ""])
def test_a_file_that_is_on_no_record_stays(tmp_path, text):
    write(tmp_path, "b", text=text)
    assert_refused(tmp_path, ["a", "b"], r"no record that fit wrote these: b\..*--overwrite")


def test_results_do_not_join_a_subfolder_of_the_users(tmp_path):
    write(tmp_path, "masks/traced", "overlays/.DS_Store")
    with pytest.raises(InputError, match=r"mixed with other files in: masks/\. "):
        check_folder(tmp_path, "find", ["masks/", "overlays/"])
    check_folder(tmp_path, "find", ["masks/"], overwrite=True)


def test_another_writers_results_stay(tmp_path):
    run(tmp_path, "a", "b")
    assert_refused(tmp_path, ["a"], "a result of fit, not of project", "project")
    run(tmp_path, "c", writer="project")
    run(tmp_path, "a")
    assert set(contents(tmp_path)) == {"a", "c"}


@pytest.mark.parametrize("names", [["a", "b"], ["a"]])
def test_an_edited_result_stays_even_if_its_size_and_time_do(tmp_path, names):
    run(tmp_path, "a", "b", text="old")
    status = (tmp_path / "b").stat()
    write(tmp_path, "b", text="odd")
    os.utime(tmp_path / "b", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_refused(tmp_path, names, "changed since fit wrote them: b")


def test_a_result_that_is_edited_during_the_work_stays(tmp_path):
    run(tmp_path, "a", text="old")
    with pytest.raises(InputError, match="changed since"), OutputFolder(tmp_path, "fit").writing() as scratch:
        write(scratch, "a")
        write(tmp_path, "a", text="mine")
    assert contents(tmp_path) == {"a": "mine"}


@pytest.mark.parametrize("source", ["a", "sub/stale", "sub/../a"])
def test_an_earlier_result_that_is_an_input_stays(tmp_path, source):
    run(tmp_path, "a", "sub/stale", text="old")
    assert_refused(tmp_path, ["a"], "overwrite an input", inputs=[tmp_path / source], overwrite=True)


def test_a_folder_or_a_file_in_the_way_stays(tmp_path):
    write(tmp_path, "a/mine", "b")
    assert_refused(tmp_path, ["a"], "a folder or a device: a", overwrite=True)
    assert_refused(tmp_path, ["b/c"], "not folders: b", overwrite=True)


def test_a_confined_run_adds_to_the_results_and_the_next_whole_one_supersedes_all(tmp_path):
    run(tmp_path, "model", "report", text="old")
    run(tmp_path, "x/1", "x/2", only=["x/"])
    run(tmp_path, "y/1", only=["y/"])
    write(tmp_path, "y/1", text="mine")
    run(tmp_path, "x/1", "report", only=["x/", "report"])
    assert contents(tmp_path) == {"model": "old", "report": "new", "x/1": "new", "y/1": "mine"}
    (tmp_path / "y/1").unlink()
    run(tmp_path, "model")
    assert contents(tmp_path) == {"model": "new"}


def test_a_confined_run_on_another_subject_supersedes_all(tmp_path):
    run(tmp_path, "a", subject="fish")
    run(tmp_path, "b", only=["b"], subject="fish")
    assert set(contents(tmp_path)) == {"a", "b"}
    run(tmp_path, "c", only=["c"], subject="leaves")
    assert set(contents(tmp_path)) == {"c"}


def test_an_error_names_the_place_that_the_user_chose(tmp_path):
    with pytest.raises(InputError) as caught, OutputFolder(tmp_path, "fit").writing() as scratch:
        raise InputError(f"{scratch / 'a'} is too long")
    assert str(caught.value) == f"{tmp_path / 'a'} is too long"


def test_a_copy_of_a_folder_is_its_own(tmp_path):
    run(tmp_path / "one", "a", "sub/b", text="old")
    shutil.copytree(tmp_path / "one", tmp_path / "two", copy_function=shutil.copyfile)
    run(tmp_path / "two", "a")
    assert contents(tmp_path) == {"one/a": "old", "one/sub/b": "old", "two/a": "new"}


@pytest.mark.parametrize("text", ["", "[]", '{"writer": "fit", "files": 3}', '{"files": {"a": 1}}', "\x00"])
def test_a_damaged_record_vouches_for_nothing(tmp_path, text):
    run(tmp_path, "a", text="old")
    next((tmp_path / RECORDS).iterdir()).write_text(text)
    assert_refused(tmp_path, ["a"], "no record")


@pytest.mark.parametrize("absolute", [False, True])
def test_a_record_does_not_reach_outside_its_folder(tmp_path, absolute):
    run(tmp_path / "out", "sub/a")
    write(tmp_path, "a")
    path = next((tmp_path / "out" / RECORDS).iterdir())
    path.write_text(path.read_text().replace("sub/", f"{tmp_path.as_posix()}/" if absolute else "../"))
    run(tmp_path / "out", "b")
    assert (tmp_path / "a").exists()


@posix
def test_links_stay_and_linked_folders_are_written_through(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "disk").mkdir()
    (out := tmp_path / "out").symlink_to("real")
    (out / "sub").symlink_to(tmp_path / "disk")
    run(out, "a", "sub/old")
    run(tmp_path / "real", "a", "sub/b")
    assert contents(tmp_path / "disk") == {"b": "new"} and (out / "sub").is_symlink()
    (out / "a").symlink_to((out / "a").rename(tmp_path / "moved"))
    assert_refused(out, ["a"], "is a link")
    (tmp_path / "moved").unlink()
    assert_refused(out, ["a"], "is a link")


@posix
def test_what_was_made_private_stays_so(tmp_path):
    run(out := tmp_path / "out", "a", "b", "sub/secret-1", text="old")
    save(out / "lone", "old")
    modes = {out: 0o750, out / "a": 0o600, out / "b": 0o440, out / "sub": 0o700, out / "lone": 0o640}
    for path, mode in modes.items():
        os.utime(path, (0, 0))
        path.chmod(mode)
    run(out, "a", "b", "sub/secret-2")
    save(out / "lone")
    assert {path: path.stat().st_mode & 0o777 for path in modes} == modes
    assert set(contents(out).values()) == {"new"} and (out / "a").stat().st_mtime > 0
    assert not any("secret" in path.name + path.read_text() for path in (out / RECORDS).iterdir())


@posix
def test_unfinished_files_are_private(tmp_path):
    with OutputFolder(tmp_path, "fit").writing() as scratch:
        assert scratch.parent.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid(), reason="only root gives files away")
def test_a_result_keeps_its_owner_and_group(tmp_path):
    save(tmp_path / "a", "old")
    os.chown(tmp_path / "a", 1234, 5678)
    save(tmp_path / "a")
    assert ((tmp_path / "a").stat().st_uid, (tmp_path / "a").stat().st_gid) == (1234, 5678)


def test_a_lone_result_is_there_throughout_its_replacement(tmp_path, monkeypatch):
    run(tmp_path, "a", text="old")
    seen, move = set(), output_folder.move
    monkeypatch.setattr(
        output_folder, "move", lambda *paths: move(*paths) or seen.add((tmp_path / "a").read_text())
    )
    run(tmp_path, "a")
    assert seen == {"old", "new"}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), PermissionError(13, "It is open elsewhere")])
@pytest.mark.parametrize("step", range(6))
def test_a_failure_while_files_move_leaves_the_earlier_ones(tmp_path, monkeypatch, step, error):
    run(tmp_path, "a", "b", "sub/c", text="old")
    before, steps, move = contents(tmp_path), iter(range(99)), output_folder.move

    def failing(source, target):
        if RECORDS not in target.parts and next(steps) == step:
            raise error
        move(source, target)

    monkeypatch.setattr(output_folder, "move", failing)
    with pytest.raises((KeyboardInterrupt, InputError)):
        run(tmp_path, "a", "d", "sub/c")
    assert contents(tmp_path) == before
    run(tmp_path, "a")
    assert contents(tmp_path) == {"a": "new"}


@pytest.mark.parametrize("step", [0, 1, 2, 4, 5])
def test_a_rerun_clears_up_after_a_crash(tmp_path, step):
    run(tmp_path, "a", "b", text="old")
    program = f"""
import os
from mdlshape._support import output_folder
steps, move = iter(range(9)), output_folder.move
output_folder.move = lambda *paths: os._exit(9) if next(steps) == {step} else move(*paths)
with output_folder.OutputFolder({str(tmp_path)!r}, "fit").writing() as scratch:
    for name in "ac":
        (scratch / name).write_text("crashed")
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert len({path.read_text() for path in tmp_path.glob("?")}) == 1
    run(tmp_path, "b")
    assert contents(tmp_path) == {"b": "new"}


def test_runs_at_once_take_turns(tmp_path):
    def count(number):
        with OutputFolder(tmp_path, "fit", only=["count", f"{number}/"]).writing() as scratch:
            write(scratch, "count", f"{number}/own", text=(tmp_path / "count").read_text() + "1")
        save(tmp_path / f"lone{number % 3}", str(number))

    run(tmp_path, "count", text="")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(count, range(18)))
    assert (tmp_path / "count").read_text() == "1" * 18
    run(tmp_path, "count")
    assert set(contents(tmp_path)) == {"count", "lone0", "lone1", "lone2"}


def test_without_a_lock_a_run_leaves_the_unfinished_files_of_another(tmp_path, monkeypatch):
    monkeypatch.setattr(output_folder, "locked", lambda folder: nullcontext(False))
    with OutputFolder(tmp_path, "fit").writing() as scratch:
        write(scratch, "a")
        run(tmp_path, "b", writer="find")
    assert set(contents(tmp_path)) == {"a", "b"}


@posix
def test_a_process_that_was_forked_during_a_run_does_not_keep_the_lock(tmp_path, monkeypatch):
    import fcntl

    shared = []
    with monkeypatch.context() as patch:
        patch.setattr(os, "close", shared.append)  # The handle stays open, as it would in the child.
        with file_system.locked(tmp_path):
            pass
    fcntl.flock(other := os.open(tmp_path, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert len(shared) == 1
    for handle in (other, *shared):
        os.close(handle)


@pytest.fixture
def held(monkeypatch):
    """Files that cannot be moved, as on Windows while they are open, each for so many attempts."""
    attempts, replace = {}, Path.replace

    def unless_held(source, target):
        for path in {source, target} & attempts.keys():
            attempts[path] -= 1
            if attempts[path] >= 0:
                error = PermissionError(errno.EACCES, "The file is being used by another process")
                error.winerror = 32
                raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_held)
    monkeypatch.setattr(Path, "rename", unless_held)
    monkeypatch.setattr(file_system, "WINDOWS", True)
    monkeypatch.setattr(file_system, "_PAUSE", 0)
    return attempts


def test_a_result_that_is_open_on_windows_is_named_before_the_work(tmp_path, held):
    run(tmp_path, "a", "b", text="old")
    if sys.platform != "win32":
        held[tmp_path / "b"] = 999
    with (tmp_path / "b").open():
        assert_refused(tmp_path, ["a"], "open in a program: b")


def test_a_virus_scanner_is_waited_for(tmp_path, held):
    with output_file(tmp_path / "a") as scratch:
        scratch.write_text("new")
        held[scratch] = 5
    assert contents(tmp_path) == {"a": "new"}


def test_a_subfolder_may_be_on_another_disk(tmp_path, monkeypatch):
    def within_one_disk(source, target):
        if ("sub" in Path(source).parts[-2:]) != ("sub" in Path(target).parts[-2:]):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    run(tmp_path, "a", "sub/old")
    replace = os.replace
    monkeypatch.setattr(os, "replace", within_one_disk)
    monkeypatch.setattr(os, "rename", within_one_disk)
    run(tmp_path, "a", "sub/b")
    assert set(contents(tmp_path)) == {"a", "sub/b"}


def test_a_read_only_result_leaves_no_scratch_behind(tmp_path):
    run(tmp_path, "a", "b", text="old")
    (tmp_path / "a").chmod(0o444)
    run(tmp_path, "a", "b")
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b", RECORDS}


def test_inputs_are_told_from_results_on_a_disk_that_numbers_no_files(tmp_path, monkeypatch):
    run(tmp_path, "a", text="old")
    write(tmp_path, "input")
    stat = Path.stat
    monkeypatch.setattr(
        Path, "stat", lambda path, **how: os.stat_result(((found := stat(path, **how))[0], 0, *found[2:]))
    )
    check_folder(tmp_path, "fit", ["a"], [tmp_path / "input"])
    assert_refused(tmp_path, ["a"], "overwrite an input", inputs=[tmp_path / "a"])


def test_one_refusal_lists_all_that_is_in_the_way_and_overwrite_goes_on(tmp_path):
    run(tmp_path, "edited", "stale", "ours", text="old")
    run(tmp_path, "found", writer="find")
    mine = [f"mine{i:02}" for i in range(30)]
    write(tmp_path, "edited", "stale", "outdated", "notes", *mine, text="mine")
    names = ["edited", "ours", "found", *mine]
    lists = rf"them: edited, stale\..*of find, not of fit: found\..*these: {', '.join(mine)}, outdated\."
    assert_refused(tmp_path, names, lists, outdated=["outdated"])
    run(tmp_path, *names, outdated=["outdated"], overwrite=True)
    run(tmp_path, *names)
    assert contents(tmp_path) == dict.fromkeys(names, "new") | {"notes": "mine"}


def test_a_spared_result_stays_on_record(tmp_path):
    run(tmp_path, "a", "b", text="old")
    run(tmp_path, "a", spared=["b"], inputs=[tmp_path / "b"])
    assert contents(tmp_path) == {"a": "new", "b": "old"}
    run(tmp_path, "a")
    assert contents(tmp_path) == {"a": "new"}


def test_an_empty_file_only_reserves_a_name_that_the_user_chose(tmp_path):
    write(tmp_path, "a", text="")
    run(tmp_path, "a", only=["a"], chosen=True)
    assert contents(tmp_path) == {"a": "new"}


@posix
def test_whoever_may_write_to_a_folder_may_keep_a_record_there(tmp_path):
    tmp_path.chmod(0o1777)
    run(tmp_path, "a")
    assert (tmp_path / RECORDS).stat().st_mode & 0o1777 == 0o777


def test_a_named_file_is_replaced_whole_and_leaves_nothing_else(tmp_path):
    write(tmp_path, "a", text="mine")
    with pytest.raises(KeyboardInterrupt), output_file(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="overwrite an input"):
        save(tmp_path / "a", inputs=[tmp_path / ".." / tmp_path.name / "a"])
    with pytest.raises(InputError, match="it is a folder"):
        save(tmp_path)
    assert contents(tmp_path) == {"a": "mine"}
    save(tmp_path / "a")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


@posix
def test_a_named_link_or_pipe_is_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to("real")
    save(link)
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        heard = pool.submit(pipe.read_text)
        save(pipe)
    assert link.is_symlink() and pipe.is_fifo()
    assert (tmp_path / "real").read_text() == heard.result() == "new"


@pytest.mark.parametrize("place", ["x" * 300, "absent/" + "x" * 300, "file/below", "."])
def test_a_place_that_cannot_be_written_is_refused_ahead_and_without_a_trace(tmp_path, monkeypatch, place):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "file")
    with pytest.raises(InputError, match=r"cannot write|will not write"):
        check_folder(place, "fit", ["file"])
    assert list(Path().iterdir()) == [Path("file")]


def test_names_that_the_disk_confuses_are_refused_ahead(tmp_path, monkeypatch):
    mkdir = os.mkdir
    monkeypatch.setattr(
        os, "mkdir", lambda path, *mode: mkdir(Path(path).with_name(Path(path).name.lower()), *mode)
    )
    check_folder(tmp_path, "find", ["masks/", "masks/a.png", "masks/b.png"])
    with pytest.raises(InputError, match=r"a\.png: .* ignores case"):
        check_folder(tmp_path, "find", ["masks/A.png", "masks/b.png", "masks/a.png"])
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "win32", reason="other systems allow these names")
@pytest.mark.parametrize("name", ["nul", "a:b.png", "what?/a.png"])
def test_names_that_windows_forbids_are_refused_ahead(tmp_path, name):
    with pytest.raises(InputError, match=r"cannot write|will not write"):
        check_folder(tmp_path, "find", ["the longest of the names", name])
    assert not any(tmp_path.iterdir())


NAMES = st.sampled_from(["a", "b", "sub/a", "sub/b"])


@given(st.lists(st.tuples(st.sampled_from(["fit", "find", "user"]), st.sets(NAMES, min_size=1)), max_size=12))
def test_no_run_touches_what_another_wrote_last(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("shared")
    for number, (who, names) in enumerate(steps):
        expected, text = contents(folder), f"{who} {number}"
        if who == "user":
            write(folder, *names, text=text)
            continue
        try:
            run(folder, *names, text=text, writer=who)
        except InputError:
            assert contents(folder) == expected
        else:
            others = {name: old for name, old in expected.items() if not old.startswith(who)}
            assert contents(folder) == dict.fromkeys(names, text) | others
