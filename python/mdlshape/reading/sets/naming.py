"""Each specimen's name, label and columns, taken from its file's path where it has none of its own."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import listed, notify
from ...specimens.levels import respelling_sentences, respellings
from ...specimens.table import Facts, as_facts
from ..files import stem_of
from ..notes import FILES_AS_PARTS, Note
from ..options import Options, option
from ..records import Drawn, LeftOut, Record, Specimen, Tag

_NUMBERED = Note("outlines with no name were numbered")
# The ways to begin names that are equal in different files, from the shortest.
_PREFIXES = ("{stem}/", "{folder}/", "{folder}/{name}/")

Respellings = dict[str, str | None]


class Naming(NamedTuple):
    """How the specimens of a set are called.

    Attributes:
        prefix: One of `_PREFIXES`, or "".
        labels_from: "folders", "tags", "tags or pixels", or None if there are no labels.
        columns: The title of each column, with the levels in it that are spelt otherwise.
        labels: Likewise for the labels.
    """

    prefix: str
    labels_from: str | None
    columns: dict[str, Respellings]
    labels: Respellings
    notes: tuple[Note, ...]


def name_after_file(records: list[Record], stem: str) -> None:
    """Name the outlines that have no name after their file, numbered from 1 if it holds several."""
    several = len([*islice((record for record in records if not isinstance(record, LeftOut)), 2)]) > 1
    for number, record in enumerate(records, 1):
        if isinstance(record, Drawn) and not record.scene:
            record.scene = stem
        if not (tag := record.tag).name:
            if tag.name == "" and tag.place.startswith(("line", "row")) and len(records) > 1:
                tag.notes += (_NUMBERED,)
            tag.name = f"{stem}_{number}" if several or isinstance(record, LeftOut) else stem


def naming_of(specimens: Sequence[Specimen], options: Options) -> Naming:
    """Return how a set is called, from all its specimens or their representatives."""
    tags = [specimen.tag for specimen in specimens]
    columns = {
        title: _respellings([(tag.facts or {}).get(title) for tag in tags], options)
        for title in dict.fromkeys(title for tag in tags if tag.facts for title in tag.facts)
    }
    labels = respellings([tag.label for tag in tags if tag.label and not tag.pixel_value], options.match_case)
    changes = columns if labels in columns.values() else columns | {"label": labels}
    sentences = [sentence for title, own in changes.items() for sentence in respelling_sentences(own, title)]
    if sentences:
        are_merged = any(spelling for own in changes.values() for spelling in own.values())
        advice = f" To tell levels apart by their capitals, give {option('match_case')}" if are_merged else ""
        notify(" ".join(sentences) + advice)
    if any(tag.file is not tags[0].file and tag.file != tags[0].file for tag in tags):
        columns.setdefault("source", {})
    if any(specimen.frame.image for specimen in specimens):
        columns.setdefault("image", {})
    notes = tuple(Note(decision=sentence) for sentence in sentences)
    return Naming(_prefix(tags), _source_of_labels(tags), columns, labels, notes)


def distinct_names(tags: Sequence[Tag], naming: Naming) -> list[str]:
    """Tell equal names apart by their files or folders and, failing that, by a number."""
    names = [tag.name or "" for tag in tags]
    if naming.prefix:
        names = [_begun(naming.prefix, tag.file) + name for tag, name in zip(tags, names, strict=True)]
    if len(set(names)) == len(names):
        return names
    taken, counts = set(names), Counter[str]()
    for i, name in enumerate(list(names)):
        counts[name] += 1
        number = counts[name]
        while number > 1 and names[i] in taken:
            names[i], number = f"{name} ({number})", number + 1
        taken.add(names[i])
    repeated = [name for name, count in counts.items() if count > 1]
    notify(f"outlines that share a name were kept apart, and numbered: {listed(repeated)}")
    return names


def labels_of(tags: Sequence[Tag], naming: Naming) -> list[str] | None:
    """Return each specimen's group, or "" where it has none."""
    if naming.labels_from is None:
        return None
    if naming.labels_from == "folders":
        folders = folder_names(tags)
        return [folders.get(tag.file, "") for tag in tags]
    by_pixels = naming.labels_from == "tags or pixels"
    labels = (tag.label or (by_pixels and tag.pixel_value) or "" for tag in tags)
    return [naming.labels.get(label, label) or "" for label in labels]


def facts_of(specimens: Sequence[Specimen], naming: Naming) -> Facts:
    """Return the user's columns, and then each specimen's file and image, where they say something."""
    columns: dict[str, list[Any]] = {}
    for title, changes in naming.columns.items():
        cells = [_fact(specimen, title) for specimen in specimens]
        columns[title] = [changes.get(c, c) if isinstance(c, str) else c for c in cells] if changes else cells
    return as_facts(columns)


def folder_names(tags: Sequence[Tag]) -> dict[Path | None, str]:
    """Return the name of the folder of each file that the outlines are from."""
    files = {id(tag.file): tag.file for tag in tags}.values()
    return {file: file.absolute().parent.name for file in files if file}


def _fact(specimen: Specimen, title: str) -> Any:
    if specimen.tag.facts and title in specimen.tag.facts:
        return specimen.tag.facts[title]
    if title == "source":
        return specimen.tag.file and specimen.tag.file.name
    return specimen.frame.image if title == "image" else None


def _respellings(cells: list[Any], options: Options) -> Respellings:
    """A column in which no text repeats holds names, which may differ in nothing but case."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    changes = respellings(texts, options.match_case)
    if changes and len(set(texts)) == len(texts):
        return {text: None for text, spelling in changes.items() if spelling is None}
    return changes


def _source_of_labels(tags: Sequence[Tag]) -> str | None:
    """Folders go before the pixel values of label images, which seldom do more than number the objects."""
    labelled = [tag for tag in tags if tag.label]
    only_pixels = all(tag.pixel_value is not None for tag in labelled)
    if only_pixels and FILES_AS_PARTS not in tags[0].notes and len(set(folder_names(tags).values())) > 1:
        return "folders"
    if not labelled:
        return None
    # Among masks of several classes, the value of one that holds a single class is that class.
    return "tags or pixels" if any(tag.pixel_value for tag in labelled) else "tags"


def _prefix(tags: Sequence[Tag]) -> str:
    """Return the shortest way to begin names that tells equal ones of different files apart."""
    names = {tag.name for tag in tags}
    pairs = {(tag.file, tag.name) for tag in tags} if len(names) < len(tags) else set()
    for prefix in _PREFIXES:
        if len({(_begun(prefix, file), name) for file, name in pairs}) == len(pairs) > len(names):
            return prefix
    return ""


def _begun(prefix: str, file: Path | None) -> str:
    file = file or Path()
    return prefix.format(stem=stem_of(file), folder=file.parent.name, name=file.name)
