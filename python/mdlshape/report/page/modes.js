// The sliders, the rows of modes and their variance.

// What one standard deviation of each mode adds to the marks.
const modeSteps = data.modes ? range(data.modes.shares.length).map(unpack(data.modes.steps)) : [];
const modeTitle = (mode) => `PC${mode + 1} (${(100 * data.modes.shares[mode]).toFixed(1)}%)`;
const alongMode = (mode, deviations) => displaced(mean, [modeSteps[mode]], [deviations]);

// A thin-plate spline is linear in its targets, so the grid has a step for each mode as the marks do.
const grid = data.modes?.grid;
const [flatGrid, ...gridSteps] = grid ? range(modeSteps.length + 1).map(unpack(grid.steps)) : [[]];
const gridLines = (points) => grid.ends.map((end, i) => points.slice(grid.ends[i - 1], end));

function showSliders() {
  const form = find("#sliders");
  const extremes = modeSteps.flatMap((_, mode) => [alongMode(mode, -3), alongMode(mode, 3)]);
  const place = placer(bounds([flatGrid, ...extremes]), 350, 205, 670, 385);

  whenSlid(form, (weights) => {
    const svg = canvas("shape", 700, 410);
    if (form.elements.grid?.checked) {
      lines(svg, gridLines(place(displaced(flatGrid, gridSteps, weights))), colours.faint, 0.8);
    }
    outline(svg, place(mean), colours.grey, 1);
    const fill = { fill: colours.groups[0], "fill-opacity": 0.12, class: "moved" };
    const moved = place(displaced(mean, modeSteps, weights));
    moves(svg, place(mean), moved, colours.grey);
    outline(svg, moved, colours.groups[0], 2.2, fill);
  });
}

function showModeRows() {
  const deviations = [-2, -1, 0, 1, 2];
  const rows = range(Math.min(3, modeSteps.length)).map((mode) => deviations.map((d) => alongMode(mode, d)));
  const box = bounds(rows.flat());
  const height = Math.max(45, Math.min(125, (112 * box.height) / box.width + 14));
  const svg = canvas("mode-rows", 700, 26 + height * rows.length);
  const across = (column) => 132 + 124 * column;
  deviations.forEach((d, column) => label(svg, across(column), 15, d ? `${signed(d, 0)} SD` : "Mean"));
  rows.forEach((shapes, mode) => {
    const y = 26 + height * (mode + 0.5);
    modeTitle(mode).split(/ (?=\()/).forEach((text, line) => label(svg, 32, y - 3 + 16 * line, text));
    shapes.forEach((shape, column) => {
      const place = placer(box, across(column), y, 112, height - 10);
      outline(svg, place(mean), colours.faint);
      const colour = column === 2 ? colours.ink : colours.groups[column < 2 ? 0 : 1];
      outline(svg, place(shape), colour, isOneCurve ? 1.5 : 1.1);
    });
  });
}

// For landmarks alone, whose small moves would be lost in rows of small shapes.
function showDisplacements() {
  const modes = range(Math.min(4, modeSteps.length));
  const extremes = modes.flatMap((mode) => [alongMode(mode, -2), alongMode(mode, 2)]);
  const box = bounds(extremes);
  const height = Math.min(240, (320 * box.height) / box.width) + 44;
  const svg = canvas("mode-rows", 700, 20 + height * Math.ceil(modes.length / 2));
  for (const mode of modes) {
    const [x, y] = [175 + 350 * (mode % 2), 20 + height * Math.floor(mode / 2)];
    const place = placer(box, x, y + height / 2 + 10, 320, height - 44);
    label(svg, x, y + 18, modeTitle(mode));
    frame(svg, place(extremes.flat()), 7);
    [-2, 2].forEach((d, i) => moves(svg, place(mean), place(alongMode(mode, d)), colours.groups[i], 2));
    outline(svg, place(mean), isJoined ? colours.faint : colours.ink, 1.2);
    if (isJoined) [-2, 2].forEach((d, i) => outline(svg, place(alongMode(mode, d)), colours.groups[i], 1.4));
  }
  ["−2 SD", "+2 SD"].forEach((text, i) => legend(svg, 280 + 80 * i, 9, [{ text, colour: colours.groups[i] }]));
}

function showVariance() {
  const shares = data.modes.shares;
  const svg = canvas("variance", 370, 290);
  const x = { span: [0.4, shares.length + 0.6], ticks: shares.map((_, i) => i + 1), title: "Principal component" };
  const place = chart(svg, 370, 290, x, { span: [0, 1], format: percent, title: "Share of the variance" });
  const bar = (share, i) => [[i + 0.6, 0], [i + 0.6, share], [i + 1.4, share], [i + 1.4, 0]].map(place);
  lines(svg, shares.map(bar), "none", 0, { fill: colours.groups[0] });
  let total = 0;
  const totals = shares.map((share, i) => place([i + 1, (total += share)]));
  lines(svg, [totals], colours.ink);
  dots(svg, totals, 2.5, colours.ink);
}
