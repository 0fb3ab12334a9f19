"""A real cluster: two worker processes on loopback."""

import gc
import logging
import socket
from pathlib import Path

import dask.bag
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

from mdlshape import InputError, Notice, ShapeModel, load, read_outlines
from mdlshape.distributed import read_bag
from mdlshape.io import write_marks
from tests.leaves import ENDS, leaves


@pytest.fixture(scope="module")
def cluster():
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    # With stealing, an idle worker would rightly take over another's partitions.
    with (
        dask.config.set({"distributed.scheduler.work-stealing": False}),
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=quiet, **options) as cluster,
    ):
        yield cluster


@pytest.fixture
def files(arrays, tmp_path, monkeypatch):
    """A folder of six tables, by a path that is relative to this process alone."""
    monkeypatch.chdir(tmp_path)
    for i in range(6):
        write_marks(f"in/{i}.csv", arrays[10 * i : 10 * i + 10], [f"shape {i}.{k}" for k in range(10)])
    return "in"


def scores_in(folder):
    return pd.concat(map(pd.read_csv, sorted(folder.glob("parts/scores-*.csv"))))


def test_fit_and_project_give_the_local_results(run, cluster, files, tmp_path):
    on_cluster = ("--scheduler", cluster.scheduler_address)
    run("fit", files, "-o", "out", "--no-report")
    local = pd.read_csv("out/scores.csv")
    result = run("fit", files, "-o", "out", *on_cluster)
    assert result.output.startswith("60 outlines, 64 marks each.\nThe outlines were")
    assert not (tmp_path / "out/scores.csv").exists()
    spread = scores_in(tmp_path / "out")
    assert list(spread.name) == list(local.name)
    assert_allclose(spread.loc[:, "size":"PC10"], local.loc[:, "size":"PC10"], rtol=0, atol=1e-8)
    assert "Shape model of 60 outlines<" in (tmp_path / "out/report.html").read_text("utf-8")
    assert run("test", "out", "log(size)", "--permutations=9").exit_code == 0
    assert pd.read_csv("out/analyses/test-log-size/anova.csv")["df"].iloc[-1] == 59

    assert run("project", "out/model.npz", "in/*.csv", "-o", "new", *on_cluster).exit_code == 0
    expected = load("out/model.npz").project(read_outlines(files))
    assert_allclose(scores_in(tmp_path / "new").filter(like="PC"), expected.scores, atol=1e-12)
    assert_array_equal(list(read_outlines("new/parts/marks-*.csv")), expected.marks)


def test_a_set_too_large_to_fetch_is_shown_on_a_sample_and_not_tested(run, cluster, files, monkeypatch):
    monkeypatch.setattr("mdlshape.distributed.partitions.MOST_GATHERED", 1000)
    result = run("fit", files, "-o", "out", "--scheduler", cluster.scheduler_address)
    assert "60 outlines" in result.output and "only a sample of the specimens" in result.output
    page = Path("out/report.html").read_text("utf-8")
    assert "Shape model of 60 outlines, shown on 50" in page
    assert len(scores_in(Path("out"))) == 60
    assert "saved with only a sample" in run("test", "out", "log(size)").output


def test_specimens_that_went_with_their_client_are_not_replaced_by_the_sample(cluster, files):
    with Client(cluster):
        model, fetched = (ShapeModel().fit(read_bag(files)) for _ in range(2))
        assert len(fetched.correspondence_.marks) == 60
    assert len(fetched.scores_) == 60 and not model.has_specimens
    for name in "scores_", "correspondence_":
        with pytest.raises(InputError, match="client has been closed"):
            getattr(model, name)
    with pytest.warns(Notice, match="only a sample"):
        model.save("model.npz")
    assert_array_equal(load("model.npz").mean_, model.mean_)


def test_scores_outlive_the_bag(cluster, files):
    model = ShapeModel().fit(outlines := read_outlines(files))
    with Client(cluster):
        scores = model.transform(read_bag(files))
        gc.collect()
        assert_allclose(scores.compute(), model.transform(outlines), atol=1e-12)


def test_partitions_stay_where_they_are(cluster, arrays):
    def sent(dask_worker):
        return {key for transfer in dask_worker.transfer_outgoing_log for key in transfer["keys"]}

    with Client(cluster) as client:
        ShapeModel().fit(dask.bag.from_sequence(list(arrays), npartitions=8))
        kinds = {dask.utils.key_split(key) for keys in client.run(sent).values() for key in keys}
    assert "candidates" in kinds
    assert not kinds & {"packed", "place", "flagged"}


def test_a_worker_s_complaint_is_one_line(run, cluster, files, tmp_path):
    (tmp_path / "in/bad.csv").write_text("name,x,y\na,1,2\na,3,oops\na,0,5\n")
    result = run("fit", files, "-o", "out", "--scheduler", cluster.scheduler_address)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "bad.csv: line 3" in result.output
    assert not (tmp_path / "out").exists()


def test_a_scheduler_that_does_not_answer_is_one_line(run, files):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        result = run("fit", files, "-o", "out", "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "cannot reach a Dask scheduler" in result.output


@pytest.mark.parametrize("during", ["placing", "writing"])
def test_a_worker_may_be_killed_midway(cluster, arrays, assert_same_model, tmp_path, during):
    killed = []

    def kill_the_fullest_worker(fraction):
        if fraction > 0.2 and not killed:
            held = client.has_what()
            nanny = max(cluster.workers.values(), key=lambda nanny: len(held[nanny.worker_address]))
            killed.append(nanny.worker_address)
            psutil.Process(nanny.pid).kill()

    with Client(cluster) as client:
        client.wait_for_workers(2)
        bag = dask.bag.from_sequence(list(arrays), npartitions=12)
        model = ShapeModel().fit(bag, progress=kill_the_fullest_worker if during == "placing" else None)
        parts = model.partitions_.write(tmp_path, progress=kill_the_fullest_worker)
        assert_same_model(model, ShapeModel().fit(arrays))
        assert killed[0] not in client.nthreads()
        assert_allclose(
            scores_in(tmp_path).filter(like="PC"), np.asarray(model.partitions_.scores), atol=1e-15
        )
    assert set(tmp_path.iterdir()) == {parts, tmp_path / ".mdlshape"}
    assert len(list(parts.iterdir())) == 3 * 12


@pytest.mark.filterwarnings("ignore::mdlshape.Notice")
def test_specimens_of_several_parts_give_the_local_results(run, cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for i, leaf in enumerate(leaves(40)):
        rows = [f"leaf{i},{part},{x},{y}\n" for part in leaf for x, y in leaf[part]]
        with (tmp_path / "in" / f"{i // 10}.csv").open("a") as file:
            file.write("name,part,x,y\n" * (i % 10 == 0) + "".join(rows).replace("nan", ""))
    fit = [
        "fit",
        "in",
        "-o",
        "out",
        "--no-report",
        "--n-marks=32",
        *(f"--ends={p}={e}" for p, e in ENDS.items()),
    ]
    on_cluster = ("--scheduler", cluster.scheduler_address)
    result = run(*fit, *on_cluster)
    assert result.exit_code == 0 and "taken as 3 landmarks" in result.output, result.output
    spread, marks = scores_in(tmp_path / "out"), read_outlines("out/parts/marks-*.csv")
    assert run("project", "out/model.npz", "in", "-o", "new", *on_cluster).exit_code == 0
    expected = load("out/model.npz").transform(read_outlines("in", ends=ENDS))
    assert_allclose(scores_in(tmp_path / "new").filter(like="PC"), expected, atol=1e-10)

    assert run(*fit).exit_code == 0 and not (tmp_path / "out/parts").exists()
    local = pd.read_csv("out/scores.csv")
    assert list(spread.name[spread.estimated]) == ["leaf1", "leaf2"] and marks.parts == ENDS
    assert_allclose(spread[["size", "PC1", "PC2"]], local[["size", "PC1", "PC2"]], atol=1e-8)
    assert_allclose(marks.points, read_outlines("out/marks.csv").points, atol=1e-8)
