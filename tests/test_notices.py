import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pandas as pd
import pytest
from scipy.io import savemat

import mdlshape
from mdlshape.errors import Notice, collected_notices, notify


def test_threads_collect_their_own_notices_and_mute_nobody_else():
    inside = Barrier(3, timeout=30)

    def work(word):
        with collected_notices() as notices:
            inside.wait()
            notify(word)
            inside.wait()
        return notices

    with ThreadPoolExecutor(2) as pool:
        collected = pool.map(work, "ab")
        inside.wait()
        with pytest.warns(Notice, match="meanwhile"):
            notify("meanwhile")
        inside.wait()
    assert list(collected) == [["a"], ["b"]]


def test_the_innermost_collector_takes_a_notice():
    heard = []
    with collected_notices(heard.append) as outer:
        with collected_notices() as inner:
            notify("muted")
        notify("kept")
    assert (inner, outer, heard) == (["muted"], ["kept"], ["kept"])


def test_nothing_in_the_package_swaps_the_filters_that_all_threads_share():
    sources = Path(mdlshape.__file__).parent.rglob("*.py")
    swaps = re.compile(r"(catch_warnings|simplefilter|resetwarnings)\(")
    assert [path.name for path in sources if swaps.search(path.read_text("utf-8"))] == []


def test_notices_are_heard_after_reading_and_assessing_in_threads(tmp_path):
    outlines = mdlshape.synthetic.box_bumps(6).outlines
    pd.DataFrame(outlines[0], columns=["x", "y"]).to_excel(tmp_path / "a.xlsx", index=False)
    savemat(tmp_path / "a.mat", {"outline": outlines[0]})
    model = mdlshape.ShapeModel(n_marks=16).fit(outlines)
    jobs = [(mdlshape.read_outlines, tmp_path / name) for name in ("a.xlsx", "a.mat")]
    with pytest.warns(Notice, match="still heard"):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda job: job[0](job[1]), [*jobs, (mdlshape.quality.assess, model)] * 4))
        notify("still heard")
