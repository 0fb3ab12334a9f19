"""Marks and scores that stay on the workers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dask.array
import dask.bag
from dask.delayed import Delayed, delayed
from dask.sizeof import sizeof

from .._support.arguments import Progress, whole_number
from .._support.atomic import UNFINISHED, PathLike, check_folder, output_folder
from ..errors import InputError, listed, notify
from ..io import write_tables
from ..io.constants import PARTS
from ..model import Projection
from ..model.modes import Modes
from .pieces import Pieces
from .tasks import each, kept, merged, noticed, together, with_notices

_DOUBTS = ("mirrored", "ambiguous", "outliers", "left_out")
_MOST_NAMES = 5

_Tally = dict[str, tuple[int, list[str]]]


@dataclass(frozen=True, eq=False, repr=False)
class Partitions:
    """The marks and scores of a bag's outlines, in its order. The workers hold them while this object lives.

    Attributes:
        tasks: Each gives the `Projection` of one partition.
        counts: The number of outlines in each.
        modes: The model's.
        sources: The files that were read.
        doubts: For each of the flags in `_DOUBTS`, text that names the first and counts the rest.
    """

    tasks: list[Delayed]
    counts: list[int]
    modes: Modes
    sources: tuple[Path, ...]
    doubts: dict[str, str]

    @classmethod
    def of(cls, tasks: list[Delayed], pieces: Pieces, modes: Modes) -> "Partitions":
        """Return the projections of these pieces, and give their `notices` once for the whole set."""
        names = {
            kind: listed(first) + f" and {count - len(first):,} more" * (count > len(first))
            for kind, (count, first) in merged(_merge_tallies, each(_tally, tasks)).items()
        }
        doubts = {kind: names.pop(kind) for kind in _DOUBTS}
        for text, those in names.items():
            if those:
                notify(text.format(those))
        return cls(tasks, pieces.counts, modes, pieces.known.sources, doubts)

    @property
    def scores(self) -> Any:
        """A Dask array of (outlines, modes)."""
        return self._array("scores", self.modes.variances.shape)

    @property
    def marks(self) -> Any:
        """A Dask array of (outlines, marks, 2), in the outlines' own coordinates."""
        return self._array("marks", self.modes.mean.shape)

    @property
    def aligned(self) -> Any:
        """A Dask array of (outlines, marks, 2): the Procrustes fits to the model's mean."""
        return self._array("aligned", self.modes.mean.shape)

    @property
    def sizes(self) -> Any:
        """A Dask array of (outlines,) centroid sizes."""
        return self._array("sizes", ())

    @property
    def projections(self) -> dask.bag.Bag:
        """A bag with each partition's `Projection`, which has its names, labels, flags and landmarks too."""
        return dask.bag.from_delayed(list(map(together, self.tasks)))

    def head(self, count: int) -> Projection:
        """Fetch up to `count` outlines from the start of the first partition."""
        return delayed(_head)(self.tasks[0], whole_number("count", count, 1)).compute()

    def write(
        self, folder: PathLike, formats: str | Iterable[str] = "csv", progress: Progress | None = None
    ) -> Path:
        """Have the workers write `write_tables`' files to `folder`/parts, and return that path.

        The files are numbered by partition, as in marks-00007.csv. They appear together once all are written,
        in place of any earlier parts. The workers must see the folder at the same path.
        """
        folder, chosen = Path(folder).absolute(), [formats] if isinstance(formats, str) else list(formats)
        check_folder(folder, "Partitions.write", [f"{PARTS}/"], self.sources)
        with output_folder(folder, "Partitions.write", self.sources) as scratch:
            (scratch / PARTS).mkdir()
            place = len(self.tasks), scratch / PARTS
            writing = [delayed(_write)(task, i, *place, chosen) for i, task in enumerate(self.tasks)]
            noticed(kept(writing, progress))
        return folder / PARTS

    def _array(self, name: str, shape: tuple[int, ...]) -> Any:
        blocks = zip(each(_field, self.tasks, name), self.counts, strict=True)
        return dask.array.concatenate([dask.array.from_delayed(b, (n, *shape), float) for b, n in blocks])

    def __len__(self) -> int:
        return sum(self.counts)

    def __repr__(self) -> str:
        return f"<Partitions: {len(self):,} outlines in {len(self.tasks):,} parts>"


def _field(part: Projection, name: str) -> Any:
    return getattr(replace(part), name)


def _head(part: Projection, count: int) -> Projection:
    names = ("outlines", "positions", "marks", "flags")
    return replace(part, **{name: getattr(part, name)[:count] for name in names})


def _tally(part: Projection) -> _Tally:
    masks = {kind: getattr(part, kind) for kind in _DOUBTS} | replace(part).notices()
    names = {kind: part.names_where(mask) for kind, mask in masks.items()}
    return {kind: (len(those), those[:_MOST_NAMES]) for kind, those in names.items()}


def _merge_tallies(tallies: list[_Tally]) -> _Tally:
    return {
        kind: (sum(t[kind][0] for t in tallies), [name for t in tallies for name in t[kind][1]][:_MOST_NAMES])
        for kind in tallies[0]
    }


def _write(
    part: Projection, number: int, count: int, folder: Path, formats: list[str]
) -> tuple[Any, list[str]]:
    """Write one part, and return as `with_notices` does.

    A worker that dies in here leaves nothing in `folder`, and another does it again.
    """
    if not folder.is_dir():
        raise InputError("a worker cannot see the output folder; all need it at the same path")
    with TemporaryDirectory(dir=folder.parent, prefix=UNFINISHED) as scratch:
        tables, notices = with_notices(write_tables, replace(part), scratch, formats)
        for table in tables:
            # The names sort in the order of the parts.
            table.replace(folder / f"{table.stem}-{number:0{max(5, len(str(count)))}}{table.suffix}")
    return None, notices


@sizeof.register(Projection)
def _bytes_of_projection(part: Projection) -> int:
    return sizeof(part.outlines) + part.marks.nbytes + part.positions.nbytes
