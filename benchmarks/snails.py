"""The finder beside dlib on 186 snails, its error with more tracings, and the tracings' own scatter."""

from dataclasses import replace

import numpy as np

from .pictures import Half, Split, real_split, run_dlib

FIRST_SERIES = 90  # photographs, on which nothing was tuned
REPEATS = (136, 141), (142, 181)  # one shell that the set holds twice, and so was landmarked twice


def main() -> None:
    splits = [in_grey(real_split("snails", fold)) for fold in range(4)]
    true, order = (
        np.vstack([s.test.marks for s in splits]),
        np.hstack([np.arange(k, 186, 4) for k in range(4)]),
    )
    for count in 10, 40, None:
        finders = [fewer(split, count).trained(threads=1) for split in splits]
        found = [finder.locate(s.test.images, s.starts()) for finder, s in zip(finders, splits, strict=True)]
        ours = (np.vstack([each.marks for each in found]) - true) @ (1, 1j)
        seen = np.mean([finder.validation_.seen_error for finder in finders])
        print(
            f"{count or 'all'} tracings: {abs(ours).mean():.2f} px, and {seen:.2f} on those seen", flush=True
        )
    within = abs(ours) <= np.vstack([each.mark_bounds for each in found])
    shapes = true[order.argsort()] @ (1, 1j)
    for pair in REPEATS:
        one, other = (shapes[i] - shapes[i].mean() for i in pair)
        apart = abs(one - other * np.vdot(other, one) / np.vdot(other, other)).mean()
        print(f"photographs {pair} were landmarked {apart:.2f} px apart: {apart / 2**0.5:.2f} px for each")
    theirs = (np.vstack([run_dlib(split)[2] for split in splits]) - true) @ (1, 1j)
    for title, own in ("all", order >= 0), ("the first series", order < FIRST_SERIES):
        a, b = ours[own], theirs[own]
        print(
            f"{title}: {abs(a).mean():.2f} px, dlib {abs(b).mean():.2f},"
            f" ratio {abs(a).mean() / abs(b).mean():.2f};"
            f" the two lie {abs(a - b).mean():.2f} px apart, their misses correlate by"
            f" {np.vdot(a, b).real / np.linalg.norm(a) / np.linalg.norm(b):.2f}, and their mean misses by"
            f" {abs(a + b).mean() / 2:.2f}; {within[own].mean():.1%} within the 95% distance"
        )


def in_grey(split: Split) -> Split:
    """dlib sees no colour, so neither does the finder."""
    train, test = (
        Half([image.mean(2).round().astype(np.uint8) for image in half.images], half.marks)
        for half in (split.train, split.test)
    )
    return replace(split, train=train, test=test)


def fewer(split: Split, count: int | None) -> Split:
    rows = np.linspace(0, len(split.train.marks) - 1, count or len(split.train.marks)).round().astype(int)
    return replace(split, train=Half([split.train.images[i] for i in rows], split.train.marks[rows]))
