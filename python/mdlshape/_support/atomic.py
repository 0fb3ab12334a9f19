"""Writing that never leaves half a file behind and never overwrites an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError

PathLike = str | os.PathLike[str]

UNFINISHED = ".unfinished-"
"""How the names of scratch folders begin. What is left in one is never taken for output."""


@contextmanager
def output_folder(
    folder: PathLike, inputs: Iterable[PathLike] = (), superseded: Iterable[str] = ()
) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` once the block has ended without an error.

    The files and subfolders of `folder` that are named in `superseded` are removed as they do.
    """
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=UNFINISHED, ignore_cleanup_errors=True) as scratch:
            (new := Path(scratch, "new")).mkdir()
            yield new
            old = [folder / name for name in superseded if (folder / name).exists()]
            moves = dict(_moves(new, folder, old))
            _check_targets(moves, old, inputs)
            for number, path in enumerate(old):
                path.replace(Path(scratch, str(number)))
            for path, target in moves.items():
                path.replace(target)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None


@contextmanager
def output_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` once the block has ended without an error."""
    path = Path(path)
    with output_folder(path.parent, inputs) as scratch:
        yield scratch / path.name


def _moves(new: Path, folder: Path, old: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Yield what is to move where. A subfolder moves in one step, unless it has to join another."""
    for path in new.iterdir():
        target = folder / path.name
        if path.is_dir() and target.is_dir() and target not in old:
            yield from _moves(path, target, old)
        elif not path.name.startswith(UNFINISHED):
            yield path, target


def _check_targets(moves: dict[Path, Path], old: list[Path], inputs: Iterable[PathLike]) -> None:
    for path, target in moves.items():
        if target.exists() and target.is_dir() != path.is_dir():
            raise InputError(f"cannot write {target}: it is a {'folder' if target.is_dir() else 'file'}")
    lost = [*moves.values(), *old, *(path for folder in old for path in folder.rglob("*"))]
    existing = {_identity(target): target for target in lost if target.exists()}
    for source in map(Path, inputs if existing else ()):
        if source.exists() and _identity(source) in existing:
            raise InputError(
                f"writing {existing[_identity(source)]} would overwrite an input; choose another place"
            )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
