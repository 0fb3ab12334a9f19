"""Marks and scores that stay on the workers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import dask.array
import dask.bag
import numpy as np
from dask.delayed import Delayed, delayed
from dask.sizeof import sizeof
from distributed import futures_of
from distributed.system import MEMORY_LIMIT

from .._support.arguments import Progress, whole_number
from .._support.atomic import PathLike, user_path
from .._support.batches import Batches
from .._support.file_system import scratch_folder
from .._support.output_folder import OutputFolder
from ..correspondence import Correspondence
from ..correspondence.configurations import Configurations
from ..correspondence.notices import named_specimens
from ..errors import InputError
from ..model import NoSpecimens, Projection
from ..model.modes import Modes
from ..specimens.joining import joined
from ..writing.file_names import PARTS, numbered_parts
from ..writing.marks import write_tables
from .tasks import each, fetched, kept, noticed, together, with_notices

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_GATHERED = MEMORY_LIMIT // 6
"""In bytes. Joining, aligning and testing them takes five times as much."""

_ARRAYS = ("positions", "marks", "flags")
_DOUBTS = ("mirrored", "ambiguous", "outliers", "left_out")
_FETCHED_AT_ONCE = 8  # partitions


@dataclass(frozen=True, eq=False, repr=False)
class Partitions:
    """The marks and scores of a bag's outlines, in its order. The workers hold them while this object lives.

    Attributes:
        tasks: Each gives the `Correspondence` or the `Projection` of one partition.
        counts: The number of outlines in each.
        modes: The model's.
        sources: The files that were read.
        doubts: For each of the flags in `_DOUBTS`, text that names the first and counts the rest.
        nbytes: The size of the marks and their positions.
    """

    tasks: list[Delayed]
    counts: list[int]
    modes: Modes
    sources: tuple[Path, ...]
    doubts: dict[str, str]
    nbytes: int

    @classmethod
    def of(cls, batches: Batches[Any], modes: Modes, sources: tuple[Path, ...]) -> "Partitions":
        """Return batches of `Configurations` that the workers hold."""
        doubts = named_specimens(batches, lambda batch: {kind: getattr(batch, kind) for kind in _DOUBTS})
        (nbytes,) = batches.sum(lambda batch: (batch.marks.nbytes + batch.positions.nbytes,))
        return cls(batches.items, batches.counts, modes, sources, doubts, nbytes)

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
        return dask.bag.from_delayed(list(map(together, self._projected())))

    @property
    def table(self) -> "DataFrame":
        """Every specimen's row, as in `Projection.table`. No outline or mark is fetched for it."""
        from pandas import concat

        self._check(len(self) * int(self.head(1).table.memory_usage(deep=True, index=False).sum()))
        return concat(fetched(each(getattr, self._projected(), "table")))

    def gather(self) -> Projection:
        """Fetch all the specimens, for tests and figures. Their marks may take a sixth of the memory here."""
        return Projection.of(self.specimens(), self.modes)

    def specimens(self) -> Any:
        """Do as `gather` does, and return the `Correspondence` of them all if they were fitted.

        The outlines, which few analyses look at, lie in a temporary file that has no name.
        """
        self._check(self.nbytes)
        batches = []
        with TemporaryFile() as file:
            for first in range(0, len(self.tasks), _FETCHED_AT_ONCE):
                for batch in fetched(self.tasks[first : first + _FETCHED_AT_ONCE]):
                    file.write(batch.outlines.points.tobytes())
                    blank = np.broadcast_to(0.0, batch.outlines.points.shape)  # which takes no memory
                    batches.append(replace(batch, outlines=replace(batch.outlines, points=blank)))
            points = np.asarray(np.memmap(file, float, "c")).reshape(-1, 2)
        outlines = replace(joined([batch.outlines for batch in batches], points), sources=self.sources)
        fields: dict[str, Any] = {
            name: np.concatenate([getattr(batch, name) for batch in batches]) for name in _ARRAYS
        }
        if isinstance(batches[0], Correspondence):
            fields["known"] = np.concatenate([batch.known for batch in batches])
            fields["pictures"] = [picture for batch in batches for picture in batch.pictures or ()] or None
        return replace(batches[0], outlines=outlines, **fields)

    def obstacle(self, nbytes: int) -> str | None:
        """Return why so many bytes of results cannot be fetched, or None if they can."""
        if any(
            future.client is None or future.client.status != "running" for future in futures_of(self.tasks)
        ):
            return (
                f"the {len(self):,} specimens were on a cluster whose client has been closed; ask for them,"
                " or save the model, while it is open"
            )
        if nbytes > MOST_GATHERED:
            return (
                f"fetching this for all {len(self):,} specimens takes {nbytes / 1e9:.3g} GB, and the limit"
                f" is a sixth of this machine's memory, {MOST_GATHERED / 1e9:.3g} GB; use the parts that"
                " the workers write, or the Dask arrays of the partitions"
            )
        return None

    def head(self, count: int) -> Projection:
        """Fetch up to `count` outlines from the start of the first partition."""
        self._check(0)
        return delayed(_head)(self._projected()[0], whole_number("count", count, 1)).compute()

    def write(
        self,
        folder: PathLike,
        formats: str | Iterable[str] = "csv",
        progress: Progress | None = None,
        *,
        overwrite: bool = False,
    ) -> Path:
        """Have the workers write `write_tables`' files to `folder`/parts, and return that path.

        The files are numbered by partition, as in marks-00007.csv. They appear together once all are written,
        in place of any earlier parts. The workers must see the folder at the same path. Files in parts/ that
        this function did not write, or that have changed, are refused unless `overwrite` is true.
        """
        folder, chosen = (
            user_path(folder).absolute(),
            [formats] if isinstance(formats, str) else list(formats),
        )
        output = OutputFolder(folder, "Partitions.write", overwrite, outdated=numbered_parts(folder))
        output.check([f"{PARTS}/"], self.sources)
        with output.writing(self.sources) as scratch:
            (scratch / PARTS).mkdir()
            place = len(self.tasks), scratch / PARTS
            writing = [delayed(_write)(task, i, *place, chosen) for i, task in enumerate(self._projected())]
            noticed(kept(writing, progress))
        return folder / PARTS

    def _projected(self) -> list[Delayed]:
        """Return tasks that give new projections, so that the workers keep nothing that those work out."""
        return each(Projection.of, self.tasks, self.modes)

    def _check(self, nbytes: int) -> None:
        if obstacle := self.obstacle(nbytes):
            raise NoSpecimens(obstacle)

    def _array(self, name: str, shape: tuple[int, ...]) -> Any:
        blocks = zip(each(getattr, self._projected(), name), self.counts, strict=True)
        return dask.array.concatenate([dask.array.from_delayed(b, (n, *shape), float) for b, n in blocks])

    def __len__(self) -> int:
        return sum(self.counts)

    def __repr__(self) -> str:
        return f"<Partitions: {len(self):,} outlines in {len(self.tasks):,} parts>"


def _head(batch: Projection, count: int) -> Projection:
    return replace(batch, **{name: getattr(batch, name)[:count] for name in ("outlines", *_ARRAYS)})


def _write(
    batch: Projection, number: int, count: int, folder: Path, formats: list[str]
) -> tuple[Any, list[str]]:
    """Write one partition's files, and return as `with_notices` does.

    A worker that dies in here leaves nothing in `folder`, and another does it again.
    """
    if not folder.is_dir():
        raise InputError("a worker cannot see the output folder; all need it at the same path")
    with scratch_folder(folder.parent) as scratch:
        tables, notices = with_notices(write_tables, batch, scratch, formats)
        for table in tables:
            # The names sort in the order of the parts.
            table.replace(folder / f"{table.stem}-{number:0{max(5, len(str(count)))}}{table.suffix}")
    return None, notices


@sizeof.register(Configurations)
def _bytes_of_marks(batch: Configurations) -> int:
    return sizeof(batch.outlines) + batch.marks.nbytes + batch.positions.nbytes
