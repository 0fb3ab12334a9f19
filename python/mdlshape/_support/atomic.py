"""Writing one named file, whole or not at all. `output_folder.py` has the rule for whole folders."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from .file_system import copy_permissions, is_scratch, move, scratch_folder

PathLike = str | os.PathLike[str]


def user_path(path: PathLike) -> Path:
    """Return a path with any ~ at its start read as the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser refuses a name such as ~old.csv)


@contextmanager
def output_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a path to write to, whose file takes the place of `path` in one step if the block succeeds.

    A link is written through, and a file keeps its permissions. None of `inputs` is replaced.
    """
    path = user_path(path)
    if is_scratch(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        yield path
        return
    check_file(path, inputs)
    with system_errors(path):
        if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
            yield path
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as scratch, named_as(scratch, path.parent):
            yield (new := scratch / path.name)
            if target.exists():
                copy_permissions(target, new)
            move(new, target)


def check_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse now a folder or an input, as `output_file` would after the work."""
    path = user_path(path)
    with system_errors(path):
        if path.is_dir():
            raise InputError(f"cannot write to {path}: it is a folder")
    if inputs_among([path], inputs):
        raise InputError(f"writing {path} would overwrite an input; choose another place")


def inputs_among(paths: Iterable[Path], inputs: Iterable[PathLike]) -> set[Path]:
    """Return the paths that lead to one of the inputs, under whatever name."""
    existing = {path: identity for path in paths if (identity := _identity(path))}
    read = {_identity(user_path(path)) for path in inputs} if existing else set()
    return {path for path, identity in existing.items() if identity in read}


@contextmanager
def system_errors(place: Path) -> Iterator[None]:
    """Turn the block's `OSError` into an `InputError` that names the place."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write to {place}: {error.strerror or error}") from None


@contextmanager
def named_as(scratch: Path, folder: Path) -> Iterator[None]:
    """Make the block's errors name the folder that the user chose, in place of a scratch folder."""
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace(str(scratch), str(folder)),)
        raise


def _identity(path: Path) -> tuple[int, int | Path] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino or path.resolve()  # Some network disks number no files.
    return None
