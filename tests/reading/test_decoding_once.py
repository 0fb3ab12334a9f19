"""Images that are kept for a further pass, and the collector that is paused for a parser."""

import gc

import numpy as np
import pytest

from mdlshape import InputError, read_outlines
from mdlshape.io.images import write_image
from mdlshape.reading.images.collection import as_pictures
from mdlshape.reading.images.specimen_images import decoding_once, pixels_of


def test_the_first_images_are_kept_as_far_as_there_is_room_and_only_within_the_block(tmp_path):
    for value in range(3):
        write_image(tmp_path / f"{value}.png", np.full((10, 10), value, np.uint8))
    pictures = as_pictures(tmp_path)
    with decoding_once(250):
        first = [*map(pixels_of, pictures)]
        assert [pixels_of(p) is pixels for p, pixels in zip(pictures, first, strict=True)] == [
            True,
            True,
            False,
        ]
    assert [pixels[0, 0] for pixels in first] == [0, 1, 2]
    assert pixels_of(pictures[0]) is not first[0]


@pytest.mark.parametrize("running", [False, True])
def test_a_failed_reading_leaves_the_collector_as_it_was(tmp_path, running):
    (tmp_path / "cut.json").write_text("[[")
    (gc.enable if running else gc.disable)()
    try:
        with pytest.raises(InputError, match="not valid JSON"):
            read_outlines(tmp_path / "cut.json")
        assert gc.isenabled() == running
    finally:
        gc.enable()
