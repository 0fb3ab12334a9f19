"""Writing synthetic DICOM and NIfTI files."""

import nibabel
import numpy as np
import pydicom

# How the pixels are stored that each EXIF code shows upright.
STORED = {
    1: lambda image: image,
    2: np.fliplr,
    3: lambda image: np.rot90(image, 2),
    4: np.flipud,
    5: lambda image: image.swapaxes(0, 1),
    6: np.rot90,
    7: lambda image: np.rot90(image, 2).swapaxes(0, 1),
    8: lambda image: np.rot90(image, -1),
}


def item(**tags):
    data = pydicom.Dataset()
    data.update(tags)
    return data


def dicom(path, pixels, kind="MONOCHROME2", **tags):
    data = item(SOPClassUID=pydicom.uid.SecondaryCaptureImageStorage)
    data.set_pixel_data(np.asarray(pixels).astype(np.uint16), kind, 16)
    data.update(tags)
    data.save_as(path, enforce_file_format=True)
    return path


def stored_as(image, orientation, view, spacing, corner=(0, 0, 0)):
    """Return the pixels and the tags of a DICOM file that stores a standard view turned or mirrored."""
    rows, columns = np.indices(image.shape)
    places = corner + np.dstack([columns, rows]) * spacing @ np.reshape(view, (2, 3))
    places = STORED[orientation](places)
    steps = np.array([places[0, 1], places[1, 0]]) - places[0, 0]
    sides = np.linalg.norm(steps, axis=1)
    return STORED[orientation](image), {
        "ImageOrientationPatient": (steps / sides[:, None]).round(9).ravel().tolist(),
        "ImagePositionPatient": places[0, 0].round(6).tolist(),
        "PixelSpacing": sides[::-1].round(9).tolist(),
    }


def nifti(path, voxels, sides, corner=(0, 0, 0)):
    affine = np.diag([*sides, 1.0])
    affine[:3, 3] = corner
    image = nibabel.Nifti1Image(np.uint8(voxels), affine)
    image.header.set_xyzt_units("mm")
    image.to_filename(path)
    return path
