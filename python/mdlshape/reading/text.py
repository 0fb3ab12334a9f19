"""Decoding a text file."""

from pathlib import Path

from ..errors import InputError, notify
from .options import option

# A file of numbers has too few letters to tell one code page from another, so only the commonest is offered.
_USUAL = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]


def encoding_of(data: bytes) -> str:
    """Return the encoding of a file, from all of its bytes or the first of them."""
    if data.isascii() and b"\0" not in data:
        return "utf-8"
    import chardet

    name = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_USUAL)["encoding"]
    if name is None:
        raise InputError("it is not text, nor has it the ending of another format that can be read")
    if name == "Windows-1252":
        notify(f"text was read as Western European; if names look wrong, give {option('encoding')}")
    return name.replace("ascii", "utf-8")


def read_text(path: Path, encoding: str | None) -> str:
    """Return a file's text, with every line ending in a line feed."""
    encoding = encoding or encoding_of(path.read_bytes())
    try:
        return path.read_text(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"it is not text in {encoding}; give the right {option('encoding')}") from None
