"""Whether each mark's 95% distance and each status hold on real images, clear and with a fifth hidden."""

import numpy as np

from .pictures import real_split

SETS = "snails", "fly_wings", "dtu_hands", "corpus_callosum", "ventricle", "incisors"
FOLDS = 2
BAD = 0.2  # a mean error of more than this share of the shape's radius


def main() -> None:
    print("from the box and with no hint; each pair is clear / hidden")
    random, everything = np.random.default_rng(0), []
    for name in SETS:
        counts = np.zeros((2, 9))
        for split in (real_split(name, fold) for fold in range(FOLDS)):
            finder, test = split.trained(threads=1), split.test
            covered, hidden = zip(
                *(hide(*own, random) for own in zip(test.images, test.marks, strict=True)), strict=True
            )
            cases = (test.images, np.zeros_like(hidden)), (covered, np.array(hidden))
            for row, (images, under) in zip(counts, cases, strict=True):
                for findings in finder.locate(images, split.starts()), finder.locate(images):
                    distances = np.linalg.norm(findings.marks - test.marks, axis=2)
                    is_bad, there = distances.mean(1) > BAD * test.radii(), findings.found
                    misleads = np.where(is_bad, findings.status == "found", ~there)
                    within, missing = (distances <= findings.mark_bounds).mean(1), findings.missing
                    row += [
                        *(
                            len(there),
                            there.sum(),
                            within[there].sum(),
                            misleads.sum(),
                            np.sum(findings.status == "found"),
                        ),
                        *(
                            under[there].sum(),
                            (missing & under)[there].sum(),
                            (~under)[there].sum(),
                            (missing & ~under)[there].sum(),
                        ),
                    ]
        everything.append(counts)
        report(name, counts)
    report("all", np.sum(everything, 0))


def report(title: str, counts: np.ndarray) -> None:
    fits, there, within, misleading, found, under, under_missing, shown, shown_missing = counts.T

    def pair(shares: np.ndarray) -> str:
        return " / ".join(f"{share:.1%}" for share in shares)

    print(
        f"{title:<16}{fits[0]:4.0f} fits; within {pair(within / there)};"
        f" misleading {pair(misleading / fits)}; found {pair(found / fits)};"
        f" missing of the visible {pair(shown_missing / shown)},"
        f" of the hidden {under_missing[1] / under[1]:.0%}",
        flush=True,
    )


def hide(image: np.ndarray, marks: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Lay a disc over a fifth of the marks, or a card over a fifth of their box. Also return those marks."""
    pixels = np.indices(image.shape[:2])[::-1].transpose(1, 2, 0)
    if random.random() < 0.5:
        middle = random.choice(marks)
        reach = 1.1 * np.quantile(np.linalg.norm(marks - middle, axis=1), 0.2)
        covered, hidden = (np.linalg.norm(points - middle, axis=-1) < reach for points in (pixels, marks))
    else:
        half = np.ptp(marks, axis=0) * np.sqrt(0.2) / 2
        middle = random.uniform(marks.min(0) + half, marks.max(0) - half)
        covered, hidden = ((abs(points - middle) < half).all(-1) for points in (pixels, marks))
    image = image.copy()
    fills = 0, image.mean(), np.median(image), random.normal(128, 40, image[covered].shape).clip(0, 255)
    image[covered] = fills[random.integers(len(fills))]
    return image, hidden
