"""`correspond`: marks on the same anatomy, whatever the start, direction and pose of each specimen."""

from typing import Any

from .._support import defaults, limits
from .._support.arguments import Progress, checked_sigma_cut, one_of, real_number, whole_number
from .._support.batches import Batches
from .._support.blas import one_blas_thread
from ..specimens.outlines import Outlines, OutlinesLike
from ..specimens.parts import EndsLike
from ..specimens.soundness import checked
from .batch import prepared
from .corrections import CorrectionTable
from .landmarks import Landmarks
from .mark_counts import MarkCounts, checked_mark_counts
from .pipeline import find_marks
from .profiles import Images
from .result import Correspondence
from .sliding import SLIDES


def correspond(
    outlines: OutlinesLike,
    ends: EndsLike = None,
    n_marks: MarkCounts = defaults.N_MARKS,
    threads: int | None = None,
    *,
    images: Images = None,
    start: str = defaults.START,
    pose: str | None = None,
    slide: str = defaults.SLIDE,
    landmarks: Landmarks = None,
    reflect: bool = False,
    corrections: Any = None,
    keep_outliers: bool = True,
    curvature: float = defaults.CURVATURE,
    elastic: float = defaults.ELASTIC,
    sigma_cut: float = defaults.SIGMA_CUT,
    passes: int = defaults.PASSES,
    progress: Progress | None = None,
) -> Correspondence:
    """Find corresponding marks (semilandmarks) on a set of specimens, by minimum description length.

    Their curves may start anywhere and run either way, and they may lie in any pose.

    Args:
        outlines: The specimens. Each is an (n, 2) array of x, y, an (n, 1, 2) array or a complex vector, or a
            mapping from the names of its parts to those. A part that is None or left out, and a loose point
            that is NaN, are estimated from the model.
        ends: "closed", "fixed" (open, the ends correspond), "free" (open, the ends are found) or "points"
            (landmarks, which do not slide); or a mapping by part. By default, what the input shows.
        n_marks: For one curve a power of two. Several curves share it by their lengths, unless it is a
            mapping by part. An open curve gets one mark more.
        threads: By default all cores. The result does not depend on it.
        images: The images that the specimens were traced on, to guide the marks as far as they agree: a
            folder, or a list or mapping of files or arrays. They are paired with the specimens by name, and a
            list of arrays in order.
        start: "search", or "given" if the first points correspond and open outlines all run one way.
        pose: "alike" if the specimens were laid out alike, or "any" if the way that they lie means nothing.
            It matters where shape cannot tell the starts. With neither, a notice says if "alike" was assumed.
        slide: What the marks on curves slide to make least: "mdl" (the description length), "bending" (the
            bending energy) or "distance" (the Procrustes distance from the mean). With "none" they stay even.
        landmarks: Points that marks must lie on: for each outline (k,) vertex indices, (k, 2) coordinates or
            None, with NaN for one that is missing. A dict by index or name gives only some outlines, and True
            takes `outlines.landmarks`. `result.landmarks` has them on every outline.
        reflect: Whether outlines may be mirrored to match, as left and right sides must. A column `side` of
            lefts and rights in the specimen table settles which are.
        corrections: The CSV file of corrections that a report saves, or a DataFrame of it.
        keep_outliers: False leaves out of the model any specimen that would make up the first mode by itself.
        curvature: The weight of the term that draws corners to corners.
        elastic: The weight of the term that charges for bending and stretching.
        sigma_cut: The share of an outline's size below which variation counts as noise.
        passes: The most batches of gradient steps. The search nearly always stops well before.
        progress: Called now and then with the fraction done.

    Returns:
        A result whose `marks` are (specimens, marks, 2).
    """
    settings = checked_settings(
        start=start,
        pose=pose,
        slide=slide,
        reflect=reflect,
        keep_outliers=keep_outliers,
        curvature=curvature,
        elastic=elastic,
        sigma_cut=sigma_cut,
        passes=passes,
    )
    outlines, chosen = checked(outlines, ends, threads)
    sets = Batches.whole(outlines, len(outlines))
    with one_blas_thread():
        _, placed = correspond_batches(
            sets, chosen, n_marks, images, landmarks, corrections, settings, threads, progress
        )
    return placed.items[0]


def checked_settings(
    *,
    start: str,
    pose: str | None,
    slide: str,
    reflect: bool,
    keep_outliers: bool,
    curvature: float,
    elastic: float,
    sigma_cut: float,
    passes: int,
) -> dict[str, Any]:
    """Return these options of `correspond` as plain values, or refuse one."""
    one_of("start", start, ("search", "given"))
    one_of("pose", pose, (None, "alike", "any"))
    one_of("slide", slide, SLIDES)
    one_of("reflect", reflect, (False, True))
    one_of("keep_outliers", keep_outliers, (False, True))
    return {
        "start": start,
        "pose": pose,
        "slide": slide,
        "reflect": bool(reflect),
        "keep_outliers": bool(keep_outliers),
        "curvature": real_number("curvature", curvature, 0, 1e6),
        "elastic": real_number("elastic", elastic, 0, 1e6),
        "sigma_cut": checked_sigma_cut(sigma_cut),
        "passes": whole_number("passes", passes, 1, limits.PASSES),
    }


def correspond_batches(
    sets: Batches[Outlines],
    ends: dict[str, str],
    n_marks: MarkCounts,
    images: Images,
    landmarks: Landmarks,
    corrections: Any,
    settings: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
) -> tuple[Correspondence, Batches[Correspondence]]:
    """Do as `correspond` does, for sound specimens in batches. It returns what `find_marks` does."""
    settings = {"n_marks": checked_mark_counts(n_marks, ends), **settings}
    batches = prepared(sets, ends, landmarks, images, threads)
    return find_marks(batches, ends, CorrectionTable(corrections), settings, threads, progress)
