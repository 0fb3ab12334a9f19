// Drawing specimens part by part: a line through each curve and link, and a point for each loose landmark.

// The parts of a shape that has so many points on each.
function partsOf(sizes) {
  let stop = 0;
  return data.parts.map((part, i) => ({ ...part, start: stop, stop: (stop += sizes[i]) }));
}

const mean = unpack(data.mean)(0);
const parts = partsOf(data.parts.map((part) => part.size));
const hasCurves = parts.some((part) => part.ends !== "points");
const isOneCurve = hasCurves && parts.length === 1;
const marksOfPart = (shape, part) => shape.slice(part.start, part.stop);
const isJoined = hasCurves || data.links.length > 0;
// The end of a curve that lies on a landmark is the same point, and is not among these.
const distinctMarks = new Set(data.distinctMarks);
const looseMarks = parts
  .flatMap((part) => (part.ends === "points" ? marksOfPart(range(mean.length), part) : []))
  .filter((mark) => distinctMarks.has(mark));

// The parts of a specimen of the gallery as it was traced. A curve that it lacks is `estimated`.
function galleryParts(index) {
  const estimated = (i) => data.gallery.missing[index].includes(parts[i].start);
  return partsOf(data.gallery.sizes[index]).map((part, i) => ({ ...part, estimated: estimated(i) }));
}

// Only closed curves take the style's fill.
function curvesOf(parent, shape, stroke, width = 1, style = {}, own = parts) {
  const curves = own.filter((part) => part.ends !== "points");
  for (const closed of [true, false]) {
    for (const estimated of [false, true]) {
      const alike = curves.filter((part) => (part.ends === "closed") === closed && !!part.estimated === estimated);
      const d = alike.map((part) => pathOf(marksOfPart(shape, part)) + (closed ? "Z" : "")).join("");
      const look = { ...style, d, ...(estimated && { "stroke-dasharray": "4 3" }) };
      // Otherwise a curve within another would be a hole or not, by the way that it was traced.
      if (alike.length > 1) look["fill-rule"] = "evenodd";
      if (d) lines(parent, [], stroke, width, closed ? look : { ...look, fill: "none" });
    }
  }
}

function wireframe(parent, marks, stroke, width = 1, style = {}) {
  const links = data.links.map((ends) => ends.map((mark) => marks[mark]));
  if (links.length) lines(parent, links, stroke, width, { ...style, fill: "none", class: "links" });
}

// The curves, links and loose landmarks of a shape that has all the marks.
function outline(parent, marks, stroke, width = 1, style = {}) {
  curvesOf(parent, marks, stroke, width, style);
  wireframe(parent, marks, stroke, 0.7 * width, style);
  const points = looseMarks.map((mark) => marks[mark]);
  if (points.length) dots(parent, points, 1.6 * width * data.landmarkScale, stroke, { opacity: style.opacity ?? 1 });
}

// A stroke to each landmark of a shape from its place in another, where no curve or link shows that.
function moves(parent, origin, shape, stroke, width = 1) {
  const linked = new Set(data.links.flat());
  const strokes = looseMarks.filter((k) => !linked.has(k)).map((k) => [origin[k], shape[k]]);
  if (strokes.length && !hasCurves) lines(parent, strokes, stroke, width);
}

// A thin frame round a shape, if no line shows which points belong together.
function frame(parent, shape, margin = 4) {
  const { x, y, width, height } = bounds([shape]);
  const box = { x: x - width / 2 - margin, y: y - height / 2 - margin };
  const size = { width: width + 2 * margin, height: height + 2 * margin };
  if (!isJoined) add(parent, "rect", { ...box, ...size, rx: 3, fill: "none", stroke: colours.faint });
}

// Marks by their colours: loose landmarks as diamonds, and those that a shape is missing hollow.
function markDots(parent, shapes, missing, radius, style = {}) {
  const loose = new Set(looseMarks);
  const larger = radius * (isOneCurve ? 2.3 : 1.7);
  const edged = { stroke: colours.ink, "stroke-width": radius / 3, ...style };
  const kinds = [
    [data.distinctMarks.filter((k) => !loose.has(k)), radius, style, 0],
    [data.leadingMarks.filter((k) => distinctMarks.has(k)), larger, edged, 0],
    [[...loose], larger * data.landmarkScale, edged, 3],
  ];
  const gaps = missing.map((own) => new Set(own));
  for (const [kind, size, look, marker] of kinds) {
    colours.marks.forEach((colour, number) => {
      const own = kind.filter((k) => data.markColours[k] === number);
      const [seen, estimated] = [false, true].map((wanted) =>
        shapes.flatMap((shape, i) => own.filter((k) => gaps[i].has(k) === wanted).map((k) => shape[k])),
      );
      if (seen.length) dots(parent, seen, size, colour, look, marker);
      const hollow = { stroke: colour, "stroke-width": radius / 1.5, class: "estimated" };
      if (estimated.length) dots(parent, estimated, size, "white", hollow, marker);
    });
  }
}
