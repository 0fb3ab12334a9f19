"""What a model that was fitted on Dask keeps of its outlines."""

from dataclasses import dataclass

from ..correspondence import Correspondence
from ..specimens.packing import Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sample(Correspondence):
    """Some outlines of a set that lies elsewhere, aligned as they are within the whole.

    Attributes:
        whole_count: How many outlines the set has.
        whole_mean: (marks, 2): its Procrustes mean.
    """

    whole_count: int
    whole_mean: Floats

    @classmethod
    def of(cls, result: Correspondence, whole_count: int, whole_mean: Floats) -> "Sample":
        """Return a result as the sample of a set."""
        parts = {name: getattr(result, name) for name in Correspondence.__dataclass_fields__}
        if whole_count > len(result.outlines):
            parts["title"] = f"Shape model of {whole_count:,} outlines, shown on {len(result.outlines):,}"
        return cls(**parts, whole_count=whole_count, whole_mean=whole_mean)

    @property
    def procrustes_mean(self) -> Floats:
        """(marks, 2), of the whole set."""
        return self.whole_mean

    @property
    def decisions(self) -> list[str]:
        """Sentences on what was decided for the user."""
        if self.whole_count == len(self.outlines):
            return super().decisions
        whole, shown = f"{self.whole_count:,}", f"{len(self.outlines):,}"
        return [f"The modes are of all {whole}; the rest is said of a sample of {shown}.", *super().decisions]
