"""The file format of saved models and finders: an .npz of plain arrays with a JSON header, and no pickle.

What is known of single specimens goes into a second such file beside it, so that the first can be shared.
"""

import hashlib
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, notify
from . import limits
from .atomic import PathLike, output_file, system_errors, user_path

FORMAT_VERSION = 3

Contents = dict[str, Any]
"""A tree of dicts and lists whose leaves are arrays, or anything that JSON holds."""


class Archive(NamedTuple):
    """What a file holds, its format version, and what the file of its specimens holds if that is there."""

    kind: str
    contents: Contents
    specimens: Contents | None = None
    version: int = FORMAT_VERSION


def specimens_path(path: PathLike) -> Path:
    """Return where the specimens of a model or a finder are kept: model.specimens.npz beside model.npz."""
    return Path(path).parent / f"{Path(path).stem}.specimens{Path(path).suffix}"


def write_archive(path: PathLike, archive: Archive, inputs: Iterable[PathLike] = ()) -> None:
    """Save an archive under exactly this path, and any specimens beside it. Neither appears half written."""
    path, members, inputs = user_path(path), _members(archive.contents), list(inputs)
    digest = hashlib.sha256(b"".join(array.tobytes() for array in members.values())).hexdigest()
    beside = specimens_path(path)
    files: dict[Path, Any] = {path: members | {"kind": archive.kind}}
    if archive.specimens is not None:
        if os.path.lexists(beside) and not _holds_specimens(beside):
            raise InputError(f"{beside} is in the way: it is no file of specimens; move or delete it")
        files[beside] = _members(archive.specimens) | {"kind": "specimens"}
    with ExitStack() as unfinished:
        for target, arrays in files.items():
            with unfinished.enter_context(output_file(target, inputs)).open("wb") as file:
                np.savez(file, **arrays, format_version=archive.version, digest=digest)
    if archive.specimens is None and _holds_specimens(beside):  # They are those of the replaced model.
        with system_errors(beside):
            beside.unlink()


def _holds_specimens(path: Path) -> bool:
    with suppress(InputError), _loading(path), np.load(path, allow_pickle=False) as file:
        return str(file["kind"]) == "specimens"
    return False


@contextmanager
def read_archive(path: PathLike) -> Iterator[Archive]:
    """Yield what a file holds. Errors that damage causes, in the block too, become `InputError`."""
    path = user_path(path)
    with _loading(path):
        archive, digest = _read(path)
        if archive.kind == "specimens":
            raise InputError("it holds only the specimens of a model; load the model's own file beside it")
    if archive.version > 1 and (beside := specimens_path(path)).exists():
        advice = f". Without {beside.name} beside it, the {archive.kind} loads with no specimens"
        with _loading(beside, advice):
            specimens, owner = _read(beside)
        if owner == digest and specimens.kind == "specimens":
            with _loading(f"{path} with {beside.name}"):
                yield archive._replace(specimens=specimens.contents)
            return
        notify(f"{beside} does not hold this {archive.kind}'s specimens, so {path} was loaded without any")
    with _loading(path):
        yield archive


@contextmanager
def _loading(path: PathLike, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile and NumPy raise errors of many types at a damaged file
        raise InputError(f"cannot load {Path(path)}: {_cause(error)}{advice}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "it is damaged, or too large for the memory"
    return "it is damaged, or was not saved by mdlshape"


def _read(path: PathLike) -> tuple[Archive, str]:
    with zipfile.ZipFile(path) as packed:
        size = sum(member.file_size for member in packed.infolist())
    limits.at_most(limits.UNPACKED_BYTES, size, "bytes when unpacked", "it")
    with np.load(path, allow_pickle=False) as file:
        if (version := int(file["format_version"])) > FORMAT_VERSION:
            raise InputError(f"it has format version {version}, which needs a newer mdlshape")
        contents = json.loads(file["header"].tobytes())
        for name in file:
            if "/" in name:
                *keys, last = name.split("/")[1:]
                tree = contents
                for key in keys:
                    tree = tree[int(key) if isinstance(tree, list) else key]
                tree[int(last) if isinstance(tree, list) else last] = file[name]
        return Archive(str(file["kind"]), contents, None, version), str(file.get("digest"))


def _members(contents: Contents) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    header = json.dumps(_without_arrays(contents, "arrays", arrays), default=np.generic.item)
    return arrays | {"header": np.frombuffer(header.encode(), np.uint8)}


def _without_arrays(tree: Any, name: str, arrays: dict[str, Any]) -> Any:
    """Return the tree with None for its arrays, which go into `arrays` under their paths."""
    if isinstance(tree, np.ndarray):
        arrays[name] = tree
        return None
    if isinstance(tree, Mapping):
        return {key: _without_arrays(value, f"{name}/{key}", arrays) for key, value in tree.items()}
    if isinstance(tree, list) and any(isinstance(item, Mapping | np.ndarray) for item in tree[:1]):
        return [_without_arrays(item, f"{name}/{i}", arrays) for i, item in enumerate(tree)]
    return tree
