// Specimens at their scores, and the one that is pointed at.

const sketchOf = unpack(data.specimens.sketches);
const outlineOf = unpack(data.gallery.outlines);
const marksOf = unpack(data.gallery.marks);

function showSpecimen(specimen) {
  // Only the specimens of the gallery are kept whole. The rest are drawn through their marks.
  const whole = data.gallery.specimens.indexOf(specimen);
  const shape = whole < 0 ? sketchOf(specimen) : outlineOf(whole);
  const own = whole < 0 ? partsOf(data.specimens.sketchSizes) : galleryParts(whole);
  const place = placer(bounds([shape, mean]), 120, 120, 225, 225);
  const svg = canvas("pointed", 240, 240);
  const colour = colouring.groups && colourNumber(specimen) >= 0 ? numberColour(colourNumber(specimen)) : null;
  const stroke = colour ?? colours.groups[0];
  outline(svg, place(mean), colours.faint);
  moves(svg, place(mean), place(shape), colours.grey);
  outline(svg, place(shape), stroke, 1.6, { fill: stroke, "fill-opacity": 0.12 }, own);
  find("#pointed strong").textContent = data.specimens.names[specimen];
  const filled = data.columns.filter((column) => cell(column, specimen));
  const row = filled.flatMap((column) => [element("dt", column.title), element("dd", cell(column, specimen))]);
  find("#pointed dl").replaceChildren(...row);
}

// Returns the centres of square cells that cover the scores, and their counts and spans on each axis.
function lattice(scores) {
  const box = bounds([scores]);
  const side = Math.max(box.width / 7, box.height / 5);
  const counts = [box.width, box.height].map((length) => Math.max(3, Math.ceil(length / side + 0.5)));
  const [xs, ys] = [box.x, box.y].map((middle, axis) =>
    range(counts[axis]).map((i) => middle + side * (i - (counts[axis] - 1) / 2)),
  );
  const spans = [xs, ys].map((centres) => [centres[0] - side / 2, centres.at(-1) + side / 2]);
  return { centres: xs.flatMap((x) => ys.map((y) => [x, y])), counts, spans };
}

function showMorphospace() {
  const CELL = 88;
  const choosers = findAll("#morphospace .axis");

  function draw() {
    const modes = choosers.map((chooser) => chooser.selectedIndex);
    const [xs, ys] = modes.map((mode) => data.modes.scores[mode]);
    const scores = xs.map((x, i) => [x, ys[i]]);
    const { centres, counts, spans } = lattice(scores);
    const width = CELL * counts[0] + MARGIN.left + MARGIN.right;
    const height = CELL * counts[1] + MARGIN.top + MARGIN.bottom;
    const entries = colourEntries();
    const fullWidth = width + (entries.length ? LEGEND.width : 0);
    const svg = canvas("scores", fullWidth, Math.max(height, LEGEND.line * (entries.length + 1)));
    const [x, y] = modes.map((mode, axis) => ({ span: spans[axis], title: modeTitle(mode) }));
    const place = chart(svg, width, height, x, y);

    const steps = modes.map((mode) => modeSteps[mode]);
    const inDeviations = (centre) => centre.map((score, axis) => score / data.modes.deviations[modes[axis]]);
    const shapes = centres.map((centre) => displaced(mean, steps, inDeviations(centre)));
    const box = bounds(shapes);
    shapes.forEach((shape, i) => {
      const inCell = placer(box, ...place(centres[i]), 0.9 * CELL, 0.9 * CELL);
      card(svg, inCell(shape), 2);
      moves(svg, inCell(mean), inCell(shape), colours.faint, 0.8);
      outline(svg, inCell(shape), "#b8b8b8", 0.8, { fill: "#f4f4f4" });
    });
    const points = scores.map(place);
    drawSpecimens(svg, points);
    legend(svg, width, LEGEND.line, entries);

    const ring = add(svg, "circle", { r: 0, fill: "none", stroke: colours.ink, "stroke-width": 1.5 });
    svg.onpointerleave = () => ring.setAttribute("r", 0);
    svg.onpointermove = svg.onpointerdown = (event) => {
      const specimen = nearest(points, pointerIn(svg, event));
      const [cx, cy] = points[specimen];
      for (const [name, value] of Object.entries({ cx, cy, r: 8 })) ring.setAttribute(name, value);
      showSpecimen(specimen);
    };
    svg.ondblclick = (event) => goToSpecimen(data.gallery.specimens.indexOf(nearest(points, pointerIn(svg, event))));
  }
  for (const chooser of choosers) chooser.addEventListener("change", draw);
  whenColoured(draw);
  showSpecimen(0);
}
