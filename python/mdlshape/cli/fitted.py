"""The fitted model that a command is pointed to, and further columns for its specimens."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._support.atomic import user_path
from ..errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

MODEL = "model.npz"


@dataclass(frozen=True)
class FittedFile:
    """A saved `ShapeModel`, with what tells whether its file has been written again since it was loaded."""

    path: Path
    model: Any
    stamp: tuple[int, ...]

    @property
    def files(self) -> list[Path]:
        """The model's file and that of its specimens, which are inputs of the command."""
        from .._support.archive import specimens_path

        return [self.path, specimens_path(self.path)]

    def check_unchanged(self) -> None:
        """Refuse to go on if another fit has replaced the model."""
        if _stamp(self.path) != self.stamp:
            raise InputError(
                f"{self.path} was refitted while this command ran, so its results, which are of the earlier"
                " model, were not written; run it again"
            )


def load_fitted(path: Path) -> FittedFile:
    """Load the model of a folder that fit wrote, or a model's own file."""
    from ..estimator import ShapeModel
    from ..loading import load

    file = user_path(path) if path.suffix == ".npz" and not path.is_dir() else user_path(path) / MODEL
    stamp = _stamp(file)
    if not file.is_file() or not isinstance(model := load(file), ShapeModel):
        raise InputError(
            f"{path} is not a folder that mdlshape fit wrote; make one with mdlshape fit INPUT -o DIR"
        )
    return FittedFile(file, model, stamp)


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return ()


def read_table(path: Path) -> "DataFrame":
    """Return the columns of a table of specimens, indexed by their names."""
    from ..reading.sets.groups import read_groups
    from ..specimens.table import frame_of

    table = read_groups(path, (), None, None)
    columns = ({} if table.labels is None else {"label": table.labels}) | table.columns
    columns = {title: [cells[row] for row in table.rows.values()] for title, cells in columns.items()}
    return frame_of(columns, list(table.rows)).rename_axis("name")
