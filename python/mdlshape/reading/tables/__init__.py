"""Tables: text files, sheets and DataFrames become a `Table`, whose columns then get their roles."""

from dataclasses import replace

from ...errors import InputError, Question
from ...specimens.point_names import numbers_of
from ..notes import Note
from ..options import Options, option
from ..records import Frame, Record, left_out
from .imagej_results import is_results_table, results_outlines
from .long import long_outlines
from .napari import NAPARI_TITLES, napari_outlines
from .poses import is_pose_table, pose_outlines
from .table import Table
from .titles import has_several_xs, role, wide_pairs, words, xy_by_title
from .wide import matrix_outlines, wide_outlines


def _has_long_names(table: Table) -> bool:
    names = table.with_role("name")
    return bool(names) and all(map(table.in_runs, names))


def _sleap_points(table: Table, options: Options) -> list[Record]:
    """Return the specimens of SLEAP's long table, which has a row for each node of each instance."""
    keys = tuple(
        title for title in ("video_path", "video_idx", "frame_idx", "track") if title in table.titles
    )
    varying = tuple(title for title in keys if len(table.changes(table.titles.index(title))) > 1)
    options = replace(options, name_column=options.name_column or varying or ("none",))
    specimens = long_outlines(table, table.titles.index("x"), table.titles.index("y"), options)
    frame_numbers = table.numbers(table.titles.index("frame_idx"))
    rows = {table.place(row): row for row in range(len(table))}
    for specimen in specimens:
        specimen.frame = Frame(y_down=True)
        if (number := frame_numbers[rows[specimen.tag.place]]).is_integer():
            specimen.tag.facts = (specimen.tag.facts or {}) | {"frame_idx": int(number)}
    return [*specimens]


def table_outlines(table: Table, options: Options) -> list[Record]:
    """Return the outlines of a long or a wide table."""
    # geomorph's table of sliders lies beside a TPS file, and holds no coordinates.
    if table.titles[-3:] == ["before", "slide", "after"]:
        return [left_out(Note("tables of sliders were not read"))]
    if table.titles[:5] == NAPARI_TITLES and not options.xy_columns:
        return napari_outlines(table)
    if is_pose_table(table.titles):
        return pose_outlines(table, options)
    if {"frame_idx", "node", "x", "y"} <= set(table.titles):
        return _sleap_points(table, options)
    if not (options.xy_columns or options.name_column) and is_results_table(table):
        return results_outlines(table, options)
    if options.xy_columns:
        x, y = (table.find(title, "xy_columns") for title in options.xy_columns)
        return [*long_outlines(table, x, y, options)]
    pairs = wide_pairs(table.titles)
    # A long table may have several kinds of x and y, but then each name stands on many rows.
    if pairs and (numbers_of(tuple(pairs)) or not _has_long_names(table)):
        return [*wide_outlines(table, pairs, options)]
    is_matrix = options.layout == "column-pairs" or (options.layout and has_several_xs(table.titles))
    if not is_matrix and (xy := xy_by_title(table.titles)):
        return [*long_outlines(table, *xy, options)]
    axes = {words(title) for title in table.titles} & {("x",), ("y",)}
    if len(axes) == 1 and not options.layout and sum(map(table.is_numeric, table.everything)) > 5:
        raise InputError(f"it needs both x and y, but its columns are {table.choices()}")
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
