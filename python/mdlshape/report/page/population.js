// Groups' means, and the Mapper graph.

function showDifference() {
  const [columnChooser, ...choosers] = findAll("#groups select");
  const magnifier = find("#groups [type=range]");

  function offerGroups() {
    const { column, groups, counts } = data.groupMeans[columnChooser.selectedIndex];
    const largest = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
    choosers.forEach((chooser, i) => {
      chooser.replaceChildren(...groups.map((group) => element("option", data.columns[column].groups[group])));
      chooser.selectedIndex = largest[i];
    });
  }

  function draw() {
    const means = data.groupMeans[columnChooser.selectedIndex];
    const groups = choosers.map((chooser) => chooser.selectedIndex);
    const [a, b] = groups.map(unpack(means.shapes));
    const times = magnifier.valueAsNumber;
    const step = displaced(b, [a], [-1]);
    const shapes = [(1 - times) / 2, (1 + times) / 2].map((weight) => displaced(a, [step], [weight]));
    const [from, to] = shapes.map(placer(bounds(shapes), 275, 170, 520, 320));
    const svg = canvas("difference", 550, 380);
    lines(svg, data.distinctMarks.map((k) => [from[k], to[k]]), colours.grey, 1.2);
    [from, to].forEach((shape, i) => {
      const colour = colours.groups[i];
      outline(svg, shape, colour, 1.8, { "stroke-dasharray": i ? "6 3" : "none" });
      const name = data.columns[means.column].shortGroups[means.groups[groups[i]]];
      legend(svg, 80 + 200 * i, 362, [{ text: `${name} (n = ${means.counts[groups[i]]})`, colour }], 180);
    });
    if (times > 1) label(svg, 510, 366, `×${times}`);
  }
  columnChooser.addEventListener("input", offerGroups);
  offerGroups();
  find("#groups").addEventListener("input", draw);
  draw();
}

// A bar that is split among the groups in proportion to their counts.
function groupBar(svg, x, y, width, counts) {
  const total = counts.reduce((a, b) => a + b);
  counts.forEach((count, group) => {
    const part = (width * count) / total;
    if (count) add(svg, "rect", { x, y, width: part, height: 6, fill: groupColour(group) });
    x += part;
  });
}

function showMapper() {
  const { places, sizes, counts, edges, members, lens } = data.mapper;
  const shapeOf = unpack(data.mapper.shapes);
  const box = bounds([places]);
  // Where colours would repeat, a node names its commonest group instead.
  const groups = colouring.shortGroups ?? [];
  const named = groups.length > colours.groups.length;
  const entries = named ? [] : groups.map((text, group) => ({ text, colour: groupColour(group), marker: 2 }));
  const groupCounts = members.map((own) => {
    const tally = groups.map(() => 0);
    for (const group of own.map(colourNumber)) if (group in tally) tally[group]++;
    return tally;
  });
  const closed = parts.every((part) => part.ends === "closed");
  const width = 1120 - (entries.length ? LEGEND.width : 0);
  const across = Math.min(130, width / (box.width + 1));
  const down = 0.75 * across + 28;
  const height = down * (box.height + 1);
  const svg = canvas("graph", 1120, Math.max(height, LEGEND.line * (entries.length + 1)));
  const [middleX, middleY] = [width / 2, height / 2 - 12];
  const centres = places.map(([x, y]) => [middleX + across * (x - box.x), middleY + down * (y - box.y)]);
  lines(svg, edges.map((ends) => ends.map((node) => centres[node])), colours.grey);

  const [low, high] = padded(extent(lens), 0);
  centres.forEach(([x, y], node) => {
    const size = across * sizes[node];
    const shape = placer(bounds([shapeOf(node)]), x, y, size, size)(shapeOf(node));
    // Nodes run from dark to light along the lens.
    const colour = `hsl(202, ${entries.length ? 0 : 70}%, ${45 + (40 * (lens[node] - low)) / (high - low)}%)`;
    if (!closed) dots(svg, [[x, y]], 0.55 * size, "white");
    outline(svg, shape, colours.ink, isOneCurve && !closed ? 1.5 : 0.7, { fill: colour });
    const below = y + bounds([shape]).height / 2 + 4;
    if (entries.length) groupBar(svg, x - 0.3 * across, below, 0.6 * across, groupCounts[node]);
    label(svg, x, below + (entries.length ? 18 : 10), counts[node], { "font-size": 11 });
    if (named && groupCounts[node].some(Boolean)) {
      const commonest = groups[groupCounts[node].indexOf(Math.max(...groupCounts[node]))];
      fitted(label(svg, x, below + 22, commonest, { "font-size": 11 }), across - 4);
    }
  });
  legend(svg, width, LEGEND.line, entries);
}
