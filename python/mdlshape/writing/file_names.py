"""The formats of results and the names of their files, kept apart so that `--help` need not import NumPy."""

from pathlib import Path

OUTPUT_FORMATS = ("csv", "tps", "imagej", "xlsx", "parquet", "fourier")
TABLE_FORMATS = ("csv", "parquet")
FORMAT_FILES = {
    "tps": ["marks.tps", "sliders.csv"],
    "imagej": ["marks_RoiSet.zip"],
    "xlsx": ["scores.xlsx"],
    "fourier": ["fourier.csv"],
}
PARTS = "parts"
"""The subfolder to which the workers of a cluster write."""


def numbered_parts(folder: Path) -> list[str]:
    """Return the files of partitions in a folder. Any that outlasted a new run would count as part of it."""
    return sorted(f"{PARTS}/{path.name}" for path in (folder / PARTS).glob("*-[0-9][0-9][0-9][0-9][0-9]*.*"))


CONTACT_SHEET = "contact_sheet.jpg"
