import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings

from benchmarks import common
from mdlshape import ShapeModel
from mdlshape.cli import main
from mdlshape.errors import collected_notices
from tests.leaves import leaves

os.environ["MPLBACKEND"] = "agg"
settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which are not part of the project."""
    if "MDLSHAPE_DATA" not in os.environ:
        pytest.skip("MDLSHAPE_DATA does not name a folder of real data")
    return Path(os.environ["MDLSHAPE_DATA"]).resolve()


@pytest.fixture(scope="session")
def real_outlines(real_data):
    """A function from the name of a real set to its outlines."""
    return common.real_outlines


@pytest.fixture
def run():
    """A function that runs the command line with its arguments, and returns click's result."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def secrets_in():
    """A function that says what a saved file gives away of a model's specimens, whose texts hold "secret"."""

    def search(path, model):
        specimens, content = model.correspondence_, path.read_bytes()
        found = {"text" for code in ("utf-8", "utf-32-le") if "secret".encode(code) in content}
        own = np.concatenate(
            [specimens.outlines.points, specimens.sizes, model.scores_[:, 0], [918273.645]], None
        )
        shapes = specimens.aligned @ [1, 1j]
        with np.load(path) as file:
            arrays = [array for array in file.values() if array.dtype.kind in "fc" and array.size]
        for array in arrays:
            for order in "CF":
                numbers = array.ravel(order).view(array.real.dtype)
                if np.isin(own, numbers).any():
                    found.add("numbers")
                # Any run of numbers that is a specimen's marks, in whatever pose.
                for start in (0, 1) if len(numbers) > 2 * shapes.shape[1] else ():
                    points = numbers[start:-1:2] + 1j * numbers[start + 1 :: 2]
                    runs = np.lib.stride_tricks.sliding_window_view(
                        np.nan_to_num(points).clip(-1e9, 1e9), shapes.shape[1]
                    )
                    runs = runs - runs.mean(1, keepdims=True)
                    sizes = np.outer(np.linalg.norm(runs, axis=1), np.linalg.norm(shapes, axis=1))
                    if (abs(runs @ shapes.conj().T) > (1 - 1e-7) * sizes + 1e-12).any():
                        found.add("shape")
        return found

    return search


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def ctrl_c():
    """Lets Ctrl-C through, which a suite that was started in the background would ignore."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.fixture(scope="session")
def leaf_model():
    """A model of synthetic specimens with two curves, loose landmarks, gaps and a table."""
    with collected_notices():
        return ShapeModel(n_marks=32).fit(leaves())


@pytest.fixture(scope="session")
def tip_model():
    """A model of loose landmarks alone."""
    with collected_notices():
        return ShapeModel("points").fit(leaves().part("tips"))
