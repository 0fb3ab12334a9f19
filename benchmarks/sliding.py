"""The kinds of sliding: their time, what each makes least, and their effect on a published result."""

import json

import numpy as np

from mdlshape import correspond, population, read_outlines
from mdlshape.errors import collected_notices

from .common import data_folder, print_ratio, timed

SLIDES = ("mdl", "bending", "distance", "none")
ROUNDS = 5


def bending_matrix(mean):
    squares, affine = (
        abs(mean[:, None] - mean) ** 2,
        np.column_stack([np.ones(len(mean)), mean.real, mean.imag]),
    )
    system = np.block([[squares * np.log(squares + 1e-300), affine], [affine.T, np.zeros((3, 3))]])
    return np.linalg.inv(system)[: len(mean), : len(mean)]


def points_of(result):
    return result.parts.once(result.aligned) @ [1, 1j]


def bending_energy(shapes):
    return np.einsum("ij,jk,ik->", shapes.conj(), bending_matrix(shapes.mean(0)), shapes).real / len(shapes)


def slid_in_numpy(even):
    """Slide evenly spaced marks along their tangents by bending energy, and not back onto the curves."""
    parts, shapes = even.parts, points_of(even)
    held = {*parts.repeats, *even.pinned_marks}
    marks = np.array(
        [
            m
            for part in parts.curves
            for m in range(part.marks.start + 1, part.marks.stop - 1)
            if m not in held
        ]
    )
    before, sliders, after = (parts.point_of_mark[marks + step] for step in (-1, 0, 1))
    for _ in range(ROUNDS):
        mean = shapes.mean(0)
        bending = bending_matrix(mean)
        for shape in shapes:
            tangents = shape[after] - shape[before]
            hessian = bending[np.ix_(sliders, sliders)] * np.outer(tangents.conj(), tangents).real
            shape[sliders] -= tangents * np.linalg.solve(
                hessian, (tangents.conj() * (bending @ shape)[sliders]).real
            )
        shapes -= shapes.mean(1, keepdims=True)
        shapes *= (np.exp(1j * np.angle(shapes.conj() @ mean)) / np.linalg.norm(shapes, axis=1))[:, None]
    return shapes


def trilobites():
    specimens = read_outlines(data_folder() / "specimens" / "trilobites.tps")
    even = correspond(specimens, slide="none")
    baseline, shapes = timed(lambda: slid_in_numpy(even))
    print(f"Sliding alone in NumPy ends with a bending energy of {bending_energy(shapes):.1f}")
    for slide in SLIDES:
        seconds, result = timed(lambda slide=slide: correspond(specimens, slide=slide, threads=1), 5)
        shapes = points_of(result)
        least = f"bending energy {bending_energy(shapes):.1f}, variance {shapes.var(0).sum():.4f}"
        print_ratio(f"300 trilobites, slide={slide!r}", seconds, "NumPy", baseline, least)


def arrow_points():
    folder = data_folder() / "studies"
    specimens = read_outlines(folder / "perdiz", groups=folder / "perdiz.csv")
    published = json.loads((folder / "expected.json").read_text("utf-8"))["perdiz/ with perdiz.csv"]
    shape, size = (published[f"{response} by region"]["region"][1] for response in ("shape", "centroid size"))
    print(f"Arrow points by region. The authors' R2 is {shape:.4f} for shape and {size:.3f} for size")
    for n_marks in 64, 24:
        for slide in SLIDES:
            result = correspond(specimens, n_marks=n_marks, slide=slide)
            shape, size = (
                population.linear_model(result, formula, permutations=9).table.loc["region", "R2"]
                for formula in ("region", "size ~ region")
            )
            print(f"  n_marks={n_marks}, slide={slide!r:<10}: {shape:.4f} and {size:.3f}")


def main():
    with collected_notices():
        trilobites()
        arrow_points()
