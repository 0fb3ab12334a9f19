"""Tables: text files, sheets and DataFrames become a `Table`, whose columns then get their roles."""

from ...errors import InputError
from ..options import Options, option
from ..records import Record, left_out
from .long import long_outlines
from .napari import NAPARI_TITLES, napari_outlines
from .table import Table
from .titles import numbered_pairs, role, xy_by_title
from .wide import matrix_outlines, wide_outlines


def table_outlines(table: Table, options: Options) -> list[Record]:
    """Return the outlines of a long or a wide table."""
    # geomorph's table of sliders lies beside a TPS file, and holds no coordinates.
    if table.titles[-3:] == ["before", "slide", "after"]:
        return [left_out("tables of sliders were not read")]
    if table.titles[:5] == NAPARI_TITLES and not options.xy_columns:
        return napari_outlines(table)
    if options.xy_columns:
        x, y = (table.find(title, "xy_columns") for title in options.xy_columns)
        return long_outlines(table, x, y, options)
    if options.layout != "column-pairs" and (xy := xy_by_title(table.titles)):
        return long_outlines(table, *xy, options)
    if pairs := numbered_pairs(table.titles):
        return wide_outlines(table, pairs, options)
    chosen = table.find_names(options.name_column)
    numeric = [c for c in table.everything if table.is_numeric(c) and c not in chosen]
    if len(numeric) > 5 or options.layout:
        return matrix_outlines(table, numeric, options)
    for column in list(numeric):
        if len(numeric) > 2 and (table.counts_rows(column) or table.numbers_groups(column)):
            numeric.remove(column)
    if len(numeric) != 2 or any(role(table.titles[column]) for column in numeric):
        count = (
            "three columns of coordinates, and outlines are 2D" if len(numeric) == 3 else "no clear x and y"
        )
        raise InputError(f"it has {count}; pick two of {table.choices()} with {option('xy_columns')}")
    return long_outlines(table, numeric[0], numeric[1], options)
