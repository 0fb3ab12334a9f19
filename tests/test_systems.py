"""What Windows and macOS do differently, as far as any system can act it out. See test_atomic.py too."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from mdlshape import Outlines
from mdlshape.cli import main
from mdlshape.cli.commands.appearance import _stems
from mdlshape.reading.images.collection import as_pictures
from mdlshape.reading.images.pairing import pair

BOX_BUMPS = Path(__file__).parents[1] / "data" / "box_bumps.csv"


def test_a_pattern_in_an_option_arrives_as_it_was_typed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").touch()
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["mdlshape", "fit", str(BOX_BUMPS), "-o", "out", "--start", "*.txt"])
    with pytest.raises(SystemExit):
        main()
    assert "'*.txt'" in capsys.readouterr().err


def test_no_text_file_is_left_to_the_encoding_of_the_locale(tmp_path):
    rows = "".join(f"box_bump_{i + 1:02},{'é魚'[i % 2]}\n" for i in range(24))
    (tmp_path / "groups.csv").write_text("name,site\n" + rows, "utf-8")
    program = """
import sys, warnings
from mdlshape.cli import main
warnings.filterwarnings("error", category=EncodingWarning, module="mdlshape")
main(["fit", sys.argv[1], "--groups", "groups.csv", "--format", "tps", "-o", "out"], standalone_mode=False)
main(["test", "out", "site"])
"""
    command = [sys.executable, "-X", "warn_default_encoding", "-c", program, BOX_BUMPS]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "魚" in (tmp_path / "out" / "scores.csv").read_text("utf-8")


@pytest.mark.parametrize("device", ["con", "Aux", "NUL", "com1"])
def test_no_specimens_picture_is_named_like_a_device(device):
    assert _stems(["mutant", "control"]) == ["mutant", "control"]
    assert _stems(["mutant", device]) == ["1_mutant", f"2_{device}"]


@pytest.mark.parametrize("facts", [{}, {"image": ["pré.png", "côte.png"]}])
def test_images_are_found_though_macos_stores_their_accents_apart(facts):
    pictures = as_pictures([normalize("NFD", name) for name in ("côte.png", "pré.png")])
    outlines = Outlines.from_arrays([[[0, 0], [9, 0], [0, 9]]] * 2, ["pré", "côte"], facts=facts)
    assert pair(pictures, outlines) == [1, 0]
