import numpy as np
from numpy.typing import NDArray

def mean_distance_to_nearest(
    table: NDArray[np.float64], holds_distances: bool, references: NDArray[np.int64], count: int, threads: int
) -> NDArray[np.float64]: ...
def link_until_gaps(
    table: NDArray[np.float64],
    holds_distances: bool,
    members: NDArray[np.int64],
    offsets: NDArray[np.int64],
    reach: NDArray[np.float64],
    slack: float,
    threads: int,
) -> NDArray[np.int64]: ...
