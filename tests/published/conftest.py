import pytest

from mdlshape import synthetic
from mdlshape.published.optimising import optimise_in_mode


@pytest.fixture(scope="session")
def solve():
    """A function that runs any of the four modes."""

    def solve(outlines, ends, mode, solver="probe", **options):
        return optimise_in_mode(outlines, ends=ends, mode=mode, solver=solver, **options)

    return solve


@pytest.fixture(scope="session")
def boxes():
    return synthetic.box_bumps(8)


@pytest.fixture(params=["closed", "fixed", "free"])
def small_set(request):
    """Six outlines and their ends, for each kind of ends."""
    make = synthetic.metacarpals if request.param == "closed" else synthetic.femurs
    return make(6).outlines, request.param
