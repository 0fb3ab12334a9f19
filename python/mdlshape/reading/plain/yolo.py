"""YOLO's labels: a line for each object, with its class and its polygon in shares of the image's sides."""

from pathlib import Path

from ...errors import Question
from ..constants import IMAGE_ENDINGS
from ..files import reading
from ..images.pillow import image_size
from ..options import Options, option
from ..pieces import drawn_area
from ..records import Fault, Frame, Record, check_count, left_out
from .numbers import numbers_in


def outlines(text: str, path: Path, options: Options) -> list[Record]:
    """Return the polygons in pixels."""
    image, size = _image_of(path), options.image_size
    if image and not size:
        with reading(image, "an image"):
            size = image_size(image)
    if not size:
        raise Question(
            "it looks like YOLO labels, but their image is not beside them or in a folder 'images'; give its"
            f" width and height with {option('image_size')}, or {option('layout')} if this is a table",
            "image_size",
        )
    check_count(text.strip().count("\n") + 1)
    frame, records = Frame(True, None, True, image.name if image else None, size), []
    for line, row in enumerate(text.split("\n"), 1):
        if not len(numbers := numbers_in(row, line)):
            continue
        # A prediction ends in its confidence.
        points = numbers[1 : len(numbers) - 1 + len(numbers) % 2].reshape(-1, 2)
        label = f"{numbers[0]:g}"
        if abs(points - 0.5).max(initial=0) > 0.6:
            record: Record = Fault("its numbers are not between 0 and 1, as those of a YOLO polygon are")
        elif len(points) > 2:
            record = shape = drawn_area([points * size], frame)
            shape.category = label
        else:
            record = left_out()
        record.tag.label, record.tag.place = label, f"line {line}"
        records.append(record)
    return records


def _image_of(path: Path) -> Path | None:
    """Return the image of the same name: where the last folder `labels` is `images`, or beside the file."""
    parts = path.absolute().parts
    twins = [Path(*parts[:i], "images", *parts[i + 1 :]) for i, part in enumerate(parts) if part == "labels"]
    endings = (*IMAGE_ENDINGS, *map(str.upper, IMAGE_ENDINGS))
    images = (twin.with_suffix(ending) for twin in (*twins[-1:], path) for ending in endings)
    return next(filter(Path.is_file, images), None)
