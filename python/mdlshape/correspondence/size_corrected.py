"""Any specimens as a result whose marks are corrected for size."""

from .._support.rows import Rows
from ..specimens.packing import Floats
from .configurations import Configurations
from .given import given_marks
from .result import Correspondence
from .size_correction import SizeDesign


def corrected_for_size(
    specimens: Configurations, rows: Rows, log_sizes: Floats, weights: Floats, column: str | None
) -> Correspondence:
    """Return some rows at their mean size. The other arguments are of those rows, as in `SizeDesign`."""
    if not isinstance(specimens, Correspondence):
        marks = specimens.outlines.with_marks(specimens.modelled_marks(), specimens.parts)
        specimens = given_marks(marks, specimens.parts.ends)
    return specimens.at_mean_size(rows, SizeDesign(log_sizes, weights, column))
