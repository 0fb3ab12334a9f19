"""Whether the finder's status tells good fits from bad ones, and both from images without the object."""

from collections import Counter

import numpy as np

from mdlshape.find import Finder, fish_scenes

from .pictures import Half, Split, real_split

REAL = ("dtu_hands", "corpus_callosum", "grape_half")
BAD = 0.08  # a mean error of more than this share of the shape's radius


def main() -> None:
    fish = Split(Half(*fish_scenes(20, 1)), Half(*fish_scenes(200, 2)), "closed")
    report("synthetic fish", [fish], list(fish_scenes(100, 3, empty=True).images))
    splits = {name: [real_split(name, fold) for fold in range(4)] for name in REAL}
    for name in REAL:
        others = [image for other in REAL if other != name for image in splits[other][0].test.images[:5]]
        report(name, splits[name], others)


def report(name: str, splits: list[Split], empty: list[np.ndarray]) -> None:
    counts: dict[str, Counter[str]] = {"good fits": Counter(), "bad fits": Counter(), "no object": Counter()}
    for split in splits:
        finder = Finder().fit(split.train.images, split.train.marks, split.ends)
        findings = finder.locate(split.test.images)
        bad = split.test.errors(findings.marks) > BAD * np.sqrt(split.test.marks.var(1).sum(1))
        counts["good fits"].update(findings.status[~bad].tolist())
        counts["bad fits"].update(findings.status[bad].tolist())
        counts["no object"].update(finder.locate(empty).status.tolist())
    for kind, count in counts.items():
        statuses = ", ".join(f"{count[status]} {status}" for status in ("found", "doubtful", "absent"))
        print(f"{name:<18}{kind:<12}{statuses}", flush=True)
