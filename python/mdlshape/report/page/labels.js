// Users' names in figures: made to fit their room, and placed so that they do not collide.

// The name if there is room for so many letters, and else its short form, which differs from the others'.
const nameWithin = (letters, name, short) => ([...name].length <= letters ? name : short);

// Shrinks a text element that is wider than its room.
function fitted(text, width) {
  const excess = text.getComputedTextLength() / width;
  if (excess > 1) text.setAttribute("font-size", parseFloat(getComputedStyle(text).fontSize) / excess);
  return text;
}

// Writes each of { at, text, style } near its point, clear of the others and, if it can, of the points to avoid.
function labelPoints(svg, labels, avoid, leastGap) {
  const [HEIGHT, COST_OF_COVERING] = [13, 12];
  const { width, height } = svg.viewBox.baseVal;
  const tried = [leastGap, 20, 34, 50].flatMap((gap) => range(12).map((k) => ({ gap, turn: (k * Math.PI) / 6 })));
  const taken = [];
  for (const { at, text, style } of labels) {
    const made = label(svg, 0, 0, text, { "font-size": 11, ...style });
    const half = [made.getComputedTextLength() / 2 + 1, HEIGHT / 2];
    const reaches = (centre, other, more) => [0, 1].every((i) => Math.abs(centre[i] - other[i]) < half[i] + more[i]);
    const places = tried.map(({ gap, turn }) => {
      const direction = [Math.cos(turn), -Math.sin(turn)];
      const end = direction.map((step, i) => at[i] + gap * step);
      const centre = direction.map((step, i) => end[i] + half[i] * Math.max(-1, Math.min(2 * step, 1)));
      const isInside = [width, height].every((side, i) => centre[i] >= half[i] && centre[i] <= side - half[i]);
      const isFree = isInside && !taken.some((other) => reaches(centre, other.centre, other.half));
      const covered = avoid.filter((point) => reaches(centre, point, [3, 3])).length;
      return { gap, end, centre, cost: isFree ? gap + COST_OF_COVERING * covered : Infinity };
    });
    const { gap, end, centre, cost } = places[least(places.map((place) => place.cost))];
    if (cost === Infinity) {
      made.remove();
      continue;
    }
    taken.push({ centre, half });
    made.setAttribute("x", centre[0]);
    made.setAttribute("y", centre[1] + 4);
    if (gap > leastGap) lines(svg, [[at, end]], colours.grey, 0.6);
  }
}
