"""The defaults that more than one function or command shares."""

N_MARKS = 64
SIGMA_CUT = 0.003
PASSES = 40
SKIP = (0.04, 0.04)
START = "search"
SLIDE = "mdl"
CURVATURE = 100.0
ELASTIC = 70.0
