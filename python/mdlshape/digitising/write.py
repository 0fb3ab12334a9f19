"""`write_digitiser`: the images, what they start with, and the page that shows them."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from .._support.arguments import Progress, one_of, part_of, thread_count, whole_number
from .._support.atomic import PathLike, user_path
from .._support.output_folder import OutputFolder
from ..errors import InputError, listed, notify
from ..reading.digitised import KEY, Digitised, DigitisedImage
from ..reading.files import reading
from ..reading.images.collection import ImagesLike, Picture, as_pictures, with_pages
from ..reading.text import read_text
from ..report.write import templates
from ..specimens.outlines import Outlines
from ..specimens.parts import UNNAMED
from ..specimens.point_names import numbered_names
from . import proposals
from .shown_images import ShownImage, link_to, shown_as_copy, shown_as_it_is

if TYPE_CHECKING:
    from ..find import Finder

_WRITER = "mdlshape digitise"
_PAGE = Path(__file__).with_name("page")
_MOST_LANDMARKS = 1000  # on one specimen. More are a curve


def write_digitiser(
    images: ImagesLike,
    path: PathLike = "digitise.html",
    *,
    landmarks: int | Iterable[str] = (),
    curves: Mapping[str, str] | None = None,
    ruler: str | None = None,
    start_from: PathLike | Outlines | Iterable[PathLike | Outlines] = (),
    outline: bool = False,
    finder: "Finder | None" = None,
    every: bool = False,
    slices: Any = None,
    channels: Any = None,
    inputs: Iterable[PathLike] = (),
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Digitised:
    """Write an HTML page on which to place landmarks, curves and rulers. It needs no server.

    The page saves one JSON file, which `read_outlines`, `Finder.fit` and `start_from` take. It links to the
    images. Any that a browser cannot show are copied to a folder beside it.

    Args:
        images: A folder or pattern, or a sequence or mapping of files or arrays.
        path: The page. It ends in .html.
        landmarks: Their names in the order of clicking, or their number. More can be added in the page.
        curves: For the name of each curve, "closed" or "open".
        ruler: The length between the two points of a ruler that are to be clicked on each image, such as
            "10 mm". With `outline`, it is that of one square or division, and the ruler is searched for.
        start_from: Files that the page has saved, and any other tracings of these images.
        outline: Whether to propose the outlines of specimens on a plain ground.
        finder: Proposes its marks wherever the user has not placed them.
        every: Whether the finder looks for all the objects in an image.
        slices: Which pages of stacks to show, as in `read_outlines`. By default all.
        channels: Which channels to show, likewise.
        inputs: Files besides the images and tracings that must not be replaced.
        overwrite: Whether to replace a page that this function did not write, or that has been changed.
        progress: Called with the fraction done.

    Returns:
        What the page starts with.
    """
    path = user_path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the page's name must end in .html, which {path} does not")
    work, length = _parts_asked_for(landmarks, curves or {}), _ruler_length(ruler)
    files = as_pictures(images)
    pictures = with_pages(files, slices, channels)
    earlier = _earlier_work(start_from)
    read = [*inputs, *(picture.path for picture in files if picture.path)]
    for source, contents in earlier:
        read += contents.sources if isinstance(contents, Outlines) else [source]

    copies = f"{path.stem}_images"
    folder = OutputFolder(path.parent, _WRITER, overwrite, [path.name, f"{copies}/"], chosen=True)
    folder.check([path.name], read)
    with folder.writing(read) as scratch:
        shown = _shown(pictures, scratch / copies, path.parent / copies, part_of(progress, 0, 0.3))
        pictures = [picture for picture in pictures if picture.name in shown]
        work.images = _blank_images(pictures, shown)
        for source, contents in earlier:
            if isinstance(contents, Digitised):
                proposals.add_saved(work, contents, source)
        for _, contents in earlier:
            if isinstance(contents, Outlines):
                proposals.add_tracings(work, contents, pictures)
        if outline:
            _outline(work, pictures, ruler, part_of(progress, 0.3, 0.6 if finder else 1))
        if finder:
            _find(work, finder, files, pictures, every, slices, part_of(progress, 0.6 if outline else 0.3, 1))
        data = {
            "work": work.to_json(),
            "links": [link_to(shown[picture.name].path, path) for picture in pictures],
            "store": _digest(os.path.realpath(path)),
            "keys": [_key_of(picture) for picture in pictures],
            "ruler": length,
            "file": saved_name(path),
        }
        page = templates(_PAGE).get_template("digitise.html").render(data=data, title=path.stem)
        (scratch / path.name).write_text(page, "utf-8", errors="backslashreplace")
    return work


def saved_name(page: Path) -> str:
    """Return the name of the file that a page saves."""
    return "digitised.json" if page.stem == "digitise" else f"{page.stem}.json"


def _parts_asked_for(landmarks: int | Iterable[str], curves: Mapping[str, str]) -> Digitised:
    if isinstance(landmarks, str):
        landmarks = [landmarks]
    if not isinstance(landmarks, Iterable):
        count = whole_number("landmarks", landmarks, 0, _MOST_LANDMARKS)
        landmarks = numbered_names(UNNAMED, range(1, count + 1))
    work = Digitised()
    for name in map(str, landmarks):
        if name in work.kinds:
            raise InputError(f"two landmarks are called {name!r}")
        work.add_part(name, "landmark")
    for name, kind in curves.items():
        one_of(f"curve {name!r}", kind, ("closed", "open"))
        work.add_part(str(name), kind)
    return work


def _ruler_length(ruler: str | None) -> dict[str, Any] | None:
    if ruler is None:
        return None
    from ..reading.photographs.division import Division

    division = Division.of(ruler)
    return {"length": division.size, "unit": division.unit}


def _earlier_work(given: Any) -> list[tuple[Any, Digitised | Outlines]]:
    """Return each file that the page saved with its contents, and then any other tracings as one set."""
    sources = [given] if isinstance(given, str | os.PathLike | Outlines) else list(given)
    earlier: list[tuple[Any, Digitised | Outlines]] = []
    others = []
    for source in sources:
        if isinstance(source, Outlines):
            earlier.append((None, source))
        elif saved := saved_work(source):
            earlier.append((source, saved))
        else:
            others.append(source)
    if others:
        from ..find.tracings import read_tracings

        earlier.append((None, read_tracings(others)))
    return earlier


def saved_work(source: PathLike) -> Digitised | None:
    """Return the contents of a file that the page saved, or None for any other input."""
    path = user_path(source)
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    with reading(path):
        if f'"{KEY}"' not in (text := read_text(path, None)):
            return None
        try:
            return Digitised.from_json(orjson.loads(text))
        except orjson.JSONDecodeError as error:
            raise InputError(f"it is not valid JSON: {error}") from None


def _shown(
    pictures: list[Picture], scratch: Path, folder: Path, progress: Progress | None
) -> dict[str, ShownImage]:
    """Return each readable picture as the page shows it, by name. A notice names the others."""

    def show(number: int) -> ShownImage | InputError:
        try:
            return shown_as_it_is(pictures[number]) or shown_as_copy(
                pictures[number], number + 1, scratch, folder
            )
        except InputError as error:
            return error

    shown, faults = {}, []
    with ThreadPoolExecutor(min(thread_count(None), 4)) as pool:  # Each holds a whole image.
        for number, outcome in enumerate(pool.map(show, range(len(pictures)))):
            if isinstance(outcome, InputError):
                faults.append(outcome)
            else:
                shown[pictures[number].name] = outcome
            if progress:
                progress((number + 1) / len(pictures))
    if not shown:
        raise faults[0]
    for fault in faults:
        notify(f"the page does not show {fault}")
    return shown


def _blank_images(pictures: list[Picture], shown: dict[str, ShownImage]) -> list[DigitisedImage]:
    folders = [picture.path.absolute().parent.name if picture.path else "" for picture in pictures]
    are_labels, images = len(set(folders)) > 1, []
    for picture, folder in zip(pictures, folders, strict=True):
        own, path = shown[picture.name], picture.path
        file = path.name if path and path.stem == picture.name else None
        label = folder if are_labels else None
        images.append(DigitisedImage(picture.name, file, own.size, label, scale=own.scale))
    return images


def _outline(work: Digitised, pictures: list[Picture], ruler: str | None, progress: Progress | None) -> None:
    from ..reading.photographs import outline_photographs

    paths = [picture.path for picture in pictures if picture.path and picture.page is None]
    if len(paths) < len(pictures):
        others = [picture.name for picture in pictures if not picture.path or picture.page is not None]
        raise InputError(f"the outliner takes a file for each photograph, which {listed(others)} lack")
    photographs = outline_photographs(paths, ruler, progress)
    proposals.add_outlined(work, dict(zip([picture.name for picture in pictures], photographs, strict=True)))


def _find(
    work: Digitised,
    finder: "Finder",
    files: list[Picture],
    pictures: list[Picture],
    every: bool,
    slices: Any,
    progress: Progress | None,
) -> None:
    names = proposals.images_to_search(work, finder.model_.parts_, every)
    wanted = {id(picture.source) for picture in pictures if picture.name in names}
    if searched := {file.name: file.source for file in files if id(file.source) in wanted}:
        proposals.add_found(work, finder.locate(searched, every=every, slices=slices, progress=progress))


def _key_of(picture: Picture) -> str:
    """Return what the browser files an image's work under. Another study's image of that name has another."""
    if picture.path:
        return _digest(f"{picture.name} {os.path.realpath(picture.path)} {picture.path.stat().st_size}")
    return _digest(f"{picture.name} {sha256(picture.pixels().tobytes()).hexdigest()}")


def _digest(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:20]
