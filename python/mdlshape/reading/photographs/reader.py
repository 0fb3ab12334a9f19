"""The reader of image files that may be photographs, and the records of the specimens on those."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ...errors import InputError
from ...specimens.frames import UPRIGHT
from ...specimens.parts import UNNAMED
from ...specimens.photographs import Outlined, Photograph
from ..files import stem_of
from ..images import read_pages
from ..images.page import Page
from ..masks.kinds import PHOTOGRAPH, is_flat
from ..masks.stacks import page_outlines
from ..notes import Note
from ..options import Options, option
from ..records import Fault, Frame, LeftOut, Record, Scale, Specimen, Tag, Trace, left_out
from .division import Division
from .judging import CLUMP, CUT, FAINT, ODD, TOUCHING
from .recognising import is_lossy, is_photograph
from .rulers import FINEST
from .survey import Survey, settled, survey_of
from .suspects import RULER

_OUTLINED = Note(
    "photographs were outlined against their plain ground",
    "We outlined {specimens} on photographs, half way up the edge against the plain ground.",
)
_NO_RULER = Note("no ruler was found in these photographs")
_LONGEST_RULER = 30  # centimetres, of the usual kinds
_MAYBE_MILLIMETRES = Note(
    "a ruler's finest ticks were taken to be a centimetre apart; if they are millimetres, give ruler='1 mm'"
    " (--ruler '1 mm')"
)
_DOUBTS = {
    TOUCHING: Note(
        "specimens were parted from what they touch, and are worth a look",
        "We parted {specimens} from what they touched.",
    ),
    CLUMP: Note("outlines may each be of several specimens that touch, and are worth a look"),
    FAINT: Note("outlines are a guess where their edge is faint, which mdlshape digitise can correct"),
    ODD: Note("outlines are unlike the others in shape or colour, and are worth a look"),
}
_PASSED_OVER = Note("labels and the like were passed over, which pieces='each' (--pieces each) prevents")


@dataclass(slots=True)
class Surveyed(LeftOut):
    """Stands for a photograph's specimens until the whole set has been seen. Its file states the `scale`."""

    survey: Survey
    scale: Scale | None
    notes: tuple[Note, ...]
    orientation: int


@dataclass(slots=True)
class Photographed(LeftOut):
    """Carries what was found on a photograph to `Outlines.photographs`."""

    photograph: Photograph


def division_of(options: Options) -> Division | None:
    """Return the length that the option `ruler` gives."""
    return None if options.ruler is None else Division.of(options.ruler, options.unit)


def read_image_file(path: Path, options: Options) -> list[Record]:
    """Survey a photograph, or trace a mask or a stack of them."""
    pages, stem = read_pages(path, keep_indices=is_flat), stem_of(path)
    first, lossy = list(islice(pages, 2)), is_lossy(path)
    if len(first) != 1 or not first[0].colour or options.layout == "mask" or options.channel:
        return page_outlines(chain(first, pages), stem, options, lossy)
    if options.ruler is None and not is_photograph(first[0].pixels, lossy):
        records = page_outlines(first, stem, options, lossy)
        if not any(isinstance(record, Fault) and record.problem == PHOTOGRAPH for record in records):
            return records
    return [_surveyed(path, first[0], options)]


def _surveyed(path: Path, page: Page, options: Options) -> Surveyed:
    found = survey_of(path, page.pixels, division_of(options))
    if options.ruler is not None:
        return Surveyed(Tag(stem_of(path)), found, None, (), page.orientation)
    return Surveyed(Tag(stem_of(path)), found, page.scale, page.notes, page.orientation)


def with_photographs_settled(records: list[Record], options: Options) -> list[Record]:
    """Return the records with the specimens of each photograph in its place."""
    surveyed = [record for record in records if isinstance(record, Surveyed)]
    if not surveyed:
        return records
    surveys, stems = [each.survey for each in surveyed], [each.tag.name or "" for each in surveyed]
    photographs = settled(surveys, stems, division_of(options), options.pieces)
    has_doubts = any(one.doubts for photograph in photographs for one in photograph.specimens)
    own = {
        id(each): _records(each, photograph, options, has_doubts)
        for each, photograph in zip(surveyed, photographs, strict=True)
    }
    return [one for record in records for one in own.get(id(record), [record])]


def _records(surveyed: Surveyed, photograph: Photograph, options: Options, has_doubts: bool) -> list[Record]:
    path, stem, ruler = photograph.path, surveyed.tag.name, photograph.ruler
    records: list[Record] = [Photographed(Tag(stem), photograph)]
    if photograph.problem:
        return [*records, Fault(photograph.problem, Tag(file=path))]
    scale, notes = surveyed.scale, (_OUTLINED, *surveyed.notes)
    if (division := division_of(options)) and ruler:
        scale = Scale(ruler.pixel, ruler.pixel, ruler.unit)
        notes += (Note(decision=f"The scale of {{specimens}} was read from {ruler.kind}, each {division}."),)
        if ruler.kind == FINEST and division.metres == 0.01 and ruler.divisions > _LONGEST_RULER:
            notes += (_MAYBE_MILLIMETRES,)
    elif division:
        records.append(left_out(_NO_RULER, path.name))
    if any(one.passed_over and not (ruler and one.passed_over == RULER) for one in photograph.objects):
        records.append(left_out(_PASSED_OVER, path.name))
    frame = Frame(
        y_down=True,
        scale=scale,
        image=path.name,
        image_size=photograph.size,
        traced_on=UPRIGHT,
        orientation=surveyed.orientation,
    )
    for one in photograph.specimens:
        facts = {"doubt": "; ".join(one.doubts) or None} if has_doubts else None
        tag = Tag(one.name, notes=notes + _doubt_notes(one), facts=facts, pixel_value="", file=path)
        trace = Trace(one.points, "closed", at_border=one.at_border, from_mask=True)
        records.append(Specimen(tag, {UNNAMED: trace}, frame))
    return records


def _doubt_notes(specimen: Outlined) -> tuple[Note, ...]:
    # `chosen` tells of those that the border cuts.
    return tuple(_DOUBTS[doubt] for doubt in specimen.doubts if doubt != CUT)


def photographs_among(records: Sequence[Record], options: Options) -> list[Photograph]:
    """Return what was found on each photograph of a whole input, which must have some if it has a ruler."""
    photographs = [record.photograph for record in records if isinstance(record, Photographed)]
    if options.ruler is not None and not photographs and any(isinstance(r, Specimen) for r in records):
        raise InputError(
            f"{option('ruler')} is for photographs, and the input has none; give {option('spacing')}"
        )
    return photographs
