"""Which columns of numbers name groups, and notices of what may mislead in a design."""

from collections.abc import Iterator, Mapping
from itertools import islice, product

import numpy as np

from ...errors import listed
from ..cohort import Cohort
from ..design import Design, Term, title
from ..formula import Expression


def choose_factors(
    cohort: Cohort, terms: list[Term], expressions: Mapping[str, Expression], errors: Mapping[Term, Term]
) -> None:
    """Mark the columns of numbers that name groups: individuals, and codes that are nested or are errors."""
    for name, expression in expressions.items():
        if not expression.is_title or (column := cohort.column(name)).dtype.kind not in "iuf":
            continue
        distinct = np.unique(column[~np.isnan(column)])
        could_be_codes = (distinct == distinct.round()).all() and 2 * len(distinct) <= len(column)
        if name == cohort.individual or (could_be_codes and any(name in term for term in errors.values())):
            expression.is_factor = True
        elif could_be_codes and len(distinct) == 2:
            expression.is_factor = True  # which gives the same table as a slope does
        elif could_be_codes and (name,) not in terms:
            expression.is_factor = True
            cohort.tell(
                f"the numbers in {name!r} were taken as names of groups; I({name}) takes them as amounts"
            )
        elif could_be_codes and len(distinct) ** 2 <= len(column):
            cohort.tell(
                f"the numbers in {name!r} were taken as amounts; C({name}) takes them as names of groups"
            )


def check_design(design: Design, implied: Mapping[Term, Term]) -> Iterator[str]:
    """Yield notices of empty cells, and of nested factors that were made error terms without being asked."""
    nestings = design.nestings()
    for term in design.terms:
        if len(factors := design.factors(term)) < 2 or design.naming_individuals.intersection(term):
            continue
        if term in nestings and implied.get(nestings[term]) == term:
            outer = title(nestings[term])
            yield (
                f"{outer!r} was tested against {title(term)!r}, whose groups were taken for a random sample."
                " If they are all that there are, make 'Residuals' its error term"
            )
        elif term not in nestings and not design.is_complete(factors):
            seen = set(zip(*design.cell_levels(factors).values(), strict=True))
            every = product(*(design.variables[name].levels or [] for name in factors))
            empty = [*islice((":".join(cell) for cell in every if cell not in seen), 1000)]
            yield f"{title(term)!r} has no specimen in the cell {listed(empty)}, and is tested on the rest"
