"""Questions about a population of shapes: do groups differ, does shape follow size, what form has it?"""

from .nerve import mapper
from .statistics import GroupTest, SizeRegression, group_test, size_regression

__all__ = ["GroupTest", "SizeRegression", "group_test", "mapper", "size_regression"]
