"""Finding the files that a user means, and naming them in errors."""

import glob
import os
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from .._support import limits
from .._support.atomic import PathLike, user_path
from .._support.record import RECORDS, results_in
from ..errors import InputError, listed, notify
from .constants import DLIB_ENDING, EXPORTS, READERS

_NOTES = re.compile(
    r"(read_?me|licen[sc]e)(\.[\w.]*)?\.txt|classes\.txt|corrections( ?\(\d+\))?\.csv"
    r"|machinelabels(-iter\d+)?\.csv",  # DeepLabCut's guesses, which lie beside the user's labels
    re.IGNORECASE,
)


def find_files(
    inputs: PathLike | Iterable[PathLike], suffixes: Collection[str], besides: Collection[Path] = ()
) -> list[Path]:
    """Expand files, folders and glob patterns to a list of files, each once.

    Inputs keep their order, and the files of each are sorted with `2.png` before `10.png`. A folder gives
    its files that end in one of `suffixes` (lower case, with the dot) or, if it has none, those of its
    subfolders. A notice names the folders that this leaves out, and the files of formats that nothing here
    reads. Hidden files are passed over. So are, in a folder, the resolved paths `besides` and an earlier
    run's results among other files. An input that gives no file is an error.
    """
    found: dict[str, Path] = {}
    passed: list[Path] = []
    foreign: list[Path] = []

    def wanted(path: Path) -> bool:
        ending = ending_of(path)
        if any(path.name == other.name and path.resolve() == other for other in besides):
            return False
        if (ending not in suffixes and ending not in READERS) or _NOTES.fullmatch(path.name):
            foreign.append(path)
            return False
        return ending in suffixes

    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        with reading(given):
            files, folders = _expand(user_path(given), wanted)
            for path in () if files else foreign:
                refuse_foreign(path)
            if not files:
                raise InputError(f"the folder has no file that ends in {', '.join(sorted(suffixes))}")
        passed += folders
        for path in files:
            found.setdefault(os.path.realpath(path), path)
    if not found:
        raise InputError("no input was given")
    if others := [path for path in dict.fromkeys(foreign) if os.path.realpath(path) not in found]:
        notify(f"files of other kinds were not read: {listed(_sorted(others), 3)}")
    unread = [f for f in passed if any(os.path.realpath(path) not in found for path in _below(f, wanted))]
    if unread:
        notify(f"folders beside the files were left out; to read them, give them as inputs: {listed(unread)}")
    return list(found.values())


def ending_of(path: Path) -> str:
    """Return the ending that tells a file's format, in lower case."""
    name = path.name.lower()
    if _is_bare_dicom(path):
        return ".dcm"
    if name.endswith(".xml") and _is_dlib(path):
        return DLIB_ENDING
    return ".nii.gz" if name.endswith(".nii.gz") else name[name.rfind(".") :] if "." in name else ""


def stem_of(path: Path) -> str:
    """Return a file's name without its ending, which may have two parts."""
    if _is_bare_dicom(path):
        return path.name
    return path.stem[:-4] if path.name.lower().endswith((".nii.gz", ".mrk.json")) else path.stem


def _is_bare_dicom(path: Path) -> bool:
    """Scanners give their files no ending, or name them by dotted numbers. DICOMDIR only lists the others."""
    with suppress(OSError):
        if not path.suffix.strip(".0123456789") and path.name.upper() != "DICOMDIR" and path.is_file():
            with path.open("rb") as file:
                return file.read(132)[128:] == b"DICM"
    return False


def _is_dlib(path: Path) -> bool:
    """Many programs write XML. Dropping the zero bytes lets UTF-16 be searched too."""
    with suppress(OSError), path.open("rb") as file:
        top = file.read(1 << 16).replace(b"\0", b"")
        return b"<dataset" in top and b"<images" in top
    return False


def is_hidden(name: str) -> bool:
    """Whether a file is one that systems and programs keep for themselves, and do not show."""
    return name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini")


def refuse_foreign(path: Path) -> None:
    """Refuse a file of a known format that cannot be read, and say how to get one that can."""
    ending = ending_of(path)
    for endings, advice in EXPORTS.items():
        if ending in endings.split():
            raise InputError(f"{ending} files cannot be read; {advice}")


def extra_library(module: str, extra: str) -> Any:
    """Return a module that few users need, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        name = module.partition(".")[0]
        raise InputError(f"this needs {name}: pip install 'mdlshape[{extra}]'") from None


@contextmanager
def reading(path: PathLike, kind: str | None = None) -> Iterator[None]:
    """Put the file's name before any `InputError` in the block, and turn the system's errors into one.

    Give `kind` around a format's library: they raise errors of any type at a damaged file.
    """
    try:
        yield
    except InputError as error:
        if not str(error).startswith(f"{path}: "):
            error.args = (f"{path}: {error}",)
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror.lower()}") from None
        if kind is None:
            raise
        raise InputError(f"{path}: it is damaged, or is not {kind} ({error})") from error


@contextmanager
def opened_zip(path: PathLike) -> Iterator[zipfile.ZipFile]:
    """Open a zip file, unless it would unpack to more than the limit."""
    with zipfile.ZipFile(path) as packed:
        size = sum(member.file_size for member in packed.infolist())
        limits.at_most(limits.UNPACKED_BYTES, size, "bytes when unpacked", "it")
        yield packed


def natural_order(text: object) -> list[str | int]:
    """A sort key under which runs of digits count as numbers."""
    pieces = re.split(r"([0-9]{1,18})", str(text))
    return [int(piece) if i % 2 else piece.casefold() for i, piece in enumerate(pieces)]


def _expand(path: Path, wanted: Callable[[Path], bool]) -> tuple[list[Path], list[Path]]:
    """Return an input's files, and the folders beside them that were not looked into."""
    if path.is_dir():
        return _in_folder(path, wanted)
    if path.exists():
        return [path], []
    matches = _sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (it may be absolute)
    files, folders = [m for m in matches if m.is_file()], [m for m in matches if m.is_dir()]
    if known := list(filter(wanted, files)):
        return known, folders
    inside = [_in_folder(folder, wanted) for folder in folders]
    files = [file for some, _ in inside for file in some] or files
    if not files:
        raise InputError(
            "no file matches" if re.search(r"[*?]", str(path)) else "there is no such file or folder"
        )
    return files, [folder for _, passed in inside for folder in passed]


def _in_folder(folder: Path, wanted: Callable[[Path], bool]) -> tuple[list[Path], list[Path]]:
    results: set[Path] = set()
    walk = _walk(folder, lambda path: path not in results and wanted(path), results)
    folders, files = next(walk, ([], []))
    if not files:
        folders, files = [], [file for _, some in walk for file in some]
    if results and not files:
        levels = [some for _, some in _walk(folder, wanted)]
        files = levels[0] or [file for some in levels for file in some]
    elif results:
        notify(f"the results of an earlier run were not read: {listed(_sorted(results), 3)}")
    return _sorted(files), _sorted(folders)


def _below(folder: Path, wanted: Callable[[Path], bool]) -> Iterator[Path]:
    return (file for _, files in _walk(folder, wanted) for file in files)


def _walk(
    folder: Path, wanted: Callable[[Path], bool], results: set[Path] | None = None
) -> Iterator[tuple[list[Path], list[Path]]]:
    """Yield the visible subfolders and wanted files of a folder, and then of each folder below it.

    `results` gains those that are on a folder's record, before its files are looked at.
    """
    for parent, folders, names in os.walk(folder):
        if results is not None and RECORDS in folders:
            results |= results_in(Path(parent))
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        visible = (Path(parent, name) for name in names if not is_hidden(name))
        yield [Path(parent, name) for name in folders], list(filter(wanted, visible))


def _sorted(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (natural_order(path), path))
