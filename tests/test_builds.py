"""The build for processors without AVX2 gives what the fastest build does."""

import json
import os
import subprocess
import sys

import numpy as np

JOB = """
import json
import mdlshape
from mdlshape import _core

outlines = mdlshape.synthetic.box_bumps(12).outlines
model = mdlshape.ShapeModel().fit(outlines)
marks = model.correspondence_.marks
print(json.dumps({
    "build": _core.build,
    "variances": model.explained_variance_[:2].tolist(),
    "probe": mdlshape.optimise_con(outlines, passes=2).history.costs.tolist(),
    "gradient": mdlshape.optimise_con(outlines, solver="gradient").cost,
    "distances": mdlshape.distance_matrix(outlines[:4]).tolist(),
    "warped": mdlshape.warp.brownian(marks[0, ::8], marks[1, ::8])(marks[0] + 1).tolist(),
}))
"""


def run_job(build):
    done = subprocess.run(
        [sys.executable, "-c", JOB],
        env=os.environ | {"MDLSHAPE_BUILD": build},
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout)


def test_the_baseline_build_agrees_with_the_best():
    baseline, best = run_job("baseline"), run_job("best")
    assert baseline.pop("build") == "baseline"
    np.testing.assert_allclose(baseline["probe"], best["probe"], atol=1e-8)
    for name, values in baseline.items():
        np.testing.assert_allclose(values, best[name], rtol=0.02, err_msg=name)
