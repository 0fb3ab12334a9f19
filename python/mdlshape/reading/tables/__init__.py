"""Tables: text files, sheets and DataFrames become a `Table`, whose columns then get their roles."""

from ...errors import Question
from ...specimens.point_names import numbers_of
from ..notes import Note
from ..options import Options, option
from ..records import Record, left_out
from .long import long_outlines
from .napari import NAPARI_TITLES, napari_outlines
from .table import Table
from .titles import role, wide_pairs, xy_by_title
from .wide import matrix_outlines, wide_outlines


def _has_long_names(table: Table) -> bool:
    names = table.with_role("name")
    return bool(names) and all(map(table.in_runs, names))


def table_outlines(table: Table, options: Options) -> list[Record]:
    """Return the outlines of a long or a wide table."""
    # geomorph's table of sliders lies beside a TPS file, and holds no coordinates.
    if table.titles[-3:] == ["before", "slide", "after"]:
        return [left_out(Note("tables of sliders were not read"))]
    if table.titles[:5] == NAPARI_TITLES and not options.xy_columns:
        return napari_outlines(table)
    if options.xy_columns:
        x, y = (table.find(title, "xy_columns") for title in options.xy_columns)
        return [*long_outlines(table, x, y, options)]
    pairs = wide_pairs(table.titles)
    # A long table may have several kinds of x and y, but then each name stands on many rows.
    if pairs and (numbers_of(tuple(pairs)) or not _has_long_names(table)):
        return [*wide_outlines(table, pairs, options)]
    if options.layout != "column-pairs" and (xy := xy_by_title(table.titles)):
        return [*long_outlines(table, *xy, options)]
    chosen = table.find_names(options.name_column)
    numeric = [c for c in table.everything if table.is_numeric(c) and c not in chosen]
    if len(numeric) > 5 or options.layout:
        return [*matrix_outlines(table, numeric, options)]
    for column in list(numeric):
        if len(numeric) > 2 and (table.counts_rows(column) or table.numbers_groups(column)):
            numeric.remove(column)
    if len(numeric) != 2 or any(role(table.titles[column]) for column in numeric):
        count = (
            "three columns of coordinates, and outlines are 2D" if len(numeric) == 3 else "no clear x and y"
        )
        raise Question(
            f"it has {count}; pick two of {table.choices()} with {option('xy_columns')}", "xy_columns"
        )
    return [*long_outlines(table, numeric[0], numeric[1], options)]
