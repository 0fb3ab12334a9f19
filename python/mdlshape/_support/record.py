"""The record in an output folder of who wrote which files."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname

RECORDS = ".mdlshape"
"""The hidden folder of records, with one for each writer."""

# The writers whose folders may lie among their inputs. Analyses are fit's: they hold for one model.
FIT, PROJECT, FIND = "mdlshape fit", "mdlshape project", "mdlshape find"


@dataclass(frozen=True)
class OutputRecord:
    """What one writer has put in a folder. Files go by their paths within it, such as "masks/a.png".

    Attributes:
        writer: The command or function, as messages name it.
        digests: For the `_key` of each file, those of the contents that the writer may have left in it.
        subject: A digest of what the files tell of, or "".
    """

    folder: Path
    writer: str
    digests: dict[str, list[str]]
    subject: str = ""

    @property
    def path(self) -> Path:
        """Where the record is kept."""
        return self.folder / RECORDS / _hashed(self.writer)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.digests

    def names(self) -> list[str]:
        """Return the recorded files that are still there."""
        places = {dirname(key) for key in self.digests}
        paths = (path for place in places for path in (self.folder / place).glob("*"))
        return sorted(name for path in paths if (name := path.relative_to(self.folder).as_posix()) in self)

    def is_unchanged(self, name: str) -> bool:
        """Return whether a file is there as the writer left it."""
        known, path = self.digests.get(_key(name)), self.folder / name
        return bool(known and path.is_file() and not path.is_symlink() and digest_of(path) in known)

    def text(self, names: Iterable[str], new: dict[str, str], subject: str) -> str:
        """Return a record with what this one says of some `names`, and with `new` digests by name besides."""
        files = {_key(name): self.digests[_key(name)] for name in names}
        for name, digest in new.items():
            files[_key(name)] = [digest, *files.get(_key(name), [])]
        record = {"writer": self.writer, "subject": subject, "files": files}
        return json.dumps(record, indent=1, sort_keys=True)


def record_of(folder: Path, writer: str) -> OutputRecord:
    """Return a writer's record. One that is missing or damaged vouches for nothing."""
    empty = OutputRecord(folder, writer, {})
    return _read(empty.path) or empty


def records_in(folder: Path) -> list[OutputRecord]:
    """Return the records of all who have written to a folder."""
    return [record for path in sorted((folder / RECORDS).glob("*")) if (record := _read(path))]


def results_in(folder: Path) -> set[Path]:
    """Return the files that fit, project or find wrote to a folder, and that have not changed since."""
    records = (record_of(folder, writer) for writer in (FIT, PROJECT, FIND))
    return {folder / name for record in records for name in record.names() if record.is_unchanged(name)}


def digest_of(path: Path) -> str:
    """Return the digest of a file's contents, which outlasts copying as its times do not."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _key(name: str) -> str:
    """Files are often named after specimens, which the record of a private file must not give away."""
    place, slash, own = name.rpartition("/")
    return place + slash + _hashed(own)


def _hashed(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:20]


def _read(path: Path) -> OutputRecord | None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        record = json.loads(path.read_bytes())
        inside = (key for key in record["files"] if not Path(key).anchor and ".." not in Path(key).parts)
        digests = {key: list(record["files"][key]) for key in inside}
        return OutputRecord(path.parents[1], str(record["writer"]), digests, record.get("subject", ""))
    return None
