// What the pointer does on the image. A click places or chooses, and a drag moves what is under it.

const GRAB = 9; // pixels within which a point or a curve is under the pointer
const STROKE_STEP = 3; // pixels between the points of a stroke
// One click too few or too many would put all later landmarks in the wrong places.
const HASTY_SHAKE = 14; // pixels that the pointer may slip while it places one
const DOUBLE_CLICK = 400; // milliseconds within which a second click on the same spot is a slip too

let lastClick = { spot: [0, 0], time: -Infinity };
let brush = 50; // pixels along a curve, either way, that a drag bends
let isSpaceHeld = false;

const closest = (found) => found.toSorted((a, b) => a.distance - b.distance)[0];

// The nearest point or curve: its `specimen`, `part`, and the `vertex` or else the `foot` on it. Points come first.
function underPointer(spot) {
  if (!showing.marks) return null;
  const [point, image] = [photo.toImage(spot), chosenImage()];
  const [points, curves] = [[], []];
  image.ruler?.ends.forEach((end, vertex) => {
    points.push({ specimen: chosen.specimen, part: RULER, vertex, distance: apart(end, point) });
  });
  for (const specimen of range(image.specimens.length)) {
    for (const [part, own] of image.specimens[specimen].points) {
      if (!own || !kindOf(part)) continue;
      const vertex = nearest(own, point);
      const distance = apart(own[vertex], point);
      if (!isCurve(part)) {
        points.push({ specimen, part, vertex, distance });
        continue;
      }
      const foot = footOn(own, kindOf(part) === "closed", point);
      const isOnVertex = distance * photo.zoom <= GRAB;
      curves.push({ specimen, part, vertex: isOnVertex ? vertex : null, foot, distance: foot.distance });
    }
  }
  const best = (found) => closest(found.filter(({ distance }) => distance * photo.zoom <= GRAB));
  // The end of a chosen curve may lie on a landmark, and must still be within reach.
  const chosenCurve = best(curves.filter(({ specimen, part }) => specimen === chosen.specimen && part === chosen.part));
  const isEnd = (hit) => [0, chosenSpecimen().points.get(hit.part).length - 1].includes(hit.vertex);
  if (chosenCurve && kindOf(chosen.part) === "open" && isEnd(chosenCurve)) return chosenCurve;
  return best(points) ?? chosenCurve ?? best(curves) ?? null;
}

function chooseHit({ specimen, part }) {
  if (specimen !== chosen.specimen) chooseSpecimen(specimen);
  choosePart(part);
}

// A curve that passes a landmark goes exactly through it.
function snapped(spot) {
  const landmarks = work.parts.flatMap(({ name }) => (isCurve(name) ? [] : (chosenSpecimen().points.get(name) ?? [])));
  return landmarks.find((point) => apart(photo.toScreen(point), spot) <= GRAB) ?? photo.toImage(spot);
}

function isOnImage(point) {
  // A point may lie a little outside, as where the border cuts a specimen.
  return chosenImage().size.every((side, axis) => Math.abs(point[axis] - side / 2) <= 0.55 * side);
}

function click(spot, press) {
  const [point, hit] = [photo.toImage(spot), underPointer(spot)];
  const isRepeat = press.timeStamp - lastClick.time < DOUBLE_CLICK && apart(spot, lastClick.spot) < 2;
  lastClick = { spot, time: press.timeStamp };
  if (isRepeat || !isOnImage(point)) return;
  if (press.altKey) return hit && removeVertex(hit);
  if (chosen.part === RULER && isUnplaced(RULER)) {
    setRuler([...(chosenImage().ruler?.ends ?? []), point]);
    if (hasRuler(chosenImage())) choosePart(nextUnplaced());
  } else if (isOut(chosenSpecimen())) {
    if (hit) chooseHit(hit);
  } else if (isDrawing()) {
    const own = chosenSpecimen().points.get(chosen.part) ?? [];
    const isNear = (end) => apart(photo.toScreen(end), spot) <= GRAB;
    const closes = kindOf(chosen.part) === "closed" && own.length > 2 && isNear(own[0]);
    if (closes) actions.accept();
    else if (!own.length || apart(own.at(-1), snapped(spot)) > 0) extendCurve(snapped(spot));
  } else if (isUnplaced(chosen.part) || mayAddLandmark()) {
    placeLandmark(point);
  } else if (kindOf(chosen.part) === "landmark" && (!hit || isCurve(hit.part))) {
    placeLandmark(point);
  } else if (hit) {
    chooseHit(hit);
  } else {
    choosePart(nextUnplaced());
  }
}

function removeVertex(hit) {
  if (!isCurve(hit.part) || hit.vertex === null) return;
  chooseHit(hit);
  const points = chosenSpecimen().points.get(hit.part);
  if (points.length > FEWEST_POINTS[kindOf(hit.part)]) setPoints(hit.part, points.toSpliced(hit.vertex, 1));
}

// Each of these returns what a drag does: `move` with each spot, and perhaps `end`.
function panning(start) {
  const point = photo.toImage(start);
  return { move: (spot) => photo.hold(point, spot) };
}

function drawing(start, gesture) {
  let last = start;
  extendCurve(snapped(start), gesture);
  return {
    move(spot) {
      if (apart(spot, last) >= STROKE_STEP) extendCurve(photo.toImage((last = spot)), gesture);
    },
  };
}

function redrawing(start, hit) {
  chooseHit(hit);
  showing.stroke = [photo.toImage(start)];
  return {
    move(spot) {
      if (apart(spot, photo.toScreen(showing.stroke.at(-1))) >= STROKE_STEP) showing.stroke.push(photo.toImage(spot));
    },
    end() {
      const stroke = showing.stroke;
      showing.stroke = null;
      const points = redrawn(chosenSpecimen().points.get(hit.part), kindOf(hit.part) === "closed", stroke);
      if (points.length >= FEWEST_POINTS[kindOf(hit.part)]) setPoints(hit.part, points);
    },
  };
}

// A point goes with the pointer from where it was, and does not jump to it.
function moving(start, hit, gesture) {
  const before = chosen;
  chooseHit(hit);
  let points = hit.part === RULER ? chosenImage().ruler.ends : chosenSpecimen().points.get(hit.part);
  const vertex = hit.vertex ?? hit.foot.edge + 1;
  if (hit.vertex === null) points = points.toSpliced(vertex, 0, hit.foot.point);
  const grabbed = photo.toImage(start);
  return {
    move(spot) {
      const step = photo.toImage(spot).map((value, axis) => value - grabbed[axis]);
      const reach = isCurve(hit.part) ? brush / photo.zoom : 1e-9;
      const moved = pulled(points, kindOf(hit.part) === "closed", vertex, step, reach);
      if (hit.part === RULER) setRuler(moved, gesture);
      else setPoints(hit.part, moved, gesture);
    },
    // Mending a point does not break off the round of clicks, and a stray click then moves nothing.
    end() {
      if (!isCurve(hit.part)) choosePart(null);
      if (before.specimen === chosen.specimen && isUnplaced(before.part)) choosePart(before.part);
    },
  };
}

function dragFrom(start, press) {
  if (press.button !== 0 || isSpaceHeld) return panning(start);
  if (isDrawing() && !isOut(chosenSpecimen())) return drawing(start, press);
  const hit = underPointer(start);
  const curve = press.shiftKey && nearestCurve(start);
  if (curve) return redrawing(start, curve);
  return hit ? moving(start, hit, press) : panning(start);
}

function nearestCurve(spot) {
  const point = photo.toImage(spot);
  const feet = chosenImage().specimens.flatMap((one, specimen) =>
    [...one.points]
      .filter(([part, own]) => own && isCurve(part) && !isOut(one))
      .map(([part, own]) => ({ specimen, part, ...footOn(own, kindOf(part) === "closed", point) })),
  );
  return closest(feet);
}

function onPress(press) {
  // Nothing is placed on an image that cannot be seen.
  if (!pictureOf(chosen.image).full || !press.isPrimary) return;
  document.activeElement.blur();
  const start = pointerIn(photo.svg, press);
  const isPlacing = mayAddLandmark() || (isUnplaced(chosen.part) && !isDrawing());
  let drag = null;
  followPress(press, {
    drag(spot) {
      drag ??= dragFrom(start, press);
      drag.move(spot);
      showing.pointer = spot;
      drawPhoto();
    },
    click() {
      if (press.button === 0 && !isSpaceHeld) click(start, press);
    },
    end: () => perform(() => drag?.end?.()),
    shake: isPlacing && !underPointer(start) ? HASTY_SHAKE : SHAKE,
  });
}

function onHover(event) {
  if (event.buttons) return;
  showing.pointer = pointerIn(photo.svg, event);
  const grabs = !isDrawing() && !isUnplaced(chosen.part) && underPointer(showing.pointer);
  photo.svg.style.cursor = grabs ? "move" : "";
  drawLens();
}

function onWheel(event) {
  event.preventDefault();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 33 * event.deltaY;
  // A pinch on a touch pad comes as a wheel with Ctrl, in much smaller steps.
  const rate = event.ctrlKey ? 0.01 : 0.003;
  zoomAbout(pointerIn(photo.svg, event), Math.exp(Math.max(-0.7, Math.min(-rate * pixels, 0.7))));
  drawPhoto();
}
