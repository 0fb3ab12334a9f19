"""Text from a file."""

from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from ..errors import InputError, notify
from .options import option

# A file of numbers has too few letters to tell one code page from another, so only the commonest is tried.
_USUAL = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def decoded(path: Path, encoding: str | None) -> CharsetMatch:
    """Return a file's contents: `str` of the result is the text, and `.encoding` how it was stored."""
    match = from_bytes(path.read_bytes(), cp_isolation=[encoding] if encoding else _USUAL, threshold=1).best()
    if match is None:
        raise InputError(f"it is not text in {encoding or 'a usual encoding'}; give {option('encoding')}")
    if match.encoding == "cp1252" and not encoding:
        notify(f"text was read as Western European; if names look wrong, give {option('encoding')}")
    return match
