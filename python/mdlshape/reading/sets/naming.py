"""Each specimen's name, label and columns, taken from its file's path where it has none of its own."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from ...errors import listed, notify
from ...specimens.table import Facts, as_facts
from ..files import stem_of
from ..options import Options
from ..records import Record


def name_after_file(records: list[Record], stem: str) -> None:
    """Name the outlines that have no name after their file, numbered from 1 if it holds several."""
    for record in records:
        if record.scene == "":
            record.scene = stem
    if all(record.name for record in records):
        return
    numbers: dict[object, int] = {}
    keys = [place if r.part is None else (r.specimen,) for place, r in enumerate(records)]
    several = len({key for key, record in zip(keys, records, strict=True) if record.is_outline}) > 1
    for key, record in zip(keys, records, strict=True):
        number = numbers.setdefault(key, len(numbers) + 1)
        if not record.name:
            if record.name == "" and record.place.startswith(("line", "row")) and len(records) > 1:
                record.notes += ("outlines with no name were numbered",)
            record.name = f"{stem}_{number}" if several or not record.is_outline else stem


def distinct_names(records: list[Record], whole: list[Record]) -> list[str]:
    """Tell equal names apart by their files or folders and, failing that, by a number."""
    prefix, nowhere = _prefix(whole), Path()
    names = [prefix(outline.file or nowhere) + (outline.name or "") for outline in records]
    if len(set(names)) == len(names):
        return names
    taken, counts = set(names), Counter[str]()
    for i, name in enumerate(list(names)):
        counts[name] += 1
        while counts[name] > 1 and names[i] in taken:
            names[i] = f"{name} ({counts[name]})"
            counts[name] += names[i] in taken
        taken.add(names[i])
    if repeated := [name for name, count in counts.items() if count > 1]:
        notify(f"outlines that share a name were kept apart, and numbered: {listed(repeated)}")
    return names


def labels_of(records: list[Record], whole: list[Record], options: Options) -> list[str] | None:
    """Return the files' own labels or, where there are none, the names of the folders if they differ.

    Folders also go before the pixel values of label images, which seldom do more than number the objects.
    """
    own = [outline for outline in whole if outline.label]
    given = options.groups is not None and options.groups.labels is not None
    only_pixels = not given and all(outline.by_value for outline in own)
    if only_pixels and not whole[0].classes_by_file and len(set(folder_names(whole).values())) > 1:
        folders = folder_names(records)
        return [folders.get(outline.file, "") for outline in records]
    # Among masks of several classes, the value of one that holds a single class is that class.
    by_value = own and not given and any(outline.by_value for outline in own)
    labels = [o.label or (o.category if by_value and o.by_value and not o.parts else None) for o in records]
    return [label or "" for label in labels] if own else None


def facts_of(records: list[Record], whole: list[Record]) -> Facts:
    """Return the user's columns, and then each specimen's file and image, where they say something."""
    titles = dict.fromkeys(title for record in whole if record.facts for title in record.facts)
    columns = {title: [(record.facts or {}).get(title) for record in records] for title in titles}
    if any(record.file is not whole[0].file and record.file != whole[0].file for record in whole):
        columns.setdefault("source", [record.file and record.file.name for record in records])
    if any(record.image for record in whole):
        columns.setdefault("image", [record.image for record in records])
    return as_facts(columns)


def folder_names(records: list[Record]) -> dict[Path | None, str]:
    """Return the name of the folder of each file that the outlines are from."""
    return {
        file: file.absolute().parent.name for file in {id(o.file): o.file for o in records}.values() if file
    }


def _prefix(whole: list[Record]) -> Callable[[Path], str]:
    """Return the shortest way to begin names that tells equal ones of different files apart."""
    names = {outline.name for outline in whole}
    pairs = {(o.file or Path(), o.name) for o in whole} if len(names) < len(whole) else set()
    prefixes: tuple[Callable[[Path], str], ...] = (
        lambda file: f"{stem_of(file)}/",
        lambda file: f"{file.parent.name}/",
        lambda file: f"{file.parent.name}/{file.name}/",
    )
    for prefix in prefixes:
        if len({(prefix(file), name) for file, name in pairs}) == len(pairs) > len(names):
            return prefix
    return lambda file: ""
