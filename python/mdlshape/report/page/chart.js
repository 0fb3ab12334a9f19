// Axes, legends and specimens drawn as points.

const MARGIN = { left: 62, right: 12, top: 12, bottom: 44 };
const LEGEND = { width: 130, line: 18, most: 28 };

function roundTicks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step - 1e-9);
  return range(Math.floor(high / step + 1e-9) - first + 1).map((i) => +((first + i) * step).toPrecision(12));
}

function padded([low, high], share = 0.05) {
  const padding = share * (high - low) || 1e-6;
  return [low - padding, high + padding];
}

// Draws two axes, each { span, title, ticks?, format? }, and returns the map from values to the picture.
function chart(svg, width, height, x, y) {
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const along = ({ span: [low, high] }, value) => (value - low) / (high - low);
  const place = ([u, v]) => [left + along(x, u) * (right - left), bottom - along(y, v) * (bottom - top)];
  const words = (axis, tick) => (axis.format ?? String)(tick).replace(/^-/, "−");
  const strokes = [[[left, top], [left, bottom], [right, bottom]]];
  for (const tick of x.ticks ?? roundTicks(x.span, width / 80)) {
    const [at] = place([tick, 0]);
    strokes.push([[at, bottom], [at, bottom + 4]]);
    label(svg, at, bottom + 18, words(x, tick), { "font-size": 12 });
  }
  for (const tick of y.ticks ?? roundTicks(y.span, height / 45)) {
    const [, at] = place([0, tick]);
    strokes.push([[left - 4, at], [left, at]]);
    label(svg, left - 7, at + 4, words(y, tick), { "font-size": 12, "text-anchor": "end" });
  }
  lines(svg, strokes, colours.ink, 0.8);
  label(svg, (left + right) / 2, height - 6, x.title);
  label(svg, -(top + bottom) / 2, 13, y.title, { transform: "rotate(-90)" });
  return place;
}

// Entries are { text, colour, marker? }.
function legend(svg, x, y, entries, room = LEGEND.width - 18) {
  entries.forEach(({ text, colour, marker }, i) => {
    dots(svg, [[x + 6, y + LEGEND.line * i]], 4.5, colour, {}, marker);
    fitted(label(svg, x + 16, y + LEGEND.line * i + 4, text, { "text-anchor": "start" }), room);
  });
}

// The legend of the colouring, which is empty where there are too many groups to tell apart.
function colourEntries() {
  const { shortGroups, numbers, amounts } = colouring;
  const entries = (shortGroups ?? []).map((text, group) => ({ text, colour: groupColour(group), marker: group }));
  if (entries.length > LEGEND.most) return [];
  for (const step of amounts ? range(RAMP.length).reverse() : []) {
    const [low, high] = amounts;
    const value = low + ((high - low) * (step + 0.5)) / RAMP.length;
    // Enough digits to tell the steps apart.
    const digits = 2 + Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low) + 1));
    entries.push({ text: String(+value.toPrecision(digits)), colour: RAMP[step] });
  }
  if (numbers?.includes(-1)) entries.push({ text: "no value", colour: colours.faint });
  return entries;
}

function drawSpecimens(svg, points) {
  const radius = Math.max(1.1, Math.min(4.5, 13 / points.length ** 0.27));
  const style = { "fill-opacity": 0.85, stroke: "white", "stroke-width": points.length < 2000 ? 0.4 : 0 };
  for (const look of range(LEGEND.most + 1).map((i) => i - 1)) {
    const own = points.filter((_, i) => colourNumber(i) % LEGEND.most === look);
    if (own.length) dots(svg, own, radius, numberColour(look), style, colouring.groups ? Math.max(look, 0) : 0);
  }
}
