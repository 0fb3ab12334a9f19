"""`marks.tps` and its sliders, taken as geomorph takes them, give our figures."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mdlshape import Notice, Outlines, ShapeModel
from mdlshape.io import write_tables
from tests.leaves import ENDS, leaves


def scanned(path):
    """Return the names and the complex points, which are all the lines that have no equals sign."""
    names, shapes = [], []
    for text in path.read_text().split("LM=")[1:]:
        lines = text.splitlines()[1:]
        names.append(next(line for line in lines if "ID" in line).partition("ID=")[2])
        shapes.append(np.loadtxt(line for line in lines if "=" not in line) @ [1, 1j])
    return names, np.array(shapes)


def superimposed(shapes):
    """Return shapes of size 1 that are turned, and never mirrored, to their mean."""
    shapes = shapes - shapes.mean(1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    mean = shapes[0].copy()
    for _ in range(5):
        shapes *= np.exp(-1j * np.angle(shapes @ mean.conj()))[:, None]
        mean = shapes.mean(0)
    return shapes


@pytest.mark.parametrize("part", [None, "tips", "blade"])
def test_mirrored_specimens_have_our_variance(part, tmp_path):
    whole = [own for own in leaves(20) if len(own) == len(ENDS) and not np.isnan(own["tips"]).any()]
    sides = [
        {name: p * (-1 if i % 3 == 1 else 1, 1) for name, p in own.items()} for i, own in enumerate(whole)
    ]
    table = pd.DataFrame({"image": [f"ID_{i}.jpg" for i in range(len(sides))]})
    outlines = Outlines.from_arrays(sides, ends=ENDS, table=table, y_down=False)
    model = ShapeModel(n_marks=32, reflect=True).fit(outlines.part(part) if part else outlines)
    result = model.correspondence_
    with pytest.warns(Notice, match="mirror images that were modelled"):
        write_tables(model, tmp_path, "tps")
    names, shapes = scanned(tmp_path / "marks.tps")
    assert names == outlines.names
    assert (tmp_path / "marks.tps").read_text().count("IMAGE=") == np.sum(~result.flipped)
    ours = result.parts.once(result.aligned) @ [1, 1j]
    assert_allclose(superimposed(shapes).var(0).sum(), ours.var(0).sum(), rtol=0.02)
    if part != "tips":
        before, slide, after = (
            shapes[:, row - 1] for row in pd.read_csv(tmp_path / "sliders.csv").to_numpy().T
        )
        assert np.median(abs(np.angle((after - slide) / (slide - before)))) < 0.5
