"""Model formulas, as in R. formulaic expands the terms; their variables are worked out here, with no eval."""

import ast
import keyword
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..model.groups import number_texts
from ..specimens.table import as_labels
from .design import Term, Variable

Lookup = Callable[[str], np.ndarray]
"""Gives the column with a title."""

_OF_NUMBERS = {name: getattr(np, name) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")}
_OF_NUMBERS |= {"I": np.positive, "as.numeric": np.positive}
_OPERATORS: dict[type, Any] = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply}
_OPERATORS |= {ast.Div: np.divide, ast.Pow: np.power, ast.USub: np.negative, ast.UAdd: np.positive}
_FACTOR_FUNCTIONS = ("C", "factor", "as.factor", "as.character")
FUNCTIONS = (*_OF_NUMBERS, "center", "scale", "poly", *_FACTOR_FUNCTIONS)
_MOST_PRODUCTS = 8  # each doubles the terms
# Python's parser reads the expressions, so words that it reserves, such as yield and class, get a suffix.
_RESERVED = re.compile(rf"\b({'|'.join(keyword.kwlist)})\b")
_SUFFIX = "_reserved_"


class ParsedFormula(NamedTuple):
    """The terms, main effects first, the expression for each of their variables, and any left side."""

    terms: list[Term]
    expressions: dict[str, "Expression"]
    response: "Expression | None"


def parse(formula: str) -> ParsedFormula:
    """Read a formula. Its response is None if it has no left side, or if that is "shape" or "coords"."""
    from formulaic import Formula
    from formulaic.errors import FormulaicError

    if not isinstance(formula, str):
        raise InputError(f"a formula is text, such as 'log(size) + sex * site', not {formula!r:.60}")
    sides = re.fullmatch(r"((?:`[^`]*`|[^`~])*)~(.*)", formula, re.DOTALL)
    left, right = (sides[1].strip(), sides[2]) if sides else ("", formula)
    bare = re.sub(r"`[^`]*`", "", right)
    if re.search(r"[~|]", bare):
        raise InputError(
            f"the formula {formula!r} may have one ~, and no |."
            " Replicates and random terms are given with individual= (--individual) and error= (--error)"
        )
    powers = [int(power) for power in re.findall(r"\)\s*(?:\*\*|\^)\s*(\d{1,9})", bare)]
    if bare.count("*") > _MOST_PRODUCTS or max(powers, default=0) > 4 or len(formula) > 1000:
        raise InputError(f"the formula {formula!r:.60} has too many terms")
    try:
        parsed: Any = Formula(_escaped(right))
    except (FormulaicError, SyntaxError, RecursionError, ValueError) as error:
        raise InputError(f"cannot read the formula {formula!r}: {str(error).splitlines()[0]}") from None
    products = [list(term.factors) for term in parsed]
    constants = [str(f.expr) for factors in products for f in factors if f.eval_method.value == "literal"]
    if constants != ["1"]:
        raise InputError(f"the formula {formula!r} must keep the mean, and have no other constant")
    terms, expressions = [], {}
    for factors in products[1:]:
        names = []
        for factor in factors:
            text, is_title = _unescaped(factor.expr), factor.eval_method.value == "lookup"
            names.append(text if is_title else _as_written(text, right))
            expressions[names[-1]] = Expression(names[-1], is_title)
        terms.append(tuple(names))
    response = None if left in ("", "shape", "coords") else Expression(left, is_title=False)
    return ParsedFormula(terms, expressions, response)


def _escaped(text: str) -> str:
    return _RESERVED.sub(rf"\1{_SUFFIX}", text)


def _unescaped(text: str) -> str:
    return text.replace(_SUFFIX, "")


def _dotted_name(node: ast.expr) -> str | None:
    """Return a name as it was written, with the dots that R allows, or None for any other code."""
    text = _unescaped(ast.unparse(node))
    return text if isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(r"[\w.]+", text) else None


def _as_written(text: str, formula: str) -> str:
    """Undo formulaic's spacing."""
    written = re.search(r"\s*".join(map(re.escape, text.replace(" ", ""))), formula)
    return written[0] if written else text


class Expression:
    """A column, or arithmetic and a few functions on columns.

    Attributes:
        is_factor: Whether numbers are taken as the names of groups.
        titles: The columns that it uses.
    """

    def __init__(self, text: str, is_title: bool) -> None:
        self.text, self.is_title, self.is_factor = text, is_title, False
        self._quoted = [text] if is_title else re.findall(r"`([^`]*)`", text)
        source = re.sub(
            r"`([^`]*)`", lambda m: f"_quoted_{self._quoted.index(m[1])}", "" if is_title else text
        )
        try:
            code = "_quoted_0" if is_title else _escaped(source).replace("^", "**")
            self._tree = ast.parse(code, mode="eval").body
        except (SyntaxError, RecursionError, ValueError):
            raise self._refusal() from None
        match self._tree:
            case ast.Call(function, [inner], []) if _dotted_name(function) in _FACTOR_FUNCTIONS:
                self._tree, self.is_factor = inner, True
        self.titles: list[str] = []
        self._value(self._tree, self._note_title, self._note_title)  # a dry run, which refuses other code
        if not self.titles:
            raise self._refusal()

    def variable(self, column: Lookup, fitted: Lookup | None = None) -> Variable:
        """Return the variable on a table. Centring and scaling follow the `fitted` table, if given."""
        values = self._value(self._tree, column, fitted or column)
        if self.is_factor or values.dtype.kind not in "iuf":
            return as_factor(values)
        return Variable(values.reshape(len(values), -1).astype(float))

    def _note_title(self, title: str) -> np.ndarray:
        if title not in self.titles:
            self.titles.append(title)
        return np.arange(1.0, 3)

    def _value(self, node: ast.expr, column: Lookup, fitted: Lookup) -> np.ndarray:
        def numbers(node: ast.expr, table: Lookup = column) -> np.ndarray:
            if isinstance(node, ast.Constant) and type(node.value) in (int, float):
                return np.array(str(node.value), float)
            if (values := self._value(node, table, fitted)).dtype.kind not in "biuf":
                raise InputError(f"{self.text!r} needs numbers, but its column has text")
            return values.astype(float)

        def applied(function: Any, *operands: np.ndarray) -> np.ndarray:
            with np.errstate(all="ignore"):
                values = function(*operands)
            # NaN is kept for what is missing, so that what has no answer can be refused.
            absent = sum(map(np.isnan, operands))
            return np.where(np.isnan(values) & (absent == 0), np.inf, values)

        def standard(node: ast.expr, scaled: bool = True) -> np.ndarray:
            known = (known := numbers(node, fitted))[np.isfinite(known)]
            mean, spread = (known.mean(), known.std(ddof=1)) if len(known) > 1 else (0, 1)
            return (numbers(node) - mean) / (spread if scaled and spread else 1)

        match node:
            case ast.Name(name) if re.fullmatch(r"_quoted_\d+", name) and int(name[8:]) < len(self._quoted):
                return column(self._quoted[int(name[8:])])
            case ast.Name() | ast.Attribute() if title := _dotted_name(node):
                return column(title)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                values = applied(_OPERATORS[type(operator)], numbers(left), numbers(right))
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                values = applied(_OPERATORS[type(operator)], numbers(operand))
            case ast.Call(function, [operand], []) if _dotted_name(function) in _OF_NUMBERS:
                values = applied(_OF_NUMBERS[_dotted_name(function) or ""], numbers(operand))
            case ast.Call(ast.Name("center" | "scale" as name), [operand], []):
                values = standard(operand, name == "scale")
            case ast.Call(ast.Name("poly"), [operand, ast.Constant(int(degree))], []) if 0 < degree < 10:
                values = np.power.outer(standard(operand), np.arange(1, degree + 1))
            case _:
                raise self._refusal()
        # A polynomial has several columns, of which nothing more can be made.
        if values.ndim > 1 and (node is not self._tree or self.is_factor):
            raise self._refusal()
        return values

    def _refusal(self) -> InputError:
        return InputError(
            f"a formula may use columns, arithmetic on them and the functions {', '.join(FUNCTIONS)},"
            f" but not {self.text!r}"
        )


def as_factor(column: Any) -> Variable:
    """Return the factor whose levels are a column's values. Numbers are put in their own order."""
    if column.dtype.kind not in "iuf":
        levels, codes = number_texts(as_labels(column.tolist()))
        return Variable(codes, levels)
    distinct = np.unique(column[~np.isnan(column)])
    return Variable(
        np.where(np.isnan(column), -1, distinct.searchsorted(column)), as_labels(distinct.tolist())
    )
