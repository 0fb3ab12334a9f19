"""Which columns of numbers name groups, and notices of what may mislead in a design."""

from collections.abc import Mapping
from itertools import islice, product

import numpy as np

from ...errors import listed
from ..cohort import Cohort, could_name_groups
from ..design import Design, Term, title
from ..formula import Expression


def choose_factors(
    cohort: Cohort, terms: list[Term], expressions: Mapping[str, Expression], errors: Mapping[Term, Term]
) -> None:
    """Mark the columns of numbers that name groups: individuals, and codes that are nested or are errors."""
    for name, expression in expressions.items():
        if not expression.is_title or (column := cohort.column(name)).dtype.kind not in "iuf":
            continue
        count, could_be_codes = len(np.unique(column[~np.isnan(column)])), could_name_groups(column)
        if name == cohort.individual or (could_be_codes and any(name in term for term in errors.values())):
            expression.is_factor = True
        elif could_be_codes and count == 2:
            expression.is_factor = True  # which gives the same table as a slope does
        elif could_be_codes and (name,) not in terms:
            expression.is_factor = True
            cohort.tell(
                f"the numbers in {name!r} were taken as names of groups", f"I({name}) takes them as amounts"
            )
        elif could_be_codes and count**2 <= len(column):
            cohort.tell(
                f"the numbers in {name!r} were taken as amounts", f"C({name}) takes them as names of groups"
            )


def check_design(cohort: Cohort, design: Design, implied: Mapping[Term, Term]) -> None:
    """Tell of empty cells, of groups of one individual, and of nested factors that were made error terms."""
    for name in sorted(design.naming_individuals):
        if name not in (cohort.individual or "").split(":") and name != "individual":
            cohort.tell(
                f"each group of {name!r} is one individual, so its test shows only that individuals differ"
            )
    nestings = design.nestings()
    for term in design.terms:
        if len(factors := design.factors(term)) < 2 or design.naming_individuals.intersection(term):
            continue
        if term in nestings and implied.get(nestings[term]) == term:
            outer = title(nestings[term])
            cohort.warn(
                f"{outer!r} was tested against {title(term)!r}, whose groups were taken for a random sample."
                " If they are all that there are, make 'Residuals' its error term"
            )
        elif term not in nestings and not design.is_complete(factors):
            seen = set(zip(*design.cell_levels(factors).values(), strict=True))
            every = product(*(design.variables[name].levels or [] for name in factors))
            empty = [*islice((":".join(cell) for cell in every if cell not in seen), 1000)]
            cohort.tell(
                f"{title(term)!r} had no specimen in the cell {listed(empty)}, and was tested on the rest"
            )
