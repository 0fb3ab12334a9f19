"""Whether objects are specimens or parts, and whether their classes name parts or merely count them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import listed, notify
from ...specimens.parts import UNNAMED
from ..files import stem_of
from ..gathering import gathered
from ..masks.objects import EMPTY_MASK
from ..notes import AS_PARTS, FILES_AS_PARTS, Note
from ..options import Options, option
from ..polygons import area
from ..records import Drawn, Fault, LeftOut, Record, Specimen, Tag, left_out, specimens_in
from .problems import flaw_of
from .scenes import Scene, categories_in, is_loose, mostly_holed, objects_as_parts, scenes_of

SCENES_JUDGED = 40
MOST_CLASSES = 64
"""An image with more values than this numbers its objects."""

_MOST_NUMBERED_PARTS = 12  # More are specimens that were laid out in rows.
_MANY_SCENES = 8  # Fewer may have equally many objects by chance.
_PLAINLY_LARGER = 1.1  # in area; tracing errs by less
_POINTS = Note(f"points, which {AS_PARTS} makes parts, were left out")


def resolve_objects(records: list[Record], options: Options) -> list[Record]:
    """Return the records with objects as parts, if the options or the files say so, or all are points."""
    if options.objects == "specimens":
        return [one for record in records for one in _parts_as_specimens(record)]
    stated = {record.category or "" for record in records if isinstance(record, Drawn) and record.is_part}
    if options.wants_parts or (
        len(stated) > 1 and not (options.keep or options.drop or _are_a_count(stated))
    ):
        return _as_parts(records, options)
    loose = [record for record in records if isinstance(record, Drawn) and is_loose(record)]
    if not loose:
        return records
    if options.ends != "points" and len(loose) < len(specimens_in(records)):
        unused = set(map(id, loose))
        return [left_out(_POINTS, r.tag.name, r.tag.label) if id(r) in unused else r for r in records]
    if len(scenes_of(records)) == 1 and sum(len(s.trace.points) > 2 and not s.instance for s in loose) > 1:
        question = (
            f"its sets of points may be 'specimens' or the 'parts' of one; say which with {option('objects')}"
        )
        return [Fault(question, Tag(file=loose[0].tag.file), "objects")]
    return _as_parts(records, options)


def classes_of_files(files: Sequence[Path | None]) -> dict[Path | None, tuple[str, str]]:
    """Return each file's specimen and class, if the paths cross the two: `heart/7.png`, or `7_heart.png`."""
    paths = [file for file in dict.fromkeys(files) if file]
    if len(paths) < 2:
        return {}
    splits = [[(path.absolute().parent.name, stem_of(path)) for path in paths]]
    for pattern in r"(.*?\d)[-_ .]+(\D.*)", r"(.+)[-_ .]([^-_ .]+)", r"([^-_ .]+)[-_ .](.+)":
        matches = [re.fullmatch(pattern, stem_of(path)) for path in paths]
        splits += [[(match[1], match[2]) for match in matches if match]] if all(matches) else []
    for pairs in splits:
        sides = [{pair[side] for pair in pairs} for side in (0, 1)]
        # Classes are words, and fewer than the specimens.
        side = min((0, 1), key=lambda k: (all(re.search(r"\d", text) for text in sides[k]), len(sides[k])))
        crossed = len(set(pairs)) == len(pairs) >= 1.5 * len(sides[1 - side])
        if crossed and 1 < len(sides[side]) <= MOST_CLASSES and len(sides[1 - side]) > 1:
            return {path: (pair[1 - side], pair[side]) for path, pair in zip(paths, pairs, strict=True)}
    return {}


def merely_numbered(scenes: Sequence[Scene]) -> bool:
    """Whether the classes are a count or colours, with no sign that each stands for a part.

    It is such a sign if most images have the same few, and the images are many or each class has its size.
    """
    curves = [[shape for shape in scene if not is_loose(shape)] for scene in scenes]
    if not _are_a_count({shape.category or "" for scene in curves for shape in scene}):
        return False
    usual, count = Counter(map(categories_in, curves)).most_common(1)[0]
    if 2 * count <= len(curves) or len(usual) > _MOST_NUMBERED_PARTS:
        return True
    return count < _MANY_SCENES and not _differ_in_size([s for s in curves if categories_in(s) == usual])


def _are_a_count(names: set[str]) -> bool:
    if names and all(name.startswith("#") for name in names):
        return True
    numbers = {int(number) for name in names for number in re.findall(r"\d{1,9}", name)[-1:]}
    stems = {re.sub(r"\d+", "", name) for name in names}
    return len(stems) == 1 and bool(numbers) and max(numbers) - min(numbers) < 2 * len(numbers)


def _differ_in_size(scenes: Sequence[Scene]) -> bool:
    """Whether two classes lie further apart in area than a class usually varies."""
    areas: dict[str | None, list[float]] = {}
    for shape in (shape for scene in scenes for shape in scene):
        areas.setdefault(shape.category, []).append(max(area(shape.trace.points), 1e-100))
    least, most = np.array([(min(own), max(own)) for own in areas.values()]).T
    gap = least.max() / most.min()
    return bool(gap > max(_PLAINLY_LARGER, np.median(most / least)))


def _parts_as_specimens(record: Record) -> list[Record]:
    if not isinstance(record, Specimen) or list(record.parts) == [UNNAMED]:
        return [record]
    tag = record.tag
    return [
        Specimen(
            replace(tag, name=f"{tag.name}_{part}", label=tag.label or part), {UNNAMED: trace}, record.frame
        )
        for part, trace in record.parts.items()
    ]


def _as_parts(records: list[Record], options: Options) -> list[Record]:
    records = [_measurable(record, options) if isinstance(record, Drawn) else record for record in records]
    if not (scenes := scenes_of(records)):
        return _tables_as_parts(records, options)
    rest = [record for record in records if not isinstance(record, Drawn)]
    classed = [scene for scene in scenes if len(categories_in(scene)) > 1]
    numbered = len(classed) > 1 and merely_numbered(classed[:SCENES_JUDGED])
    holed = mostly_holed(scenes)
    if options.wants_parts and not (holed or (classed and not numbered) or specimens_in(rest)):
        files = classes_of_files([record.tag.file for record in records])
        if files and {*options.part} <= {category for _, category in files.values()}:
            missing_parts = {id(r) for r in rest if isinstance(r, Fault) and r.problem == EMPTY_MASK}
            return _files_as_parts(scenes, files, options) + [r for r in rest if id(r) not in missing_parts]
    if not classed:
        if options.part == ("1",):
            return records
        # The value of a plain mask is no class, unless other images have several.
        for shape in (shape for scene in scenes for shape in scene if shape.tag.pixel_value is not None):
            shape.category = None
    lone = not any(shape.category for scene in scenes for shape in scene)
    return objects_as_parts(scenes, options.part, apart=holed and (numbered or lone)) + rest


def _measurable(shape: Drawn, options: Options) -> Record:
    """Set aside an object that is unwanted or unsound, since which holds which is to be measured."""
    if shape.tag.label in options.drop:
        return LeftOut(replace(shape.tag, notes=()))
    if not (flaw := flaw_of(shape.trace, is_loose(shape) or options.ends == "points")):
        return shape
    if options.part and shape.category and shape.category not in options.part:
        return LeftOut(replace(shape.tag, notes=()))
    return Fault(flaw.problem, shape.tag)


def _tables_as_parts(records: list[Record], options: Options) -> list[Record]:
    """Return files such as `heart.csv` and `lung.csv` as parts, if they have the same named specimens."""
    specimens = specimens_in(records)
    stems = {file: stem_of(file) for file in {specimen.tag.file for specimen in specimens} if file}
    names = {specimen.tag.name for specimen in specimens}
    # A TPS file without curves has only the part "landmarks", which its name tells from the next.
    plain = all(one.tag.file and list(one.parts) in ([UNNAMED], ["landmarks"]) for one in specimens)
    crossed = len(set(stems.values())) > 1 and len(specimens) >= 1.5 * len(names)
    if not (plain and crossed and set(stems.values()) >= {*options.part}):
        return records
    for specimen in specimens:
        specimen.tag.notes += (FILES_AS_PARTS,)
    whole = gathered((one.tag.name, (stems[one.tag.file], one)) for one in specimens if one.tag.file)
    return [*whole, *(record for record in records if not isinstance(record, Specimen))]


def _files_as_parts(
    scenes: list[Scene], files: dict[Path | None, tuple[str, str]], options: Options
) -> list[Record]:
    pages = Counter(scene[0].tag.file for scene in scenes)
    by_name: dict[str, Scene] = {}
    for shape in (shape for scene in scenes for shape in scene):
        name, category = files.get(shape.tag.file, (shape.scene, shape.category))
        if pages[shape.tag.file] > 1:
            name += f"_{shape.scene.rpartition('_')[2]}"
        shape.tag.notes += (FILES_AS_PARTS,)
        by_name.setdefault(name, []).append(replace(shape, scene=name, category=category))
    if not options.part:
        classes = dict.fromkeys(category for _, category in files.values())
        notify(f"the files of each specimen were taken for its parts {listed(list(classes))}")
    return objects_as_parts(list(by_name.values()), options.part, apart=False)
