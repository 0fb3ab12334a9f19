"""The images in a report: those under the marks, and the modes of texture. Their size is bounded too."""

import json
from base64 import b64decode, b64encode
from io import BytesIO
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.arguments import Progress
from ..appearance import AppearanceModel, learned_by
from ..appearance.sampling import TextureSampler
from ..correspondence import Correspondence
from ..reading.images.collection import ImagesLike
from ..reading.images.grey import for_display
from ..specimens.packing import Floats
from ..warp.images import warp_triangles

MOST_SLIDERS = 8
_PIXELS_IN_GALLERY = 15_000_000
_PIXELS_IN_PHOTO = 150_000
_PIXELS_AT_SLIDERS = 200_000
_MARGIN = 0.06
_HALVES = np.array([[0, 1, 2], [1, 3, 2]], np.int32)


def photos(page: str, result: Correspondence, images: ImagesLike, progress: Progress | None) -> list[Any]:
    """Return the surroundings of each specimen in a page's gallery, in the pose that it has there."""
    gallery = json.loads(page.partition('<script id="data" type="application/json">')[2].partition("</")[0])
    rows, packed = gallery["gallery"]["rows"], gallery["gallery"]["marks"]
    posed = np.frombuffer(b64decode(packed["base64"]), "<i2").reshape(len(rows), -1, 2) * packed["scale"]
    posed = posed * (1, -1 if result.outlines.y_down is None else 1)
    poses, room = dict(zip(rows, posed, strict=True)), min(_PIXELS_IN_PHOTO, _PIXELS_IN_GALLERY / len(rows))
    marked = TextureSampler(images, result, False).marked_images(np.array(rows), None, progress)
    found = {row: _photo(pixels, marks, poses[row], room) for row, pixels, marks in marked}
    return [found[row] for row in rows]


def _photo(pixels: NDArray[Any], marks: Floats, posed: Floats, room: float) -> dict[str, Any]:
    from PIL import Image

    margin = _MARGIN * np.ptp(posed, axis=0).max()
    low, sides = posed.min(0) - margin, np.ptp(posed, axis=0) + 2 * margin
    scale = min(np.sqrt(room / sides.prod()), np.sqrt(marks.var(0).sum() / posed.var(0).sum()))
    size = np.ceil(scale * sides).astype(int)
    to_photo = np.linalg.lstsq(_with_ones(marks), _with_ones((posed - low) * scale - 0.5))[0]
    reach = _with_ones(_corners(np.full(2, -1), size)) @ np.linalg.pinv(to_photo)[:, :2]
    source = _corners(reach.min(0).clip(-0.5), np.minimum(reach.max(0), np.array(pixels.shape[1::-1]) - 0.5))
    photo = warp_triangles(pixels, source, _with_ones(source) @ to_photo[:, :2], _HALVES, size[::-1])
    shown = photo if pixels.dtype == np.uint8 else for_display(photo)
    Image.fromarray(np.where(np.isfinite(photo), shown, 255).round().astype(np.uint8)).save(
        file := BytesIO(), "JPEG", quality=80
    )
    return {
        "jpeg": b64encode(file.getvalue()).decode(),
        "corners": _corners(low, low + size / scale).tolist(),
    }


def _with_ones(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def _corners(low: Floats, high: Floats) -> Floats:
    return np.array([*product(*zip(low, high, strict=True))], float)


def texture_data(model: AppearanceModel) -> dict[str, Any]:
    """Return the mean and one standard deviation of each of the first modes, in screen levels about 127.5."""
    learned, step = learned_by(model), int(np.ceil(np.sqrt(model.mask_.size / _PIXELS_AT_SLIDERS)))
    (black, white), mask = learned.display_range, model.mask_[::step, ::step]
    deviations = np.sqrt(model.texture_variance_[:MOST_SLIDERS])
    deviations = deviations[deviations > 0]

    def packed(image: NDArray[Any]) -> dict[str, Any]:
        values = image[::step, ::step][mask] * (255 / (white - black))
        scale = float(abs(values).max()) / 127 or 1.0
        return {"base64": b64encode(np.rint(values / scale).astype(np.int8)).decode(), "scale": scale}

    return {
        "size": mask.shape,
        "mask": b64encode(np.packbits(mask).tobytes()).decode(),
        "mean": packed(model.mean_image_ - (black + white) / 2),
        "steps": [packed(model.texture_images(own) - model.mean_image_) for own in np.diag(deviations)],
        "shares": model.texture_variance_ratio_[: len(deviations)].tolist(),
    }
