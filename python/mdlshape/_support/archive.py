"""The file format of saved models and finders: an .npz of plain arrays with a JSON header, and no pickle."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from . import limits
from .atomic import PathLike, output_file

FORMAT_VERSION = 1

Contents = dict[str, Any]
"""A tree of dicts whose leaves are arrays, or anything that JSON holds."""


def write_archive(path: PathLike, kind: str, contents: Contents, inputs: Iterable[PathLike] = ()) -> None:
    """Save the contents under exactly this path, atomically. `kind` says what they are."""
    arrays: dict[str, Any] = {}
    header = json.dumps(_without_arrays(contents, "arrays", arrays), default=np.generic.item)
    arrays |= {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "header": np.frombuffer(header.encode(), np.uint8),
    }
    with output_file(path, inputs) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


@contextmanager
def read_archive(path: PathLike) -> Iterator[tuple[str, Contents]]:
    """Yield a file's kind and contents. Errors that damage causes, in the block too, become `InputError`."""
    try:
        with zipfile.ZipFile(path) as packed:
            size = sum(member.file_size for member in packed.infolist())
        limits.at_most(limits.UNPACKED_BYTES, size, "bytes when unpacked", "it")
        with np.load(path, allow_pickle=False) as file:
            if (version := int(file["format_version"])) > FORMAT_VERSION:
                raise InputError(f"it has format version {version}, which needs a newer mdlshape")
            kind, contents = str(file["kind"]), json.loads(file["header"].tobytes())
            for key in file:
                if "/" in key:
                    _insert(contents, key.split("/")[1:], file[key])
        yield kind, contents
    except InputError as error:
        raise InputError(f"cannot load {Path(path)}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot load {Path(path)}: {error.strerror or error}") from None
    except MemoryError:
        raise InputError(f"cannot load {Path(path)}: it is damaged, or too large for the memory") from None
    except Exception as error:  # zipfile and NumPy raise errors of many types at a damaged file
        raise InputError(f"cannot load {Path(path)}: it is damaged, or was not saved by mdlshape") from error


def _without_arrays(tree: Mapping[str, Any], prefix: str, arrays: dict[str, Any]) -> Contents:
    rest = {}
    for key, value in tree.items():
        if isinstance(value, np.ndarray):
            arrays[f"{prefix}/{key}"] = value
        elif isinstance(value, Mapping):
            rest[key] = _without_arrays(value, f"{prefix}/{key}", arrays)
        else:
            rest[key] = value
    return rest


def _insert(tree: Contents, keys: list[str], array: NDArray[Any]) -> None:
    for key in keys[:-1]:
        tree = tree[key]
    tree[keys[-1]] = array
