// Points, and the elements that show them, for the report and the page for digitising.
// A shape is an array of [x, y] with y down. Users' text only ever becomes textContent.

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const range = (count) => Array.from({ length: count }, (_, i) => i);
const apart = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
const least = (values) => values.indexOf(extent(values)[0]);
const nearest = (points, to) => least(points.map((point) => apart(point, to)));
const sum = (values) => values.reduce((a, b) => a + b, 0);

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

function pointerIn(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y];
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(element("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
