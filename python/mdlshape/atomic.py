"""Writing that never leaves half a file behind and never overwrites an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def output_folder(folder: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` once the block has ended without an error."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".unfinished-") as scratch:
            yield Path(scratch)
            written = [path for path in Path(scratch).rglob("*") if path.is_file()]
            moves = {path: folder / path.relative_to(scratch) for path in written}
            _check_targets(moves.values(), inputs)
            for path, target in moves.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None


@contextmanager
def output_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` once the block has ended without an error."""
    path = Path(path)
    with output_folder(path.parent, inputs) as scratch:
        yield scratch / path.name


def _check_targets(targets: Iterable[Path], inputs: Iterable[PathLike]) -> None:
    existing = {_identity(target): target for target in targets if target.exists()}
    for target in existing.values():
        if target.is_dir():
            raise InputError(f"cannot write {target}: it is a folder")
    for source in map(Path, inputs if existing else ()):
        if source.exists() and _identity(source) in existing:
            raise InputError(
                f"writing {existing[_identity(source)]} would overwrite an input; choose another place"
            )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
