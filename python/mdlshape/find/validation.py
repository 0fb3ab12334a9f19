"""How a finder did on traced objects that it had not seen, and the advice that follows from that."""

from typing import NamedTuple

LEVEL = 0.95
"""The share of marks that are to lie within their stated distance."""

# Beyond both, a finder does not fit even its own training images. Real sets lie at 1% to 4% of the radius,
# a rough start at 9%, and the outlines of objects a few pixels wide are never closer than half a pixel.
_HOPELESS_RADII, _HOPELESS_PIXELS = 0.07, 1.5
_ROOM = (
    1.25  # of the held-out error over the seen one. They meet half way, so below it a tenth is all to gain
)
_MANY_ODD = 0.25  # of the tracings. Faint nuclei and hard leaves make up to a tenth odd, and do no harm
_RELIABLE = 0.9  # of searches with no hint


class Tally(NamedTuple):
    """The traced objects of held-out images, the objects found there, and those that are both.

    `traced_share` is the share of the objects that seem to have been traced.
    """

    traced: int
    found: int
    right: int
    traced_share: float = 1.0

    @property
    def recall(self) -> float:
        """The share of the traced objects that were found."""
        return self.right / self.traced

    @property
    def precision(self) -> float:
        """The share of those found that are objects, whether traced or not."""
        return min(1.0, self.right / (max(1, self.found) * self.traced_share))

    @property
    def f1(self) -> float:
        """The harmonic mean of those two."""
        return 2 * self.recall * self.precision / (self.recall + self.precision or 1)

    @property
    def sure_f1(self) -> float:
        """That, less one and a half standard errors, which a perfect score on few objects has too."""
        return float(self.f1 - 1.5 * ((self.f1 * (1 - self.f1) + 1 / self.traced) / self.traced) ** 0.5)


class Validation(NamedTuple):
    """How a finder did on traced objects that it had not seen, by cross-validation.

    A finder from an earlier release has only the first four.

    Attributes:
        error: The mean distance of the marks from the traced ones, in pixels, from a start near the object.
        seen_error: The same on objects that it had seen. More tracing can at best bring `error` down to this.
        search_share: The share of images in which a search with no hint chose a traced object, and fitted it.
        tolerance: The mean distance in pixels within which a fit counts as right, at the usual size.
        radius: That size: the root mean square distance of the marks from their middle, in pixels.
        odd_share: The share of the tracings that disagree with the rest, or with their images.
        mark_errors: `error` for each mark.
        recall: If images had several tracings, the share of held-out ones that `every` found.
        precision: The share of what it found there that was right: an estimate, if some are not traced.
        traced_share: The share of those images' objects that seem to have been traced.
    """

    error: float
    seen_error: float
    search_share: float
    tolerance: float
    radius: float | None = None
    odd_share: float = 0.0
    mark_errors: tuple[float, ...] = ()
    recall: float | None = None
    precision: float | None = None
    traced_share: float | None = None

    @property
    def is_learned(self) -> bool:
        """Whether it fits at least the images that it learned from."""
        return self.radius is None or self.seen_error <= max(_HOPELESS_RADII * self.radius, _HOPELESS_PIXELS)

    @property
    def is_sound(self) -> bool:
        """Whether its figures can be believed: it has learned, and from tracings that agree."""
        return self.is_learned and self.odd_share <= _MANY_ODD

    @property
    def advice(self) -> str:
        """What to do next."""
        if self.odd_share > _MANY_ODD:
            return (
                f"{self.odd_share:.0%} of the tracings disagree with the rest or with their images, so these"
                " figures cannot be believed. Correct those tracings, and train again."
            )
        if not self.is_learned:
            return (
                "This cannot be learned as one shape: the finder does not fit even the images that it learned"
                " from, so tracing more will not help. Check that each mark is the same point in every image."
                " If parts move independently, train a finder for each part."
            )
        if self.radius and self.error > max(_HOPELESS_RADII * self.radius, _HOPELESS_PIXELS):
            return (
                "On held-out images the marks end hardly closer than they start. Check that all the tracings"
                " lie on their objects in the same way; if they do, trace more."
            )
        if self.odd_share and self.recall is None:  # Every crowd has some odd objects.
            return "Check the odd tracings first, since a few wrong ones raise both errors."
        if self.error > _ROOM * self.seen_error:
            return "Tracing more should help."
        return "Tracing more will not bring the marks much closer: the tracings' own scatter is the limit."

    def __str__(self) -> str:
        sentences = [
            f"On held-out images the marks lay {self.error:.2f} pixels from the tracings after a rough"
            f" start, against {self.seen_error:.2f} on those that it learned from."
        ]
        if self.recall is None:
            hint = (
                ", so give hints"
                if self.search_share < _RELIABLE and self.is_sound and not self.odd_share
                else ""
            )
            sentences.append(
                f"A search with no hint was right in {self.search_share:.0%} of held-out images{hint}."
            )
        elif self.traced_share == 1:
            sentences.append(
                f"A search for every object found {self.recall:.0%} of the held-out ones (recall), and"
                f" {self.precision:.0%} of what it found was right (precision)."
            )
        else:
            sentences.append(
                f"A search for every object found {self.recall:.0%} of the held-out ones (recall). Only about"
                f" {self.traced_share:.0%} of the objects seem to be traced, so its precision of"
                f" {self.precision:.0%} is an estimate; trace some images fully to measure it."
            )
        return " ".join([*sentences, self.advice])
