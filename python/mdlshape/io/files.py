"""Finding the files that a user means, and naming them in errors."""

import glob
import os
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import limits
from ..atomic import PathLike
from ..errors import InputError

# Hidden files, Excel's lock files, and the notes that come with data.
_NOT_DATA = re.compile(r"\.|~\$|(readme|licen[sc]e)\b", re.IGNORECASE)


def find_files(inputs: PathLike | Iterable[PathLike], suffixes: Collection[str]) -> list[Path]:
    """Expand files, folders and glob patterns to a list of files, each once.

    Inputs keep their order, and the files of each are sorted with `2.png` before `10.png`. A folder gives
    its files that end in one of `suffixes` (lower case, with the dot) or, if it has none, those of its
    subfolders. Hidden files are passed over. An input that gives no file is an error.
    """
    found: dict[str, Path] = {}
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        with reading(given):
            for path in _expand(Path(given).expanduser(), suffixes):
                found.setdefault(os.path.realpath(path), path)
    if not found:
        raise InputError("no input was given")
    return list(found.values())


@contextmanager
def reading(path: PathLike, kind: str | None = None) -> Iterator[None]:
    """Put the file's name before any `InputError` in the block, and turn the system's errors into one.

    Give `kind` around a format's library: they raise errors of any type at a damaged file.
    """
    try:
        yield
    except InputError as error:
        text = str(error)
        raise InputError(text if text.startswith(f"{path}: ") else f"{path}: {text}") from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror.lower()}") from None
        if kind is None:
            raise
        raise InputError(f"{path}: it is damaged, or is not {kind} ({error})") from error


def check_unpacked_size(path: PathLike) -> None:
    """Refuse a zip file that would unpack to more than the limit."""
    with zipfile.ZipFile(path) as packed:
        size = sum(member.file_size for member in packed.infolist())
    limits.at_most(limits.UNPACKED_BYTES, size, "bytes when unpacked", "it")


def natural_order(text: object) -> list[str | int]:
    """A sort key under which runs of digits count as numbers."""
    pieces = re.split(r"([0-9]{1,18})", str(text))
    return [int(piece) if i % 2 else piece.casefold() for i, piece in enumerate(pieces)]


def _expand(path: Path, suffixes: Collection[str]) -> list[Path]:
    if path.is_dir():
        files = _in_folder(path, suffixes)
        if not files:
            raise InputError(f"the folder has no file that ends in {', '.join(sorted(suffixes))}")
        return files
    if path.exists():
        return [path]
    matches = _sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (it may be absolute)
    files = [match for match in matches if match.is_file()]
    known = [file for file in files if file.suffix.lower() in suffixes]
    files = (
        known
        or [file for match in matches if match.is_dir() for file in _in_folder(match, suffixes)]
        or files
    )
    if not files:
        raise InputError(
            "no file matches" if re.search(r"[*?]", str(path)) else "there is no such file or folder"
        )
    return files


def _in_folder(folder: Path, suffixes: Collection[str]) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        visible = (Path(parent, name) for name in names if not _NOT_DATA.match(name))
        files += [path for path in visible if path.suffix.lower() in suffixes]
        if files and Path(parent) == folder:
            break
    return _sorted(files)


def _sorted(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (natural_order(path), path))
