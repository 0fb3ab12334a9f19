"""Pixels of any type as the core takes them, and as a screen shows them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...specimens.packing import Floats

Grey = NDArray[np.uint8] | NDArray[np.float32]

EVEN_MIX = np.full(3, 1 / 3)
"""The weights of red, green and blue where nothing is known of the object's colour."""


def as_grey(image: NDArray[Any], mix: Floats) -> Grey:
    """Return an image from `Picture.pixels` for the core. Pixels that are not finite take the mean."""
    if image.dtype.kind == "f":
        low, high = image.min(), image.max()
        if not (np.isfinite(low) and np.isfinite(high)):
            finite = np.isfinite(image)
            return as_grey(
                np.where(finite, image, image[finite].mean(dtype=float) if finite.any() else 0), mix
            )
        # The core squares brightnesses in single precision.
        if not 1e-6 < float(high) - float(low) < 1e12 or abs(float(low)) > 100 * (float(high) - float(low)):
            image = (image.astype(float) / 2 - float(low) / 2) / (float(high) / 2 - float(low) / 2 or 1)
    if image.ndim == 3:
        return image.astype(np.float32) @ mix.astype(np.float32)
    return np.ascontiguousarray(image) if image.dtype == np.uint8 else np.ascontiguousarray(image, np.float32)


def for_display(image: NDArray[Any]) -> NDArray[np.uint8]:
    """Return a grey or RGB image in 8 bits. Deeper ones are stretched over all but their extreme values."""
    if image.shape[2:] not in ((), (3,)):
        image = image.mean(2, dtype=np.float32)
    if image.dtype == np.uint8:
        return image
    values = as_grey(image.reshape(len(image), -1), EVEN_MIX).reshape(image.shape)
    low, high = np.quantile(values[:: 1 + values.size // 1_000_000], (0.001, 0.999))
    return ((values - low) * (255 / (high - low or 1))).clip(0, 255).astype(np.uint8)
