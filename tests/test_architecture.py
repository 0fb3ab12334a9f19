"""Imports and includes run one way, and no two C++ types share a name."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Each part may use only those that come before it.
PYTHON_ORDER = [
    *("errors", "_support", "_core", "specimens", "synthetic", "reading", "correspondence", "published"),
    *("warp", "matching", "model", "writing", "io", "distributed", "estimator", "appearance", "find"),
    *("loading", "quality", "population", "plot", "report", "digitising", "studies", "cli", "__main__"),
]
CPP_ORDER = [
    *("support", "geometry", "cluster", "phylogeny", "photo", "find", "trees", "warp", "match", "start"),
    *("mdl", "slide", "published", "bindings", "tests"),
]


def python_imports():
    """Return the modules that each one imports, be it at its top, in a function or for annotations."""
    paths = {}
    for path in (ROOT / "python" / "mdlshape").rglob("*.py"):
        name = ".".join(path.relative_to(ROOT / "python").with_suffix("").parts)
        paths[name.removesuffix(".__init__")] = path
    imports = {module: set() for module in paths}
    for module, path in paths.items():
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = resolve_name("." * node.level + (node.module or ""), package)
                names = (f"{source}.{alias.name}" for alias in node.names)
                imports[module] |= {name if name in paths else source for name in names}
    return imports


def python_uses():
    for module, used in python_imports().items():
        yield from ((module.split(".")[1], name.split(".")[1]) for name in used - {"mdlshape"})


def cpp_uses():
    for path in (ROOT / "cpp").glob("*/*.[ch]*"):
        for folder in re.findall(r'#include "(\w+)/', path.read_text(encoding="utf-8")):
            yield path.parent.name, folder


def against(order, uses):
    return {(user, used) for user, used in uses if order.index(used) > order.index(user)}


def test_imports_run_one_way():
    assert not against(PYTHON_ORDER, python_uses())


def test_no_modules_import_each_other_in_a_circle():
    graph = python_imports()
    assert graph.keys() <= set(TopologicalSorter(graph).static_order())


def test_few_modules_lie_outside_a_subpackage():
    assert len([*(ROOT / "python" / "mdlshape").glob("*.py")]) <= 6


def test_includes_run_one_way():
    assert not against(CPP_ORDER, cpp_uses())


def test_no_two_headers_define_types_of_one_name():
    """The linker would merge their inline functions without a word."""
    types = Counter()
    for path in (ROOT / "cpp").glob("*/*.h"):
        text = path.read_text(encoding="utf-8")
        namespace = re.search(r"^namespace (\S+)", text, re.MULTILINE)[1]
        types.update(
            f"{namespace}::{name}"
            for name in re.findall(r"^(?:struct|class) (\w+)[^;]*{", text, re.MULTILINE)
        )
    assert types
    assert not [name for name, count in types.items() if count > 1]
