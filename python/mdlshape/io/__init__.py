"""Reading outlines and images as users have them, and writing results for the tools they use next."""

from ..reading import find_files, read_masks, read_outlines
from ..writing.csv_files import write_csv
from ..writing.file_names import OUTPUT_FORMATS
from ..writing.marks import write_marks, write_tables
from ..writing.results import result_tables
from . import images

__all__ = [
    "OUTPUT_FORMATS",
    "find_files",
    "images",
    "read_masks",
    "read_outlines",
    "result_tables",
    "write_csv",
    "write_marks",
    "write_tables",
]
