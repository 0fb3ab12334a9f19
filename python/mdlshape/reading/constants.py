"""The file endings and options' choices, kept apart so that `--help` need not import NumPy."""

import re

LAYOUTS = ("rows-xyxy", "rows-xxyy", "columns-xyxy", "columns-xxyy", "column-pairs", "mask")
OBJECTS = ("parts", "specimens")
CUTS = ("border", "top", "bottom", "left", "right", "first")

PIECES = ("each", "largest")

IMAGEJ_ROI_NAME = re.compile(r"([0-9]{4,}-){1,2}[0-9]{4,}(-[0-9]+)?")
"""ImageJ names a ROI after its slice and its place, and tells equal names apart by a count."""

MEDICAL_ENDINGS = (".dcm", ".dicom", ".ima", ".nii", ".nii.gz")
IMAGE_ENDINGS = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".webp")
DLIB_ENDING = ".dlib.xml"
"""Stands for the ending of any XML file that is dlib's, so that other XML is passed over."""
# Each module has read(path, options), and is imported when the first file for it is met.
READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".xy", ".tab"), "tables.delimited"),
    **dict.fromkeys((".tps", ".pts", ".nts", ".dta"), "tables.delimited"),
    **dict.fromkeys((".xlsx", ".xlsm"), "tables.sheets"),
    ".parquet": "tables.parquet",
    **dict.fromkeys((".roi", ".zip"), "imagej"),
    **dict.fromkeys((".json", ".geojson"), "annotations"),
    ".svg": "svg",
    DLIB_ENDING: "dlib",
    **dict.fromkeys((".mat", ".npy", ".npz"), "array_files"),
    **dict.fromkeys((*IMAGE_ENDINGS, *MEDICAL_ENDINGS), "masks.stacks"),
}
# What to do with the formats that are not read, by their endings.
EXPORTS = {
    ".xls .ods .numbers": "save the spreadsheet as .xlsx or CSV",
    ".rds .rda .rdata": "in R, write the coordinates with write.csv or geomorph's writeland.tps",
    ".morphoj": "in MorphoJ, use File > Export Dataset",
    ".shp .gpkg .kml .kmz": "in QGIS, export the layer as GeoJSON",
    ".dxf .dwg .ai .eps .pdf .cdr .svgz": "save the drawing as plain SVG, as Inkscape can",
    ".xml": "only dlib's can. From CVAT export COCO, and from ImageScope or ASAP GeoJSON by way of QuPath",
    ".qpdata .qpproj": "in QuPath, export the objects as GeoJSON",
    ".fcsv": "in 3D Slicer, save the markups as .mrk.json",
    ".nrrd .nhdr .mha .mhd .hdr .mgz": "in 3D Slicer or ITK-SNAP, save the image as NIfTI",
    ".czi .lif .nd2 .oib .oir .vsi .ims": "in Fiji, open it with Bio-Formats and save it as TIFF",
    ".h5 .hdf5 .ilp": "from DeepLabCut or SLEAP give the CSV file, from ilastik export TIFF, or else save the"
    " array as .npy",
    ".slp": "in SLEAP, use File > Export Analysis CSV",
    ".heic .avif .jp2 .psd .xcf .cr2 .nef .dng": "in an image editor, export it as PNG or TIFF",
    ".chc": "SHAPE's chain codes cannot be read; give the masks that they were made from",
    ".ply .stl .obj .vtk .vtp": "export a flat section of the mesh as a table of x and y",
}
