"""All writing: whole or not at all, and over nothing but the same writer's own unchanged results.

A writer is a command or a function. A command and the function that does its job go by the same name.
"""

import os
import platform
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from ..errors import InputError
from .record import PathLike as PathLike
from .record import Record, digest_of

UNFINISHED = ".mdlshape-unfinished-"
"""How the names of scratch folders begin. What is written in one is neither checked nor recorded."""


def check_folder(
    folder: PathLike,
    writer: str,
    names: Collection[str],
    inputs: Iterable[PathLike] = (),
    only: list[str] | None = None,
) -> None:
    """Refuse now what `output_folder` would refuse after the work. `names` are files, or end in "/"."""
    _check_ahead(Record(Path(folder), writer, only), names, inputs)


def check_file(
    path: PathLike, writer: str, inputs: Iterable[PathLike] = (), beside: Iterable[str] = ()
) -> None:
    """Refuse now what `output_file` would refuse after the work."""
    names = [Path(path).name, *beside]
    _check_ahead(Record(Path(path).parent, writer, names, lone=True), names, inputs)


@contextmanager
def output_folder(
    folder: PathLike,
    writer: str,
    inputs: Iterable[PathLike] = (),
    only: list[str] | None = None,
    subject: str = "",
) -> Iterator[Path]:
    """Yield an empty folder, whose files take the place of the writer's earlier ones if the block succeeds.

    With `only`, they add to those, and supersede just these files and subfolders ("name/"), unless the
    `subject` has changed. Other runs wait to write until the block has ended, so it may read a result and
    write it anew.
    """
    folder = Path(folder)
    with _writing_to(folder):
        if _is_scratch(folder):
            yield folder
            return
        # Locks may not reach other machines, so only this one's leftovers are known to be of dead runs.
        prefix = f"{UNFINISHED}{crc32(platform.node().encode()):08x}-"
        with _locked(folder) as alone:
            for leftover in folder.glob(f"{prefix}*") if alone else ():
                shutil.rmtree(leftover, ignore_errors=True)
            with _scratch(folder, prefix) as new:
                yield new
                _commit(new, Record(folder, writer, only, subject=subject), inputs)


@contextmanager
def output_file(
    path: PathLike, writer: str, inputs: Iterable[PathLike] = (), beside: Iterable[str] = ()
) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` if the block succeeds. Files `beside` it go with it."""
    path = Path(path)
    with _writing_to(path.parent, path):
        if _is_scratch(path):
            yield path
            return
        with _scratch(path.parent, UNFINISHED) as new:
            if path.name in ("", ".."):
                raise InputError(f"cannot write {path}: it is a folder")
            yield new / path.name
            with _locked(path.parent):
                _commit(new, Record(path.parent, writer, [path.name, *beside], lone=True), inputs)


def _is_scratch(path: Path) -> bool:
    return any(part.startswith(UNFINISHED) for part in path.parts)


def _check_ahead(record: Record, names: Collection[str], inputs: Iterable[PathLike]) -> None:
    if _is_scratch(record.folder):
        return
    with _system_errors(record.folder / next(iter(names)) if record.lone else record.folder):
        record.check(names, inputs)
        # Only the file system knows what it allows, so the longest path is tried where it leaves no trace.
        folder = Path(os.path.realpath(record.folder))
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        with TemporaryDirectory(dir=existing, prefix=UNFINISHED) as trial:
            Path(trial, folder.relative_to(existing), max(names, key=len)).mkdir(parents=True)


@contextmanager
def _system_errors(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write to {place}: {error.strerror or error}") from None


@contextmanager
def _writing_to(folder: Path, file: Path | None = None) -> Iterator[None]:
    with _system_errors(file or folder):
        folder.mkdir(parents=True, exist_ok=True)
        yield


@contextmanager
def _scratch(folder: Path, prefix: str) -> Iterator[Path]:
    """Yield an empty folder within one that only the user can enter. Errors name the files' true place."""
    with TemporaryDirectory(dir=folder, prefix=prefix, ignore_cleanup_errors=True) as scratch:
        (new := Path(scratch, "new")).mkdir()
        try:
            yield new
        except InputError as error:
            error.args = (str(error).replace(str(new), str(folder)),)
            raise


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Wait for other runs, and yield whether the system could lock the folder. A crash releases it."""
    with ExitStack() as held:
        alone = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                held.callback(os.close, handle := os.open(folder, os.O_RDONLY))
                fcntl.flock(handle, fcntl.LOCK_EX)
                held.callback(fcntl.flock, handle, fcntl.LOCK_UN)  # since a forked process shares the handle
                alone = True
        yield alone


def _commit(new: Path, record: Record, inputs: Iterable[PathLike]) -> None:
    """Move the new files into place. After an error all is as it was, and after a crash all is on record."""
    folder, aside = record.folder, new.parent
    found = (path.relative_to(new) for path in sorted(new.rglob("*")) if path.is_file())
    digests = {path.as_posix(): digest_of(new / path) for path in found if not _is_scratch(path)}
    earlier = record.check(digests, inputs)
    for name in digests:
        if (folder / name).exists():
            _copy_permissions(folder / name, new / name)

    def put_on_record(gone: list[str] | None) -> None:
        record.path.parent.mkdir(exist_ok=True)
        (aside / "record").write_text(record.text(digests, gone), "ascii")
        (aside / "record").replace(record.path)

    put_on_record(None)
    # One file replaces another in one step. Of several, all the old go first, so that the two never mix.
    old = earlier if len({*earlier, *digests}) > 1 else []
    moves = [(folder / name, aside / str(number)) for number, name in enumerate(old)]
    _move_all([*moves, *((new / name, folder / name) for name in digests)])
    put_on_record(earlier)
    for place in sorted({place for name in old for place in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # It is not empty.
            (folder / place).rmdir()


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)  # A subfolder may be a link to another disk.
    except BaseException:
        for source, target in reversed(begun if len(moves) > 1 else []):
            if not source.exists():
                shutil.move(target, source)
        raise


def _copy_permissions(old: Path, new: Path) -> None:
    """Where the system lets us: some disks have no permissions, and only root gives files away."""
    status = old.stat()
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if sys.platform != "win32" else ():
        with suppress(OSError):
            os.chown(new, *owner)
    with suppress(OSError):
        shutil.copystat(old, new)  # with any access control list
        os.utime(new)
