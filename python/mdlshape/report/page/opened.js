// One specimen beside a typical one, with its misfit and the state of the controls.

const PANEL = { width: 560, height: 440 };
const controls = find("#correcting form").elements;
let saved = corrections;
let opened, curves, view;

const chosenCurve = () => curves[controls.part.selectedIndex];
const chosenMark = () => Math.max(0, Math.min(Math.round(+controls.mark.value), chosenCurve().part.size - 1));
const isMirroredHere = () => isFlipped(opened) !== data.gallery.flipped.includes(opened);
const turnOn = (part) => rowsOf(opened).find((row) => isTurnOf(row, part))?.at;
const isHeld = (part, k) =>
  data.pinnedMarks.includes(part.start + k) || (part.ends === "fixed" && k % (part.size - 1) === 0);

// The positions of a curve's marks under some rows, or null if they contradict each other.
function positionsOn(curve, rows = rowsOf(opened)) {
  const { part, fitted } = curve;
  const own = rows.filter((row) => isOn(row, part));
  const turned = turnedTo(curve, turnOn(part), isMirroredHere());
  const placed = new Map(range(part.size).flatMap((k) => (isHeld(part, k) ? [[k, turned[k]]] : [])));
  for (const row of own.filter(({ action }) => action === "place")) {
    const k = markOf(opened, part, row);
    placed.set(k, row.at ?? fitted[k]);
  }
  return pushed(curve, turned, placed);
}

const shownOn = (curve) => positionsOn(curve) ?? curve.fitted;

// Discs that grow and darken with the distance of each mark from where the model expects it.
function misfitDiscs(parent, marks, index, unit) {
  colours.misfits.forEach((colour, step) => {
    const own = marks.filter((_, k) => distinctMarks.has(k) && +data.gallery.misfits[index][k] === step + 1);
    if (own.length) dots(parent, own, unit * (step + 2), colour, { class: "misfit" });
  });
}

// While a mark is dragged the specimen keeps its pose, so that the curve stays under the pointer.
function drawOpened(keepPose) {
  const curve = chosenCurve();
  const [marks, traced] = [marksOf(opened), outlineOf(opened)];
  for (const own of curves) {
    shownOn(own).forEach((t, k) => t === own.fitted[k] || (marks[own.part.start + k] = own.stops[own.stopAt(t)]));
  }
  const like = typical(curve?.part, opened);
  const [likeMarks, likeTraced] = like === undefined ? [mean, mean] : [marksOf(like), outlineOf(like)];
  const [pose, likePose] = [poseOver(marks, isMirroredHere()), poseOver(likeMarks)];
  const box = bounds([pose([...traced, ...photoCorners(opened)]), likePose([...likeTraced, ...photoCorners(like)]), mean]);
  const height = Math.max(160, Math.min(PANEL.height, (PANEL.width * box.height) / box.width + 70));
  const [left, right] = [0.5, 1.5].map((x) => placer(box, x * PANEL.width, height / 2, PANEL.width - 50, height - 50));
  if (!keepPose) view = { left, right, height, place: (shape) => left(pose(shape)) };
  view.marks = view.place(marks);

  const svg = canvas("opened", 2 * PANEL.width, view.height + 24);
  const isAsFitted = !isMirroredHere() && rowsOf(opened).every((row) => !("at" in row));
  const placeLike = (shape) => view.right(likePose(shape));
  photo(svg, opened, view.place);
  photo(svg, like, placeLike);
  if (isAsFitted) misfitDiscs(svg, view.marks, opened, 3.2);
  outline(svg, view.left(mean), colours.faint, 1.5);
  moves(svg, view.left(mean), view.marks, colours.grey);
  for (const [i, place, line, own] of [[opened, view.place, traced, marks], [like, placeLike, likeTraced, likeMarks]]) {
    curvesOf(svg, place(line), onPhoto(i, colours.ink), 1.2, {}, i === undefined ? parts : galleryParts(i));
    wireframe(svg, place(own), onPhoto(i, colours.ink));
    markDots(svg, [place(own)], [data.gallery.missing[i] ?? []], 3);
    const ring = { stroke: colours.ink, "stroke-width": 1.5, class: "chosen" };
    if (curve && data.correctable) dots(svg, place([own[curve.part.start + chosenMark()]]), 12, "none", ring);
  }
  const state = [isFlipped(opened) && "mirrored", isLeftOut(opened) && "left out", !isAsFitted && "as corrected"];
  const titles = [
    [galleryName(opened, 40), ...state].filter(Boolean).join(", "),
    like === undefined ? "The mean" : `Typical: ${galleryName(like, 40)}`,
  ];
  titles.forEach((text, i) => label(svg, (i + 0.5) * PANEL.width, view.height + 14, text));
}

function showControls() {
  const curve = chosenCurve();
  for (const own of findAll("#correcting [data-ends]")) own.hidden = !own.dataset.ends.includes(curve?.part.ends);
  if (curve) {
    const turned = along(curve.part, (turnOn(curve.part) ?? curve.fitted[0]) - curve.fitted[0]);
    if (document.activeElement !== controls.turn) controls.turn.value = 360 * turned;
    controls.mark.max = curve.part.size - 1;
    controls.back.disabled = controls.on.disabled = isHeld(curve.part, chosenMark());
  }
  controls.presence.textContent = isLeftOut(opened) ? "Put back" : "Leave out";
  controls.unsaved.value = corrections === saved ? "" : "There are changes to save.";
  const item = (row) => {
    const undo = Object.assign(element("button", "Remove"), { type: "button", className: "link" });
    undo.onclick = () => remove(row);
    return element("li", element("strong", row.name), `: ${inWords(row)} `, undo);
  };
  find("#corrections").replaceChildren(...corrections.map(item));
}

function refresh(keepPose = false) {
  drawOpened(keepPose);
  showControls();
  if (!keepPose) find("#gallery").dispatchEvent(new Event("corrected"));
}

function openSpecimen(index) {
  opened = controls.specimen.selectedIndex = index;
  const traced = parts.filter((part) => part.ends !== "points" && !data.gallery.missing[index].includes(part.start));
  const chosen = controls.part.value;
  controls.part.replaceChildren(...traced.map(({ name }) => new Option(name, name, false, name === chosen)));
  curves = traced.map((part) => curveOf(index, part));
  controls.concerns.value = data.gallery.notes[index];
  refresh();
}

function goToSpecimen(index) {
  if (index < 0) return;
  openSpecimen(index);
  find("#correcting").scrollIntoView();
  controls.specimen.focus({ preventScroll: true });
}
