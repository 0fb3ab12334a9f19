import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from benchmarks import common
from mdlshape.cli import main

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


@pytest.fixture
def ctrl_c():
    """Lets Ctrl-C through, which a suite that was started in the background would ignore."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)
