// What the controls and the pointer do to the specimen that is open.

const changes = new UndoHistory(); // of the specimen that was open, and the corrections as they were

// Replaces some rows of the open specimen.
function change(goes, rows, gesture) {
  changes.remember({ opened, corrections }, gesture);
  const name = galleryNames[opened];
  corrections = corrections.filter((row) => row.name !== name || !goes(row));
  // Where the fit chooses sides, a point means what the user saw only on the side that was shown.
  const hasSide = [...rowsOf(opened), ...rows].some((row) => SIDES.includes(row.action));
  const needsSide = data.reflect && !hasSide && rows.some((row) => "at" in row);
  const side = needsSide ? [{ action: SIDES[+isFlipped(opened)] }] : [];
  corrections.push(...[...side, ...rows].map((row) => (row.name ? row : { name, ...row })));
}

function remove(row) {
  changes.remember({ opened, corrections });
  // Points were chosen for one side, and go with it.
  const goesWith = (other) => SIDES.includes(row.action) && other.name === row.name && !PRESENCE.includes(other.action);
  corrections = corrections.filter((other) => other !== row && !goesWith(other));
  refresh();
  controls.undo.focus({ preventScroll: true });
}

function pointRow(action, curve, mark, stop) {
  const [x, y] = asGiven(opened, curve.stops[stop]);
  return { action, part: parts.length > 1 ? curve.part.name : null, mark, x, y, at: curve.positions[stop] };
}

function turn(start, gesture) {
  const curve = chosenCurve();
  change((row) => isOn(row, curve.part), [pointRow("turn", curve, 0, curve.stopAt(start))], gesture);
}

function placeMark(stop, gesture) {
  const [curve, k] = [chosenCurve(), chosenMark()];
  const row = pointRow("place", curve, k, stop);
  const goes = (old) => old.action === "place" && isOn(old, curve.part) && markOf(opened, curve.part, old) === k;
  const isFree = !isHeld(curve.part, k) && positionsOn(curve, [...rowsOf(opened).filter((old) => !goes(old)), row]);
  // A mark that is moved far along an open curve might otherwise turn it round.
  const isDirected = curve.part.ends === "closed" || rowsOf(opened).some((old) => isTurnOf(old, curve.part));
  if (isFree) change(goes, isDirected ? [row] : [pointRow("turn", curve, 0, 0), row], gesture);
}

function nudge(way) {
  const curve = chosenCurve();
  const [positions, last] = [shownOn(curve), curve.stops.length - 1];
  const step = way * Math.sign(positions.at(-1) - positions[0]) * Math.ceil(last / 250);
  const stop = curve.stopAt(positions[chosenMark()]) + step;
  const within = curve.part.ends === "closed" ? (stop + last) % last : Math.max(0, Math.min(stop, last));
  placeMark(within, `${opened} ${curve.part.start + chosenMark()}`);
}

function mirror() {
  const isOfShape = (row) => !PRESENCE.includes(row.action);
  if (isMirroredHere()) return change(isOfShape, rowsOf(opened, data.corrections).filter(isOfShape));
  const starts = mirroredStarts(opened, curves);
  const turns = curves.map((curve, i) => pointRow("turn", curve, 0, curve.stopAt(starts[i])));
  change(isOfShape, [{ action: SIDES[+!isFlipped(opened)] }, ...turns]);
}

function dragMark(press) {
  const svg = press.currentTarget;
  const marks = curves.flatMap(({ part }, curve) => marksOfPart(view.marks, part).map((at, k) => ({ curve, k, at })));
  const mark = marks[nearest(marks.map(({ at }) => at), pointerIn(svg, press))];
  if (press.button || apart(mark.at, pointerIn(svg, press)) > 16) return;
  [controls.part.selectedIndex, controls.mark.value] = [mark.curve, mark.k];
  const stops = view.place(chosenCurve().stops);
  function drag(to) {
    placeMark(nearest(stops, to), press);
    refresh(true);
  }
  followPress(press, { drag, end: refresh });
  refresh(true);
}

function showCorrecting() {
  const step = (by) => openSpecimen((opened + by + galleryNames.length) % galleryNames.length);
  const actions = {
    before: () => step(-1),
    after: () => step(1),
    half: () => turn(shownOn(chosenCurve())[0] + 0.5),
    reverse: () => turn(turnOn(chosenCurve().part) > 0.5 ? 0 : 1),
    back: () => nudge(-1),
    on: () => nudge(1),
    mirror,
    presence: () => change((row) => PRESENCE.includes(row.action), [{ action: PRESENCE[+isLeftOut(opened)] }]),
    undo() {
      const last = changes.undo({ opened, corrections });
      corrections = last.corrections;
      openSpecimen(last.opened);
    },
    save() {
      download("corrections.csv", correctionsFile(), "text/csv");
      saved = corrections;
      changes.endGesture();
    },
  };
  const thenRefresh = (act) => () => (act(), refresh());
  for (const [name, act] of Object.entries(actions)) controls[name].onclick = thenRefresh(act);
  controls.turn.oninput = thenRefresh(() =>
    turn(chosenCurve().fitted[0] + controls.turn.value / 360, `${opened} turn ${controls.part.value}`),
  );
  controls.part.onchange = controls.mark.oninput = () => refresh();
  controls.specimen.append(...galleryNames.map((name) => new Option(name)));
  controls.specimen.onchange = () => openSpecimen(controls.specimen.selectedIndex);
  find("#correcting form").onsubmit = (event) => event.preventDefault();
  if (hasCurves && data.correctable) find("#opened svg").onpointerdown = (press) => curves.length && dragMark(press);
  warnBeforeLeaving(() => corrections !== saved);
  for (const link of findAll(".specimen")) link.onclick = () => goToSpecimen(galleryNames.indexOf(link.textContent));
  openSpecimen(0);
}
