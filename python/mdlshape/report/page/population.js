// Groups' means, the regression on size, and the Mapper graph.

function showDifference() {
  const meanOf = unpack(data.groupMeans);
  const choosers = findAll("#groups select");
  const magnifier = find("#groups [type=range]");

  function draw() {
    const groups = choosers.map((chooser) => chooser.selectedIndex);
    const [a, b] = groups.map(meanOf);
    const times = magnifier.valueAsNumber;
    const step = displaced(b, [a], [-1]);
    const shapes = [(1 - times) / 2, (1 + times) / 2].map((weight) => displaced(a, [step], [weight]));
    const [from, to] = shapes.map(placer(bounds(shapes), 275, 170, 520, 320));
    const svg = canvas("difference", 550, 380);
    lines(svg, from.map((point, k) => [point, to[k]]), colours.grey, 1.2);
    [from, to].forEach((shape, i) => {
      const colour = colours.groups[i];
      outline(svg, shape, colour, 1.8, { "stroke-dasharray": i ? "6 3" : "none" });
      legend(svg, 120 + 170 * i, 362, [{ text: data.groups[groups[i]], colour }], 20);
    });
    if (times > 1) label(svg, 510, 366, `×${times}`);
  }
  find("#groups").addEventListener("input", draw);
  draw();
}

function showAllometry() {
  const { logs, scores, centre, slope } = data.size;
  const entries = groupEntries().length <= 18 ? groupEntries() : [];
  const width = 550 - (entries.length ? LEGEND.width : 0);
  const svg = canvas("allometry", 550, 380);
  const x = { span: padded(extent(logs)), title: "Natural logarithm of centroid size" };
  const place = chart(svg, width, 380, x, { span: padded(extent(scores)), title: "Shape, along the regression" });
  drawSpecimens(svg, logs.map((log, i) => place([log, scores[i]])));
  lines(svg, [extent(logs).map((log) => place([log, slope * (log - centre)]))], colours.ink, 1.3);
  legend(svg, width, LEGEND.line, entries);
}

function showMapper() {
  const { places, sizes, counts, edges, groups, lens } = data.mapper;
  const shapeOf = unpack(data.mapper.shapes);
  const box = bounds([places]);
  const entries = groupEntries().filter((_, group) => groups.includes(group));
  const width = 1120 - (entries.length ? LEGEND.width : 0);
  const unit = Math.min(130, width / (box.width + 1));
  const height = unit * (box.height + 1) + 20;
  const svg = canvas("graph", 1120, Math.max(height, LEGEND.line * (entries.length + 1)));
  const centres = places.map(([x, y]) => [width / 2 + unit * (x - box.x), height / 2 - 6 + unit * (y - box.y)]);
  lines(svg, edges.map((ends) => ends.map((node) => centres[node])), colours.grey);

  const [low, high] = padded(extent(lens), 0);
  centres.forEach(([x, y], node) => {
    const size = unit * sizes[node];
    const shape = placer(bounds([shapeOf(node)]), x, y, size, size)(shapeOf(node));
    // Without groups, nodes run from dark to light along the lens.
    const lightness = 35 + (45 * (lens[node] - low)) / (high - low);
    const colour = entries.length ? groupColour(groups[node]) : `hsl(202, 70%, ${lightness}%)`;
    if (!data.closed) dots(svg, [[x, y]], 0.55 * size, "white");
    outline(svg, shape, data.closed ? colours.ink : colour, data.closed ? 0.7 : 2, { fill: colour });
    label(svg, x, y + bounds([shape]).height / 2 + 13, counts[node], { "font-size": 11 });
  });
  legend(svg, width, LEGEND.line, entries);
}
