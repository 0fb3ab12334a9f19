// Specimens at their scores, and the one that is pointed at.

const CELL = 88;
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
  curvesOf(svg, place(shape), stroke, 1.6, { fill: stroke, "fill-opacity": 0.12 }, own);
  const landmarks = own.flatMap((part) => (part.ends === "points" ? marksOfPart(place(shape), part) : []));
  if (landmarks.length) dots(svg, landmarks, 2.5 * data.landmarkScale, stroke);
  wireframe(svg, place(whole < 0 ? shape : marksOf(whole)), stroke);
  find("#pointed strong").textContent = data.specimens.names[specimen];
  const filled = data.columns.filter((column) => cell(column, specimen));
  const row = filled.flatMap((column) => [element("dt", column.title), element("dd", cell(column, specimen))]);
  find("#pointed dl").replaceChildren(...row);
}

// Returns the centres of square cells that cover the scores, with their side, and their counts and spans on each axis.
function lattice(scores) {
  const box = bounds([scores]);
  const side = Math.max(box.width / 7, box.height / 5);
  const counts = [box.width, box.height].map((length) => Math.max(3, Math.ceil(length / side + 0.5)));
  const [xs, ys] = [box.x, box.y].map((middle, axis) =>
    range(counts[axis]).map((i) => middle + side * (i - (counts[axis] - 1) / 2)),
  );
  const spans = [xs, ys].map((centres) => [centres[0] - side / 2, centres.at(-1) + side / 2]);
  return { centres: xs.flatMap((x) => ys.map((y) => [x, y])), side, counts, spans };
}

// The shape, or with gridSteps the grid, at a pair of scores on two modes.
function atScores(flat, steps, modes, scores) {
  const deviations = scores.map((score, axis) => score / data.modes.deviations[modes[axis]]);
  return displaced(flat, modes.map((mode) => steps[mode]), deviations);
}

// Loose landmarks are left out, since they would pass for specimens.
function drawShapesBehind(svg, modes, centres, place) {
  const shapes = centres.map((centre) => atScores(mean, modeSteps, modes, centre));
  const box = bounds(shapes);
  shapes.forEach((shape, i) => {
    const placed = placer(box, ...place(centres[i]), 0.9 * CELL, 0.9 * CELL)(shape);
    curvesOf(svg, placed, "#b8b8b8", 0.8, { fill: "#f4f4f4" });
    wireframe(svg, placed, "#b8b8b8", 0.6);
  });
}

// For landmarks alone: shapes on their grids, in bands beside the spans of the specimens.
function drawShapesBeside(svg, modes, { side, counts, spans }, bands, place) {
  for (const axis of [0, 1]) {
    const count = Math.floor(counts[axis] / Math.max(bands[axis], 1));
    const [low, high] = spans[axis];
    const ticks = range(count).map((i) => low + ((high - low) * (i + 0.5)) / count);
    const scores = ticks.map((tick) => [0, 0].with(axis, tick));
    const shapes = scores.map((own) => atScores(mean, modeSteps, modes, own));
    const grids = grid ? scores.map((own) => atScores(flatGrid, gridSteps, modes, own)) : [];
    const box = bounds([...shapes, ...grids]);
    const beside = spans[1 - axis][0] - (side * bands[1 - axis]) / 2;
    scores.forEach((own, i) => {
      const inCell = placer(box, ...place(own.with(1 - axis, beside)), ...bands.map((cells) => 0.92 * CELL * cells));
      if (grid) lines(svg, gridLines(inCell(grids[i])), colours.faint, 0.6);
      outline(svg, inCell(shapes[i]), "#505050", 1.1);
    });
  }
}

function showMorphospace() {
  const choosers = findAll("#morphospace .axis");

  function draw() {
    const modes = choosers.map((chooser) => chooser.selectedIndex);
    const [xs, ys] = modes.map((mode) => data.modes.scores[mode]);
    const scores = xs.map((x, i) => [x, ys[i]]);
    const cells = lattice(scores);
    const box = bounds([mean, flatGrid]);
    const bands = [box.width, box.height].map((own) => (hasCurves ? 0 : (2 * own) / Math.max(box.width, box.height)));
    const spans = cells.spans.map(([low, high], axis) => [low - cells.side * bands[axis], high]);
    const width = CELL * (cells.counts[0] + bands[0]) + MARGIN.left + MARGIN.right;
    const height = CELL * (cells.counts[1] + bands[1]) + MARGIN.top + MARGIN.bottom;
    const entries = colourEntries();
    const fullWidth = width + (entries.length ? LEGEND.width : 0);
    const svg = canvas("scores", fullWidth, Math.max(height, LEGEND.line * (entries.length + 1)));
    const [x, y] = modes.map((mode, axis) => ({ span: spans[axis], title: modeTitle(mode) }));
    const place = chart(svg, width, height, x, y);
    if (hasCurves) drawShapesBehind(svg, modes, cells.centres, place);
    else drawShapesBeside(svg, modes, cells, bands, place);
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
