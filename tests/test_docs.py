"""The README and the manual: their examples run, their links lead somewhere, and no name is left out."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import mdlshape
from docs.examples import BLOCK, run_examples
from docs.make_samples import make_samples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
MODULES = ["", ".distributed", ".find", ".io", ".plot", ".population", ".quality", ".studies", ".warp"]


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def text_of(page):
    return page.read_text("utf-8")


def prose(page):
    return BLOCK.sub("", text_of(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "data", folder / "data")
    make_samples(folder / "samples")
    return folder


@each_of([page for page in PAGES if re.search("^```(python|console)", text_of(page), re.MULTILINE)])
def test_the_examples_run_in_order_and_write_what_the_page_shows(page, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    assert list(run_examples(text_of(page), page.name))
    shown = re.findall(r"<!-- show: (\S+) -->", text_of(page))
    assert [path for path in shown if not Path(path).is_file()] == []


@pytest.mark.parametrize("block", ["python\nassert 1 > 2", "console\n$ mdlshape fit nothing.csv -o out"])
def test_a_broken_example_is_caught(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, RuntimeError)):
        list(run_examples(f"```{block}\n```\n", "page.md"))


@each_of(PAGES)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("module", MODULES)
def test_the_overview_has_every_public_name(module):
    code = " ".join(re.findall(r"`([^`]+)`", prose(ROOT / "docs" / "python.md")))
    assert set(import_module(f"mdlshape{module}").__all__) - set(re.findall(r"\w+", code)) == set()


def test_every_figure_is_drawn_in_the_manual():
    drawn = re.findall(r"^plot\.(\w+)\(", "".join(map(text_of, PAGES)), re.MULTILINE)
    assert set(mdlshape.plot.__all__) - set(drawn) == {"six_figures"}  # Its six are drawn one by one.


def test_the_citation_is_of_this_version():
    assert f"\nversion: {mdlshape.__version__}\n" in text_of(ROOT / "CITATION.cff")
