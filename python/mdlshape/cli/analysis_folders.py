"""The folders in DIR/analyses: what they are called, and which of their files are results."""

import os
import re
from pathlib import Path
from zlib import crc32

from .._support.record import records_in

ANALYSES = "analyses"
METHODS = "methods.txt"
"""Every analysis writes this file, by which its folder is known."""

_RESULT_ENDINGS = (".csv", ".svg", ".pdf", ".png", ".tif", ".npz", ".nwk")
_MOST_LETTERS = 60  # Windows allows 260 in a whole path.
_SPOKEN = {"*": "x", ":": "by", "/": "over", "~": "on"}
_TERM = rf"(?:log\(\w+\)|(?!(?:log|{'|'.join(_SPOKEN.values())})\b)\w+)"
_PLAIN = re.compile(rf"{_TERM}(?:[ +,*:/~]{_TERM})*")


def folder_name(analysis: str) -> str:
    """Return a name for the folder of an analysis, such as "test log(size) + sex", that no other one gets.

    It is the analysis in words. A checksum follows if they leave something out, such as a minus or brackets.
    """
    text = re.sub(r" ?([^\w ]) ?", r"\1", " ".join(analysis.split()))
    words = "-".join(_SPOKEN.get(token, token) for token in re.findall(r"\w+|[*:/~]", text))
    if _PLAIN.fullmatch(text) and len(words) <= _MOST_LETTERS:
        return words
    return f"{words[:_MOST_LETTERS].rstrip('-')}-{crc32(os.fsencode(text)):08x}"


def analyses_in(folder: Path) -> list[str]:
    """Return the names of the analyses in a fitted folder."""
    return sorted(path.parent.name for path in folder.glob(f"{ANALYSES}/*/{METHODS}"))


def unrecorded_analyses(folder: Path) -> list[str]:
    """Return the files of the analyses in a fitted folder that have lost their record."""
    return [file for name in analyses_in(folder) for file in unrecorded_files(folder, f"{ANALYSES}/{name}/")]


def unrecorded_files(folder: Path, place: str) -> list[str]:
    """Return the tables, figures and methods of the analysis at `place`, if it is on no record.

    That happens when a folder is copied without its hidden files. Other files, such as notes, are not listed.
    """
    methods = place + METHODS
    if not (folder / methods).is_file() or any(methods in record for record in records_in(folder)):
        return []
    paths = (folder / place).glob("**/*" if place else "*")
    results = [path.relative_to(folder).as_posix() for path in paths if path.suffix in _RESULT_ENDINGS]
    return sorted([methods, *results])
