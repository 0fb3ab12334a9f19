"""The report's time and size, beside the fit and beside importing matplotlib."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mdlshape import ShapeModel, synthetic
from mdlshape.report import write_report

from .common import print_ratio, real_outlines, timed


def in_new_process(setup, job):
    """Return the least processor time of a job in a new interpreter, so that its imports count."""
    program = f"import time; {setup}; start = time.process_time(); {job}; print(time.process_time() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(3))


def main():
    with TemporaryDirectory() as folder:
        page, saved = Path(folder, "report.html"), Path(folder, "model.npz")
        for count in (10_000, 100_000):
            outlines = synthetic.box_bumps(count).outlines
            fit, model = timed(lambda outlines=outlines: ShapeModel(threads=1).fit(outlines), 1)
            ours, _ = timed(lambda model=model: write_report(model, page, threads=1), 1)
            print_ratio(f"{count:,} box-bumps", ours, "the fit", fit, f"{page.stat().st_size / 1e6:.1f} MB")

        twice = 2 * in_new_process("pass", "import matplotlib")
        for name in ("momocs_bot", "dtu_hands", "otoliths", "cells"):
            ShapeModel().fit(outlines := real_outlines(name)).save(saved)
            setup = f"import mdlshape; model = mdlshape.load({str(saved)!r})"
            ours = in_new_process(
                setup,
                f"from mdlshape.report import write_report; write_report(model, {str(page)!r}, threads=1)",
            )
            size = f"{page.stat().st_size / 1e6:.2f} MB"
            print_ratio(
                f"{name} ({len(outlines)}), with imports", ours, "importing matplotlib twice", twice, size
            )
