// The specimen table, and the column that colours the specimens.

// From light to dark, so that it reads without colour too.
const RAMP = range(9).map((step) => `hsl(${50 + 25 * step}, 65%, ${62 - 5 * step}%)`);

const cell = (column, specimen) => column.texts?.[specimen] ?? column.groups[column.numbers[specimen]] ?? "";

// A column whose `numbers` say which group or step of the ramp each specimen has, with -1 for none.
function colouringBy(place) {
  const column = data.columns[place] ?? {};
  if (!column.amounts) return column;
  const [low, high] = column.amounts;
  const step = (value) => Math.floor((RAMP.length * (value - low)) / (high - low));
  const within = (value) => (isFinite(value) ? Math.max(0, Math.min(step(value), RAMP.length - 1)) : -1);
  return { ...column, numbers: column.texts.map(parseFloat).map(within) };
}

const colourChooser = find("[name=colouring]");
let colouring = colouringBy(colourChooser?.value ?? data.colouring);
colourChooser?.addEventListener("change", () => (colouring = colouringBy(colourChooser.value)));

const colourNumber = (specimen) => colouring.numbers?.[specimen] ?? 0;

function numberColour(number) {
  if (number < 0) return colours.faint;
  return colouring.amounts ? RAMP[number] : groupColour(number);
}

// Draws now, and again whenever the reader chooses another column.
function whenColoured(draw) {
  colourChooser?.addEventListener("change", draw);
  draw();
}

function showRows(specimens) {
  const row = (tag, texts) => element("tr", ...texts.map((text) => element(tag, text)));
  const cells = (specimen) => [data.specimens.names[specimen], ...data.columns.map((own) => cell(own, specimen))];
  const titles = row("th", ["name", ...data.columns.map((column) => column.title)]);
  find("#rows table").replaceChildren(titles, ...specimens.map((specimen) => row("td", cells(specimen))));
}
