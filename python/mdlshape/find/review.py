"""The tracings that a finder learned from, drawn on their images for the user to check."""

from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._support.rows import spread_rows
from .._support.short_names import shortened
from ..reading.images.collection import Picture
from ..reading.images.specimen_images import page_of
from ..specimens.outlines import Outlines
from ..specimens.parts import Parts
from ..specimens.pixels import on_image

_MOST_SHOWN = 60  # a sheet of ten rows, which a screen still shows legibly
_CAPTION_LETTERS = 30  # as many as fit across a tile


class Review(NamedTuple):
    """Some tracings: the odd ones, and then a choice of the rest.

    Attributes:
        marks: Their marks, as specimens.
        pictures: The image of each.
        odd_count: How many of them, from the first, are odd.
    """

    marks: Outlines
    parts: Parts
    pictures: list[Picture]
    odd_count: int

    @classmethod
    def of(cls, marks: Outlines, parts: Parts, pictures: list[Picture], odd: list[int]) -> Self:
        """Choose among all the tracings, of which those in `odd` are so."""
        odd = odd[:_MOST_SHOWN]
        rows = odd + [row for row in spread_rows(len(marks), _MOST_SHOWN, odd).tolist() if row not in odd]
        return cls(marks[np.array(rows)], parts, [pictures[row] for row in rows], len(odd))

    def sheet(self) -> NDArray[np.uint8]:
        """Return an RGB picture with a tile for each."""
        from .overlays import Drawn, draw_sheet, draw_tile

        names, tiles = shortened(list(self.marks.names), _CAPTION_LETTERS), {}
        by_image = sorted(range(len(names)), key=lambda row: str(self.pictures[row]))
        for _, rows in groupby(by_image, lambda row: str(self.pictures[row])):
            page = page_of(self.pictures[(own := list(rows))[0]])
            aspect = page.scale.y / page.scale.x if page.scale else 1.0
            for row in own:
                status, words = ("doubtful", "odd: check it") if row < self.odd_count else ("found", "")
                drawn = Drawn(on_image(self.marks, row, len(page.pixels)), status)
                tiles[row] = draw_tile(page.pixels, self.parts, drawn, f"{names[row]}\n{words}", aspect)
        return draw_sheet([tiles[row] for row in range(len(names))])
