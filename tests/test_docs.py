"""The README and the manual: their examples run, their links lead somewhere, and no name is left out."""

import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = ["", ".distributed", ".find", ".io", ".plot", ".population", ".quality", ".studies", ".warp"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_the_examples_run_in_order(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language == "python":
            # The empty lines make a traceback give the line of the page.
            exec(compile("\n" * text.count("\n", 0, block.start(2)) + code, page, "exec"), namespace)
        elif language == "console":
            for line in re.findall(r"^\$ mdlshape (.*)", code, re.MULTILINE):
                result = run(*shlex.split(line, comments=True))
                assert result.exit_code == 0, f"mdlshape {line}\n{result.output}"
    pyplot.close("all")


@every_page
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("module", MODULES)
def test_the_reference_has_every_public_name(module):
    code = " ".join(re.findall(r"`([^`]+)`", prose(ROOT / "docs" / "python.md")))
    assert set(import_module(f"mdlshape{module}").__all__) - set(re.findall(r"\w+", code)) == set()
