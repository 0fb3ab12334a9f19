// Where corrections put the marks of a specimen of the gallery, roughly: the next fit does it properly.
// A position is a fraction of the way along a curve, in the direction in which its fitted marks run.

const along = (part, step) => (part.ends === "closed" ? step - Math.round(step) : step);
const joined = (points, part) => (part.ends === "closed" ? [...points, points[0]] : points);

function fractions(points) {
  let length = 0;
  return points.map((point, i) => (length += apart(point, points[i - 1] ?? point))).map((own) => own / length);
}

// A curve as `stops` that lie on the true curve, with their `positions` and those of the `fitted` marks.
function curveOf(index, part) {
  const number = parts.indexOf(part);
  let stops = joined(marksOfPart(outlineOf(index), galleryParts(index)[number]), part);
  // Where vertices were skipped, the lines between the others leave the curve.
  if (!data.gallery.thinned[index].includes(number)) {
    const [vertices, at] = [stops, fractions(stops)];
    stops = vertices.flatMap((from, i) => {
      const [to, count] = vertices[i + 1] ? [vertices[i + 1], Math.ceil(1000 * (at[i + 1] - at[i]))] : [from, 1];
      return range(count).map((j) => from.map((value, axis) => value + ((to[axis] - value) * j) / count));
    });
  }
  let positions = fractions(stops);
  let fitted = marksOfPart(marksOf(index), part).map((mark) => positions[nearest(stops, mark)]);
  for (let k = 1; k < part.size; k++) fitted[k] = fitted[k - 1] + along(part, fitted[k] - fitted[k - 1]);
  if (fitted.at(-1) < fitted[0]) {
    [stops, positions, fitted] = [stops.toReversed(), positions.map((t) => 1 - t).reverse(), fitted.map((t) => 1 - t)];
  }
  function stopAt(position) {
    const within = part.ends === "closed" ? position - Math.floor(position) : Math.min(position, 1);
    const next = positions.findIndex((own) => own >= within);
    return next - (within - positions[next - 1] < positions[next] - within);
  }
  return { part, stops, positions, fitted, stopAt };
}

// The marks' positions once the first is at `start`. They are spaced as on the mean, unless nothing has changed.
function turnedTo({ part, fitted }, start, mirrored) {
  const spacing = fractions(joined(marksOfPart(mean, part), part)).slice(0, part.size);
  if (part.ends !== "closed") {
    return start > 0.5 ? spacing.map((t) => fitted.at(-1) - t * (fitted.at(-1) - fitted[0])) : fitted;
  }
  start ??= fitted[0];
  const stays = !mirrored && Math.abs(along(part, start - fitted[0])) < 0.002;
  return stays ? fitted : spacing.map((t) => start + (mirrored ? -t : t));
}

// The positions once each mark in the map `placed` has gone to its own and pushed its neighbours along.
// Returns null if those marks would pass each other.
function pushed({ part }, before, placed) {
  const way = Math.sign(before.at(-1) - before[0]);
  const shifts = [...placed].map(([k, to]) => [before[k], along(part, to - before[k])]);
  const isFar = (t) => shifts.every(([from, by]) => Math.abs(along(part, t - from)) > 2 * Math.abs(by));
  const knots = [...shifts, ...before.filter(isFar).map((t) => [t, 0])].sort(([a], [b]) => way * (a - b));
  const [first, last] = [knots[0], knots.at(-1)];
  const closed = part.ends === "closed";
  // The ends of an open curve are set a little outside it, so that a mark may lie on them.
  knots.unshift(closed ? [last[0] - way, last[1]] : [0.5 - 0.501 * way, 0]);
  knots.push(closed ? [first[0] + way, first[1]] : [0.5 + 0.501 * way, 0]);
  const passes = (knot, last) => knot[1] !== last[1] && way * (sum(knot) - sum(last)) <= 0;
  if (knots.slice(1).some((knot, i) => passes(knot, knots[i]))) return null;
  return before.map((t) => {
    const next = knots.findIndex(([from]) => way * (from - t) > 0);
    const [[from, by], [to, then]] = knots.slice(next - 1, next + 1);
    return t + by + ((then - by) * (t - from)) / (to - from);
  });
}

// Returns a function that moves shapes as these marks must move to lie over the mean.
function poseOver(marks, mirrored) {
  const centre = [0, 1].map((axis) => sum(marks.map((mark) => mark[axis])) / marks.length);
  const centred = (shape) => shape.map(([x, y]) => [(mirrored ? -1 : 1) * (x - centre[0]), y - centre[1]]);
  const own = centred(marks);
  const dot = sum(own.map(([x, y], k) => x * mean[k][0] + y * mean[k][1]));
  const cross = sum(own.map(([x, y], k) => x * mean[k][1] - y * mean[k][0]));
  const [angle, size] = [Math.atan2(cross, dot), Math.sqrt(sum(own.map(([x, y]) => x * x + y * y)))];
  const [cos, sin] = [Math.cos(angle) / size, Math.sin(angle) / size];
  return (shape) => centred(shape).map(([x, y]) => [cos * x - sin * y, sin * x + cos * y]);
}

// For each curve, the start at which the specimen's mirror image lies nearest to the mean.
function mirroredStarts(index, curves) {
  let marks = marksOf(index);
  const misfit = (shape) => sum(poseOver(shape, true)(shape).map((mark, k) => apart(mark, mean[k]) ** 2));
  function bestStart(curve) {
    const starts = curve.part.ends === "closed" ? range(64).map((i) => i / 64) : [0, 1];
    const shapes = starts.map((start) => {
      const own = turnedTo(curve, start, true).map((t) => curve.stops[curve.stopAt(t)]);
      return marks.toSpliced(curve.part.start, own.length, ...own);
    });
    const best = least(shapes.map(misfit));
    marks = shapes[best];
    return starts[best];
  }
  curves.forEach(bestStart); // so that each curve is then judged with the others in place
  return curves.map(bestStart);
}
