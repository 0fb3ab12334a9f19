from . import images as images
from .files import find_files as find_files
from .read import read_outlines as read_outlines
from .results import result_tables as result_tables
from .write import OUTPUT_FORMATS as OUTPUT_FORMATS
from .write import write_marks as write_marks
from .write import write_tables as write_tables
from .write_csv import write_csv as write_csv
