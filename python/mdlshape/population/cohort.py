"""The specimens of a statistical analysis: their columns, their replicates, and who is left out and why."""

from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from .._support.rows import Rows
from ..correspondence.positions import Mask
from ..errors import InputError, listed, notify
from ..model.groups import Groups
from ..model.results import Result, configurations_of, is_sample
from ..specimens.levels import tidied_levels
from ..specimens.packing import Floats
from ..specimens.table import as_column, as_labels, by_specimen, frame_rows, titles_like
from . import individuals
from .design import Design, Term, Variable, firsts, interaction, repeating
from .formula import as_factor
from .versions import Versions, as_shapes, points_of

AUTO = "auto"
MOST_NAMED_IN_METHODS = 500  # more would fill pages, and the table of specimens has them all


class Cohort:
    """The specimens of a result, with the columns that an analysis may use.

    Attributes:
        individual: The title of the column that tells replicates, or None.
        kept: (specimens,): those that are analysed.
        has_own_sizes: Whether the user's table gives `size`, in place of the centroid sizes.
        who: The factor that names each specimen's individual.
        owners: (specimens,): a number for each one's individual. Exact copies share one, and a specimen with
            neither an individual nor a copy stands alone.
        notes: What the user was told.
        exclusions: For the methods paragraph, the sentences on who was left out.
        facts: Those on what else was decided or found.
        steps: Those on further analyses, as they are made.
    """

    def __init__(
        self, result: Result, table: Any = None, individual: Groups = AUTO, of_images: bool = False
    ) -> None:
        """In an analysis `of_images`, specimens with the same outline need not be copies."""
        self.result, self.specimens = result, configurations_of(result)
        if is_sample(self.specimens):
            raise InputError(
                "these are only a sample of the fitted specimens, and an analysis takes them all"
            )
        self.names = self.specimens.outlines.names
        self.notes: list[str] = []
        self.exclusions: list[str] = []
        self.facts: list[str] = []
        self.steps: list[str] = []
        self.kept = np.ones(len(self.names), bool)
        self._columns = self.specimens.outlines.table_columns() | {"size": self.specimens.sizes}
        self._tidy: dict[str, np.ndarray] = {}
        joined = _joined(table, self.names)
        self._columns |= joined
        self.has_own_sizes = "size" in joined
        self.leave_out(self.specimens.left_out, "as outliers that would dominate the rest")
        self.individual = self._title_of_individuals(individual)
        count = len(self.names)
        self.who = self.groups(self.individual) if self.individual else Variable(np.full(count, -1), [])
        self._copies = np.arange(count) if individual is None or of_images else self.specimens.copies
        self.owners = individuals.owners_of(self.who, self._copies)
        if self.individual:
            self._name_individuals(self.individual)
        self._tell_of_copies()

    def has(self, title: str) -> bool:
        """Return whether the user's tables have a column."""
        return title in self._columns

    @property
    def side(self) -> str | None:
        """The title of the column called side, if there is one. Its values need not be left and right."""
        return next(iter(titles_like("side", self._columns)), None)

    def column(self, title: str) -> np.ndarray:
        """Return a (specimens,) column: the user's if there is one, and else a measure or a flag."""
        if title not in self._columns:
            self._columns = self.specimens.table_columns() | self._columns
        if title not in self._columns:
            close = "".join(f" Is {like!r} meant?" for like in get_close_matches(title, self._columns, 1))
            raise InputError(
                f"the table has no column {title!r}; it has {listed([*self._columns], 20)}.{close}"
            )
        if title == "size" and not self.has_own_sizes:
            self.facts.append("size was measured as the centroid size of the marks")
        if title not in self._tidy:
            column = self._columns[title]
            column = column if isinstance(column, np.ndarray) else np.array(column, object)
            self._tidy[title] = column if title == "name" else self._tidied(column, title)
        return self._tidy[title]

    def groups(self, groups: Groups) -> Variable:
        """Return groups as a factor. They default to the labels, and "a:b" crosses two columns."""
        if isinstance(groups, str):
            titles = [groups] if self.has(groups) else groups.split(":")
            return interaction([as_factor(self.column(title)) for title in titles])
        if groups is None and self.specimens.outlines.labels is None:
            raise InputError("the specimens have no labels; give groups, as the title of a column or a list")
        cells = by_specimen(
            self.specimens.outlines.labels if groups is None else groups, self.names, "groups"
        )
        return as_factor(np.array(as_labels(self._tidied(cells, "group").tolist()), object))

    def warn(self, note: str) -> None:
        """Give a notice once, and keep it."""
        if note not in self.notes:
            self.notes.append(note)
            notify(note)

    def tell(self, fact: str, advice: str = "") -> None:
        """Give a notice of a fact, which the methods state too. Only the advice may name options."""
        self.facts.append(fact)
        self.warn(f"{fact}. {advice}" if advice else fact)

    def tell_of_step(self, fact: str) -> None:
        """Give a notice of a fact that the methods state after the latest of the `steps`."""
        self.steps.append(fact)
        self.warn(fact)

    def leave_out(self, mask: Mask, why: str) -> None:
        """Take some specimens out of the analysis, and say so."""
        if names := self.specimens.names_where(mask & self.kept):
            self.kept &= ~mask
            if not self.kept.any():
                raise InputError(f"every specimen would be left out {why}")
            who = "1 specimen was" if len(names) == 1 else f"{len(names):,} specimens were"
            self.exclusions.append(f"{who} left out {why}: {listed(names, MOST_NAMED_IN_METHODS)}")
            self.warn(f"{who} left out {why}: {listed(names)}")

    @property
    def rows(self) -> Rows:
        """The rows of the specimens that are analysed."""
        return np.flatnonzero(self.kept)

    @cached_property
    def versions(self) -> Versions:
        """Other descriptions of the specimens. Ask for them only once all exclusions are made."""
        return Versions(self.specimens, self.rows)

    def as_shapes(self, values: Floats) -> Floats:
        """Return (..., 2 * points) values of a design as (..., marks, 2) shapes."""
        return as_shapes(values, self.specimens.parts)

    def design(
        self, variables: Mapping[str, Variable], terms: list[Term], values: Floats | None = None
    ) -> Design:
        """Return the design of the specimens that lack no variable.

        `values` default to the aligned marks, with each point once.
        """
        for name, variable in variables.items():
            self.require(name, variable)
        rows, values = self.rows, points_of(self.specimens) if values is None else values
        values = values.reshape(len(values), -1)
        return Design(
            values if self.kept.all() else values[rows],
            {name: variable.only(rows) for name, variable in variables.items()},
            terms,
            repeating(self.owners[rows]),
        )

    def design_without_copies(
        self, variables: Mapping[str, Variable], terms: list[Term], values: Floats | None = None
    ) -> Design:
        """Return the `design` without the exact copies that agree in every variable."""
        design, copies = self.design(variables, terms, values), self._copies[self.kept]
        if repeating(copies) is None:
            return design
        if len(np.unique(copies)) < 3:
            raise InputError(
                "the specimens are all exact copies of one or two, which leaves nothing to test. To count"
                " every specimen, give individual=None (--individual none)"
            )
        columns = [copies, *(own.values for own in design.variables.values())]
        if values is not None:
            columns.append(design.values)
        first = np.unique(np.column_stack(columns), axis=0, return_index=True)[1]
        if len(repeats := np.delete(self.rows, first)):
            self.kept[repeats] = False
            names = listed([self.names[row] for row in repeats], MOST_NAMED_IN_METHODS)
            self.exclusions.append(f"each specimen counted once, so these exact copies did not: {names}")
        return self.design(variables, terms, values)

    def require(self, name: str, variable: Variable) -> None:
        """Leave out the specimens that lack a variable, and refuse one that is infinite."""
        self.leave_out(variable.missing, f"for want of a value of {name!r}")
        infinite = np.isinf(variable.values).reshape(len(self.kept), -1).any(1)
        if names := self.specimens.names_where(infinite & self.kept):
            raise InputError(f"{name!r} has no finite value for the specimen {listed(names)}")

    def tell_of_replicates(self, design: Design, treatment: str) -> None:
        """Say that there are replicates, if there are, and what was done about them."""
        if self.individual and design.individuals is not None:
            self.tell(
                f"the {len(design):,} specimens are of {design.individuals.max() + 1:,} individuals, by the"
                f" column {self.individual!r}, so {treatment}"
            )

    def _tidied(self, column: np.ndarray, title: str) -> np.ndarray:
        """Return a column with one spelling for each level and None for a dash, and tell of any change."""
        if column.dtype.kind in "biuf":
            return column
        cells, sentences = tidied_levels(column.tolist(), title)
        for sentence in sentences:
            self.tell(sentence[0].lower() + sentence[1:].removesuffix("."))
        if sentences:
            with suppress(ValueError):  # Only the dashes may have made text of a column of numbers.
                return np.array([np.nan if cell is None else float(cell) for cell in cells])
        return np.array(cells, object)

    def _title_of_individuals(self, individual: Groups) -> str | None:
        if individual is not None and not isinstance(individual, str):
            self._columns["individual"] = by_specimen(individual, self.names, "individual")
            return "individual"
        if individual != AUTO:
            return individual
        for title in (title for name in individuals.TITLES for title in titles_like(name, self._columns)):
            who = self.groups(title)
            if repeating(who.values[~who.missing]) is not None:
                self._ask_if_in_doubt(title, who)
                return title
        return None

    def _ask_if_in_doubt(self, title: str, who: Variable) -> None:
        titles = [own for own in self._columns if own not in ("name", "size", title)]
        columns = {own: as_column(self._columns[own]) for own in titles}
        factors = {own: as_factor(column) for own, column in columns.items() if could_name_groups(column)}
        factors = {own: factor for own, factor in factors.items() if not are_sides(factor.levels or [])}
        doubtful = individuals.columns_in_doubt(who, factors, points_of(self.specimens))
        # The labels often repeat a column that has a better title.
        if doubtful := [own for own in doubtful if own != "label"] or doubtful:
            crossed = ":".join([*doubtful, title])
            raise InputError(
                f"the values of {title!r} recur in several groups of {listed(doubtful, 12)}. Is each the same"
                f" individual throughout? If so, give individual={title!r} (--individual {title}). If they"
                f" start again in each group, give individual={crossed!r} (--individual {crossed})"
            )

    def _name_individuals(self, title: str) -> None:
        """Make the column of individuals tell them apart as `owners` does, since a formula may use it."""
        distinct = np.unique(self.owners, return_inverse=True)[1]
        codes = np.where(self.who.missing, -1, self.who.values[firsts(distinct)[distinct]])
        if not self.has(title) or (codes != self.who.values).any():
            self.who = Variable(codes, self.who.levels)
            crossed = [title] if self.has(title) else title.split(":")
            usual = [own for own in crossed if own.strip().casefold() in individuals.TITLES]
            self._tidy[(usual or crossed)[-1]] = np.array([*(self.who.levels or []), None], object)[codes]

    def _tell_of_copies(self) -> None:
        later = np.flatnonzero(self._copies != np.arange(len(self.names)))
        if len(later):
            self.tell(
                f"exact copies of a specimen were not counted as independent, and there were {len(later):,}:"
                f" {listed([self.names[row] for row in later])}",
                "To count every specimen, give individual=None (--individual none)",
            )


def could_name_groups(column: np.ndarray) -> bool:
    """Return whether a column holds text, or whole numbers that repeat."""
    if column.dtype.kind not in "iuf":
        return True
    distinct = np.unique(column[~np.isnan(column)])
    return bool((distinct == distinct.round()).all() and 2 * len(distinct) <= len(column))


def are_sides(levels: list[str]) -> bool:
    """Return whether a factor has the levels left and right."""
    words = {level.strip().casefold() for level in levels}
    return not (words.isdisjoint({"l", "left"}) or words.isdisjoint({"r", "right"}))


def _joined(table: Any, names: list[str]) -> dict[str, np.ndarray]:
    """Return the columns of a DataFrame or a mapping, in the order of the specimens."""
    if table is None or isinstance(table, Mapping):
        return {str(title): by_specimen(cells, names, repr(title)) for title, cells in (table or {}).items()}
    if not hasattr(table, "columns"):
        raise InputError(f"the table must be a DataFrame or a mapping of columns, not {type(table).__name__}")
    rows = frame_rows(table, names, "the table")
    return {
        str(title): as_column(as_labels(cells) if cells.dtype == "category" else cells.to_numpy())[rows]
        for title, cells in table.items()
    }
