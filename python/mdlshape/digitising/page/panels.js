// The lists of images, specimens and parts, and the line that says what to do next.

const rulerFields = find("#ruler").elements;
let usualRuler = data.ruler ?? { length: 10, unit: "mm" }; // for the next that is clicked
const imageButtons = new Map(
  order.map((index) => [index, element("button", element("span", initial.images[index].name))]),
);

const strong = (text) => element("strong", text);
const actionButton = (action) => find(`[data-action=${action}]`);

function choiceButton(state, isChosen, choose, ...children) {
  const button = element("button", ...children);
  Object.assign(button, { type: "button", className: isChosen ? "chosen" : "" });
  button.dataset.state = state;
  // The lists are drawn afresh after the first click, so no element hears of a double one.
  button.onclick = (event) => perform(() => choose(event.detail === 2));
  return button;
}

function showImages() {
  const states = order.map((index) => stateOfImage(work.images[index]));
  order.forEach((index, place) => {
    const button = imageButtons.get(index);
    if (button.dataset.state !== states[place]) button.dataset.state = states[place];
    button.classList.toggle("chosen", index === chosen.image);
  });
  find("#progress").textContent = `${states.filter(isSettled).length} of ${order.length} done`;
}

function showSpecimens() {
  const { specimens } = chosenImage();
  const shown = chosen.specimen < specimens.length ? specimens : [...specimens, chosenSpecimen()];
  function buttons(specimen, index) {
    const isChosen = index === chosen.specimen;
    if (specimen.passed_over && !isChosen) return [];
    const choose = (isDouble) => (isDouble ? renameSpecimen() : chooseSpecimen(index));
    return [choiceButton(stateOfSpecimen(specimen), isChosen, choose, ` ${specimen.name}`)];
  }
  find("#specimens").replaceChildren(...shown.flatMap(buttons));
  find("#specimens .chosen").scrollIntoView({ block: "nearest" });
}

function showParts() {
  const specimen = chosenSpecimen();
  function item({ name, kind }) {
    let state = "blank";
    if (specimen.points.get(name) === null) state = "missing";
    else if (specimen.unchecked.has(name)) state = "proposed";
    else if (specimen.points.has(name)) state = specimen.drawing === name ? "begun" : "done";
    let remark = kind === "landmark" ? "" : `${kind} curve`;
    if (state === "missing") remark = "missing";
    const choose = (isDouble) => (isDouble ? renamePart(name) : choosePart(name));
    const words = [element("span", name), element("small", remark)];
    return element("li", choiceButton(state, name === chosen.part, choose, ...words));
  }
  find("#parts").replaceChildren(...work.parts.map(item));
  find("#parts .chosen")?.scrollIntoView({ block: "nearest" });
}

function showRuler() {
  const image = chosenImage();
  const { ruler, scale } = image;
  if (!find("#ruler").contains(document.activeElement)) fillRuler(ruler ?? usualRuler);
  const inWords = (side, unit) => `A pixel is ${+side.toPrecision(4)} ${unit ?? "units"}.`;
  if (hasRuler(image)) rulerFields.scale.value = inWords(ruler.length / apart(...ruler.ends), ruler.unit);
  else rulerFields.scale.value = hasScale(image) ? inWords(scale.x, scale.unit) : "This image has no scale.";
  actionButton("ruler").classList.toggle("chosen", chosen.part === RULER);
}

function fillRuler({ length, unit }) {
  if (![...rulerFields.unit.options].some((option) => option.value === unit)) rulerFields.unit.append(new Option(unit));
  [rulerFields.distance.value, rulerFields.unit.value] = [length, unit];
}

function promptWords() {
  const [image, specimen, part] = [chosenImage(), chosenSpecimen(), chosen.part];
  if (part === RULER && isUnplaced(RULER)) {
    const length = `${rulerFields.distance.value} ${rulerFields.unit.value}`;
    return [`Click the ${image.ruler ? "other" : "first"} end of `, strong(length), " on the ruler."];
  }
  if (part === RULER) return ["Drag an end of the ruler, or press Delete to clear it."];
  if (specimen.passed_over) return [`This was passed over as: ${specimen.passed_over}. X makes it a specimen.`];
  if (specimen.rejected) return [strong(specimen.name), " is rejected. X takes it back, and N begins another."];
  if (isDrawing()) return ["Draw ", strong(part), ": click or drag along it, then press Enter."];
  if (part !== null && isUnplaced(part)) return ["Click ", strong(part), ", or press M if it is missing."];
  if (isCurve(part) && specimen.points.get(part)) {
    return ["Drag ", strong(part), " to bend it, or hold Shift to draw a stretch afresh."];
  }
  if (part !== null && !isCurve(part)) return ["Click where ", strong(part), " belongs, or press Escape."];
  if (mayAddLandmark()) return ["Click each landmark, and then press Enter. Or add names and curves on the right."];
  if (specimen.unchecked.size) return ["Drag what is wrong. Enter accepts, and X rejects."];
  if (order.every((index) => isSettled(stateOfImage(work.images[index])))) {
    return [strong("All are done."), work === downloaded ? ` They are in ${data.file}.` : " Save with Ctrl+S."];
  }
  return ["Press Enter for the next."];
}

function showPrompt() {
  const [image, specimen] = [chosenImage(), chosenSpecimen()];
  const isImageDoubtful = stateOfImage(image) === "doubtful" && Boolean(image.doubt);
  const isDoubtful = isImageDoubtful || stateOfSpecimen(specimen) === "doubtful";
  const doubt = isDoubtful ? [` (Note: ${specimen.doubt || image.doubt}.)`] : [];
  find("#prompt").replaceChildren(...promptWords(), ...doubt);
  find("#prompt").title = find("#prompt").textContent;
  find("#prompt").classList.toggle("doubtful", isDoubtful);
}

function showTrouble() {
  const storage = isStorageBroken && "This browser does not keep your work. Save before you close the tab.";
  const text = [pictureOf(chosen.image).fault, storage].filter(Boolean).join(" ");
  Object.assign(find("#trouble"), { textContent: text, hidden: !text });
}

function showButtons() {
  const specimen = chosenSpecimen();
  const usable = {
    undo: changes.canUndo,
    redo: changes.canRedo,
    missing: kindOf(chosen.part),
    clear: chosen.part !== null,
    smooth: isCurve(chosen.part) && specimen.points.get(chosen.part),
    share: hasRuler(chosenImage()) && !work.images.every(hasScale),
  };
  for (const [action, isUsable] of Object.entries(usable)) actionButton(action).disabled = !isUsable;
  actionButton("reject").firstChild.data = isOut(specimen) ? "Take back " : "Reject ";
  actionButton("save").classList.toggle("due", work !== downloaded);
  find("#saved").value = work === downloaded ? "" : "Not yet saved";
}

function refresh() {
  showImages();
  showSpecimens();
  showParts();
  showRuler();
  showPrompt();
  showTrouble();
  showButtons();
  drawPhoto();
  drawExample();
}

// Does what a key, a button or a click asks for, and then stores and shows the result.
function perform(action) {
  const [workBefore, downloadedBefore] = [stored, downloaded];
  action();
  if (work !== workBefore || downloaded !== downloadedBefore) storeChanges();
  refresh();
}
