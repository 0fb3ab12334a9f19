// The rows of corrections.csv. Those made in this page also have `at`, their position along the curve.

const COLUMNS = ["name", "action", "part", "mark", "x", "y", "like", "like_x", "like_y"];
const SIDES = ["no mirror", "mirror"];
const PRESENCE = ["leave out", "keep"];

let corrections = data.corrections;

const galleryNames = data.gallery.specimens.map((specimen) => data.specimens.names[specimen]);
const galleryName = (index, letters) => nameWithin(letters, galleryNames[index], data.gallery.shortNames[index]);
const rowsOf = (index, rows = corrections) => rows.filter((row) => row.name === galleryNames[index]);
const isOn = (row, part) => ![...SIDES, ...PRESENCE].includes(row.action) && (row.part || part.name) === part.name;
const isTurnOf = (row, part) => ["turn", "reverse"].includes(row.action) && isOn(row, part);

// Whether the rows say yes or no of a specimen, with the fit's answer where they say neither.
function says(index, yes, no, fitted) {
  const actions = rowsOf(index).map((row) => row.action);
  return actions.includes(yes) || (!actions.includes(no) && fitted.includes(index));
}
const isFlipped = (index) => says(index, "mirror", "no mirror", data.gallery.flipped);
const dominant = data.gallery.leftOut.filter((index) => !says(index, "leave out", "keep", []));
const isLeftOut = (index) => says(index, "leave out", "keep", dominant);

// A point of a specimen of the gallery in the coordinates of its file, to a millionth of its size.
function asGiven(index, [u, v]) {
  const [origin, across, down] = data.gallery.frames[index];
  const digits = Math.max(0, Math.min(100, 7 - Math.floor(Math.log10(Math.hypot(...across)))));
  return origin.map((value, axis) => +(value + u * across[axis] + ySign * v * down[axis]).toFixed(digits));
}

// The mark that a row is about. The file may have been written when the marks had other numbers.
function markOf(index, part, row) {
  if ("at" in row) return row.mark;
  return nearest(marksOfPart(marksOf(index), part).map((mark) => asGiven(index, mark)), [row.x, row.y]);
}

// The most typical specimen that is sure, uncorrected and has this part, if there is one.
function typical(part, except) {
  const corrected = new Set(corrections.map((row) => row.name));
  const serves = (i) => i !== except && !corrected.has(galleryNames[i]);
  return data.gallery.sure.find((i) => serves(i) && !data.gallery.missing[i].includes(part?.start));
}

// Adds where the row's mark lies on a typical specimen, unless it names one that is still uncorrected.
function withLike(row) {
  const [index, part] = [galleryNames.indexOf(row.name), parts.find((own) => own.ends !== "points" && isOn(row, own))];
  const stands = row.like && !corrections.some((other) => other.name === row.like);
  if (stands || index < 0 || !part || !Number.isFinite(row.x)) return row;
  const [like, mark] = [typical(part), markOf(index, part, row)];
  const [like_x, like_y] = like === undefined ? [] : asGiven(like, marksOf(like)[part.start + mark]);
  return { ...row, mark, like: galleryNames[like], like_x, like_y };
}

function correctionsFile() {
  // As in the other tables, an apostrophe stops a spreadsheet from running a name as a formula.
  const quoted = (text) => `"${text.replace(/^(?='*\s*[-=+@])/, "'").replaceAll('"', '""')}"`;
  const cells = (row) => COLUMNS.map((title) => row[title]).map((own) => (own?.length ? quoted(own) : own));
  return [COLUMNS, ...corrections.map(withLike).map(cells)].map((line) => `${line.join(",")}\n`).join("");
}

function inWords({ action, part, mark }) {
  const which = part && parts.length > 1 ? ` of part ${part}` : "";
  if (action === "place") return `place mark ${mark}${which}`;
  const isOpen = parts.some((own) => ["fixed", "free"].includes(own.ends) && isOn({ action, part }, own));
  return action === "turn" ? `set the ${isOpen ? "direction" : "start"}${which}` : action + which;
}
