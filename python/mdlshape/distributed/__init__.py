"""Sets that are spread over a Dask cluster. This needs the extra `mdlshape[dask]`."""

from .partitions import Partitions
from .reading import read_bag

__all__ = ["Partitions", "read_bag"]
