"""The quality of models of real sets, beside even spacing."""

from mdlshape import ShapeModel, quality

from .common import real_outlines, timed


def main():
    print("Each measure at 5 modes, over that of even spacing; and what the marks miss, over the radius.")
    for name in ("momocs_bot", "dtu_hands", "otoliths", "cells", "momocs_hearts", "momocs_mosquito"):
        model = ShapeModel().fit(real_outlines(name))
        seconds, judged = timed(lambda model=model: quality.assess(model, threads=1), 1)
        ratios = [
            f"{measure} {getattr(judged, measure).fitted[4] / getattr(judged, measure).even[4]:.2f}"
            for measure in ("compactness", "generalisation", "specificity")
        ]
        missed = quality.missed_outline(model).mean.mean()
        print(f"{name:<16} {', '.join(ratios)}, missed {missed:.2%} ({seconds:.2f} s)", flush=True)
