"""Choosing among the specimens that were read, and among their parts, and checking the choices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from ..._support import limits
from ...errors import InputError, listed, notify
from ...specimens.levels import level_key
from ...specimens.parts import UNNAMED, check_part_names
from ..files import natural_order
from ..notes import Note
from ..options import Options, option
from ..records import Drawn, Fault, LeftOut, Record, Specimen

_BY_LABEL = Note(decision="The choice of groups left out {specimens}.")
_CUT_LEFT_OUT = Note(
    "objects that the border cuts were left out", "We left out {specimens} that the border of the image cut."
)
_CUT_KEPT = Note(
    f"objects touch the border of their image, and may be cut short; {option('skip_border')} leaves them out",
    "The set includes {specimens} touching the border of the image.",
)


def chosen(records: list[Record], options: Options) -> list[Record]:
    """Return the records, with those that the options leave out as such."""
    if options.keep or options.drop:
        records = [
            record if isinstance(record, LeftOut) else _by_label(record, options) for record in records
        ]
    cut = {
        row: record.tag
        for row, record in enumerate(records)
        if isinstance(record, Specimen)
        for name, trace in record.parts.items()
        if trace.at_border and (not options.part or name in options.part or isinstance(record, Drawn))
    }
    for row, tag in cut.items():
        if options.skip_border:
            records[row] = LeftOut(replace(tag, notes=(_CUT_LEFT_OUT,)))
        else:
            tag.notes += (_CUT_KEPT,)
    return records


def _by_label(record: Record, options: Options) -> Record:
    tag = record.tag
    # A mask that holds one class has no label yet, and its value is that class.
    if tag.label is None:
        tag.label = tag.pixel_value or None
    # A bad outline whose label is unknown stays, to be reported.
    if isinstance(record, Fault) and tag.label is None:
        return record
    is_kept = not options.keep or is_among(tag.label, options.keep, options)
    if is_kept and not is_among(tag.label, options.drop, options):
        return record
    return LeftOut(replace(tag, notes=(_BY_LABEL,)))


def is_among(label: str | None, labels: Sequence[str], options: Options) -> bool:
    """Whether a label is one of these, however it is spelt."""
    keys = (level_key(other, options.match_case) for other in labels)
    return label is not None and level_key(label, options.match_case) in keys


def check_labels(records: Sequence[Record], options: Options) -> None:
    """Refuse a whole input that lacks the labels which the options pick."""
    if not (options.label or options.keep or options.drop):
        return
    labels = list(dict.fromkeys(record.tag.label for record in records if record.tag.label is not None))
    if options.label and not labels and not any(isinstance(record, Fault) for record in records):
        notify(f"{option('label')} picks a column or a property, and the input has none")
    has = f"the labels are {listed(labels, 10)}" if labels else "there are no labels"
    if absent := [label for label in options.keep if not is_among(label, labels, options)]:
        raise InputError(f"no outline has the label {listed(absent)}; {has}")
    if absent := [label for label in options.drop if not is_among(label, labels, options)]:
        notify(f"no outline has the label {listed(absent)}; {has}")


def refuse_emptiness(records: Sequence[Record], sources: tuple[Path, ...]) -> None:
    """Refuse a whole input of which no specimen is left."""
    if any(isinstance(record, Specimen) for record in records):
        return
    for record in records:
        if isinstance(record, Fault):
            raise InputError(record.complaint())
    notices = dict.fromkeys(note.notice for record in records for note in record.tag.notes if note.notice)
    raise InputError("; ".join([f"there are no outlines in {listed(sources, 3) or 'the input'}", *notices]))


def chosen_parts(specimens: Sequence[Specimen], options: Options, sources: tuple[Path, ...]) -> list[str]:
    """Return the parts to read: those that the user picks, or else all in the fullest specimen's order."""
    layouts = dict.fromkeys([tuple(specimen.parts) for specimen in specimens])
    names = list(dict.fromkeys(name for own in (max(layouts, key=len), *layouts) for name in own))
    named = [name for name in names if name != UNNAMED]
    if len(named) < 2 and max(map(len, layouts)) < 2:
        names = named or [UNNAMED]
    has_landmarks = any(specimen.landmarks for specimen in specimens) and "landmarks" not in names
    if has_landmarks and (len(names) > 1 or options.wants_parts):
        names = ["landmarks", *names]
    # A lone curve is its specimen's first.
    if options.part and not (options.part == ("1",) and names == [UNNAMED]):
        _check_picked(specimens, names, options, sources)
        return list(options.part)
    limits.at_most(limits.PARTS, len(names), "differently named parts", "the input")
    # A model's ends may name parts that these specimens lack.
    if isinstance(options.ends, Mapping) and len(names) > 1 and not options.ends.keys() >= set(names):
        check_part_names(options.ends, names, "ends")
    if options.objects == "parts" and not options.part and len(names) < 2:
        notify(f"{option('objects')} is 'parts', but each specimen was found to have only one")
    return names


def _check_picked(
    specimens: Sequence[Specimen], names: list[str], options: Options, sources: tuple[Path, ...]
) -> None:
    if not (absent := [name for name in options.part if name not in names]):
        return
    if names == [UNNAMED]:
        raise InputError(f"{option('part')} is {absent[0]!r}, but the input has no parts")
    sizes = {name: len(next(filter(None, (one.part(name) for one in specimens))).points) for name in names}
    choices = [f"{name} ({sizes[name]:,} points)" for name in sorted(names, key=natural_order)]
    close = "".join(f". Is {name!r} meant?" for name in get_close_matches(absent[0], names, 1))
    raise InputError(
        f"{f'{sources[0]}: it' if len(sources) == 1 else 'the input'} has no part {absent[0]!r}; pick with"
        f" {option('part')} among {', '.join(choices[:12])}{', ...' if len(choices) > 12 else ''}{close}"
    )
