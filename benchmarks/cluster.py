"""A large set on worker processes on loopback, beside one process.

The size is MDLSHAPE_CLUSTER_OUTLINES, by default 50,000.
MDLSHAPE_CLUSTER_KIND is "boxes", "parts" or "cells".
"""

import logging
import os
import pickle
import time
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import numpy as np

from mdlshape import InputError, Outlines, ShapeModel, population, synthetic
from mdlshape.specimens.joining import joined

from .common import print_ratio, real_outlines, timed

PART = 10_000
LOCAL_PARTS = 5
POINTS = 200
HAS_ARROW = find_spec("pyarrow") is not None


def boxes(number):
    """Return box-bumps of 200 points, each with its own start, turn and size."""
    rng = np.random.default_rng(number)
    corners = synthetic.box_bumps(PART, seed=number).outlines.points.reshape(PART, -1, 2) @ [1, 1j]
    along = (corners[:, :-1, None] + np.diff(corners)[..., None] * np.arange(8) / 8).reshape(PART, POINTS)
    order = (np.arange(POINTS) + rng.integers(POINTS, size=(PART, 1))) % POINTS
    shapes = np.take_along_axis(along, order, 1) * (rng.normal(size=(PART, 2)) @ [1, 1j])[:, None]
    names = [f"{number}.{i}" for i in range(PART)]
    return Outlines(shapes.view(float).reshape(-1, 2), np.arange(PART + 1) * POINTS, names, closed=True)


def with_parts(number):
    """Return synthetic specimens: a box-bump of 100 points, an open seam of 20, and 3 landmarks."""
    rng, names = np.random.default_rng(number), [f"{number}.{i}" for i in range(PART)]
    corners = synthetic.box_bumps(PART, seed=number).outlines.points.reshape(PART, -1, 2) @ [1, 1j]
    along = (corners[:, :-1, None] + np.diff(corners)[..., None] * np.arange(4) / 4).reshape(PART, 100)
    box = np.take_along_axis(along, (np.arange(100) + rng.integers(100, size=(PART, 1))) % 100, 1)
    middle, radius, steps = box.mean(1, keepdims=True), box.std(1, keepdims=True), np.linspace(-0.5, 0.5, 20)
    seam = middle + radius * (steps + 1j * rng.normal(0.5, 0.1, (PART, 1)) * steps**2)
    spots = middle + radius * (
        [-0.3 - 0.2j, 0.1 - 0.3j, 0.4 - 0.1j] + rng.normal(0, 0.02, (PART, 3, 2)) @ [1, 1j]
    )
    shapes = np.hstack([box, seam, spots]) * (rng.normal(size=(PART, 2)) @ [1, 1j])[:, None]
    offsets, parts = (
        np.cumsum([0, *[100, 20, 3] * PART]),
        {"box": "closed", "seam": "fixed", "spots": "points"},
    )
    return Outlines(shapes.view(float).reshape(-1, 2), offsets, names, parts=parts)


def cells(number):
    """Return perturbed copies of real cells: each is stretched by a few percent, turned and scaled."""
    rng, real = np.random.default_rng(number), real_outlines("cells")
    some = real[rng.integers(len(real), size=PART)]
    stretch, pose = (np.repeat(rng.normal(size=(PART, 2)) @ [1, 1j], some.counts[:, 0]) for _ in range(2))
    points = some.points @ [1, 1j]
    points = (points + 0.02 * stretch * points.conj()) * pose
    names = [f"{number}.{i}" for i in range(PART)]
    return Outlines(points.view(float).reshape(-1, 2), some.offsets, names, labels=some.labels, closed=True)


def written(model, kind):
    with TemporaryDirectory() as folder:
        files = model.partitions_.write(folder, kind).iterdir()
        return f"{sum(path.stat().st_size for path in files) / 1e9:.2f} GB"


def tested(model):
    try:
        fit = population.linear_model(model, "log(size)", permutations=99)
        return f"{fit.table['df'].iloc[-1] + 1:,} specimens"
    except InputError as error:
        return f"refused: {error}"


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
    make = {"boxes": boxes, "parts": with_parts, "cells": cells}[
        os.environ.get("MDLSHAPE_CLUSTER_KIND", "boxes")
    ]
    few = joined([make(number) for number in range(LOCAL_PARTS)])
    alone, local = timed(lambda: ShapeModel(threads=1).fit(few), 1)
    print(f"the atlas has {len(pickle.dumps(local.atlas_)) / 1e6:.2f} MB")
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=quiet, **options) as cluster,
        Client(cluster) as client,
    ):
        for parts in sorted({LOCAL_PARTS, count}):
            wait(bag := dask.bag.range(parts, parts).map(make).persist())
            model, wall, seconds, sent, held = measured(client, lambda bag=bag: ShapeModel().fit(bag))
            verdict = f"{model.explained_variance_ratio_[:2].sum():.2%} in two modes"
            jobs = {"the table": lambda m=model: f"{m.partitions_.table['outlier'].mean():.2%} are outliers"}
            if parts == LOCAL_PARTS:
                gap = abs(model.scores_[:, :10] - local.scores_[:, :10]).max()
                differing = np.sum(model.correspondence_.flags != local.correspondence_.flags)
                verdict += f", scores within {gap:.0e} of one process's, {differing} other flags"
                jobs |= {kind: partial(written, model, kind) for kind in ("csv", "parquet")[: 1 + HAS_ARROW]}
            else:
                jobs |= {"scores_": lambda m=model: m.scores_.shape, "a test": partial(tested, model)}
            peer = "one process" + ", scaled up" * (parts != LOCAL_PARTS)
            print_ratio(f"fit {parts * PART:,} outlines", seconds, peer, alone * parts / LOCAL_PARTS, verdict)
            print(
                f"  {wall:.1f} s by the clock; workers sent {sent / 1e6:.1f} MB, grew by {held / 1e9:.2f} GB"
            )
            for name, job in jobs.items():
                outcome, wall, seconds, *_ = measured(client, job)
                print(f"  {name}: {seconds:.1f} s, {wall:.1f} s by the clock; {outcome}", flush=True)
