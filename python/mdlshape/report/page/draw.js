// The report's data, and what its figures have in common.

const data = JSON.parse(document.getElementById("data").textContent);
const images = JSON.parse(document.getElementById("images")?.textContent ?? "{}");
const colours = data.colours;
// Where files do not say which way y points, it is packed as up. Images then show that it is down.
const ySign = images.turnedOver ? -1 : 1;

const percent = (share) => `${+(100 * share).toPrecision(3)}%`;
const signed = (value, digits) => ["−", "", "+"][1 + Math.sign(value)] + Math.abs(value).toFixed(digits);
const groupColour = (group) => colours.groups[group % colours.groups.length];

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

// Returns a function from an index to that one of the packed shapes.
function unpack({ base64, offsets, scale }) {
  const values = new DataView(bytesOf(base64).buffer);
  const point = (at) => [scale, ySign * scale].map((factor, axis) => factor * values.getInt16(4 * at + 2 * axis, true));
  return (index) => range(offsets[index + 1] - offsets[index]).map((i) => point(offsets[index] + i));
}

// The shape plus the sum of weights[i] times steps[i].
function displaced(shape, steps, weights) {
  return shape.map((point, k) =>
    point.map((value, axis) => weights.reduce((sum, weight, i) => sum + weight * steps[i][k][axis], value)),
  );
}

// Returns a function that moves shapes within `box` into the rectangle centred on x, y.
function placer(box, x, y, width, height) {
  const scale = Math.min(width / box.width, height / box.height);
  return (shape) => shape.map(([u, v]) => [x + scale * (u - box.x), y + scale * (v - box.y)]);
}

// Empties a figure, and returns its SVG.
function canvas(id, width, height) {
  const svg = find(`#${id} svg`);
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("font-family", "Helvetica, Arial, sans-serif");
  svg.setAttribute("font-size", 13);
  return svg;
}

function label(parent, x, y, text, style = {}) {
  return add(parent, "text", { x, y, "text-anchor": "middle", fill: colours.ink, ...style }, text);
}

// Calls draw with the values of a form's sliders, now and whenever they change.
function whenSlid(form, draw) {
  const sliders = [...form.querySelectorAll("[type=range]")];
  function update() {
    for (const slider of sliders) slider.nextElementSibling.value = `${signed(slider.valueAsNumber, 1)} SD`;
    draw(sliders.map((slider) => slider.valueAsNumber));
  }
  form.addEventListener("input", update);
  form.addEventListener("reset", () => setTimeout(update));
  update();
}

function saveFigure(figure) {
  download(`${figure.id}.svg`, new XMLSerializer().serializeToString(figure.querySelector("svg")), "image/svg+xml");
}
