"""Reading a tree in Newick or NEXUS form.

DendroPy sees to quotes and comments. Its own builder of trees recurses, which a deep tree is too much for.
"""

import io
import math
import os
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from .._support import limits
from .._support.atomic import PathLike, user_path
from ..errors import InputError, listed
from ..reading.text import read_text


class Nodes(NamedTuple):
    """Each node's name, its parent and the length of the branch to it. The root is first, with parent -1."""

    names: list[str]
    parents: list[int]
    lengths: list[float]


class _Token(NamedTuple):
    """A word, or a `mark` of punctuation, and its line."""

    word: str
    mark: str
    line: int


def read_tree(source: PathLike) -> Nodes:
    """Return the one tree of a file or a text. Every branch must have a length."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a tree is a Newick or NEXUS file or text, not {type(source).__name__}")
    is_text = isinstance(source, str) and source.lstrip().upper().startswith(("(", "[", "#NEXUS"))
    where = "the tree" if is_text else f"the tree {source}"
    try:
        nodes = _only_tree(str(source) if is_text else read_text(user_path(source), None))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {where}: {getattr(error, 'strerror', None) or error}") from None
    nodes.lengths[0] = 0  # What leads to the root is common to all the species.
    bare = [node for node, length in enumerate(nodes.lengths) if math.isnan(length)]
    if 0 < len(bare) < len(nodes.names) - 1:
        names = listed(_branches(nodes, bare))
        raise InputError(f"{where} gives no length for the branch to {names}; write 0 if it has none")
    if not (any(nodes.lengths) and all(0 <= length < math.inf for length in nodes.lengths)):
        raise InputError(f"{where} must have branch lengths, and none below zero")
    return nodes


def _only_tree(text: str) -> Nodes:
    trees: list[list[_Token]] = []
    taxa: list[str] = []
    translation: dict[str, str] = {}
    is_nexus = text.lstrip().upper().startswith("#NEXUS")
    for statement in _statements(text):
        command = statement[0].word.upper() if is_nexus else ""
        if not is_nexus:
            trees.append(statement)
        elif command in ("TREE", "UTREE"):
            trees.append(list(dropwhile(lambda token: token.mark != "=", statement))[1:])
        elif command == "TAXLABELS":
            taxa = [token.word for token in statement[1:]]
        elif command == "TRANSLATE":
            words = [token.word for token in statement[1:] if not token.mark]
            if len(words) % 2:
                raise ValueError(f"TRANSLATE at line {statement[0].line} needs a name for each number")
            translation = dict(zip(words[::2], words[1::2], strict=True))
        if len(trees) > 1:
            raise ValueError("it holds several trees; keep one, such as their consensus")
    if not trees or not trees[0] or trees[0][0].mark != "(":
        raise ValueError("it must hold one tree in Newick or NEXUS form")
    nodes = _nodes(trees[0])
    # NEXUS may call a tip by its place among the taxa.
    names = (
        {str(place): name for place, name in enumerate(taxa, 1)} | {name: name for name in taxa} | translation
    )
    return nodes._replace(names=[names.get(name, name) for name in nodes.names])


def _statements(text: str) -> Iterator[list[_Token]]:
    """Yield the tokens between semicolons."""
    from dendropy.dataio.nexusprocessing import NexusTokenizer
    from dendropy.utility.error import DataParseError

    tokens, statement = NexusTokenizer(io.StringIO(text), preserve_unquoted_underscores=True), []
    # NEXUS has only single quotes, but R and spreadsheets write double ones.
    tokens.quote_chars = {"'", '"'}
    tokens.captured_delimiters = set(tokens.captured_delimiters) - {'"'}
    try:
        for token in tokens:
            is_mark = token in ("(", ")", ",", ":", ";", "=") and not tokens.is_token_quoted
            if not (is_mark and token == ";"):
                statement.append(
                    _Token("" if is_mark else token, token if is_mark else "", tokens.token_line_num)
                )
            elif statement:
                yield statement
                statement = []
    except (DataParseError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if statement:
        yield statement


def _nodes(tokens: list[_Token]) -> Nodes:
    limits.at_most(limits.TREE_TIPS, sum(token.mark == "," for token in tokens) + 1, "tips", "it")
    nodes, node, before = Nodes([""], [-1], [math.nan]), 0, "("
    for word, mark, line in tokens:
        if mark in (",", ")"):
            if (node := nodes.parents[node]) < 0:
                raise ValueError(f"the {mark!r} at line {line} is outside all brackets")
        elif not math.isnan(nodes.lengths[node]) or (mark == "(" and before not in ("(", ",")):
            raise ValueError(f"there is no comma before {word or mark!r} at line {line}")
        if mark in (",", "("):
            nodes.names.append("")
            nodes.parents.append(node)
            nodes.lengths.append(math.nan)
            node = len(nodes.names) - 1
        elif before == ":" and not mark:
            nodes.lengths[node] = _length(word, line)
        elif not mark:
            # People leave the quotes off names that have spaces.
            nodes.names[node] = f"{nodes.names[node]} {word}".lstrip()
        before = mark
    if node:
        raise ValueError("it ends before all its brackets are closed")
    return nodes


def _length(word: str, line: int) -> float:
    try:
        return float(word)
    except ValueError:
        raise ValueError(f"the length {word[:40]!r} at line {line} is not a number") from None


def _branches(nodes: Nodes, chosen: list[int]) -> list[str]:
    """Return the names of some tips, and for other nodes those of the first and last tips below them."""
    firsts, lasts = list(range(len(nodes.names))), list(range(len(nodes.names)))
    for node in range(len(firsts) - 1, 0, -1):
        parent = nodes.parents[node]
        firsts[parent], lasts[parent] = firsts[node], max(lasts[parent], lasts[node])
    ends = [(nodes.names[firsts[node]], nodes.names[lasts[node]]) for node in chosen]
    return [first if first == last else f"the clade from {first} to {last}" for first, last in ends]
