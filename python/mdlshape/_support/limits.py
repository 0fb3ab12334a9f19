"""The sizes past which input is refused at once. docs/limits.md lists them."""

from ..errors import InputError

OUTLINES = 10_000_000
VERTICES = 10_000_000  # of one outline
PARTS = 256  # of one specimen
MARKS = 4096  # of one curve
ALL_MARKS = 20_000  # of one specimen
BENDING_MARKS = 1000  # of one specimen, for slide="bending", whose time is their cube
PASSES = 1_000_000
PIXELS = 1_000_000_000  # of one image
DIGITISED_PIXELS = 250_000_000  # of one image in the page for digitising, which a browser holds in 1 GB
BOUNDARY_PIXELS = 100_000_000  # of all the objects in one mask
SVG_ELEMENTS = 1_000_000  # of one drawing, with the copies that <use> makes
TREE_TIPS = 1_000_000  # of the file of a tree, before it is pruned to the species of a study
COORDINATE = 1e100  # its square must not overflow
UNPACKED_BYTES = 16_000_000_000  # of one compressed file


def at_most(limit: int, count: int, what: str, where: str) -> None:
    """Refuse `count` of `what` (a plural noun) in `where` (a file or outline), if that is past the limit."""
    if count > limit:
        raise InputError(f"{where} has {count:,} {what}; the limit is {limit:,}")
