from .files import find_files as find_files
from .read import read_masks as read_masks
from .read import read_outlines as read_outlines
