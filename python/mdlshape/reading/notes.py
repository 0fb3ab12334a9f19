"""What the user is told of how files were read: notices now, and decisions for the methods and settings."""

from collections import Counter
from typing import Any, NamedTuple

AS_PARTS = "objects='parts' (--objects parts)"


class Note(NamedTuple):
    """Something about the records that carry it.

    Attributes:
        notice: What the user hears at once, before their names.
        decision: A sentence for a paper's methods, if it changed numbers. "{specimens}" gives their count.
        setting: The option and the value that would do the same, if all the specimens carry it.
    """

    notice: str = ""
    decision: str = ""
    setting: tuple[str, Any] | None = None


# Notes that several formats or steps share.
NOT_OUTLINES = Note("boxes and lines were left out")
PIECES = Note(
    "only the largest of several pieces was kept",
    "Only the largest of several pieces was kept in {specimens}.",
)
EACH_PIECE = Note(
    "each piece became an outline, where pieces= (--pieces) can keep the 'largest'",
    "Separate pieces of one value or shape each counted as a specimen, which added {specimens}.",
)
HOLES = Note(f"holes, which {AS_PARTS} makes parts if most specimens have them, were left out")
SEVERAL_OBJECTS = Note("a mask has several objects, and each became an outline")
ESTIMATED = Note(
    "marks that an earlier fit estimated were read as missing",
    "Marks that an earlier fit had estimated in {specimens} were read as missing.",
)
FILES_AS_PARTS = Note(decision="Files that share a specimen's name were read as its parts.")
BY_DPI = Note(
    "sizes follow the dots per inch of TIFF files; if these are not scans, give spacing= (--spacing) or"
    " scale=False (--no-scale)",
    "The sizes of {specimens} follow the resolution that their TIFF files state.",
)


def decisions_of(tally: Counter[Note], specimens: int) -> tuple[list[str], dict[str, Any]]:
    """Return `Outlines.decisions` and `decided` for a set of so many, from how many carry each note."""
    sentences = [
        note.decision.replace("{specimens}", "1 specimen" if count == 1 else f"{count:,} specimens")
        for note, count in tally.items()
        if note.decision
    ]
    settings = [note.setting for note, count in tally.items() if note.setting and count >= specimens]
    return sentences, {name: list(value) if isinstance(value, tuple) else value for name, value in settings}
