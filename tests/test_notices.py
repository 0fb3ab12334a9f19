from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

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
