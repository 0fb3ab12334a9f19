"""Images as arrays: (height, width) if grey, else (height, width, channels)."""

from ..reading.images import read_image
from ..writing.images import write_image

__all__ = ["read_image", "write_image"]
