"""Questions about a population of shapes: what explains them, where does one belong, what form has it?"""

from .blocks import Covariation, covariation
from .grouping.classification import Classification, classify
from .linear.disparity import Disparity
from .linear.model import LinearModel, linear_model
from .linear.phylogeny import PhylogeneticSignal, phylogenetic_signal
from .linear.pixels import TextureTest, texture_test
from .linear.replicates import Repeatability, repeatability
from .linear.statistics import GroupTest, SizeRegression, group_test, size_corrected, size_regression
from .linear.symmetry import Asymmetry, asymmetry
from .topology.nerve import mapper

__all__ = [
    "Asymmetry",
    "Classification",
    "Covariation",
    "Disparity",
    "GroupTest",
    "LinearModel",
    "PhylogeneticSignal",
    "Repeatability",
    "SizeRegression",
    "TextureTest",
    "asymmetry",
    "classify",
    "covariation",
    "group_test",
    "linear_model",
    "mapper",
    "phylogenetic_signal",
    "repeatability",
    "size_corrected",
    "size_regression",
    "texture_test",
]
