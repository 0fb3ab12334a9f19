"""What a finder found, drawn on its images."""

from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from .._support.arguments import whole_number
from ..find import Findings, writing
from ..find.overlays import STATUS_COLOURS
from ..reading.images.grey import for_display
from .shapes import draw_shapes
from .style import literal, new_figure, shape_axes


def overlay(findings: Findings, which: int = 0, ax: Axes | None = None) -> Axes:
    """Draw one image with the objects that were found in it. The first mark of each part is drawn larger."""
    rows = findings.rows_of(which)
    picture, parts = findings.pictures[rows[0]], findings.parts
    image = for_display(picture.pixels())
    ax = shape_axes(ax)
    ax.imshow(image, cmap="gray", vmin=0, vmax=255, aspect=writing.aspect_of(findings, rows[0]))
    ax.set_autoscale_on(False)
    sizes = [30 if part.is_curve and not i else 6 for part in parts.each for i in range(part.size)]
    for row in rows[findings.found[rows]]:
        marks, colour = findings.marks[row], STATUS_COLOURS[findings.status[row]]
        draw_shapes(ax, marks[None], parts, colour)
        if len(rows) == 1:
            ax.scatter(marks[:, 0], marks[:, 1], sizes, color=colour, linewidths=0)
        else:
            ax.text(
                marks[:, 0].mean(),
                marks[:, 1].mean(),
                findings.objects[row],
                color=colour,
                size="x-small",
                ha="center",
                va="center",
                path_effects=[withStroke(linewidth=1.5, foreground="black")],
                clip_on=True,
            )
    ax.set_title(f"{literal(picture.name)}: {writing.image_caption(findings, rows)}", fontsize="medium")
    return ax


def contact_sheet(findings: Findings, most: int = 18, ax: Axes | None = None) -> Axes:
    """Draw the fits that most need a look: first the doubtful, then the absent, and then the least sure."""
    sheet = writing.contact_sheet(findings, whole_number("most", most, 1, 600))
    ax = ax or new_figure(sheet.shape[1] / 120, sheet.shape[0] / 120).add_subplot()
    ax.imshow(sheet)
    ax.set_axis_off()
    return ax
