// Drawing the landmarks, curves and ruler over the image, under the lens, and on the example.

const INK = {
  own: "#00e0ff",
  proposed: "#ffb000",
  chosen: "#ff4fd8",
  other: "#e8e8e8",
  rejected: "#9a9a9a",
  ruler: "#8dff4f",
};
const SQUARE = 2; // among the markers of `dots`
const LENS_POWER = 4;
const VERTEX_ROOM = 9; // pixels between a curve's vertices, below which they are not drawn

const showing = { marks: true, names: true, pointer: null, stroke: null };
let exampleShown = {}; // the `image`, and its `bitmap` once that is there

// A dark edge makes a line show on any ground.
function edged(svg, shapes, colour, width, style = {}) {
  lines(svg, shapes, "black", width + 1.6, { opacity: 0.55, ...style });
  lines(svg, shapes, colour, width, style);
}

// A ring leaves the landmark itself to be seen.
function ring(svg, spot, radius, colour, style = {}) {
  dots(svg, [spot], radius, "none", { stroke: "black", "stroke-width": 3.2, opacity: 0.55 });
  dots(svg, [spot], radius, "none", { stroke: colour, "stroke-width": 1.6, ...style });
  dots(svg, [spot], 1, colour);
}

function drawSpecimen(viewer, specimen, { isChosen, names = false, radius = 5 }) {
  const colourOf = (name) => {
    if (isOut(specimen)) return INK.rejected;
    if (isChosen && name === chosen.part) return INK.chosen;
    if (!isChosen) return INK.other;
    return specimen.unchecked.has(name) ? INK.proposed : INK.own;
  };
  const placed = work.parts.filter(({ name }) => specimen.points.get(name));
  for (const { name, kind } of placed.filter((part) => part.kind !== "landmark")) {
    const spots = specimen.points.get(name).map(viewer.toScreen);
    const line = closedUp(spots, kind === "closed" && specimen.drawing !== name);
    const style = isOut(specimen) ? { "stroke-dasharray": "5 4" } : {};
    edged(viewer.svg, [line], colourOf(name), isChosen ? 1.6 : 0.8, style);
    const isApart = (spot, i) => [spots[i - 1], spots[i + 1]].every((next) => !next || apart(spot, next) > VERTEX_ROOM);
    if (isChosen && viewer !== example) {
      dots(viewer.svg, spots.filter(isApart), 2.5, colourOf(name), { stroke: "black" }, SQUARE);
    }
  }
  for (const { name } of placed.filter((part) => part.kind === "landmark")) {
    const [x, y] = viewer.toScreen(specimen.points.get(name)[0]);
    const isIt = isChosen && name === chosen.part;
    ring(viewer.svg, [x, y], isIt ? radius + 3 : radius, colourOf(name), { "data-landmark": name });
    // Numbered landmarks need only their numbers.
    if (names) add(viewer.svg, "text", { x: x + 8, y: y - 8, fill: colourOf(name) }, name.replace(/^landmarks?_/, ""));
  }
}

function drawImageMarks(viewer, names) {
  viewer.svg.replaceChildren();
  if (!showing.marks) return;
  const { specimens, ruler } = chosenImage();
  specimens.forEach((specimen, index) => {
    const isChosen = index === chosen.specimen;
    if (isChosen || viewer === photo) drawSpecimen(viewer, specimen, { isChosen, names: names && isChosen });
  });
  if (ruler) {
    const [ends, colour] = [ruler.ends.map(viewer.toScreen), chosen.part === RULER ? INK.chosen : INK.ruler];
    edged(viewer.svg, [ends], colour, 1);
    for (const end of ends) ring(viewer.svg, end, 5, colour);
    const [x, y] = between(ends[0], ends.at(-1), 0.5);
    const style = { x, y: y - 10, fill: colour, "text-anchor": "middle" };
    if (names) add(viewer.svg, "text", style, `${ruler.length} ${ruler.unit}`);
  }
  if (showing.stroke) edged(viewer.svg, [showing.stroke.map(viewer.toScreen)], INK.chosen, 1.4);
}

function drawPhoto() {
  photo.paintPicture(pictureOf(chosen.image), chosenImage().size);
  drawImageMarks(photo, showing.names);
  find("#zoom").value = `${Math.round(100 * photo.zoom * devicePixelRatio)}%`;
  drawLens();
}

// The lens follows the pointer, or else shows the chosen landmark. It has at least full resolution.
function drawLens() {
  const landmark = kindOf(chosen.part) === "landmark" && chosenSpecimen().points.get(chosen.part)?.[0];
  lens.centre = showing.pointer ? photo.toImage(showing.pointer) : landmark || photo.centre;
  lens.zoom = Math.max(1, LENS_POWER * photo.zoom);
  lens.paintPicture(pictureOf(chosen.image), chosenImage().size);
  drawImageMarks(lens, false);
  const [x, y] = lens.size.map((side) => side / 2);
  const arms = [[1, 0], [-1, 0], [0, 1], [0, -1]].map(([u, v]) => [4, 16].map((out) => [x + u * out, y + v * out]));
  edged(lens.svg, arms, "white", 1);
}

// The first specimen that the user finished shows where each landmark belongs, and keeps later ones from drifting.
function drawExample() {
  const serves = (specimen) => stateOfSpecimen(specimen) === "done" && allPoints(specimen).length > 1;
  const hasPart = (specimen) => serves(specimen) && (!kindOf(chosen.part) || specimen.points.get(chosen.part));
  const index = range(data.links.length).find((i) => work.images[i].specimens.some(hasPart));
  const specimen = work.images[index]?.specimens.find(hasPart);
  if (index !== exampleShown.image) {
    const shown = (exampleShown = { image: index });
    if (specimen) {
      (pictures.get(index)?.ready ?? decode(index, {})).then(({ overview }) => {
        shown.bitmap = overview;
        drawExample();
      });
    }
  }
  example.svg.replaceChildren();
  find("#example-name").textContent = specimen ? `As on ${specimen.name}` : "No example yet";
  if (specimen) example.frame(allPoints(specimen), 1.2);
  example.paint(exampleShown.bitmap, work.images[index]?.size);
  if (specimen) drawSpecimen(example, specimen, { isChosen: true, radius: 1.5 });
}
