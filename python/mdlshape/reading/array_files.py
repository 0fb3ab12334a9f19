"""NumPy and Matlab files. Nothing in them is ever unpickled."""

import atexit
import math
import multiprocessing
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .._support import limits
from ..errors import InputError
from .arrays import array_outlines, variable_outlines
from .files import extra_library, opened_zip, reading
from .options import Options
from .records import Record

_HDF5_VERSION = 2  # which Matlab calls 7.3


def read(path: Path, options: Options) -> list[Record]:
    """Read a .npy, .npz or .mat file."""
    suffix = path.suffix.lower()
    with reading(path, "a Matlab file" if suffix == ".mat" else "a NumPy file of plain arrays"):
        contents = _matlab(path) if suffix == ".mat" else _numpy(path)
    with np.errstate(all="ignore"):
        if isinstance(contents, dict):
            return variable_outlines(contents, path.stem, options)
        return array_outlines(contents, path.stem, options)


def _numpy(path: Path) -> Any:
    if path.suffix.lower() == ".npy":
        # Mapping the file checks its header's claim of size before anything is allocated.
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    with opened_zip(path), np.load(path, allow_pickle=False) as file:
        if "format_version" in file and "header" in file:
            raise InputError("it is a saved model, not outlines; mdlshape.load reads it")
        return dict(file)


def _matlab(path: Path) -> dict[str, Any]:
    """Load in a second process, where one may be started: SciPy's reader crashes on some damaged files."""
    from joblib.externals.loky import BrokenProcessPool

    if multiprocessing.current_process().daemon:
        return _load_matlab(path)
    try:
        return _loader().submit(_load_matlab, path.absolute()).result()
    except BrokenProcessPool:
        _loader.cache_clear()
        raise InputError("it is damaged, or too large for the memory") from None


@cache
def _loader() -> Any:
    """One process serves all the files of a folder, and ends when it has been idle for a while."""
    from joblib.externals.loky import ProcessPoolExecutor

    loader = ProcessPoolExecutor(1, timeout=10, env={"PYTHONFAULTHANDLER": ""})
    atexit.register(loader.shutdown)
    return loader


def _load_matlab(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import matfile_version

    # The libraries warn of Matlab objects, which hold no outlines.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"pymatreader|scipy\.io\.matlab")
    major_version, _ = matfile_version(str(path))
    if major_version == _HDF5_VERSION:
        return _load_hdf5(path)
    _check_size([8 * math.prod(shape) for _, shape, _ in whosmat(path)])
    variables = loadmat(path, simplify_cells=True)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _load_hdf5(path: Path) -> dict[str, Any]:
    h5py, pymatreader = extra_library("h5py", "matlab"), extra_library("pymatreader", "matlab")
    sizes = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    _check_size(sizes)
    return pymatreader.read_mat(path)


def _check_size(sizes: list[int]) -> None:
    limits.at_most(limits.UNPACKED_BYTES, sum(sizes), "bytes when unpacked", "it")
