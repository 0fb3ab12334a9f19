// Joins the keys, buttons and fields to their actions, and opens the first image that needs the user.

const zoomBy = (factor) => () => zoomAbout(showing.pointer ?? photo.toScreen(photo.centre), factor);

const KEYS = new Map(
  Object.entries({
    arrowleft: actions.previous,
    a: actions.previous,
    arrowright: actions.next,
    d: actions.next,
    arrowup: () => stepPart(-1),
    arrowdown: () => stepPart(1),
    "shift+arrowleft": () => nudge(-1, 0),
    "shift+arrowright": () => nudge(1, 0),
    "shift+arrowup": () => nudge(0, -1),
    "shift+arrowdown": () => nudge(0, 1),
    enter: actions.accept,
    "shift+enter": actions.acceptAll,
    escape: () => choosePart(null),
    x: actions.reject,
    n: actions.another,
    m: actions.missing,
    delete: actions.clear,
    backspace: actions.clear,
    s: actions.smooth,
    r: actions.ruler,
    f: actions.fit,
    0: actions.whole,
    1: actions.actual,
    "+": zoomBy(1.5),
    "=": zoomBy(1.5),
    "-": zoomBy(1 / 1.5),
    "[": () => (brush = Math.max(brush / 1.5, 5)),
    "]": () => (brush = Math.min(brush * 1.5, 600)),
    h: () => (showing.marks = false),
    l: () => (showing.names = !showing.names),
    " ": () => (isSpaceHeld = true),
    "?": actions.help,
    "control+z": actions.undo,
    "control+y": actions.redo,
    "control+shift+z": actions.redo,
    "control+s": actions.save,
  }),
);

function onKey(event) {
  // AltGr, which some keyboards need for [ and ], comes as Ctrl and Alt together.
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  const key = event.key.toLowerCase();
  const shift = event.shiftKey && (control || key === "enter" || key.startsWith("arrow"));
  const name = `${control ? "control+" : ""}${shift ? "shift+" : ""}${key}`;
  const isTyping = event.target.matches("input, select") && name !== "control+s";
  const pressesButton = event.target.matches("button") && ["enter", " "].includes(name);
  const isDragging = photo.svg.onpointermove !== null;
  if (!KEYS.has(name) || isTyping || pressesButton || isDragging || find("#help").open) return;
  event.preventDefault();
  // A key that is held down must not accept what nobody has seen, or ask for images faster than they come.
  const isLoading = !document.body.dataset.shown;
  const isTooSoon = key === "enter" ? event.repeat || isLoading : event.repeat && isLoading;
  if (!isTooSoon) perform(KEYS.get(name));
}

function releaseKeys(key) {
  if (key === " " || key === null) isSpaceHeld = false;
  if (key === "h" || key === null) showing.marks = true;
  drawPhoto();
}

function connect() {
  for (const button of findAll("[data-action]")) button.onclick = () => perform(actions[button.dataset.action]);
  for (const [index, button] of imageButtons) {
    Object.assign(button, { title: initial.images[index].name, onclick: () => perform(() => chooseImage(index)) });
  }
  // A button that was clicked does not keep the focus, so that Enter goes on meaning "accept".
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  document.onkeydown = onKey;
  document.onkeyup = (event) => releaseKeys(event.key.toLowerCase());
  window.onblur = () => releaseKeys(null);
  window.onfocus = async () => {
    if (isStorageBroken) return;
    await restore();
    refresh();
  };

  photo.svg.onpointerdown = onPress;
  photo.svg.oncontextmenu = (event) => event.preventDefault();
  photo.svg.addEventListener("pointermove", onHover);
  photo.svg.addEventListener("wheel", onWheel, { passive: false });
  photo.svg.onpointerleave = () => (showing.pointer = null);

  find("#adding").onsubmit = (event) => {
    event.preventDefault();
    const { title, kind } = event.target.elements;
    perform(() => {
      isNumbering = false;
      if (addPart(title.value.trim(), kind.value)) title.value = "";
      choosePart(nextUnplaced());
    });
  };
  find("#ruler").onsubmit = (event) => event.preventDefault();
  find("#ruler").onchange = (event) => {
    const [length, unit] = [rulerFields.distance.valueAsNumber, rulerFields.unit.value];
    event.target.blur();
    perform(() => length > 0 && setRulerLength({ length, unit }));
  };
  find("#brightness").oninput = ({ target }) => {
    for (const viewer of [photo, lens]) viewer.canvas.style.filter = `brightness(${2 ** target.value})`;
  };
  find("#brightness").onchange = ({ target }) => target.blur();

  new ResizeObserver(() => {
    for (const viewer of [photo, lens, example]) viewer.measure();
    refresh();
  }).observe(photo.box);
  warnBeforeLeaving(wouldLoseWork);
}

await openStorage();
find("#images").append(...imageButtons.values());
usualRuler = data.ruler ?? work.images.find(hasRuler)?.ruler ?? usualRuler;
for (const viewer of [photo, lens, example]) viewer.measure();
connect();
perform(() => chooseImage(order.find((index) => !isSettled(stateOfImage(work.images[index]))) ?? order[0]));
