"""Filling a folder: with all the files or none, and over nothing but the writer's own unchanged results."""

import os
import platform
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname
from zlib import crc32

from ..errors import InputError
from .atomic import PathLike, inputs_among, named_as, system_errors, user_path
from .file_system import (
    UNFINISHED,
    copy_permissions,
    is_held_open,
    is_scratch,
    locked,
    move,
    remove_folder,
    scratch_folder,
)
from .record import OutputRecord, digest_of, record_of, records_in


@dataclass
class OutputFolder:
    """One run's use of a folder. Its files take the place of all that the writer wrote there before.

    Files go by their paths within the folder, such as "masks/a.png", and subfolders end in "/".

    Attributes:
        writer: The command or function, as messages name it. A command and its function have one name.
        overwrite: Whether to replace other files too. Inputs are never replaced.
        only: The files and subfolders to which the run is confined, or None.
        subject: A digest of what the files tell of. Earlier files of another subject all go, despite `only`.
        spared: Earlier results that the run neither writes nor removes.
        outdated: Files that are on no record, but must not outlast this run.
        chosen: Whether the user chose the files' names. Then an empty file only reserves its name.
    """

    path: Path
    writer: str
    overwrite: bool = False
    only: Collection[str] | None = None
    subject: str = ""
    spared: Collection[str] = ()
    outdated: Collection[str] = ()
    chosen: bool = False

    def __post_init__(self) -> None:
        self.path = user_path(self.path)

    def check(self, names: Collection[str], inputs: Iterable[PathLike] = ()) -> None:
        """Refuse now what `writing` would refuse after the work, and subfolders that hold others' files."""
        if is_scratch(self.path):
            return
        with system_errors(self.path):
            self.check_nothing_is_lost(names, inputs)
            # Only the file system knows what it allows, so each path is tried where it leaves no trace.
            folder = Path(os.path.realpath(self.path))
            existing = next(path for path in (folder, *folder.parents) if path.exists())
            with scratch_folder(existing) as trial:
                (place := trial / folder.relative_to(existing)).mkdir(parents=True, exist_ok=True)
                for name in sorted(set(names)):
                    with system_errors(self.path / name):
                        try:
                            (place / name).mkdir(parents=True)
                        except FileExistsError:
                            raise OSError(
                                "this disk takes it for another result, as it ignores case"
                            ) from None

    @contextmanager
    def writing(self, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
        """Yield an empty folder, whose files are moved into place if the block succeeds.

        Other runs wait to write until the block has ended, so it may read a result and write it anew.
        """
        with system_errors(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            if is_scratch(self.path):  # The run that owns the scratch folder does the rest.
                yield self.path
                return
            # Locks may not reach other machines, so only this one's leftovers are known to be of dead runs.
            prefix = f"{UNFINISHED}{crc32(platform.node().encode()):08x}-"
            with locked(self.path) as alone:
                for leftover in self.path.glob(f"{prefix}*") if alone else ():
                    remove_folder(leftover)
                with scratch_folder(self.path, prefix) as scratch, named_as(scratch / "new", self.path):
                    (new := scratch / "new").mkdir()
                    yield new
                    self._commit(new, inputs)

    def _superseded(self, record: OutputRecord) -> list[str]:
        """Return the earlier files that this run replaces or removes."""
        names = [name for name in record.names() if name not in self.spared]
        if self.only is not None and self.subject == record.subject:
            subfolders = tuple(place for place in self.only if place.endswith("/"))
            names = [name for name in names if name in self.only or name.startswith(subfolders)]
        return [*names, *(name for name in self.outdated if os.path.lexists(self.path / name))]

    def check_nothing_is_lost(self, names: Collection[str], inputs: Iterable[PathLike]) -> None:
        """Raise one error that lists all that is in the way of these files and subfolders."""
        record = record_of(self.path, self.writer)
        files = [name for name in names if not name.endswith("/") and os.path.lexists(self.path / name)]
        touched = sorted({*files, *self._superseded(record)})
        read = inputs_among([self.path / name for name in touched], inputs)
        fixed = {name: why for name in touched if (why := _immovable(self.path / name, read))}
        for place in sorted({dirname(name) for name in names} - {""}):
            if os.path.lexists(self.path / place) and not (self.path / place).is_dir():
                fixed[place] = "These are not folders"
        others = {} if self.overwrite else self._others(record, [n for n in touched if n not in fixed], names)
        if not (fixed or others):
            return
        by_cause: dict[str, list[str]] = {}
        for name, cause in (fixed | others).items():
            by_cause.setdefault(cause, []).append(name)
        lists = " ".join(f"{cause}: {', '.join(those)}." for cause, those in by_cause.items())
        advice = "Choose another place, or move what is in the way"
        if not fixed:
            advice += ". Or give --overwrite (overwrite=True), to let the new results take its place"
        raise InputError(f"will not write to {self.path}, where files would be lost. {lists} {advice}")

    def _others(self, record: OutputRecord, touched: list[str], names: Collection[str]) -> dict[str, str]:
        """Return why each file is not the writer's to replace, and each subfolder not its to fill."""
        lost = [name for name in touched if not record.is_unchanged(name)]
        if self.chosen:  # Programs reserve a name with an empty file, as mktemp does.
            lost = [name for name in lost if (self.path / name).stat().st_size]
        records = records_in(self.path) if lost else []
        causes = {}
        for name in lost:
            if owner := next((other.writer for other in records if other.is_unchanged(name)), None):
                causes[name] = f"Each is a result of {owner}, not of {self.writer}"
            elif name in record:
                causes[name] = f"These have been changed since {self.writer} wrote them"
            else:
                causes[name] = f"There is no record that {self.writer} wrote these"
        for place in (name for name in names if name.endswith("/")):
            is_new = not any(name.startswith(place) for name in touched)
            if is_new and any((self.path / place).glob("[!.]*")):
                causes[place] = "The results would be mixed with other files in"
        return causes

    def _commit(self, new: Path, inputs: Iterable[PathLike]) -> None:
        """Move the files into place. After an error all is as it was, and after a crash all is on record."""
        record, aside = record_of(self.path, self.writer), new.parent
        found = (path.relative_to(new) for path in sorted(new.rglob("*")) if path.is_file())
        digests = {path.as_posix(): digest_of(new / path) for path in found if not is_scratch(path)}
        self.check_nothing_is_lost(digests, inputs)
        replaced = [name for name in digests if (self.path / name).exists()]
        for name in replaced:
            copy_permissions(self.path / name, new / name)
        recorded, old = record.names(), sorted({*self._superseded(record), *replaced})

        _save_record(record.path, record.text(recorded, digests, ""), aside)
        moves = [(new / name, self.path / name) for name in digests]
        # One file replaces another in one step. Of several, all the old go first, so that the two never mix.
        if len({*old, *digests}) > 1:
            moves = [(self.path / name, aside / str(number)) for number, name in enumerate(old)] + moves
        _move_all(moves)
        _save_record(record.path, record.text({*recorded} - {*old}, digests, self.subject), aside)
        for place in sorted({place for name in old for place in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):  # It is not empty.
                (self.path / place).rmdir()


def _immovable(path: Path, inputs: set[Path]) -> str | None:
    """Return why no run may replace a file, if none may."""
    if path in inputs:
        return "It would overwrite an input"
    if path.is_symlink() or not path.is_file():
        return "Each is a link, a folder or a device"
    return "Each is open in a program" if is_held_open(path) else None


def _save_record(path: Path, text: str, scratch: Path) -> None:
    if not path.parent.exists():
        path.parent.mkdir()
        with suppress(OSError):  # Whoever may write results in a shared folder must be able to record them.
            path.parent.chmod(stat.S_IMODE(path.parents[1].stat().st_mode) & ~stat.S_ISVTX)
    (scratch / "record").write_text(text, "ascii")
    move(scratch / "record", path)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            target.parent.mkdir(parents=True, exist_ok=True)
            move(source, target)
    except BaseException:
        for source, target in reversed(begun if len(moves) > 1 else []):
            if not source.exists():
                move(target, source)
        raise
