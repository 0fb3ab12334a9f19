"""The few lines that fit and project print. The report and the settings have the details."""

import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import click

from ..errors import listed

if TYPE_CHECKING:
    from ..correspondence import Correspondence
    from ..specimens.parts import Parts

_MOST_LINES = 8
_WIDTH = 110  # as in --help
_MOST_NAMES = 3
_DOUBTS = {
    "ambiguous": "Worth a look, as the start or direction is ambiguous for",
    "outliers": "Kept, but worth a look as outliers:",
    "left_out": "Left out of the mean, the modes and the tests, but given scores:",
}
_CURVES = {
    "closed": "closed curve{}",
    "fixed": "open curve{} with fixed ends",
    "free": "open curve{} with free ends",
}
_ONE_CURVE = {
    "closed": "closed",
    "fixed": "open, with ends that correspond",
    "free": "open, and the stretch that all share was found",
}


def echo_summary(
    first: Sequence[str], decisions: Sequence[str], last: Sequence[str], notes: Collection[str]
) -> None:
    """Print paragraphs, and between them as many `decisions` as fit beside the notes that the run gave."""
    before, after = _lines(first), _lines(last)
    room = _MOST_LINES - len(notes) - len(before) - len(after)
    noted = " ".join(notes).casefold()
    untold = [sentence for sentence in decisions if sentence.rstrip(".").casefold() not in noted]
    shown = min(len(untold), _MOST_LINES)
    while len(between := _lines([_first_of(untold, shown)])) > room and shown > 1:
        shown -= 1
    click.echo("\n".join([*before, *between, *after]))


def _first_of(decisions: list[str], count: int) -> str:
    rest = len(decisions) - count
    more = [f"The settings list {counted(rest, 'more decision')}."] if rest else []
    return " ".join([*decisions[:count], *more])


def _lines(paragraphs: Sequence[str]) -> list[str]:
    whole_words: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return [line for text in paragraphs for line in textwrap.wrap(text, _WIDTH, **whole_words)]


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, which takes an s in the plural, at {} or else at its end."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun.format(ending) if '{}' in noun else noun + ending}"


def count_in_words(count: int, parts: "Parts") -> str:
    """Return how many outlines or specimens there are, and how many marks each has."""
    return f"{counted(count, 'outline' if parts.is_one_curve else 'specimen')}, {len(parts.distinct):,} marks"


def parts_in_words(parts: "Parts") -> str:
    """Return a sentence on what the specimens were taken to be."""
    if parts.is_one_curve:
        return f"The outlines were taken as {_ONE_CURVE[parts.each[0].ends]}."
    if not parts.curves:
        return "The points were taken as landmarks, which do not slide."
    kinds = Counter(part.ends for part in parts.curves)
    words = [counted(len(parts.loose), "landmark")] if len(parts.loose) else []
    words += [counted(count, _CURVES[kind]) for kind, count in kinds.items()]
    return f"Each was taken as {_joined(words)}."


def changes_in_words(result: "Correspondence") -> list[str]:
    """Return sentences on what was done to the specimens, and then on how they were read."""
    from ..correspondence.predictions import on_predictions

    sentences = on_predictions(result)
    if result.flipped.any():
        sentences.append(
            f"Mirrored to match the rest: {listed(result.names_where(result.flipped), _MOST_NAMES)}."
        )
    if corrected := list(dict.fromkeys(row["name"] for row in result.corrections)):
        sentences.append(f"Corrections were made to {listed(corrected, _MOST_NAMES)}.")
    if result.guided:
        sentences.append("The images guided the marks.")
    return [*sentences, *result.outlines.decisions]


def variance_in_words(shares: Sequence[float]) -> str:
    """Return a sentence on the first modes' shares of the variance."""
    if not sum(shares) > 0:
        return "All have the same shape."
    first, *others = shares[:3]
    rest = [f"PC{number} {share:.1%}" for number, share in enumerate(others, 2)]
    return _joined([f"PC1 holds {first:.1%} of the variance", *rest]) + "."


def doubts_in_words(result: Any) -> list[str]:
    """Return sentences that name the specimens that need a look, of marked ones or of `Partitions`."""
    from ..correspondence.configurations import NO_COMMON_PLAN, Configurations

    if isinstance(result, Configurations):
        names = {kind: listed(result.names_where(getattr(result, kind)), _MOST_NAMES) for kind in _DOUBTS}
    else:
        names = result.doubts
    sentences = {kind: f"{words} {names[kind]}." for kind, words in _DOUBTS.items() if names[kind]}
    if isinstance(result, Configurations) and result.lacks_common_plan:
        sentences["ambiguous"] = NO_COMMON_PLAN
    if names["outliers"] and names["left_out"]:
        sentences["outliers"] = f"Outliers: {names['outliers']}."
    return list(sentences.values())


def _joined(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
