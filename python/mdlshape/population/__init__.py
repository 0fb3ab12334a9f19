"""Questions about a population of shapes: what explains them, where does one belong, what form has it?"""

from .grouping.classification import Classification, classify
from .grouping.clustering import Clustering, cluster
from .integration.modules import Modularity, modularity
from .integration.pls import Covariation, covariation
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
    "Clustering",
    "Covariation",
    "Disparity",
    "GroupTest",
    "LinearModel",
    "Modularity",
    "PhylogeneticSignal",
    "Repeatability",
    "SizeRegression",
    "TextureTest",
    "asymmetry",
    "classify",
    "cluster",
    "covariation",
    "group_test",
    "linear_model",
    "mapper",
    "modularity",
    "phylogenetic_signal",
    "repeatability",
    "size_corrected",
    "size_regression",
    "texture_test",
]
