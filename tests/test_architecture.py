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
    *(
        "warp",
        "matching",
        "model",
        "writing",
        "io",
        "distributed",
        "estimator",
        "appearance",
        "find",
        "loading",
    ),
    *("find", "loading", "quality", "population", "plot", "report", "digitising"),
    *("studies", "cli", "__main__"),
]
CPP_ORDER = [
    *(
        "support",
        "geometry",
        "cluster",
        "phylogeny",
        "photo",
        "find",
        "trees",
        "warp",
        "match",
        "start",
        "mdl",
        "slide",
        "published",
    ),
    *("bindings", "tests"),
]


def layer(module):
    return ".".join(module[1:3]) if ".".join(module[1:3]) in PYTHON_ORDER else module[1]


def python_uses():
    for path in (ROOT / "python" / "mdlshape").rglob("*.py"):
        parts = path.relative_to(ROOT / "python").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                yield from ((layer(parts), layer(f"{module}.{name.name}".split("."))) for name in node.names)


def cpp_uses():
    for path in (ROOT / "cpp").glob("*/*.[ch]*"):
        for folder in re.findall(r'#include "(\w+)/', path.read_text(encoding="utf-8")):
            yield path.parent.name, folder


def against(order, uses):
    return {(user, used) for user, used in uses if order.index(used) > order.index(user)}


def test_imports_run_one_way():
    assert not against(PYTHON_ORDER, python_uses())


def test_no_modules_import_each_other_in_a_circle():
    graph, package = {}, ROOT / "python"
    for path in (package / "mdlshape").rglob("*.py"):
        parts = path.relative_to(package).with_suffix("").parts
        imports = [
            node
            for node in ast.parse(path.read_text(encoding="utf-8")).body
            if isinstance(node, ast.ImportFrom)
        ]
        modules = [
            (resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1])), node)
            for node in imports
        ]
        graph[".".join(parts)] = {module for module, _ in modules} | {
            f"{module}.{name.name}" for module, node in modules for name in node.names
        }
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
