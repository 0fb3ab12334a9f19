"""The colours of figures and of the report, chosen to stay distinct for colour-blind readers."""

# Okabe and Ito's colours.
BLUE = "#0072b2"
VERMILION = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
YELLOW = "#f0e442"

INK = "#222222"
GREY = "#8c8c8c"
FAINT = "#d4d4d4"

PALETTE = (
    *(BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK),
    *("#882255", "#999933", "#5b3cc4", "#8c5a2b", "#7fd4b8", "#e8308c", "#9aa5b1"),
)
"""The colours of groups, in order. Past the first seven, colour-blind readers need the markers too."""

MARK_COLOURS = (INK, BLUE, SKY, GREEN, YELLOW, ORANGE, VERMILION, PURPLE)
"""The colours of marks: each serves an equal run of them, and the first mark of a run is drawn larger."""

SEQUENTIAL = "viridis"
"""The name of matplotlib's colour map for amounts."""
