"""Elliptic Fourier coefficients (Kuhl and Giardina 1982), from the starts and directions of the marks."""

from typing import TYPE_CHECKING

import numpy as np

from .._support.arguments import whole_number
from ..correspondence import Correspondence
from ..correspondence.configurations import Configurations
from ..correspondence.positions import runs_backwards
from ..correspondence.procrustes import Complexes, as_complex, preshapes
from ..errors import InputError
from ..specimens.outlines import Outlines
from ..specimens.packing import Floats
from ..specimens.parts import Part
from ..specimens.table import frame_of
from .results import Result, configurations_of

if TYPE_CHECKING:
    from pandas import DataFrame

HARMONICS = 20

_MOST_HARMONICS = 1000
_VERTICES_AT_ONCE = 16_384  # so that the arrays stay in the cache through all the harmonics


def fourier_coefficients(result: Result, harmonics: int = HARMONICS) -> "DataFrame":
    """Return the elliptic Fourier coefficients of each closed curve, with a row for each specimen.

    A curve starts at its first mark and runs as its marks do. It is turned as its marks are to fit the mean,
    and scaled so that its first ellipse has a longer half-axis of 1. The first ellipse does not choose the
    start or the turn, since it leaves half-turns open, and all turns of a round shape.

    Returns:
        The columns A1, B1, C1, D1, A2 and so on, where x(t) is the sum of A cos(nt) + B sin(nt), and y(t)
        that of C cos(nt) + D sin(nt). With several parts, each title begins with its part's name. A missing
        part has NaN.
    """
    specimens = configurations_of(result)
    if isinstance(specimens, Correspondence) and specimens.size_correction:
        raise InputError("the coefficients describe the outlines as traced, so give the uncorrected result")
    columns = fourier_columns(specimens, whole_number("harmonics", harmonics, 1, _MOST_HARMONICS))
    if not columns:
        raise InputError("elliptic Fourier coefficients describe closed curves, and there is none")
    return frame_of(columns, specimens.outlines.names).rename_axis("name")


def fourier_columns(specimens: Configurations, harmonics: int = HARMONICS) -> dict[str, Floats]:
    """Return the (specimens,) columns of `fourier_coefficients`, without pandas. There may be none."""
    columns: dict[str, Floats] = {}
    for part in specimens.parts.curves:
        if part.closed:
            stem = f"{part.name}_" if len(specimens.parts) > 1 else ""
            titles = [f"{stem}{letter}{n}" for n in range(1, harmonics + 1) for letter in "ABCD"]
            columns.update(zip(titles, _normalised(specimens, part, harmonics).T, strict=True))
    return columns


def _normalised(specimens: Configurations, part: Part, harmonics: int) -> Floats:
    """Return (specimens, 4 * harmonics) for one closed part."""
    rows = specimens.outlines.having(part.name)
    positions = specimens.positions[rows, part.marks]
    waves = _waves(specimens.outlines.part(part.name), harmonics)

    waves *= np.exp(2j * np.pi * positions[:, :1] * np.arange(1, harmonics + 1))
    backwards = runs_backwards(positions, part.ends)
    waves[:, backwards] = waves[:, backwards].conj()

    modelled = specimens.modelled_marks()[rows, part.marks]
    mirrors = np.sign((modelled * specimens.marks[rows, part.marks]).sum(1))
    x, y = waves * mirrors.T[..., None]
    cosines, sines = x.real + 1j * y.real, -x.imag - 1j * y.imag

    mean = preshapes(specimens.procrustes_mean[None, part.marks])[0]
    turns = np.exp(-1j * np.angle(preshapes(modelled) @ mean.conj()))
    half_axes = (abs(cosines[:, 0] - 1j * sines[:, 0]) + abs(cosines[:, 0] + 1j * sines[:, 0])) / 2
    factors = (turns / half_axes)[:, None]
    cosines, sines = cosines * factors, sines * factors

    table = np.full((len(specimens.marks), harmonics, 4), np.nan)
    table[rows] = np.stack([cosines.real, sines.real, cosines.imag, sines.imag], axis=2)
    return table.reshape(len(table), -1)


def _waves(curves: Outlines, harmonics: int) -> Complexes:
    """Return (2, curves, harmonics): A - iB and C - iD of closed polygons, each at some scale."""
    waves = np.empty((2, len(curves), harmonics), complex)
    step = max(_VERTICES_AT_ONCE * len(curves) // len(curves.points), 1)
    for first in range(0, len(curves), step):
        offsets = curves.offsets[first : first + step + 1]
        vertices = as_complex(curves.points[offsets[0] : offsets[-1]])
        positions, kinks = _kinks(vertices, offsets - offsets[0])
        phases, starts = np.exp(-2j * np.pi * positions), offsets[:-1] - offsets[0]
        terms = np.array([kinks.real, kinks.imag], complex)
        for n in range(1, harmonics + 1):
            terms *= phases
            waves[:, first : first + step, n - 1] = np.add.reduceat(terms, starts, axis=1) / -(n**2)
    return waves


def _kinks(vertices: Complexes, offsets: np.ndarray) -> tuple[Floats, Complexes]:
    """Return each vertex's position, and the change there of the unit tangent.

    A polygon's second derivative is a spike at each vertex, so these give its Fourier series exactly.
    """
    starts, counts = offsets[:-1], np.diff(offsets)
    following = np.arange(1, len(vertices) + 1)
    following[offsets[1:] - 1] = starts
    edges = vertices[following] - vertices
    lengths = abs(edges)
    shares = lengths / np.repeat(np.add.reduceat(lengths, starts), counts)
    kinks = edges / lengths.clip(1e-300)
    kinks[following] -= kinks.copy()
    # Each curve's shares sum to 1, so the whole number that the curves before it add changes no phase.
    return np.cumsum(shares) - shares, kinks
