"""The choices that the command line lists in its help, which must not wait for NumPy."""

LAYOUTS = ("rows-xyxy", "rows-xxyy", "columns-xyxy", "columns-xxyy", "column-pairs", "mask")
OBJECTS = ("parts", "specimens")
OUTPUT_FORMATS = ("csv", "tps", "imagej", "xlsx")
