// The named parts, the gallery of specimens with their marks, and the aligned stack.

function showParts() {
  const box = bounds([mean]);
  // A table of the parts takes half the page, if there are several.
  const width = parts.length > 1 ? 550 : 900;
  const height = Math.min(420, ((width - 120) * box.height) / box.width) + 80;
  const shape = placer(box, width / 2, height / 2, width - 120, height - 80)(mean);
  const svg = canvas("named", width, height);
  outline(svg, shape, colours.grey, 1.2, { fill: "#f7f7f7" });
  dots(svg, data.pinnedMarks.map((mark) => shape[mark]), 9, "none", { stroke: colours.ink });
  markDots(svg, [shape], [[]], 2.4);
  const labels = (pairs, style) => pairs.map(([mark, text]) => ({ at: shape[mark], text, style }));
  const ofCurves = labels(data.curveLabels, { fill: colours.groups[0], "font-weight": "bold" });
  labelPoints(svg, [...labels(data.landmarkLabels), ...ofCurves], shape, data.pinnedMarks.length ? 11 : 7);
}

function showGallery() {
  const WIDTH = 1120;
  const { specimens, flagged } = data.gallery;
  const names = galleryNames;
  const box = bounds(range(Math.min(specimens.length, 200)).map(marksOf));
  const aspect = box.height / box.width;
  const columns = (aspect > 1.4 ? 10 : aspect > 0.6 ? 8 : 5) - (images.photos ? 2 : 0);
  const width = WIDTH / columns;
  const height = Math.min(190, (width - 14) * aspect) + 34;
  const pageSize = columns * Math.ceil(650 / height);
  const search = find("#marks [type=search]");
  const [previous, next] = findAll("#marks p button");
  let first = 0;

  function draw() {
    const wanted = search.value.toLowerCase();
    const matches = (text) => text.toLowerCase().includes(wanted);
    const inRow = (i) => data.columns.some((column) => !column.amounts && matches(cell(column, specimens[i])));
    const found = [...names.keys()].filter((i) => matches(names[i]) || inRow(i));
    const page = found.slice(first, first + pageSize);
    const svg = canvas("gallery", WIDTH, height * Math.max(1, Math.ceil(page.length / columns)));
    page.forEach((i, slot) => {
      const [x, y] = [width * ((slot % columns) + 0.5), height * Math.floor(slot / columns)];
      const place = placer(bounds([outlineOf(i), photoCorners(i)]), x, y + height / 2 - 8, width - 14, height - 34);
      const tile = add(svg, "g", { class: "tile", "pointer-events": "bounding-box", opacity: isLeftOut(i) ? 0.5 : 1 });
      tile.onclick = () => goToSpecimen(i);
      add(tile, "title", {}, names[i]);
      const fill = photoCorners(i).length ? {} : { fill: "#f7f7f7" };
      frame(tile, place(marksOf(i)));
      photo(tile, i, place);
      curvesOf(tile, place(outlineOf(i)), onPhoto(i, colours.grey), 1, fill, galleryParts(i));
      wireframe(tile, place(marksOf(i)), onPhoto(i, colours.grey));
      if (i < flagged) misfitDiscs(tile, place(marksOf(i)), i, 1.1);
      moves(tile, place(mean), place(marksOf(i)), colours.grey);
      markDots(tile, [place(marksOf(i))], [data.gallery.missing[i]], 1.4);
      const warning = i < flagged ? { fill: colours.groups[1], "font-weight": "bold" } : {};
      const name = (rowsOf(i).length ? "✎ " : "") + galleryName(i, width / 6);
      fitted(label(tile, x, y + height - 8, name, { "font-size": 11, ...warning }), width - 6);
    });
    showRows(page.map((i) => specimens[i]));
    const shown = `${first + 1}–${first + page.length} of ${found.length}`;
    find("#marks output").value = page.length ? shown : "None";
    previous.disabled = first === 0;
    next.disabled = first + pageSize >= found.length;
  }

  function turnTo(start) {
    first = start;
    draw();
  }
  search.oninput = () => turnTo(0);
  previous.onclick = () => turnTo(first - pageSize);
  next.onclick = () => turnTo(first + pageSize);
  find("#gallery").addEventListener("corrected", draw);
  draw();
}

function showStack() {
  const count = data.gallery.specimens.length;
  const some = range(count).filter((i) => i % Math.ceil(count / 250) === 0);
  const shapes = some.map(marksOf);
  const box = bounds(shapes);
  const height = Math.min(400, (530 * box.height) / box.width) + 20;
  const place = placer(box, 275, height / 2, 530, height - 20);
  const svg = canvas("stack", 550, height);
  const opacity = Math.min(0.6, 2.5 / Math.sqrt(shapes.length));
  for (const shape of shapes) outline(svg, place(shape), colours.grey, 0.6, { opacity });
  markDots(svg, shapes.map(place), some.map((i) => data.gallery.missing[i]), 1, { opacity: 0.8, stroke: "none" });
  outline(svg, place(mean), colours.ink, 1.8);
}
