// All that has been placed, what is chosen, and the one way to change it. Points are in the image's pixels,
// whose first has its centre at 0, 0. A change makes new objects, so an earlier `work` stays as it was.

const data = JSON.parse(find("#data").textContent);
const RULER = Symbol("ruler"); // stands where the name of a landmark or a curve can
const FEWEST_POINTS = { landmark: 1, open: 2, closed: 3 };

// Users' names are keys, so they go in a Map: an object has keys of its own, such as "constructor".
const withMaps = (specimen) => ({
  ...specimen,
  points: new Map(Object.entries(specimen.points)),
  unchecked: new Map(Object.entries(specimen.unchecked)),
});
const initial = {
  parts: data.work.parts,
  images: data.work.images.map((image) => ({ ...image, specimens: image.specimens.map(withMaps) })),
};

let work = initial;
let chosen = { image: 0, specimen: 0, part: null };
const changes = new UndoHistory();

const chosenImage = () => work.images[chosen.image];
// One past the last is a specimen that the next point will begin.
const chosenSpecimen = () => chosenImage().specimens[chosen.specimen] ?? newSpecimen(chosenImage());
const kindOf = (name) => work.parts.find((part) => part.name === name)?.kind;
const isCurve = (name) => ["closed", "open"].includes(kindOf(name));
const isDrawing = () => isCurve(chosen.part) && (isUnplaced(chosen.part) || chosenSpecimen().drawing === chosen.part);
const allPoints = (specimen) => [...specimen.points.values()].flatMap((points) => points ?? []);
const isOut = (specimen) => Boolean(specimen.rejected || specimen.passed_over);
const hasRuler = (image) => image.ruler?.ends.length === 2;
const hasScale = (image) => hasRuler(image) || (image.scale && image.scale.unit !== "px");

// Once any image has a ruler, all need a scale. The answer is kept, since each image in the list asks.
let rulers = { of: null, areWanted: false };
function lacksScale(image) {
  if (rulers.of !== work) rulers = { of: work, areWanted: data.ruler !== null || work.images.some(hasRuler) };
  return rulers.areWanted && !hasScale(image);
}

function isUnplaced(part) {
  return part === RULER ? !hasRuler(chosenImage()) : part !== null && !chosenSpecimen().points.has(part);
}

function newSpecimen(image) {
  let [name, number] = [image.name, image.specimens.filter((specimen) => !specimen.passed_over).length];
  const isTaken = () => work.images.some((other) => other.specimens.some((specimen) => specimen.name === name));
  while (isTaken() || (number > 0 && name === image.name)) name = `${image.name}_${(number = Math.max(number, 1) + 1)}`;
  return { name, points: new Map(), source: "clicked", unchecked: new Map(), doubt: "", rejected: false };
}

function stateOfSpecimen(specimen) {
  if (isOut(specimen)) return "rejected";
  if (specimen.unchecked.size) return specimen.doubt ? "doubtful" : "proposed";
  if (!specimen.points.size) return "blank";
  return !specimen.drawing && work.parts.every(({ name }) => specimen.points.has(name)) ? "done" : "begun";
}

function stateOfImage(image) {
  if (image.specimens.every((specimen) => specimen.passed_over)) return image.doubt ? "doubtful" : "blank";
  const states = image.specimens.map(stateOfSpecimen);
  const worst = ["doubtful", "proposed", "begun", "blank", "done", "rejected"].find((state) => states.includes(state));
  return worst === "done" && lacksScale(image) ? "begun" : worst;
}

const isSettled = (state) => ["done", "rejected"].includes(state);

// The images that the page shows, with the doubtful ones first. The order stays while the user works.
const order = range(data.links.length).sort((a, b) => {
  const [first, second] = [a, b].map((index) => stateOfImage(initial.images[index]) === "doubtful");
  return second - first;
});

// The next landmark or curve after `part` that is yet to be placed, or else the ruler if it is, or null.
function nextUnplaced(part = null) {
  if (isOut(chosenSpecimen())) return null;
  const names = work.parts.map(({ name }) => name);
  const from = names.indexOf(part) + 1;
  const name = [...names.slice(from), ...names.slice(0, from)].find(isUnplaced);
  return name ?? (names.length && lacksScale(chosenImage()) ? RULER : null);
}

// Each `edit` below is given a copy to alter.
function changeWork(edit, gesture) {
  changes.remember({ work, chosen }, gesture);
  const copy = { parts: [...work.parts], images: [...work.images] };
  edit(copy);
  const edited = Date.now();
  copy.images = copy.images.map((image, index) => (image === work.images[index] ? image : { ...image, edited }));
  work = copy;
}

function changeImage(edit, gesture) {
  changeWork(({ images }) => {
    edit((images[chosen.image] = { ...chosenImage(), specimens: [...chosenImage().specimens] }));
  }, gesture);
}

// Whoever changes a proposed specimen has looked at it.
function changeSpecimen(edit, gesture) {
  const specimen = { ...chosenSpecimen(), points: new Map(chosenSpecimen().points), unchecked: new Map() };
  edit(specimen);
  changeImage(({ specimens }) => {
    if (specimen.points.size || specimen.rejected) specimens[chosen.specimen] = specimen;
    else specimens.splice(chosen.specimen, 1);
  }, gesture);
}

function savedFile() {
  const rounded = (points) => points?.map((point) => point.map((value) => +value.toFixed(3))) ?? null;
  function plainSpecimen({ drawing, points, unchecked, ...rest }) {
    const isWhole = ([name, own]) => kindOf(name) && (own === null || own.length >= FEWEST_POINTS[kindOf(name)]);
    const placed = [...points].filter(isWhole).map(([name, own]) => [name, rounded(own)]);
    return { ...rest, unchecked: Object.fromEntries(unchecked), points: Object.fromEntries(placed) };
  }
  function line(image) {
    const ruler = hasRuler(image) ? { ...image.ruler, ends: rounded(image.ruler.ends) } : null;
    return JSON.stringify({ ...image, ruler, specimens: image.specimens.map(plainSpecimen) });
  }
  return [
    `{"mdlshape_digitised": ${data.work.mdlshape_digitised},`,
    `"parts": ${JSON.stringify(work.parts)},`,
    `"images": [\n${work.images.map(line).join(",\n")}\n]}\n`,
  ].join("\n");
}
