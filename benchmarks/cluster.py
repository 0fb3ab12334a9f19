"""A large synthetic set on worker processes on loopback, beside one process.

The size is MDLSHAPE_CLUSTER_OUTLINES, by default 50,000.
"""

import logging
import os
import pickle
import time
from tempfile import TemporaryDirectory

import numpy as np

from mdlshape import Outlines, ShapeModel, synthetic

from .common import print_ratio, timed

PART = 10_000
LOCAL_PARTS = 5
POINTS = 200


def part(number):
    """Return box-bumps of 200 points, each with its own start, turn and size."""
    rng = np.random.default_rng(number)
    corners = synthetic.box_bumps(PART, seed=number).outlines.points.reshape(PART, -1, 2) @ [1, 1j]
    along = (corners[:, :-1, None] + np.diff(corners)[..., None] * np.arange(8) / 8).reshape(PART, POINTS)
    order = (np.arange(POINTS) + rng.integers(POINTS, size=(PART, 1))) % POINTS
    shapes = np.take_along_axis(along, order, 1) * (rng.normal(size=(PART, 2)) @ [1, 1j])[:, None]
    names = [f"{number}.{i}" for i in range(PART)]
    return Outlines(shapes.view(float).reshape(-1, 2), np.arange(PART + 1) * POINTS, names, closed=True)


def worker_state(dask_worker):
    import psutil

    return time.process_time(), dask_worker.transfer_outgoing_bytes_total, psutil.Process().memory_info().rss


def measured(client, job):
    """Return a job's result, its wall and processor time, and the bytes that workers sent and grew by."""

    def state():
        return np.sum(list(client.run(worker_state).values()), 0) + np.array([time.process_time(), 0, 0])

    before = state()
    wall, result = timed(job, 1, time.perf_counter)
    return result, wall, *(state() - before)


def main():
    import dask.bag
    from distributed import Client, LocalCluster, wait

    count = int(os.environ.get("MDLSHAPE_CLUSTER_OUTLINES", LOCAL_PARTS * PART)) // PART
    few = [outline for number in range(LOCAL_PARTS) for outline in part(number)]
    alone, local = timed(lambda: ShapeModel("closed", threads=1).fit(few), 1)
    print(f"the atlas has {len(pickle.dumps(local.atlas_)) / 1e6:.2f} MB")
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=quiet, **options) as cluster,
        Client(cluster) as client,
    ):
        for parts in sorted({LOCAL_PARTS, count}):
            wait(bag := dask.bag.range(parts, parts).map(part).persist())
            model, wall, seconds, sent, held = measured(client, lambda bag=bag: ShapeModel().fit(bag))
            verdict = f"{model.explained_variance_ratio_[:2].sum():.2%} in two modes"
            if parts == LOCAL_PARTS:
                gap = abs(model.partitions_.scores[:, :10].compute() - local.scores_[:, :10]).max()
                verdict += f", scores within {gap:.0e} of one process's"
            peer = "one process" + ", scaled up" * (parts != LOCAL_PARTS)
            print_ratio(f"fit {parts * PART:,} outlines", seconds, peer, alone * parts / LOCAL_PARTS, verdict)
            print(
                f"  {wall:.1f} s by the clock; workers sent {sent / 1e6:.1f} MB, grew by {held / 1e9:.2f} GB"
            )
            if parts == LOCAL_PARTS:
                with TemporaryDirectory() as folder:
                    written, _, seconds, *_ = measured(client, lambda m=model: m.partitions_.write(folder))
                    size = sum(path.stat().st_size for path in written.iterdir())
                print(f"  writing its CSV took {seconds:.1f} s of processor time, for {size / 1e9:.2f} GB")
