"""The methods paragraph of an analysis: what was done to which specimens, and whom to cite."""

from ..._core import __version__
from ...appearance import AppearanceModel
from ...correspondence import Correspondence
from ..cohort import Cohort
from ..design import Design, title
from .anova import Anova
from .replicates import repeatability_of

_REFERENCES = {
    "Adams 2014a": "Adams DC (2014a) Evolution 68: 2675–2688",
    "Adams 2014b": "Adams DC (2014b) Systematic Biology 63: 685–697",
    "Collyer and Adams 2018": "Collyer ML, Adams DC (2018) RRPP: An R package for fitting linear models to"
    " high-dimensional data using residual randomization. Methods in Ecology and Evolution",
    "Collyer et al. 2015": "Collyer ML, Sekora DJ, Adams DC (2015) Heredity 115: 357–365",
    "Cootes et al. 2001": "Cootes TF, Edwards GJ, Taylor CJ (2001) IEEE Transactions on Pattern Analysis and"
    " Machine Intelligence 23: 681–685",
    "Davies et al. 2002": "Davies RH, Twining CJ, Cootes TF, Waterton JC, Taylor CJ (2002) IEEE Transactions"
    " on Medical Imaging 21: 525–537",
    "Klingenberg et al. 2002": "Klingenberg CP, Barluenga M, Meyer A (2002) Evolution 56: 1909–1920",
    "Ledoit and Wolf 2004": "Ledoit O, Wolf M (2004) Journal of Multivariate Analysis 88: 365–411",
    "Nichols and Holmes 2002": "Nichols TE, Holmes AP (2002) Human Brain Mapping 15: 1–25",
    "Rohlf and Corti 2000": "Rohlf FJ, Corti M (2000) Systematic Biology 49: 740–753",
    "Rohlf and Slice 1990": "Rohlf FJ, Slice D (1990) Systematic Zoology 39: 40–59",
    "Thodberg 2003": "Thodberg HH (2003) Information Processing in Medical Imaging 18: 51–62",
}

PAIRS = (
    "Groups were compared in pairs by the distance between their least-squares means, against the model"
    " without their factors, and the p-values of each term's pairs were adjusted by Holm's method."
)
DISPARITY = "Disparity was measured as the Procrustes variance about the model, and compared by permutation."


def paragraph(cohort: Cohort, analysis: str = "") -> str:
    """Return the paragraph round the sentences on one analysis, and then the works that it cites."""
    specimens = cohort.specimens
    sliding = sum(part.size for part in specimens.parts.curves)
    pieces = [f"{sliding} semilandmarks"] * bool(sliding)
    pieces += [f"{len(specimens.parts.loose)} landmarks"] * bool(len(specimens.parts.loose))
    text = f"Shapes were analysed with mdlshape {__version__}. Each of {len(cohort.names):,} specimens"
    text += f" was described by {' and '.join(pieces)}."
    if not isinstance(specimens, Correspondence):
        text += " They were placed by a model that had been fitted to other specimens."
    elif sliding and specimens.method.settings:
        settings = ", ".join(f"{name} = {value}" for name, value in specimens.settings.items())
        text += (
            " The semilandmarks were placed by minimum description length (Davies et al. 2002;"
            f" Thodberg 2003), with no knowledge of the specimens' groups ({settings})."
        )
    if estimated := int((specimens.estimated & cohort.kept).sum()):
        text += f" Missing points of {estimated:,} specimens were estimated from the others."
    text += " Position, size and orientation were removed by Procrustes analysis (Rohlf and Slice 1990)."
    text += "".join(f" {note[0].upper()}{note[1:]}." for note in cohort.notes)
    text += f" The analysis had {len(cohort.rows):,} specimens."
    text += "".join(f" {sentences}" for sentences in dict.fromkeys([analysis, *cohort.steps]) if sentences)
    return "\n".join([text, "", *(f"{work}." for key, work in _REFERENCES.items() if key in text)])


def of_anova(formula: str, design: Design, anova: Anova) -> str:
    """Return the sentences on a linear model."""
    how = "least squares" if anova.whitening is None else "phylogenetic least squares (Adams 2014a)"
    count = anova.permuter.permutations
    text = (
        f"The model shape ~ {formula.rpartition('~')[2].strip()} was fitted by {how}, with sums of squares of"
        f" type {'I' * anova.ss_type}. Each term's F was tested by {count:,} permutations of the residuals of"
        " the reduced model (Collyer et al. 2015), and its effect size Z is the standard deviate of F among"
        " them after a Box-Cox transformation, as in RRPP (Collyer and Adams 2018)."
        " Where the specimens that weighed most in a test varied more than the rest, p is the greater of that"
        " and the p from random signs of the residuals (the wild bootstrap)."
    )
    return text + _of_errors(anova) if design.terms else ""


def of_appearance(model: AppearanceModel) -> str:
    """Return the sentences on an appearance model."""
    evened = ", and brought to a common brightness and contrast" * model.normalise
    return (
        f"Each image was warped into the mean shape, of {model.mask_.sum():,} pixels, by an affine map on"
        f" each triangle of the marks{evened}. Modes of texture, and of shape and texture with equal weight,"
        " were found by principal component analysis (Cootes et al. 2001)."
    )


def of_pixels(formula: str, anova: Anova) -> str:
    """Return the sentences on the tests of each pixel."""
    return (
        f"The model texture ~ {formula.rpartition('~')[2].strip()} was fitted at each pixel, with sums of"
        f" squares of type {'I' * anova.ss_type}. Each term's F was compared with the greatest F over all"
        f" pixels in {anova.permuter.permutations:,} permutations of the reduced model's residuals, which"
        " bounds the chance of any false alarm in its map (Nichols and Holmes 2002). Where the specimens that"
        f" weighed most varied more than the rest, the residuals got random signs instead.{_of_errors(anova)}"
    )


def _of_errors(anova: Anova) -> str:
    return "".join(
        f" The term {title(term)} was tested against {title(error)}, whose groups were permuted whole."
        for term, error in anova.errors.items()
    )


def treatment_of_replicates(given: Design, tested: Design) -> str:
    """Return what a linear model does about the replicates of a design."""
    found = repeatability_of(given)
    steps = []
    if found and len(tested) < len(given):
        steps.append(f"replicates, whose repeatability is {found.repeatability:.3f}, were averaged")
    inner = [title(term) for term in tested.terms if tested.within.intersection(term)]
    if tested.naming_individuals:
        steps.append("individuals were taken as a random sample")
    elif inner:
        who = f"{', '.join(inner)} {'was' if len(inner) == 1 else 'were'}"
        steps.append(f"{who} tested within individuals, by random signs of their residuals")
        steps += ["the other terms were tested between them"] * (len(inner) < len(tested.terms))
    else:
        steps.append("each individual counts once")
    return "; ".join(steps)
