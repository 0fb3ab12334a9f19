// Drawing in SVG. A shape is an array of [x, y] with y down. Users' text only ever becomes textContent.

const data = JSON.parse(document.getElementById("data").textContent);
const images = JSON.parse(document.getElementById("images")?.textContent ?? "{}");
const colours = data.colours;
// Where files do not say which way y points, it is packed as up. Images then show that it is down.
const ySign = images.turnedOver ? -1 : 1;

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const range = (count) => Array.from({ length: count }, (_, i) => i);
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

function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function bounds(shapes) {
  const points = shapes.flat();
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
  // A straight line still gets a box with some thickness.
  const width = Math.max(right - left, (bottom - top) / 100);
  const height = Math.max(bottom - top, width / 100);
  return { x: (left + right) / 2, y: (top + bottom) / 2, width, height };
}

// Returns a function that moves shapes within `box` into the rectangle centred on x, y.
function placer(box, x, y, width, height) {
  const scale = Math.min(width / box.width, height / box.height);
  return (shape) => shape.map(([u, v]) => [x + scale * (u - box.x), y + scale * (v - box.y)]);
}

function add(parent, tag, attributes = {}, text = "") {
  const made = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return parent.appendChild(made);
}

// Returns a new HTML element that holds elements and text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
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

const pathOf = (points) => `M${points.map(([x, y]) => `${x.toFixed(2)},${y.toFixed(2)}`).join("L")}`;

function lines(parent, shapes, stroke, width = 1, style = {}) {
  const look = { fill: "none", stroke, "stroke-width": width, "stroke-linejoin": "round" };
  return add(parent, "path", { d: shapes.map(pathOf).join(""), ...look, ...style });
}

// Many points as one element. The markers are a circle, a triangle, a square and a diamond.
function dots(parent, points, radius, fill, style = {}, marker = 0) {
  const r = +radius.toFixed(2);
  const figure = [
    `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
    `m0,${-1.3 * r}l${1.2 * r},${2.1 * r}h${-2.4 * r}z`,
    `m${-0.9 * r},${-0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
    `m0,${-1.3 * r}l${1.2 * r},${1.3 * r}l${-1.2 * r},${1.3 * r}l${-1.2 * r},${-1.3 * r}z`,
  ][marker % 4];
  return add(parent, "path", { d: points.map((point) => pathOf([point]) + figure).join(""), fill, ...style });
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

function pointerIn(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y];
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(element("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function saveFigure(figure) {
  download(`${figure.id}.svg`, new XMLSerializer().serializeToString(figure.querySelector("svg")), "image/svg+xml");
}
