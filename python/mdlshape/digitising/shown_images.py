"""Which images a browser shows just as they are read here, and copies of the rest that it does."""

import math
import os
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from numpy.typing import NDArray

from .._support import limits
from ..reading.files import ending_of, reading
from ..reading.images.collection import Picture
from ..reading.images.grey import for_display
from ..reading.notes import BY_DPI
from ..reading.records import Scale
from ..writing.images import write_image

_MOST_PIXELS_IN_PNG = 4_000_000  # A larger photograph would take tens of megabytes, and a second to show.


class ShownImage(NamedTuple):
    """The file that the page links to, its width and height, and the size of its pixels if that is stated."""

    path: Path
    size: tuple[int, int]
    scale: Scale | None = None


def shown_as_it_is(picture: Picture) -> ShownImage | None:
    """Return a picture's own file, without decoding it, unless a browser would show it otherwise or not."""
    from PIL import Image

    from ..reading.images import pillow

    path = picture.path
    if not path or picture.channels or ending_of(path) not in (".jpg", ".jpeg", ".png"):
        return None
    geometry = picture.geometry()
    limits.at_most(limits.DIGITISED_PIXELS, math.prod(geometry.size), "pixels", str(picture))
    with reading(path, "an image"), pillow.opened(path) as image:
        # All browsers turn a JPEG by its EXIF tag. They differ on other formats, and ignore XMP's tag.
        exif = Image.Exif()
        if image.format in ("JPEG", "MPO"):
            exif.load(image.info.get("exif", b""))
        is_turned_alike = exif.get(pillow.ORIENTATION, 1) == geometry.orientation
        # Deeper values would be shown unstretched, which is often black.
        is_plain = image.mode in ("1", "L", "P", "RGB") and ";16" not in str(image.tile)
        if image.format in ("JPEG", "MPO", "PNG") and is_plain and is_turned_alike:
            return ShownImage(path, geometry.size, geometry.scale)
    return None


def shown_as_copy(picture: Picture, number: int, scratch: Path, folder: Path) -> ShownImage:
    """Write an 8-bit copy at full resolution into `scratch`, whose files will be moved to `folder`."""
    page = picture.read()
    height, width = page.pixels.shape[:2]
    limits.at_most(limits.DIGITISED_PIXELS, width * height, "pixels", str(picture))
    pixels: NDArray[Any] = for_display(page.pixels)
    name = f"{number}.png" if width * height <= _MOST_PIXELS_IN_PNG else f"{number}.jpg"
    write_image(scratch / name, pixels)
    # Cameras write dots per inch that mean nothing.
    return ShownImage(folder / name, (width, height), None if BY_DPI in page.notes else page.scale)


def link_to(path: Path, page: Path) -> str:
    """Return the address of a file from a page. It is relative, so that the two can be moved together."""
    path, folder = Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(page)).parent
    if path.drive != folder.drive:
        return path.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix()))
