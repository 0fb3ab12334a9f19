"""Points stay on their images, whatever the frame and whatever is done to the set."""

from dataclasses import replace

import numpy as np
import pytest

from mdlshape import InputError, Outlines
from mdlshape.specimens.frames import Frames
from mdlshape.specimens.pixels import in_pixels, on_image

HEIGHT = 50


def framed(seed):
    """Return a set with random affine frames, and its (specimens, points, 2) pixels."""
    rng = np.random.default_rng(seed)
    pixels, maps = rng.uniform(0, HEIGHT, (4, 5, 2)), rng.normal(size=(4, 2, 3))
    spacings, from_bottom = rng.uniform(0.1, 3, (4, 2)), rng.random(4) < 0.5
    counted = np.where(from_bottom[:, None, None], [0, HEIGHT - 1] + pixels * [1, -1], pixels)
    points = (counted - maps[:, None, :, 2]) @ np.linalg.inv(maps[..., :2]).transpose(0, 2, 1)
    sizes = np.full((4, 2), float(HEIGHT))
    frames = Frames(spacings, maps, from_bottom, sizes, np.zeros(4, bool), "mm", y_down=True)
    return Outlines.from_arrays(points * spacings[:, None], frames=frames), pixels


@pytest.mark.parametrize("seed", range(5))
def test_any_affine_frame_leads_back_to_the_pixels(seed):
    outlines, pixels = framed(seed)
    np.testing.assert_allclose([on_image(outlines, i, HEIGHT) for i in range(4)], pixels)
    np.testing.assert_allclose(list(in_pixels(outlines, y_down=True)), pixels)
    np.testing.assert_allclose(on_image(in_pixels(outlines, y_down=False), 2, HEIGHT), pixels[2])
    np.testing.assert_allclose(on_image(outlines[[3, 1]], 0, HEIGHT), pixels[3])
    steps = np.diff(outlines[1], axis=0) @ outlines.frames.pixels_per_unit(1).T
    np.testing.assert_allclose(steps, np.diff(pixels[1], axis=0))

    mirrored = replace(outlines, points=outlines.points * [-1, 1], frames=outlines.frames.negated([-1, 1]))
    np.testing.assert_allclose(on_image(mirrored, 2, HEIGHT), pixels[2])


def test_the_properties_give_back_what_was_stated():
    stated = {"scales": [[2, -3], [1, 1]], "pixel_centres": [0.5, 0], "image_heights": [9, 8]}
    outlines = Outlines.from_arrays(np.arange(12.0).reshape(2, 3, 2), y_down=False, unit="mm", **stated)
    assert {name: getattr(outlines, name).tolist() for name in stated} == stated
    assert (outlines.y_down, outlines.unit, outlines.image_widths) == (False, "mm", None)
    with pytest.raises(InputError, match="2 outlines but 1 frames"):
        replace(outlines, frames=outlines[:1].frames)
