"""Telling masks from the images that they were drawn on, where one folder holds both."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from ...specimens.outlines import Outlines
from ..files import stem_of
from .collection import Picture
from .pairing import longest_within, words_of


def without_masks(pictures: Sequence[Picture], outlines: Outlines) -> list[Picture]:
    """Return the pictures, less the masks that the outlines were read from, and any copies of those."""
    masks: dict[str, list[Path]] = {}
    if outlines.from_masks and not outlines.photographs:
        for source in outlines.sources:
            masks.setdefault(source.name, []).append(source)

    def is_mask(path: Path | None) -> bool:
        if path is None or not path.is_file():
            return False
        return any(
            mask.is_file() and filecmp.cmp(path, mask, shallow=False) for mask in masks.get(path.name, ())
        )

    # Chosen channels may be the image, in a file that has its mask as another channel.
    return [picture for picture in pictures if picture.channels or not is_mask(picture.path)]


def masks_among(files: Sequence[Path]) -> list[Path]:
    """Return those named after another, as cell_1_masks.png is after cell_1.png, and none after them."""
    names = [words_of(stem_of(file)) for file in files]
    index = {words: i for i, words in enumerate(names)}
    namesakes = [longest_within(words, index, len(words) - 1) if len(words) > 1 else None for words in names]
    images = set(namesakes)
    return [file for i, file in enumerate(files) if namesakes[i] is not None and i not in images]
