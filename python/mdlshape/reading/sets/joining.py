"""Joining the user's table to the specimens, by the column whose values are their names."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from ...errors import Question, listed
from ...specimens.table import has_names
from ..files import stem_of
from ..images import SUFFIXES
from ..notes import Note
from ..options import Options, option
from ..records import Fault, LeftOut, Record, Specimen, Tag, image_stem
from ..tables.titles import words
from .groups import SpecimenTable, name_key, titled_key

_FILE_TITLES = {"file", "filename", "image", "img"}
# What people add to the name of a photograph to name its tracing.
_TRACING = re.compile(r"(?i)[-_ .](masks?|seg|segmentation|labels?|roi|outline)$|^(mask|seg|label)[-_ .]")
_SPARE = Note("rows of the table of groups match no specimen")

Matches = list[int | None]
"""The row of each record."""


def joined_to_table(
    records: list[Record], groups: SpecimenTable, options: Options, is_whole: bool
) -> list[Record]:
    """Give each specimen the row of its name or else of its image or file. One that has none is bad.

    The rows that match none of a whole input are added as left out: a study's table may serve many sets.
    """
    try:
        key, rows = _key_and_rows(records, groups, options)
    except Question as question:
        return [*records, Fault(str(question), Tag(file=groups.file), question.option)]
    table, title = groups.keyed(key), groups.table.titles[key]
    notes: tuple[Note, ...] = ()
    if key != groups.usual_key and not options.key:
        decision = f"The table was joined to the specimens by its column {title!r}, which has their names."
        notes = (Note("", decision, ("key", title or str(key + 1))),)
    columns = table.columns
    if options.key_pattern and title in ("", "name"):
        # Several specimens share a row, so its name says which belong together.
        columns = {"key": groups.names(key)} | columns
    taken = set(rows)
    spare = [name for name, row in table.rows.items() if row not in taken]
    joined: list[Record] = []
    advice = None
    for record, row in zip(records, rows, strict=True):
        tag = record.tag
        tag.notes += notes
        if table.labels is not None:
            tag.label, tag.pixel_value = None if row is None else table.labels[row], None
        if row is not None:
            tag.facts = (tag.facts or {}) | {title: cells[row] for title, cells in columns.items()}
        elif isinstance(record, Specimen):
            advice = advice or _advice(tag.name or "", list(table.rows), spare)
            record = Fault(f"the table of groups has no row for it; {advice}", tag)
        joined.append(record)
    return joined + [LeftOut(Tag(name, notes=(_SPARE,))) for name in spare if is_whole]


def _key_and_rows(records: list[Record], groups: SpecimenTable, options: Options) -> tuple[int, Matches]:
    """Return the column of names: the user's, or the usual one unless the values of another match better."""
    table, usual = groups.table, groups.usual_key
    if options.key:
        return (key := table.find(options.key, "key")), _matches(records, groups, key, options)
    wanted = [place for place, record in enumerate(records) if isinstance(record, Specimen)]
    rows = _matches(records, groups, usual, options)

    def found(matches: Matches) -> int:
        return sum(matches[place] is not None for place in wanted)

    is_stated = usual == titled_key(table) or not (table.titles[usual] or groups.by_position)
    if is_stated and found(rows) == len(wanted):
        return usual, rows
    by_column = {usual: rows}
    for column in table.everything:
        names = [name for name in groups.names(column) if name]
        has_others = any(title for other, title in enumerate(table.titles) if other != column)
        if column != usual and has_others and len(set(names)) == len(names):
            by_column[column] = _matches(records, groups, column, options)
    most = max(map(found, by_column.values()))
    best = [column for column, matches in by_column.items() if found(matches) == most]
    # Whole numbers are what is left of a DataFrame's row numbers, unless they name some specimens.
    counts_rows = groups.by_position and not (has_names(groups.names(usual)) and found(rows))
    if counts_rows and most < len(wanted) == len(table):
        places = {place: row for row, place in enumerate(wanted)}
        return usual, [places.get(place) for place in range(len(records))]
    if 2 * most <= len(wanted) or (groups.by_position and best[0] == usual):
        return usual, rows
    if any(by_column[column] != by_column[best[0]] for column in best):
        titles = listed([table.titles[column] or column + 1 for column in best])
        raise Question(
            f"the columns {titles} all have the specimens' names; pick one with {option('key')}", "key"
        )
    return best[0], by_column[best[0]]


def _matches(records: Sequence[Record], groups: SpecimenTable, key: int, options: Options) -> Matches:
    rows, title = {name: row for row, name in enumerate(groups.names(key)) if name}, groups.table.titles[key]
    # A table may give the whole path of each image, which is matched by its end if those all differ.
    paths = {row: path for row, path in enumerate(groups.table.texts(key)) if path.lower().endswith(SUFFIXES)}
    if len(stems := {name_key(image_stem(path)): row for row, path in paths.items()}) == len(paths):
        rows = stems | rows
    by_file = not _FILE_TITLES.isdisjoint(words(title))

    def row_of(record: Record) -> int | None:
        name = record.tag.name or ""
        # A table may have a row for each individual, say, where the specimens have that column too.
        shared = (record.tag.facts or {}).get(title)
        own = [name] if shared is None else [name, shared]
        keys = chain(_file_keys(record), own) if by_file else chain(own, _file_keys(record))
        keys = chain(keys, (_TRACING.sub("", key) for key in chain([name], _file_keys(record))))
        if options.key_pattern:
            found = map(options.key_pattern.search, chain([name], _file_keys(record)))
            keys = chain((match[min(match.re.groups, 1)] for match in found if match), keys)
        return next((rows[key] for key in map(name_key, keys) if key in rows), None)

    return list(map(row_of, records))


def _file_keys(record: Record) -> Iterator[str]:
    file, name = record.tag.file, record.tag.name
    if file:
        yield f"{stem_of(file)}/{name}"
        yield f"{file.parent.name}/{name}"
        yield f"{file.parent.name}/{stem_of(file)}"
        yield f"{file.parent.name}/{file.name}"
    if isinstance(record, Specimen) and record.frame.image:
        yield image_stem(record.frame.image)
    if file:
        yield from (stem_of(file), file.name)


def _advice(name: str, keys: list[str], spare: list[str]) -> str:
    """Return what may help with a specimen that has no row."""
    for key in keys:
        if name.startswith(key) and (rest := re.match(r"[\W_]+[^\W\d_]*", name[len(key) :])):
            pattern = f"(.*){re.escape(rest[0])}"
            if (match := re.search(pattern, name)) and match[1] == key:
                return f"if the row {key!r} is its own, give {pattern!r} with {option('key_pattern')}"
    has = f"no specimen is called {listed(spare)}" if spare else f"it has {listed(keys, 3)}"
    return (
        f"{has}. {option('key')} picks the column of names, and {option('key_pattern')} a part of each name"
    )
