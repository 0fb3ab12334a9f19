"""Choosing among the specimens that were read, by label and by soundness, and checking the choices."""

from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from ...errors import InputError, listed, notify
from ...specimens.parts import check_part_names
from ..files import natural_order
from ..options import Options, option
from ..records import CUT, Record, by_part, sound
from .doubt import refuse_doubt
from .parts import part_sizes
from .problems import find_problems


def choose_outlines(records: list[Record], options: Options) -> None:
    """Mark what the options leave out as no outline, and find the problems of the rest."""
    for outline in records if options.keep or options.drop else ():
        # A mask that holds one class has no label yet, and its value is that class.
        if outline.by_value and outline.label is None and not outline.parts:
            outline.label = None if options.groups and options.groups.labels else outline.category
        unwanted = outline.label in options.drop or (options.keep and outline.label not in options.keep)
        # A bad outline whose label is unknown stays, to be reported.
        if unwanted and not (outline.problem and outline.label is None):
            outline.is_outline, outline.notes = False, ()
    cut = [record for record in records if record.at_border and record.is_outline]
    objects = Counter((r.file, r.scene, r.image) for r in records if cut and r.is_outline)
    for outline in cut:
        crowded = outline.scene is not None and objects[outline.file, outline.scene, outline.image] > 1
        if crowded if options.skip_border is None else options.skip_border:
            outline.is_outline, outline.notes = False, (CUT,)
        else:
            outline.notes += (
                f"objects touch the border of their image, which {option('skip_border')} leaves out",
            )
    find_problems(records, options)


def check_choices(records: list[Record], options: Options, sources: tuple[Path, ...]) -> None:
    """Refuse a whole input that lacks what the options pick, or of which nothing is left."""
    _check_parts(records, options, sources)
    refuse_doubt(records, options)
    if options.label and all(o.label is None and not o.problem for o in records):
        notify(f"{option('label')} picks a column or a property, and the input has none")
    labels = dict.fromkeys(outline.label for outline in records if outline.label is not None)
    has = f"the labels are {listed(list(labels), 10)}" if labels else "there are no labels"
    if absent := [label for label in options.keep if label not in labels]:
        raise InputError(f"no outline has the label {listed(absent)}; {has}")
    if absent := [label for label in options.drop if label not in labels]:
        notify(f"no outline has the label {listed(absent)}; {has}")
    if not sound(records):
        for outline in records:
            if outline.is_outline:
                raise InputError(outline.complaint())
        reasons = "".join(f"; {note}" for note in dict.fromkeys(n for o in records for n in o.notes))
        raise InputError(f"there are no outlines in {listed(sources, 3) or 'the input'}{reasons}")


def report_bad(records: list[Record], skip_bad: bool) -> None:
    """Refuse the first bad outline or, on request, give a notice of each."""
    bad = [outline for outline in records if outline.is_outline and outline.problem]
    if bad and not skip_bad:
        rest = "it" if len(bad) == 1 else f"it and {len(bad) - 1:,} more"
        raise InputError(f"{bad[0].complaint()}. To skip {rest}, give {option('skip_bad')}")
    for outline in bad:
        notify(f"skipped {outline.complaint()}")


def _check_parts(records: list[Record], options: Options, sources: tuple[Path, ...]) -> None:
    if isinstance(options.ends, Mapping):
        parts = by_part(sound(records))
        # A model's ends may name parts that these specimens lack.
        if len(parts) > 1 and not parts.keys() <= options.ends.keys():
            check_part_names(options.ends, parts, "ends")
    if (
        options.objects == "parts"
        and not options.part
        and sound(records)
        and len(by_part(sound(records))) < 2
    ):
        notify(f"{option('objects')} is 'parts', but each specimen was found to have only one")
    sizes = part_sizes(records) if options.part else {}
    absent = [name for name in options.part if name not in sizes]
    # A bad file may be the one that has the part, and a lone curve is its specimen's first.
    bad = any(record.problem and record.part is None and not record.parts for record in records)
    if not absent or (bad and not sizes) or (absent == ["1"] and not sizes):
        return
    if not sizes:
        raise InputError(f"{option('part')} is {absent[0]!r}, but the input has no parts")
    choices = ", ".join(f"{name} ({sizes[name]:,} points)" for name in sorted(sizes, key=natural_order)[:12])
    close = "".join(f". Is {name!r} meant?" for name in get_close_matches(absent[0], list(sizes), 1))
    raise InputError(
        f"{f'{sources[0]}: it' if len(sources) == 1 else 'the input'} has no part {absent[0]!r}; pick with"
        f" {option('part')} among {choices}{', ...' * (len(sizes) > 12)}{close}"
    )
