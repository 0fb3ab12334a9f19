"""The methods paragraph of an analysis: what was done to which specimens, and whom to cite."""

import re
from collections import Counter

from ..._core import __version__
from ...appearance import AppearanceModel
from ...correspondence import Correspondence
from ...correspondence.configurations import Configurations
from ...errors import listed
from ...specimens.parts import Parts
from ..across import sliding_marks
from ..cohort import MOST_NAMED_IN_METHODS, Cohort
from ..design import Design, Term
from ..formula import FUNCTIONS
from ..permutations import Permuter
from ..references import REFERENCES
from .anova import Anova
from .replicates import Repeatability

_SLIDING = {
    "mdl": "slid along the curves to minimise the description length of the set (Davies et al. 2002;"
    " Thodberg 2003)",
    "bending": "slid along the curves to minimise the bending energy from the mean shape (Bookstein 1997)",
    "distance": "slid along the curves to minimise the Procrustes distance from the mean shape"
    " (Perez et al. 2006)",
    "none": "were evenly spaced along the curves, and did not slide",
}
_CURVES = {
    "closed": ("closed curve", ""),
    "fixed": ("open curve", " with corresponding ends"),
    "free": ("open curve", " cut to the stretch that all specimens shared"),
}
# Those of a result's decisions that the paragraph has in its own words.
_SAID_OTHERWISE = re.compile(
    r"Mirror images were|The marks on curves were|Where parts meet"
    r"|(Parts? .*|The outlines|The points) (was|were) taken as"
)
_IN_WORDS = {
    "log": "the logarithm of {}",
    "log2": "the binary logarithm of {}",
    "log10": "the common logarithm of {}",
    "sqrt": "the square root of {}",
    "exp": "the exponential of {}",
    "abs": "the absolute value of {}",
}


NEW_PARAGRAPH = "\n\n"
"""A step that sets the sentences after it apart, so that those who do not report them can leave them out."""


def paragraph(cohort: Cohort, analysis: str = "") -> str:
    """Return the paragraph round the sentences on one analysis, and then the works that it cites."""
    sentences = [
        f"Shapes were analysed with mdlshape {__version__}",
        *_of_marks(cohort.specimens),
        "Position, size and orientation were removed by Procrustes analysis (Rohlf and Slice 1990)",
        *_of_specimens(cohort),
        analysis,
        *cohort.facts,
        *cohort.steps,
    ]
    text = ""
    for own in filter(None, dict.fromkeys(sentences)):
        if own == NEW_PARAGRAPH:
            text = text.rstrip() + own
        else:
            text += f"{own[0].upper()}{own[1:].removesuffix('.')}. "
    text = re.sub(r"(?<!\w)'([^']*)'(?!\w)", lambda quoted: f"“{_title_in_words(quoted[1])}”", text)
    return "\n".join([text.rstrip(), "", *(work for key, work in REFERENCES.items() if key in text)])


def of_anova(response: str | None, design: Design, anova: Anova) -> str:
    """Return the sentences on a linear model."""
    if not design.terms:
        return ""
    how = "least squares" if anova.tree is None else "phylogenetic least squares (Adams 2014a)"
    what = "shape" if response is None else _in_words(response)
    text = (
        f"A linear model of {what} was fitted by {how}, {_of_terms(design, anova)}. The F of each term was"
        f" tested by {anova.permuter.permutations:,} permutations of the residuals of the reduced model"
        " (Collyer et al. 2015), and its effect size Z is the standard deviate of F among them after a"
        " Box-Cox transformation (Collyer and Adams 2018)."
    )
    if anova.tree is None:
        text += (
            " Where a small group was set against a large one, or the specimens that weighed most in a test"
            " varied more than the rest, p is the greater of that and the p of a Welch-type test"
            " (Brunner et al. 1997)."
        )
    return text + _of_errors(anova)


def of_pairs(term: Term, null: list[Term] | None, permuter: Permuter) -> str:
    """Return the sentence on the pairs of a term's groups."""
    model = "without its factors" if null is None else f"with {_listed_terms(null) or 'only the mean'}"
    return (
        f"The groups of {_term(term)} were compared in pairs by the distance between their least-squares"
        f" means, with {permuter.permutations:,} permutations of the residuals of the model {model}, and the"
        " p-values were adjusted by Holm's method (Holm 1979)."
    )


def of_disparity(response: str | None, anova: Anova, on_curves: bool) -> str:
    """Return the sentences on disparity."""
    measure = "Procrustes variance (Zelditch et al. 2012)" if response is None else "variance"
    model = "model" if anova.tree is None else "phylogenetic model"
    text = (
        f"Disparity was measured as each group's {measure} about the {model}. An unbiased estimate, which"
        " allows for the fitted means, was given a 95% interval from its bootstrap standard error. Groups"
        " were compared by permutation within each pair, with Holm's adjustment (Holm 1979)."
    )
    if on_curves:
        text += (
            " So that neither sliding nor the noise of tracing would count, that test took only the"
            " semilandmarks' displacements across the curves, lightly smoothed, and any landmarks."
        )
    return text


def of_appearance(model: AppearanceModel) -> str:
    """Return the sentences on an appearance model."""
    evened = ", and brought to a common brightness and contrast" if model.normalise else ""
    return (
        f"Each image was warped into the mean shape, of {model.mask_.sum():,} pixels, by an affine map on"
        f" each triangle of the marks{evened}. Modes of texture, and of shape and texture with equal weight,"
        " were found by principal component analysis (Cootes et al. 2001)."
    )


def of_pixels(design: Design, anova: Anova) -> str:
    """Return the sentences on the tests of each pixel."""
    return (
        f"A linear model of texture was fitted at each pixel, {_of_terms(design, anova)}. The F of each term"
        f" was compared with the greatest F over all pixels in {anova.permuter.permutations:,} permutations"
        " of the reduced model's residuals, which bounds the chance of any false alarm in its map (Nichols"
        " and Holmes 2002). Where the specimens that weighed most varied more than the rest, the residuals"
        f" got random signs instead.{_of_errors(anova)}"
    )


def treatment_of_replicates(tested: Design, averaged: Repeatability | None) -> str:
    """Return what a linear model does about replicates, given the repeatability of any that it averaged."""
    steps = []
    if averaged:
        steps.append(f"replicates, whose repeatability is {averaged.repeatability:.3f}, were averaged")
    inner = [term for term in tested.terms if tested.within.intersection(term)]
    if tested.naming_individuals:
        steps.append("individuals were taken as a random sample")
    elif inner:
        who = f"{_listed_terms(inner)} {'was' if len(inner) == 1 else 'were'}"
        steps.append(f"{who} tested within individuals, by random signs of their residuals")
        if len(inner) < len(tested.terms):
            steps.append("the other terms were tested between them")
    else:
        steps.append("each individual counts once")
    return "; ".join(steps)


def _of_marks(specimens: Configurations) -> list[str]:
    """Return the sentences on what describes a specimen, and how that was placed."""
    points = specimens.parts.distinct
    sliding = int(sliding_marks(specimens)[points].sum())
    counts = {"landmark": len(points) - sliding, "semilandmark": sliding}
    pieces = " and ".join(_counted(count, noun) for noun, count in counts.items() if count)
    sentences = [
        f"Each of {len(specimens.marks):,} specimens was described by {pieces}{_of_curves(specimens.parts)}"
    ]
    if specimens.parts.repeats:
        sentences.append("A landmark that lay on a curve held the curve's marks there, and counted once")
    if not isinstance(specimens, Correspondence):
        placed = "The marks were placed by a model that had been fitted beforehand"
        return [*sentences, *specimens.outlines.decisions, placed]
    settings = specimens.settings
    # The published method slides by description length too, and only marks that were given have no cut.
    slide = settings.get("slide", "mdl" if "sigma_cut" in settings else None)
    if sliding and slide:
        sentences.append(f"The semilandmarks {_SLIDING[slide]}")
    if sliding and slide == "mdl":
        sentences.append(
            f"Variation below {100 * settings['sigma_cut']:g}% of an outline's size counted as noise"
        )
        if "elastic" in settings:
            weights = f"{settings['curvature']:g} and {settings['elastic']:g}"
            sentences[-1] += f", and the terms for curvature and elasticity had the weights {weights}"
    return sentences + [own for own in specimens.decisions if not _SAID_OTHERWISE.match(own)]


def _of_curves(parts: Parts) -> str:
    kinds = Counter(curve.ends for curve in parts.curves)
    curves = [_counted(count, _CURVES[ends][0]) + _CURVES[ends][1] for ends, count in kinds.items()]
    return f" on {' and '.join(curves)}" if curves else ""


def _of_specimens(cohort: Cohort) -> list[str]:
    """Return the sentences on who was mirrored, completed, flagged and left out."""
    specimens, sentences = cohort.specimens, []
    for text, mask in {
        "The mirror image was analysed for {}": specimens.flipped,
        "Missing points were estimated from the other specimens for {}": specimens.estimated,
        "The analysis kept {}, although flagged as unusual": specimens.outliers,
    }.items():
        if names := specimens.names_where(mask & cohort.kept):
            sentences.append(
                text.format(f"{_counted(len(names), 'specimen')} ({listed(names, MOST_NAMED_IN_METHODS)})")
            )
    if cohort.kept.all():
        return [*sentences, "No specimen was left out"]
    return [*sentences, *cohort.exclusions, f"The analysis had {len(cohort.rows):,} specimens"]


def _of_terms(design: Design, anova: Anova) -> str:
    if len(design.terms) == 1:
        return f"with {_listed_terms(design.terms)} as its only term"
    kind = "sequential (type I)" if anova.ss_type == 1 else "type II"
    return f"with {kind} sums of squares and these terms in order: {_listed_terms(design.terms)}"


def _of_errors(anova: Anova) -> str:
    return "".join(
        f" The term {_term(term)} was tested against {_term(error)}, whose groups were taken as a random"
        " sample and permuted whole."
        for term, error in anova.errors.items()
    )


def _listed_terms(terms: list[Term]) -> str:
    words = [_term(term) for term in terms]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _term(term: Term) -> str:
    return " × ".join(map(_in_words, term))


def _title_in_words(quoted: str) -> str:
    """Return a term that a notice quotes in words, and any other name as it is."""
    is_term = re.search(rf"(^|:)({'|'.join(map(re.escape, FUNCTIONS))})\(.*\)", quoted)
    return _term(tuple(quoted.split(":"))) if is_term else quoted


def _in_words(expression: str) -> str:
    """Return a variable of a formula as a paper would name it. Arithmetic stays as it was written."""
    if polynomial := re.fullmatch(r"poly\((.*),\s*(\d)\s*\)", expression):
        return f"a polynomial of degree {polynomial[2]} in {_in_words(polynomial[1].strip())}"
    if call := re.fullmatch(r"([\w.]+)\(((?:[^()]|\([^()]*\))*)\)", expression):
        # The other functions, such as scale and factor, change no test.
        return _IN_WORDS.get(call[1], "{}").format(_in_words(call[2].strip()))
    return expression.replace("`", "")


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
