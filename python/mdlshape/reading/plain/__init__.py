"""The formats of plain text that are no tables. Their first lines tell them apart, whatever their ending."""

import re
from pathlib import Path

from ..options import Options

_SHARE = r"(?:-?0(?:\.\d+)?|1(?:\.0\d*)?|[\d.]+e-\d+|(?:2|-1)(?:\.0+)?)"  # or a keypoint's visibility
# Each module has outlines(text, path, options).
_BEGINNINGS = re.compile(
    r"\s*(?:(?P<tps>lm3?\s*=)"
    r"|(?P<pts>(?:version\s*:.*\s+)?n_points\s*:)"
    r"|(?P<stereomorph><shapes\b)"
    rf"|(?P<yolo>(?=.*\.)\d+(?:[ \t]+{_SHARE}){{4,}}+[ \t]*$))",
    re.IGNORECASE | re.MULTILINE,
)
_BOX = re.compile(r"\s*\d+(?:[ \t]+[01]\.\d+){4}\s")


def format_of(text: str, path: Path, options: Options) -> str | None:
    """Return the module that reads a file which begins with this text, or None for a table."""
    if (suffix := path.suffix.lower()) in (".tps", ".nts", ".dta"):
        return "tps" if suffix == ".tps" else "nts"
    name = match.lastgroup if (match := _BEGINNINGS.match(text)) else None
    # In their own folder, YOLO's labels may also have keypoints beyond the image, or the numbers of tracks.
    if name is None and _BOX.match(text) and "labels" in path.absolute().parts[-3:-1]:
        name = "yolo"
    as_table = suffix != ".txt" or options.layout or options.xy_columns
    return None if name == "yolo" and as_table else name
