"""The stored pixels of a DICOM file, which imagecodecs decompresses so that pydicom needs no plug-in."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...errors import InputError
from .page import Raster


def stored_frames(data: Any) -> Raster:
    """Return (frames, rows, columns) or (frames, rows, columns, 3) from a dataset, which may be changed."""
    from pydicom import uid

    if "TransferSyntaxUID" not in data.file_meta:
        data.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    syntax, count = data.file_meta.TransferSyntaxUID, int(data.get("NumberOfFrames") or 1)
    if syntax in uid.MPEGTransferSyntaxes:
        raise InputError(f"it is a film in {syntax.name}, which cannot be read; export its frames as images")
    kinds_of_jpeg = (*uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes, *uid.JPEGTransferSyntaxes)
    # pydicom has Pillow decode plain JPEG, and knows how its colours are mislabelled.
    if syntax in kinds_of_jpeg and syntax != uid.JPEGBaseline8Bit:
        _decompress(data, count)
    return data.pixel_array if count > 1 else data.pixel_array[None]


def _decompress(data: Any, count: int) -> None:
    """Put plain pixels in the dataset, so that pydicom still sees to their signs and their colours."""
    from pydicom import encaps, uid

    decode, kind = _decoder(data), f"<u{max(data.BitsAllocated // 8, 1)}"
    frames = [decode(frame) for frame in encaps.generate_frames(data.PixelData, number_of_frames=count)]
    if len(frames) != count or any(frame.shape[:2] != (data.Rows, data.Columns) for frame in frames):
        raise InputError(f"it is damaged: its pixels are not {count} × {data.Rows} × {data.Columns}")
    data.PixelData = np.array(frames).astype(kind).tobytes()
    data.BitsAllocated, data.PlanarConfiguration = max(data.BitsAllocated, 8), 0
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    # The decoders undo JPEG 2000's change of colours, and JPEG's halving of them.
    colours = {"YBR_RCT": "RGB", "YBR_ICT": "RGB", "YBR_FULL_422": "YBR_FULL"}
    data.PhotometricInterpretation = colours.get(
        data.PhotometricInterpretation, data.PhotometricInterpretation
    )


def _decoder(data: Any) -> Callable[[bytes], Raster]:
    import imagecodecs
    from pydicom import uid

    if data.file_meta.TransferSyntaxUID in uid.JPEGLSTransferSyntaxes:
        return imagecodecs.jpegls_decode
    if data.file_meta.TransferSyntaxUID in uid.JPEG2000TransferSyntaxes:
        return imagecodecs.jpeg2k_decode
    # The dataset says what the colours are, so the decoder is to change none.
    space = "RGB" if data.SamplesPerPixel == 3 else None
    return lambda frame: imagecodecs.jpeg_decode(frame, colorspace=space, outcolorspace=space)
