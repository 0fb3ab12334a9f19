// Undoing, dragging and the warning before work is lost, for the report and the page for digitising.

const SHAKE = 4; // pixels that the pointer may move during a click

// The states before each change. Changes within one `gesture`, such as a drag, are undone together.
class UndoHistory {
  #earlier = [];
  #later = [];
  #gesture = null;

  get canUndo() {
    return this.#earlier.length > 0;
  }

  get canRedo() {
    return this.#later.length > 0;
  }

  remember(state, gesture = null) {
    if (gesture === null || gesture !== this.#gesture) this.#earlier.push(state);
    [this.#later, this.#gesture] = [[], gesture];
  }

  forget() {
    [this.#earlier, this.#later, this.#gesture] = [[], [], null];
  }

  endGesture() {
    this.#gesture = null;
  }

  // Each takes the present state, and returns the one to go to.
  undo(state) {
    return this.#step(state, this.#earlier, this.#later);
  }

  redo(state) {
    return this.#step(state, this.#later, this.#earlier);
  }

  #step(state, from, to) {
    this.endGesture();
    if (!from.length) return state;
    to.push(state);
    return from.pop();
  }
}

// Follows a press on an SVG. It is a `drag`, called with each place of the pointer, or else a `click`.
function followPress(press, { drag, click, end, shake = SHAKE }) {
  const svg = press.currentTarget;
  const start = pointerIn(svg, press);
  let isDragged = false;
  svg.setPointerCapture(press.pointerId);
  svg.onpointermove = (event) => {
    isDragged ||= apart(pointerIn(svg, event), start) > shake;
    if (isDragged) drag(pointerIn(svg, event));
  };
  svg.onpointerup = svg.onpointercancel = (event) => {
    svg.onpointermove = svg.onpointerup = svg.onpointercancel = null;
    if (!isDragged && event.type === "pointerup") click?.(start);
    end?.();
  };
}

function warnBeforeLeaving(wouldLoseWork) {
  window.onbeforeunload = (event) => {
    if (wouldLoseWork()) event.preventDefault();
  };
}
