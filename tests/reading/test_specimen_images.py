"""Each specimen gets its own image, or an error that names it."""

from dataclasses import replace

import numpy as np
import pytest

from mdlshape import InputError, Outlines
from mdlshape.io.images import write_image
from mdlshape.reading.images.specimen_images import on_images, specimen_pictures

SQUARE = np.array([[5.0, 5], [25, 5], [25, 15], [5, 15]])


def flat(level, *channels):
    return np.full((20, 30, *channels), level, np.uint8)


def seen(images, outlines, **options):
    return sorted(
        on_images(specimen_pictures(images, outlines), outlines, **options), key=lambda one: one.row
    )


def levels(images, outlines):
    return [one.pixels.max() for one in seen(images, outlines)]


def squares(*names, **known):
    return Outlines.from_arrays([SQUARE] * len(names), names, **known)


def test_specimens_share_an_image_that_is_read_once(tmp_path):
    for level, name in enumerate("ab"):
        write_image(tmp_path / f"{name}.png", flat(level))
    first, second, third = seen(tmp_path, squares("b_1", "a", "b_2"))
    assert first.pixels is third.pixels
    assert (first.pixels.max(), second.pixels.max()) == (1, 0)


def test_the_table_may_name_the_images():
    outlines = squares("x", "y", "a", facts={"image": np.array(["C:\\photos\\b.JPG", "a.png", None])})
    assert levels({"a": flat(1), "b": flat(2)}, outlines) == [2, 1, 1]
    assert levels({"x": flat(1), "y": flat(2)}, outlines[:2]) == [1, 2]
    with pytest.raises(InputError, match=r"outline 'y', 'a\.png', is not among the images"):
        levels({"b": flat(1), "y": flat(2)}, outlines[:2])


def test_a_list_of_arrays_goes_in_order_with_a_shuffled_set():
    assert levels([flat(7), flat(8), flat(9)], squares("2", "0", "1")) == [7, 8, 9]


def test_points_come_in_the_pixels_of_the_image():
    outlines = replace(squares("a", y_down=False, scales=np.full((1, 2), 0.1)), points=SQUARE / 10)
    np.testing.assert_allclose(seen([flat(0)], outlines)[0].points, SQUARE * [1, -1] + [0, 19])


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("absent/b.png", "cannot be used"),
        (np.zeros(5), "not a grey or colour image"),
        (flat(0, 3), "is in colour, but that of outline 'a' is grey"),
        (flat(0)[:10, :15], "does not fit"),
    ],
)
def test_a_bad_image_is_refused_with_the_name_of_its_specimen(second, cause):
    with pytest.raises(InputError, match=f"outline 'b'.*{cause}"):
        seen({"a": flat(0), "b": second}, squares("a", "b"))


def test_points_that_are_not_in_pixels_and_images_unlike_the_model_are_refused():
    with pytest.raises(InputError, match="outline 'a' does not fit"):
        seen([flat(0)], replace(squares("a"), points=SQUARE / 30))
    with pytest.raises(InputError, match="the model's images are in colour"):
        seen([flat(0)], squares("a"), channels=3)
