"""Reading outlines and images as users have them, and writing results for the tools they use next."""

from typing import TYPE_CHECKING

import lazy_loader

from ..reading import find_files, read_masks, read_outlines
from ..writing.csv_files import write_csv
from ..writing.file_names import OUTPUT_FORMATS
from . import images

if TYPE_CHECKING:
    from ..writing.marks import write_marks, write_tables
    from ..writing.results import result_tables

# These import the models, which would double the start of a program that only reads.
__getattr__, _, _ = lazy_loader.attach(
    "mdlshape.writing", submod_attrs={"marks": ["write_marks", "write_tables"], "results": ["result_tables"]}
)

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


def __dir__() -> list[str]:
    return __all__
