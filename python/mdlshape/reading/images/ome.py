"""OME's record in a TIFF file: the size of its pixels, and which planes of a set of files it holds."""

from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import tifffile

from ..records import Scale
from ..units import as_scale, in_unit


class Plane(NamedTuple):
    """A page of the file, and its place in the set: its image, its slice and time, and its channel."""

    page: int
    image: int
    moment: tuple[int, int]
    channel: int


class Ome:
    """The record of a file, or the one that it refers to.

    Attributes:
        images: The `Pixels` element of each image.
        is_set: Whether the record describes other files too.
    """

    def __init__(self, tiff: tifffile.TiffFile, path: Path) -> None:
        root = ElementTree.fromstring(tiff.ome_metadata or "<OME/>")
        self._name, self._uuid, self._pages = path.name, root.get("UUID"), tiff.pages
        stub = root.find("{*}BinaryOnly")
        if stub is not None and (master := path.with_name(_file_name(stub, "MetadataFile") or "?")).is_file():
            root = ElementTree.fromstring(_record_in(master))
        self.images = root.findall("{*}Image/{*}Pixels")
        files = root.findall("{*}Image/{*}Pixels/{*}TiffData/{*}UUID")
        self._is_named = any(_file_name(file, "FileName") == path.name for file in files)
        self.is_set = stub is not None or len({(file.text, file.get("FileName")) for file in files}) > 1

    def scale(self, image: int) -> Scale | None:
        """Return the size of the pixels of an image as they are stored, if the record gives it."""
        said = self.images[image].attrib if image < len(self.images) else {}
        if not said.get("PhysicalSizeX"):
            return None
        unit, y_unit = (said.get(f"PhysicalSize{axis}Unit", "µm") for axis in "XY")
        x, y = float(said["PhysicalSizeX"]), float(said.get("PhysicalSizeY", said["PhysicalSizeX"]))
        return as_scale(x, in_unit(y, y_unit, unit), unit)

    def channel_count(self, image: int) -> int:
        """Return the planes of one slice. The samples of a colour image are one plane."""
        channel = self.images[image].find("{*}Channel")
        samples = 1 if channel is None else int(channel.get("SamplesPerPixel", 1))
        return max(int(self.images[image].get("SizeC", 1)) // samples, 1)

    def own_planes(self) -> list[Plane]:
        """Return the planes that the file holds, in the order of its pages."""
        planes = []
        for image, pixels in enumerate(self.images):
            sizes = {axis: int(pixels.get(f"Size{axis}", 1)) for axis in "ZT"} | {
                "C": self.channel_count(image)
            }
            order = pixels.get("DimensionOrder", "XYZCT")[:1:-1]
            shape = [sizes[axis] for axis in order]
            for run in filter(self._is_own, pixels.findall("{*}TiffData")):
                first = int(np.ravel_multi_index([int(run.get(f"First{axis}", 0)) for axis in order], shape))
                start = int(run.get("IFD", 0))
                count = int(run.get("PlaneCount", 1 if "IFD" in run.attrib else len(self._pages)))
                for step in range(min(count, len(self._pages) - start, int(np.prod(shape)) - first)):
                    at = dict(zip(order, map(int, np.unravel_index(first + step, shape)), strict=True))
                    planes.append(Plane(start + step, image, (at["Z"], at["T"]), at["C"]))
        return sorted(planes)

    def _is_own(self, run: Element) -> bool:
        """A file keeps its UUID when it is renamed."""
        if (file := run.find("{*}UUID")) is None:
            return True
        if self._is_named:
            return _file_name(file, "FileName") == self._name
        return (file.text or "").strip() == self._uuid


def _file_name(element: Element, attribute: str) -> str:
    return PureWindowsPath(element.get(attribute, "")).name


def _record_in(master: Path) -> str | bytes:
    if master.suffix.lower() not in (".tif", ".tiff"):
        return master.read_bytes()
    with tifffile.TiffFile(master) as tiff:
        return tiff.ome_metadata or "<OME/>"
