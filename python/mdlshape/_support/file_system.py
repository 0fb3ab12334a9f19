"""The steps of safe writing that Windows and other systems take differently."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

Result = TypeVar("Result")

UNFINISHED = ".mdlshape-unfinished-"
"""How the names of scratch folders begin. What is written in one is neither checked nor recorded."""

WINDOWS = sys.platform == "win32"
_LOCK = ".mdlshape-lock"
_OPEN_ELSEWHERE = 32  # ERROR_SHARING_VIOLATION
_ACCESS_LIST = 4  # DACL_SECURITY_INFORMATION
_PAUSE, _PAUSES = 0.05, 40


@contextmanager
def scratch_folder(parent: Path, prefix: str = UNFINISHED) -> Iterator[Path]:
    """Yield a new folder that only the user can enter, or on Windows whoever can enter the parent.

    There a file keeps the permissions of the folder where it was made, so results from one of `tempfile`'s
    would be closed to the user's colleagues.
    """
    (scratch := parent / f"{prefix}{os.urandom(4).hex()}").mkdir(0o777 if WINDOWS else 0o700)
    try:
        yield scratch
    finally:
        remove_folder(scratch)


def is_scratch(path: Path) -> bool:
    """Return whether a path lies in a scratch folder, whose owner moves the files into place."""
    return any(part.startswith(UNFINISHED) for part in path.parts)


def remove_folder(folder: Path) -> None:
    """Remove as much of a folder as the system allows."""
    for path in folder.rglob("*") if WINDOWS else ():
        with suppress(OSError):
            path.chmod(0o777)  # Windows deletes no read-only file.
    shutil.rmtree(folder, ignore_errors=True)


def move(source: Path, target: Path) -> None:
    """Move a file over any other, in one step if both are on one disk."""
    try:
        _patiently(lambda: source.replace(target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        shutil.move(source, target)  # A subfolder may be a link to another disk.


def is_held_open(path: Path) -> bool:
    """Return whether a program keeps a file from being moved, as Excel does on Windows."""
    try:
        if WINDOWS:
            _patiently(lambda: path.rename(path))
    except OSError as error:
        return getattr(error, "winerror", None) == _OPEN_ELSEWHERE
    return False


def copy_permissions(old: Path, new: Path) -> None:
    """Where the system lets us: some disks have no permissions, and only root gives files away."""
    status = old.stat()
    if sys.platform == "win32":
        from ctypes import byref, c_ulong, create_string_buffer, windll

        rights, api = create_string_buffer(2**17), windll.advapi32
        if api.GetFileSecurityW(str(old), _ACCESS_LIST, rights, len(rights), byref(c_ulong())):
            api.SetFileSecurityW(str(new), _ACCESS_LIST, rights)
    else:
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, *owner)
    with suppress(OSError):
        shutil.copystat(old, new)  # with any access control list on Linux
        os.utime(new)


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Wait for other runs, and yield whether the system could lock the folder. A crash releases it."""
    with ExitStack() as held:
        alone = False
        with suppress(OSError):
            if sys.platform == "win32":
                held.callback(_release, _claim(folder / _LOCK))
            else:
                import fcntl

                held.callback(os.close, handle := os.open(folder, os.O_RDONLY))
                fcntl.flock(handle, fcntl.LOCK_EX)
                held.callback(fcntl.flock, handle, fcntl.LOCK_UN)  # since a forked process shares the handle
            alone = True
        yield alone


def _claim(lock: Path) -> IO[bytes]:
    """Windows locks no folder, but it deletes no open file. So a lock file that can be deleted is free."""

    def attempt() -> IO[bytes] | None:
        try:
            lock.unlink(missing_ok=True)
            return lock.open("xb")
        except OSError as error:
            if isinstance(error, FileExistsError) or getattr(error, "winerror", None) == _OPEN_ELSEWHERE:
                return None
            raise

    while not (file := _patiently(attempt)):
        time.sleep(_PAUSE)
    return file


def _release(lock: IO[bytes]) -> None:
    lock.close()
    with suppress(OSError):  # The next run has it already.
        Path(lock.name).unlink()


def _patiently(step: Callable[[], Result]) -> Result:
    """On Windows a virus scanner or an indexer holds each new file for a moment."""
    for _ in range(_PAUSES if WINDOWS else 0):
        with suppress(PermissionError):
            return step()
        time.sleep(_PAUSE)
    return step()
