"""Both solvers and `correspond` beside the published search in NumPy, in mode 2 on one thread.

The NumPy loop is timed for two passes, and that time is scaled to 40. Its final cost is taken to be the probe
solver's, since the two make the same decisions.
"""

from contextlib import suppress

import numpy as np

from mdlshape import correspond, optimise_con, synthetic

from .common import Unavailable, print_ratio, real_outlines, timed
from .numpy_loop import Loop

PASSES, TIMED_PASSES = 40, 2


def cases():
    yield "24 synthetic box-bumps", synthetic.box_bumps(24).outlines, "closed"
    yield "32 synthetic femurs", synthetic.femurs(32).outlines, "free"
    with suppress(Unavailable):
        yield "32 hands", real_outlines("dtu_hands")[:32], "free"
        yield "40 bottles", real_outlines("momocs_bot"), "closed"
        yield "64 wings", real_outlines("momocs_mosquito")[:64], "closed"


def compare(name, outlines, ends):
    seconds, probed = timed(lambda: optimise_con(outlines, ends, passes=PASSES), 1)
    loop = Loop(outlines, ends, probed.nodes, probed.method.wanted)
    baseline = timed(lambda: loop.run(TIMED_PASSES), 1)[0] * PASSES / TIMED_PASSES
    gap = abs(loop.costs - probed.history.costs[: TIMED_PASSES + 1]).max()
    words = f"cost {probed.cost:.2f}, within {gap:.0e} of the loop's while both ran"
    print_ratio(f"{name}, probe", seconds, "NumPy", baseline, words)
    ratios = [baseline / seconds]

    seconds, result = timed(lambda: optimise_con(outlines, ends, solver="gradient", threads=1), 7)
    cost = loop.cost_of(result.node_parameters)
    print_ratio(
        f"{name}, gradient", seconds, "NumPy", baseline, f"cost {cost:.2f}, x{cost / probed.cost:.3f}"
    )
    ratios.append(baseline / seconds)

    seconds, result = timed(lambda: correspond(outlines, ends, threads=1), 5)
    share = result.description_length / result.evenly_spaced().description_length
    words = f"description length {result.description_length:.2f}, x{share:.3f} of even spacing's"
    print_ratio(f"{name}, correspond", seconds, "NumPy", baseline, words)
    return [*ratios, baseline / seconds]


def main():
    means = np.exp(np.log([compare(*case) for case in cases()]).mean(0))
    print("Geometric means: probe {:,.0f}x, gradient {:,.0f}x, correspond {:,.0f}x".format(*means))
