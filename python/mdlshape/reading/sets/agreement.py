"""What all the specimens of a set must share, settled once. One error lists every question that is open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...errors import Question, notify
from ..notes import BY_DPI, Note
from ..options import Options, option
from ..records import Fault, Record, Specimen, by_frame, specimens_in
from ..units import Unit, common_unit, dpi_question
from .choosing import check_labels, chosen_parts, refuse_emptiness
from .doubt import judge_objects
from .landmarks import Owned
from .naming import Naming, naming_of
from .plans import Plan, ask_about_ends, landmark_plan, plan_of
from .problems import own_trace


@dataclass(frozen=True)
class Agreement:
    """All that it takes to pack any share of a set as the whole would be.

    Attributes:
        plans: Of each part, in order.
        landmarks: Of those that are no part, if the specimens have them.
        corner_origin: Whether all coordinates count from the corner of the first pixel.
        knows_border: Whether any source says which objects the border cuts.
        notes: On what was decided for the whole set.
    """

    plans: dict[str, Plan]
    landmarks: Plan | None
    y_down: bool | None
    unit: Unit
    corner_origin: bool
    knows_border: bool
    naming: Naming
    notes: tuple[Note, ...]


def agree(records: Sequence[Record], options: Options, sources: tuple[Path, ...]) -> Agreement:
    """Return what a set's records agree on. They are all, or the `representatives` of a larger set."""
    questions = [] if options.skip_bad else _questions_of_files(records)
    specimens = specimens_in(records)
    if questions and not specimens:
        raise Question.of_all(questions)
    if not questions:
        check_labels(records, options)
    refuse_emptiness(records, sources)

    @contextmanager
    def asking() -> Iterator[None]:
        try:
            yield
        except Question as question:
            questions.append(question)

    framed = by_frame(specimens)
    names = chosen_parts(specimens, options, sources)
    owned = {name: _owned(specimens, name, len(names) > 1) for name in names}
    notes: list[Note] = []
    plans, landmarks = {}, None
    with asking():
        notes += judge_objects(specimens, options)
    for name in names:
        with asking():
            plans[name] = plan_of(name, owned[name], options, len(names) > 1)
    with asking():
        landmarks = None if "landmarks" in names else _landmarks_beside(specimens, options)
    with asking():
        y_down = _direction(framed, options.y_axis)
    with asking():
        unit = _unit(framed, options)
    with asking():
        _check_one_key(specimens)
    if questions:
        for name, plan in plans.items():
            with asking():
                ask_about_ends(name, owned[name], plan)
        raise Question.of_all(questions)

    naming = naming_of(specimens, options)
    notes += [note for plan in (*plans.values(), landmarks) if plan for note in plan.notes]
    return Agreement(
        plans,
        landmarks,
        y_down,
        unit,
        corner_origin=all(specimen.frame.corner_origin for specimen in framed),
        knows_border=any(trace.at_border is not None for some in owned.values() for _, trace in some),
        naming=naming,
        notes=(*notes, *naming.notes),
    )


def points_down(specimen: Specimen, y_axis: str | None) -> bool | None:
    """Return whether y points down in a specimen, by its file's word or else the user's."""
    if specimen.frame.y_down is None and y_axis:
        return y_axis == "down"
    return specimen.frame.y_down


def _questions_of_files(records: Sequence[Record]) -> list[Question]:
    """Return the first question that each option would answer."""
    questions: dict[str, Question] = {}
    for record in records:
        if isinstance(record, Fault) and record.option and record.option not in questions:
            questions[record.option] = Question(record.complaint(), record.option)
    return list(questions.values())


def _owned(specimens: Sequence[Specimen], name: str, several: bool) -> Owned:
    return [
        (one, trace) for one in specimens if (trace := one.parts.get(name) or own_trace(one, name, several))
    ]


def _landmarks_beside(specimens: Sequence[Specimen], options: Options) -> Plan | None:
    owned = [(specimen, specimen.landmarks) for specimen in specimens if specimen.landmarks]
    counts = {len(trace.points) for _, trace in owned}
    if len(counts) > 1:
        notify(f"landmarks were left out, since their number varies from {min(counts)} to {max(counts)}")
    return landmark_plan(owned, options) if len(counts) == 1 else None


def _direction(specimens: Sequence[Specimen], y_axis: str | None) -> bool | None:
    """Return whether y points down in the set, as it does in the first specimen."""
    examples = {specimen.frame.y_down: specimen for specimen in reversed(specimens)}
    if None in examples and len(examples) > 1 and not y_axis:
        silent, known = examples.pop(None).tag, next(iter(examples.values()))
        raise Question(
            f"y points {'down' if known.frame.y_down else 'up'} in {known.tag.file or known.tag.name}, but"
            f" {silent.file or silent.name} does not say, so they might be pooled as mirror images;"
            f" give 'up' or 'down' for it with {option('y_axis')}",
            "y_axis",
        )
    return points_down(specimens[0], y_axis)


def _unit(specimens: Sequence[Specimen], options: Options) -> Unit:
    scanned = {one.frame.scale: one.tag.file for one in specimens if BY_DPI in one.tag.notes}
    if len(scanned) > 1 and not options.unit:
        raise dpi_question(list(scanned.values()))
    unit = common_unit({one.frame.scale: one.tag.file for one in specimens}, options.unit)
    if options.ruler is not None:  # If it was found nowhere, no specimen has a size.
        return Unit(unit.name, True)
    if options.unit and not unit.is_stated and any(one.tag.pixel_value is not None for one in specimens):
        raise Question(
            f"the images are in pixels, so {option('unit')} needs {option('spacing')}, or {option('ruler')}"
            " for photographs",
            "spacing",
        )
    return unit


def _check_one_key(specimens: Sequence[Specimen]) -> None:
    """Workers join the table to their own files, and must all have found the same column of names."""
    keys = {
        next((note.setting for note in notes if note.setting and note.setting[0] == "key"), None)
        for notes in {specimen.tag.notes for specimen in specimens}
    }
    if len(keys) > 1:
        raise Question(
            f"several columns of the table of groups hold names; pick one with {option('key')}", "key"
        )
