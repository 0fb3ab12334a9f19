"""Comparing a finder with held-out tracings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mdlshape import InputError, Notice, Outlines
from mdlshape.find import Evaluation, fish_scenes
from mdlshape.io import write_marks
from mdlshape.io.images import write_image
from mdlshape.reading.records import Scale


@pytest.fixture(scope="module")
def findings(finder, unseen):
    return finder.locate(unseen.images)


def compared(findings, marks, slides=False):
    return Evaluation.of(findings, Outlines.from_arrays(marks), list(range(len(marks))), slides, every=False)


def test_planted_distances_come_back_by_mark_and_by_status(findings):
    marks = findings.marks.copy()
    marks[:, 5] += (3, 4)
    marks[9] += (0, 40)
    status = np.array(["found"] * 7 + ["doubtful", "absent", "found"])
    result = compared(replace(findings, status=status), marks)
    assert result.by_mark["median"].round(9).tolist() == [0] * 5 + [5] + [0] * 26
    assert result.by_status[["count", "wrong"]].T.to_dict("list") == {
        "found": [8, 1],
        "doubtful": [1, 0],
        "absent": [1, 0],
    }
    assert result.error == pytest.approx(np.delete(result.errors, 8).mean())
    assert (result.recall, result.precision) == (0.8, 8 / 9)
    assert result.coverage == pytest.approx(8 * 31 / (9 * 32))


def test_marks_that_slide_are_measured_between_the_outlines(findings):
    slid = (findings.marks + np.roll(findings.marks, 1, 1)) / 2
    assert compared(findings, slid).error > 2 and compared(findings, slid, slides=True).error < 0.3
    finer = np.stack([slid, findings.marks], 2).reshape(10, 64, 2)
    assert compared(findings, finer).error == pytest.approx(0, abs=1e-9)


def test_errors_are_also_in_the_unit_of_the_images(findings):
    result = compared(
        replace(findings, spacings=[Scale(0.5, 0.25, "mm")] * 10), findings.marks + np.array([0, 2])
    )
    assert result.by_tracing.error_mm.tolist() == pytest.approx([0.5] * 10) and "0.5 mm" in str(result)


def test_a_search_for_every_object_has_recall_and_precision(finder, unseen):
    image, shifts = np.hstack([*unseen.images[:3], fish_scenes(1, empty=True).images[0]]), (0, 1, 3)
    # The third fish is not traced, and the last tracing lies on no fish.
    result = finder.evaluate([image], [[unseen.marks[i] + (160 * i, 0) for i in shifts]])
    assert (result.recall, result.precision) == (2 / 3, 2 / 3) and result.status[2] == "missed"
    assert result.by_status["wrong"].sum() == 2 and result.error < 1


def test_it_says_if_the_finder_learned_from_the_tracings(finder, traced, unseen, recwarn):
    finder.evaluate(*unseen, from_boxes=True)
    assert not recwarn
    with pytest.warns(Notice, match="learned from '0', '1', so"):
        finder.evaluate(traced.images[:2], traced.marks[:2])


def test_other_parts_are_refused(finder, unseen):
    with pytest.raises(InputError, match="9 points in 2 part"):
        finder.evaluate(unseen.images, [{"a": own[:4], "b": own[4:9]} for own in unseen.marks])


def test_the_command_prints_the_figures_and_writes_the_tables(run, finder, unseen, errors, tmp_path):
    finder.save(tmp_path / "finder.npz")
    for i, image in enumerate(unseen.images[:5]):
        write_image(tmp_path / "photos" / f"new{i}.png", image)
    (tmp_path / "photos" / "new3.png").write_bytes(b"")
    write_marks(tmp_path / "traced.csv", unseen.marks[:4], [f"new{i}" for i in range(4)], closed=True)
    result = run(
        "score", *(tmp_path / name for name in ("finder.npz", "photos", "traced.csv")), "-o", tmp_path / "out"
    )
    true = errors(finder.predict(unseen.images[:3]), unseen.marks[:3])
    assert f"3 were found or doubtful. Marks lay {true.mean():.2f} pixels" in result.stdout
    table = pd.read_csv(tmp_path / "out" / "by_tracing.csv")
    assert table.status.tolist()[3] == "unreadable" and table.error[:3].tolist() == pytest.approx(true)
    assert len(pd.read_csv(tmp_path / "out" / "by_mark.csv")) == 32
