"""What a model that was fitted on Dask keeps of its specimens."""

from dataclasses import dataclass

from ..correspondence import Correspondence
from ..specimens.packing import Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sample(Correspondence):
    """Some specimens of a set of `whole_count` that lies elsewhere, aligned as they are within the whole."""

    whole_count: int

    @classmethod
    def of(cls, result: Correspondence, whole_count: int, whole_mean: Floats) -> "Sample":
        """Return a result as the sample of a set with this (marks, 2) Procrustes mean."""
        fields = {name: getattr(result, name) for name in Correspondence.__dataclass_fields__}
        if whole_count > len(result.outlines):
            fields["title"] = f"Shape model of {whole_count:,} outlines, shown on {len(result.outlines):,}"
        fields["reference"] = whole_mean
        return cls(**fields, whole_count=whole_count)

    @property
    def decisions(self) -> list[str]:
        """Sentences on what was decided for the user."""
        if self.whole_count == len(self.outlines):
            return super().decisions
        whole, shown = f"{self.whole_count:,}", f"{len(self.outlines):,}"
        return [f"The modes are of all {whole}; the rest is said of a sample of {shown}.", *super().decisions]
