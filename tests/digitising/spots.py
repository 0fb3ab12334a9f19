"""Synthetic images of coloured spots, whose centres are known, and which can be found again on a screen."""

import io
import math

import numpy as np
from PIL import Image

NAMES = ["red", "green", "blue"]
SIZE = (160, 120)


def spot_centres(seed):
    return np.random.default_rng(seed).uniform(-8, 8, (3, 2)) + np.array([[30, 30], [125, 40], [70, 90]])


def spot_image(centres, size=SIZE):
    """Each channel has one blurred spot."""
    y, x = np.indices(size[::-1])
    channels = [np.exp(-((x - u) ** 2 + (y - v) ** 2) / 18) for u, v in centres]
    return np.rint(255 * np.stack(channels, axis=2)).astype(np.uint8)


def write_spots(folder, count=3):
    folder.mkdir(exist_ok=True)
    centres = np.array([spot_centres(seed) for seed in range(count)])
    for number, own in enumerate(centres):
        Image.fromarray(spot_image(own)).save(folder / f"spots {number}.png")
    return centres


def spots_on_screen(page):
    """Return (3, 2): where the pointer must be to lie on each spot, judged from a screenshot alone."""
    box = page.locator("#photo").bounding_box()
    clip = {
        "x": math.ceil(box["x"]),
        "y": math.ceil(box["y"]),
        "width": box["width"] - 2,
        "height": box["height"] - 2,
    }
    page.keyboard.down("h")
    screen = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB"), float)
    page.keyboard.up("h")
    weights = (screen - 70).clip(0)  # The ground round the image is darker than that.
    y, x = np.indices(screen.shape[:2]) + 0.5
    centres = np.column_stack([np.tensordot(axis, weights) for axis in (x, y)]) / weights.sum((0, 1))[:, None]
    return centres + np.array([clip["x"], clip["y"]])
