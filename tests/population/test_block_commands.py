"""The commands modularity and cluster, and blocks as they are typed."""

import numpy as np
import pandas as pd
import pytest

from mdlshape import InputError, ShapeModel
from mdlshape.cli.blocks import block_of
from mdlshape.population import cluster, modularity
from mdlshape.specimens.parts import Parts


def test_blocks_are_typed_as_parts_names_indices_and_runs():
    parts = Parts({"head": "points", "2": "closed"}, [3, 8], {0: "snout", 1: "pre-eye", 2: "nape"})
    assert block_of("snout-pre-eye, 5-7,2,area", parts) == [0, 1, 5, 6, 7, "2", "area"]
    for text, message in ("4-11", "from 0 to 10"), ("nape-snout", "backwards"):
        with pytest.raises(InputError, match=message):
            block_of(text, parts)


def test_landmarks_that_are_named_by_numbers_go_by_those():
    parts = Parts({"head": "points"}, [4], dict(enumerate("1234")))
    assert block_of("1-2,4", parts) == [0, 1, 3]
    with pytest.raises(InputError, match="from 1 to 4"):
        block_of("0-2", parts)


def test_the_commands_write_what_python_gives(run, kites, tmp_path):
    result = kites(np.zeros(12), site=[*"abc"] * 4)
    ShapeModel.from_correspondence(result).save(tmp_path / "model.npz")
    for command, *rest in ["modularity", "0-3"], ["cluster", "site", "--cut", "2", "--method", "ward"]:
        outcome = run(command, tmp_path, *rest, "--figure-format", "svg", "-o", tmp_path / command)
        assert outcome.exit_code == 0, outcome.output
    written = pd.read_csv(tmp_path / "modularity" / "modularity.csv")
    assert written["p"][0] == modularity(result, range(4)).p_value
    found = cluster(result, "site", method="ward")
    assert (tmp_path / "cluster" / "tree.nwk").read_text("utf-8") == found.newick + "\n"
    assert pd.read_csv(tmp_path / "cluster" / "members.csv")["cluster"].tolist() == found.cut(2).tolist()
