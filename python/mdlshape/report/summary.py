"""The report's words: what was read, and what needs a look."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from .._support.rows import Rows
from ..correspondence import Correspondence
from ..correspondence.configurations import NO_COMMON_PLAN
from ..model.groups import has_groups
from ..plot.layout import specimens_in_words
from ..quality import Missed

_MOST_NAMES = 12
# Shares of an outline's radius. Past the first on half the set, the marks are too few for it.
_MISSED_ON_MOST = 0.08
_MISSED_ON_ONE = 0.2


@dataclass(frozen=True)
class Concern:
    """Something that needs a look, the outlines that it is about, the first names, and a word for it."""

    text: str
    rows: Rows
    names: list[str]
    word: str = ""

    @property
    def more(self) -> int:
        """How many of the outlines are not named."""
        return len(self.rows) - len(self.names)


def title(result: Correspondence) -> str:
    """Return the page's heading."""
    return result.title or f"Shape model of {specimens_in_words(len(result.outlines), result.parts)}"


def what_was_read(result: Correspondence) -> dict[str, str]:
    """Return facts about the input, by name."""
    outlines, facts = result.outlines, {}
    if outlines.sources:
        facts["From"] = first_few([path.name for path in outlines.sources], 3)
    if result.parts.is_one_curve:
        facts["Outlines"] = f"{len(outlines):,}, {'closed' if result.parts.each[0].closed else 'open'}"
    else:
        facts["Specimens"] = f"{len(outlines):,}"
    if len(result.parts) > 1:
        facts["Parts"] = first_few(list(result.parts), 12)
    vertices = outlines.counts.sum(1)
    if result.parts.curves:
        facts["Points traced on each"] = " to ".join(
            f"{n:,}" for n in sorted({vertices.min(), vertices.max()})
        )
    facts["Marks on each" if result.parts.curves else "Landmarks on each"] = f"{len(result.parts.distinct):,}"
    if has_groups(outlines):
        counts = sorted(Counter(filter(str.strip, outlines.labels or [])).items())
        facts["Groups"] = first_few([f"{name} ({count:,})" for name, count in counts], 8)
    if outlines.facts:
        facts["Columns"] = first_few(list(outlines.facts), 12)
    if outlines.landmarks is not None and not len(result.parts.loose):
        facts["Landmarks"] = f"{outlines.landmarks.shape[1]:,}"
    return facts


def concerns(result: Correspondence, missed: Missed) -> list[Concern]:
    """Return what needs a look, each with the specimens that the model fits worst first."""
    outlines, marks = result.outlines, sum(part.steps for part in result.parts.curves)
    usual = np.median(missed.greatest)
    detailed = missed.greatest > max(_MISSED_ON_ONE, 3 * usual)
    flags = [
        (
            result.outliers & ~result.left_out,
            "outlier",
            "These are outliers, unlike the rest. They stay in the model and the tests:",
        ),
        (
            result.left_out,
            "left out of this fit",
            "These were left out of the mean, the PCs and the tests, and only have scores:",
        ),
        (
            result.copies != np.arange(len(outlines)),
            "a copy",
            "These have just the same points as an earlier specimen:",
        ),
        (result.mirrored, "looks mirrored", "These look like mirror images of the rest:"),
        (
            None if result.lacks_common_plan else result.ambiguous,
            "ambiguous",
            "These fit about as well another way round:",
        ),
        (outlines.at_border, "cut by the border", "The border of the image cuts these:"),
        (result.estimated, "partly estimated", "Missing landmarks or parts were estimated on these:"),
        (detailed, "detail missed", "The marks miss some detail of these:"),
    ]
    found = []
    for flagged, word, text in flags:
        if flagged is not None and len(rows := np.flatnonzero(flagged)):
            rows = rows[np.argsort(-result.residuals[rows], kind="stable")]
            found.append(Concern(text, rows, [outlines.names[row] for row in rows[:_MOST_NAMES]], word))
    if result.lacks_common_plan:
        found.append(Concern(NO_COMMON_PLAN, np.empty(0, np.int64), []))
    if usual > _MISSED_ON_MOST:
        text = (
            f"Half the outlines have detail that strays {usual:.0%} of their radius or more from the {marks}"
            f" marks. If it matters, ask for {2 * marks} marks."
        )
        found.append(Concern(text, np.empty(0, np.int64), []))
    return found


def flagged_rows(found: list[Concern]) -> list[int]:
    """Return the outlines of all concerns, taken from each in turn, so that those named come first."""
    turns = zip_longest(*(concern.rows.tolist() for concern in found))
    return [*dict.fromkeys(row for turn in turns for row in turn if row is not None)]


def what_is_missed(result: Correspondence, missed: Missed) -> dict[str, str]:
    """Return figures for how much the marks miss, by name."""
    worst = missed.greatest.argmax()
    return {
        "On average": f"{missed.mean.mean():.2%}",
        "At a typical specimen's worst point": f"{np.median(missed.greatest):.1%}",
        "At the worst point of all": f"{missed.greatest[worst]:.1%}, on {result.outlines.names[worst]}",
    }


def first_few(texts: list[str], most: int) -> str:
    """Return the first texts with commas between them, and a count of the rest."""
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
