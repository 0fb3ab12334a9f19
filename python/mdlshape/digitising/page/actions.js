// What the keys and the buttons do.

let isNumbering = false; // whether a click adds a landmark, as on the first specimen of a page that names none

const mayAddLandmark = () => chosen.part === null && (isNumbering || !work.parts.length);

function choosePart(part) {
  finishCurve();
  changes.endGesture();
  chosen = { ...chosen, part };
}

function chooseSpecimen(specimen) {
  finishCurve();
  isNumbering = false;
  chosen = { ...chosen, specimen, part: null };
  // A proposal is looked at before anything is added to it.
  const { drawing, unchecked } = chosenSpecimen();
  chosen = { ...chosen, part: drawing ?? (unchecked.size ? null : nextUnplaced()) };
}

function chooseImage(image) {
  finishCurve();
  const unsettled = work.images[image].specimens.findIndex((specimen) => !isSettled(stateOfSpecimen(specimen)));
  // Where all that there is was passed over, a new specimen is waited for.
  const first = work.images[image].specimens.findIndex((specimen) => !specimen.passed_over);
  const specimen = [unsettled, first, work.images[image].specimens.length].find((index) => index >= 0);
  chosen = { image, specimen, part: null };
  chooseSpecimen(chosen.specimen);
  openImage();
}

function openImage() {
  const index = chosen.image;
  showSpecimen();
  imageButtons.get(index).scrollIntoView({ block: "nearest" });
  document.body.dataset.shown = "";
  pictureOf(index).ready.then(() => {
    if (chosen.image !== index) return;
    refresh();
    document.body.dataset.shown = chosenImage().name;
    const next = nextUnsettledImage() ?? order[order.indexOf(index) + 1];
    if (next !== undefined) pictureOf(next);
  });
}

function nextUnsettledImage() {
  const place = order.indexOf(chosen.image);
  const others = [...order.slice(place + 1), ...order.slice(0, place)];
  return others.find((index) => !isSettled(stateOfImage(work.images[index])));
}

function goToNextUnsettled() {
  const isNext = (specimen, index) => index > chosen.specimen && !isSettled(stateOfSpecimen(specimen));
  const specimen = chosenImage().specimens.findIndex(isNext);
  if (specimen >= 0) {
    chooseSpecimen(specimen);
    showSpecimen();
  } else if (nextUnsettledImage() === undefined) {
    chooseSpecimen(chosen.specimen);
  } else {
    chooseImage(nextUnsettledImage());
  }
}

function stepImage(by) {
  const index = order[order.indexOf(chosen.image) + by];
  if (index !== undefined) chooseImage(index);
}

function stepPart(by) {
  const names = work.parts.map(({ name }) => name);
  const place = names.indexOf(chosen.part);
  if (names.length) choosePart(names.at(place < 0 ? Math.min(by, 0) : (place + by) % names.length));
  showing.pointer = null; // so that the lens shows it
}

// Ends the curve that is being drawn. One with too few points is given up.
function finishCurve() {
  const name = chosenSpecimen().drawing;
  if (!name || chosen.part !== name) return;
  changeSpecimen((specimen) => {
    delete specimen.drawing;
    if (specimen.points.get(name).length < FEWEST_POINTS[kindOf(name)]) specimen.points.delete(name);
  });
}

function setPoints(name, points, gesture) {
  changeSpecimen((specimen) => specimen.points.set(name, points), gesture);
}

function placeLandmark(point) {
  const gesture = Symbol();
  if (mayAddLandmark()) {
    isNumbering = true;
    chosen = { ...chosen, part: addPart("", "landmark", gesture) };
  }
  setPoints(chosen.part, [point], gesture);
  choosePart(isNumbering ? null : nextUnplaced(chosen.part));
}

function extendCurve(point, gesture) {
  changeSpecimen((specimen) => {
    specimen.points.set(chosen.part, [...(specimen.points.get(chosen.part) ?? []), point]);
    specimen.drawing = chosen.part;
  }, gesture);
}

function setRuler(ends, gesture) {
  const { length, unit } = chosenImage().ruler ?? usualRuler;
  if (ends.length < 2 || apart(...ends) >= 1) changeImage((image) => (image.ruler = { ends, length, unit }), gesture);
}

function setRulerLength(wanted) {
  usualRuler = wanted;
  if (chosenImage().ruler) changeImage((image) => (image.ruler = { ...image.ruler, ...wanted }));
}

function nudge(across, down) {
  const point = kindOf(chosen.part) === "landmark" && chosenSpecimen().points.get(chosen.part)?.[0];
  if (!point) return;
  const step = Math.min(1, 1 / photo.zoom);
  setPoints(chosen.part, [[point[0] + across * step, point[1] + down * step]], "nudge");
  showing.pointer = null;
}

function checkedName(name, kind, others) {
  if (others.includes(name)) alert(`The name ${name} is taken.`);
  else if (name === "landmarks" && ["closed", "open"].includes(kind)) alert("A curve cannot be called landmarks.");
  else return name;
}

// Returns the part's name, which is made up if none is given.
function addPart(wanted, kind, gesture) {
  const names = work.parts.map(({ name }) => name);
  const stem = kind === "landmark" ? "landmark" : "curve";
  const madeUp = range(names.length + 1).map((i) => `${stem}_${i + 1}`).find((name) => !names.includes(name));
  const name = checkedName(wanted || madeUp, kind, names);
  if (name) changeWork(({ parts }) => parts.push({ name, kind }), gesture);
  return name;
}

function renamePart(old) {
  finishCurve();
  const answer = prompt(`Rename ${old} on all specimens. With no name, it is removed from all.`, old)?.trim();
  if (answer === undefined || answer === old) return;
  if (answer && !checkedName(answer, kindOf(old), work.parts.map(({ name }) => name))) return;
  const newName = (name) => (name === old ? answer : name);
  const renamed = (map) => new Map([...map].map(([name, value]) => [newName(name), value]).filter(([name]) => name));
  const inSpecimen = (one) => ({ ...one, points: renamed(one.points), unchecked: renamed(one.unchecked) });
  changeWork((copy) => {
    copy.parts = copy.parts.map((part) => ({ ...part, name: newName(part.name) })).filter(({ name }) => name);
    copy.images = copy.images.map((image) =>
      image.specimens.some(({ points }) => points.has(old))
        ? { ...image, specimens: image.specimens.map(inSpecimen) }
        : image,
    );
  });
  choosePart(answer || null);
}

function renameSpecimen() {
  const { name: old, unchecked } = chosenSpecimen();
  const answer = chosen.specimen < chosenImage().specimens.length && prompt("The specimen's name", old)?.trim();
  const names = work.images.flatMap(({ specimens }) => specimens.map(({ name }) => name));
  if (!answer || answer === old || !checkedName(answer, null, names)) return;
  changeSpecimen((specimen) => Object.assign(specimen, { name: answer, unchecked }));
}

function goBackTo(state) {
  const before = chosen.image;
  ({ work, chosen } = state);
  if (chosen.image !== before) openImage();
}

const actions = {
  previous: () => stepImage(-1),
  next: () => stepImage(1),
  undo: () => goBackTo(changes.undo({ work, chosen })),
  redo: () => goBackTo(changes.redo({ work, chosen })),
  whole: showWhole,
  fit: showSpecimen,
  actual: () => zoomAbout(showing.pointer ?? photo.toScreen(photo.centre), 1 / devicePixelRatio / photo.zoom),
  help: () => find("#help").showModal(),
  accept() {
    const { drawing, unchecked } = chosenSpecimen();
    if (drawing) {
      chosen = { ...chosen, part: drawing };
      finishCurve();
      choosePart(nextUnplaced(drawing));
      return;
    }
    if (unchecked.size && !isOut(chosenSpecimen())) changeSpecimen(() => {});
    // A proposal that lacks something, such as landmarks or a ruler, asks for that once.
    if (unchecked.size && nextUnplaced() !== null) choosePart(nextUnplaced());
    else goToNextUnsettled();
  },
  acceptAll() {
    finishCurve();
    const accepted = (specimen) => (isOut(specimen) ? specimen : { ...specimen, unchecked: new Map() });
    changeImage((image) => (image.specimens = image.specimens.map(accepted)));
    goToNextUnsettled();
  },
  reject() {
    finishCurve();
    const [rejected, { unchecked }] = [!isOut(chosenSpecimen()), chosenSpecimen()];
    changeSpecimen((specimen) => Object.assign(specimen, { rejected, passed_over: "", unchecked }));
    chooseSpecimen(Math.min(chosen.specimen, chosenImage().specimens.length));
  },
  another() {
    finishCurve();
    chooseSpecimen(chosenImage().specimens.length);
    if (chosenImage().specimens.length > 1) showWhole();
  },
  missing() {
    const name = chosen.part;
    if (!kindOf(name)) return;
    changeSpecimen((specimen) => {
      specimen.points.set(name, null);
      delete specimen.drawing;
    });
    choosePart(nextUnplaced(name));
  },
  clear() {
    const name = chosen.part;
    if (name === RULER && chosenImage().ruler) changeImage((image) => (image.ruler = null));
    if (!chosenSpecimen().points.has(name)) return;
    const count = chosenImage().specimens.length;
    changeSpecimen((specimen) => {
      const rest = specimen.drawing === name ? specimen.points.get(name).slice(0, -1) : [];
      if (rest.length) return specimen.points.set(name, rest);
      specimen.points.delete(name);
      delete specimen.drawing;
    });
    // With its last point the specimen has gone, and the next point begins a new one.
    if (chosenImage().specimens.length < count) chosen = { ...chosen, specimen: count - 1 };
  },
  smooth() {
    finishCurve();
    const points = isCurve(chosen.part) && chosenSpecimen().points.get(chosen.part);
    if (points) setPoints(chosen.part, smoothed(points, kindOf(chosen.part) === "closed"));
  },
  ruler: () => choosePart(RULER),
  share() {
    const { ruler, size } = chosenImage();
    // An image of another size has been scaled or taken otherwise.
    const takesIt = (image) => !hasScale(image) && String(image.size) === String(size);
    changeWork((copy) => (copy.images = copy.images.map((image) => (takesIt(image) ? { ...image, ruler } : image))));
  },
  save() {
    finishCurve();
    download(data.file, savedFile(), "application/json");
    downloaded = work;
    changes.endGesture();
  },
};
