// Changing a curve, which is straight between its points. Each function returns a new array.

const SHARPEST_SMOOTH_TURN = 1.2; // radians. A ring of six clicks turns by 1.05 at each, and is no hexagon
const MOST_SMOOTHED_POINTS = 2000;

const between = ([x, y], [u, v], share) => [x + share * (u - x), y + share * (v - y)];
const closedUp = (points, closed) => (closed ? [...points, points[0]] : points);

// The nearest `point` of a curve, its `distance`, and the `edge` that it lies on, which begins at that vertex.
function footOn(points, closed, to) {
  let foot = { point: points[0], distance: apart(points[0], to), edge: 0 };
  const line = closedUp(points, closed);
  for (let edge = 0; edge + 1 < line.length; edge++) {
    const [[x, y], [u, v]] = [line[edge], line[edge + 1]];
    const share = ((to[0] - x) * (u - x) + (to[1] - y) * (v - y)) / ((u - x) ** 2 + (v - y) ** 2 || 1);
    const point = between(line[edge], line[edge + 1], Math.max(0, Math.min(share, 1)));
    if (apart(point, to) < foot.distance) foot = { point, distance: apart(point, to), edge };
  }
  return foot;
}

// Moves one vertex by `step`, and those within `reach` of it along the curve by less and less.
function pulled(points, closed, vertex, step, reach) {
  const along = [0];
  for (const [i, point] of closedUp(points, closed).slice(1).entries()) along.push(along[i] + apart(point, points[i]));
  return points.map(([x, y], i) => {
    const direct = Math.abs(along[i] - along[vertex]);
    const distance = closed ? Math.min(direct, along.at(-1) - direct) : direct;
    // The ends of an open curve are often landmarks, and stay unless they are the vertex.
    const isEnd = !closed && i !== vertex && (i === 0 || i === points.length - 1);
    const share = distance < reach && !isEnd ? (1 + Math.cos((Math.PI * distance) / reach)) / 2 : 0;
    return [x + share * step[0], y + share * step[1]];
  });
}

// Puts a stroke in place of the stretch between its ends. A ring keeps whichever side leaves it the larger.
function redrawn(points, closed, stroke) {
  let [first, last] = [stroke[0], stroke.at(-1)].map((end) => footOn(points, closed, end));
  const startsLater = apart(first.point, points[first.edge]) > apart(last.point, points[first.edge]);
  if (first.edge > last.edge || (first.edge === last.edge && startsLater)) {
    [first, last, stroke] = [last, first, stroke.toReversed()];
  }
  const [before, after] = [points.slice(0, first.edge + 1), points.slice(last.edge + 1)];
  if (!closed) {
    // A stroke that begins or ends beyond an end of the curve moves that end.
    const head = apart(first.point, points[0]) === 0 ? [] : before;
    const tail = apart(last.point, points.at(-1)) < 1e-9 ? [] : after;
    return [...head, ...stroke, ...tail];
  }
  const outer = [...before, ...stroke, ...after];
  const inner = [...points.slice(first.edge + 1, last.edge + 1), ...stroke.toReversed()];
  return areaOf(outer) >= areaOf(inner) ? outer : inner;
}

function areaOf(ring) {
  const line = closedUp(ring, true);
  return Math.abs(sum(ring.map(([x, y], i) => x * line[i + 1][1] - y * line[i + 1][0]))) / 2;
}

// Adds three points to each edge, on a smooth curve through the vertices that keeps their sharp corners.
function smoothed(points, closed) {
  if (4 * points.length > MOST_SMOOTHED_POINTS) return points;
  const line = closedUp(points, closed);
  const at = (i) => (closed ? points[(i + points.length) % points.length] : points[i]);
  const heading = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);
  // How far the curve turns from an edge at one of its ends: its share, by length, of the turn at that vertex.
  function lean(vertex, edgeLength) {
    const [before, here, after] = [at(vertex - 1), at(vertex), at(vertex + 1)];
    if (!before || !after) return null;
    const raw = heading(here, after) - heading(before, here);
    const turn = Math.atan2(Math.sin(raw), Math.cos(raw));
    if (Math.abs(turn) > SHARPEST_SMOOTH_TURN) return null;
    return (turn * edgeLength) / (apart(before, here) + apart(here, after) || 1);
  }
  const dense = line.slice(1).flatMap((to, edge) => {
    const from = line[edge];
    const [length, direction] = [apart(from, to), heading(from, to)];
    const [atFrom, atTo] = [lean(edge, length), lean(edge + 1, length)];
    const handle = ([x, y], angle, reach) => [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    // At a corner or an end, the edge is an arc of a circle.
    const handles = [
      handle(from, direction - (atFrom ?? atTo ?? 0), length / 3),
      handle(to, direction + (atTo ?? atFrom ?? 0), -length / 3),
    ];
    return [from, ...[0.25, 0.5, 0.75].map((share) => onBezier([from, ...handles, to], share))];
  });
  return closed ? dense : [...dense, points.at(-1)];
}

function onBezier(controls, share) {
  if (controls.length === 1) return controls[0];
  return onBezier(controls.slice(1).map((next, i) => between(controls[i], next, share)), share);
}
