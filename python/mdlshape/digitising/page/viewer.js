// Decoding images, and showing any part of one at any zoom.

const OVERVIEW_SIDE = 2048; // pixels. Shrinking a whole photograph for each frame would be slow
const MOST_ZOOM = 64;
const PICTURES_KEPT = 3; // this, the next and the one before, of up to a gigabyte each

const pictures = new Map(); // by image, with the last used last: { full, overview, fault, ready }

// Returns an image's picture, whose bitmaps are there once it is `ready`.
function pictureOf(index) {
  const picture = pictures.get(index) ?? {};
  picture.ready ??= decode(index, picture);
  pictures.delete(index);
  pictures.set(index, picture);
  for (const [old, { ready }] of [...pictures].slice(0, -PICTURES_KEPT)) {
    pictures.delete(old);
    ready.then((own) => own.full !== own.overview && own.full?.close());
  }
  return picture;
}

async function decode(index, picture) {
  const [link, [width, height]] = [data.links[index], initial.images[index].size];
  try {
    const image = new Image();
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: link }));
    const full = await createImageBitmap(image);
    if (full.width !== width || full.height !== height) {
      picture.fault = `${decodeURI(link)} is no longer ${width} × ${height} pixels. Run mdlshape digitise again.`;
      return picture;
    }
    const shrink = OVERVIEW_SIDE / Math.max(width, height);
    const [resizeWidth, resizeHeight] = [width, height].map((side) => Math.ceil(side * shrink));
    const smaller = { resizeWidth, resizeHeight, resizeQuality: "medium" };
    Object.assign(picture, { overview: shrink < 1 ? await createImageBitmap(full, smaller) : full, full });
  } catch {
    picture.fault = `${link} cannot be shown. It must stay where it was, as seen from this page's folder.`;
  }
  return picture;
}

// A canvas under an SVG. The point `centre` of the image lies in their middle, and a pixel is `zoom` wide.
class Viewer {
  centre = [0, 0];
  zoom = 1;
  #painted = [];

  constructor(id) {
    [this.box, this.canvas, this.svg] = ["", "canvas", "svg"].map((tag) => find(`#${id} ${tag}`));
  }

  measure() {
    const { left, top, width, height } = this.box.getBoundingClientRect();
    this.corner = [left, top];
    this.size = [width, height];
  }

  toScreen = (point) => point.map((value, axis) => (value - this.centre[axis]) * this.zoom + this.size[axis] / 2);
  toImage = (spot) => spot.map((value, axis) => (value - this.size[axis] / 2) / this.zoom + this.centre[axis]);

  // Shows these points, with `margin` times their extent.
  frame(points, margin) {
    const box = bounds([points]);
    this.centre = [box.x, box.y];
    this.zoom = Math.min(this.size[0] / (margin * box.width), this.size[1] / (margin * box.height), MOST_ZOOM);
  }

  // Puts a point of the image at a spot on the screen.
  hold(point, spot) {
    this.centre = point.map((value, axis) => value - (spot[axis] - this.size[axis] / 2) / this.zoom);
  }

  // Draws a bitmap of an image that has this width and height, unless it is there already.
  paint(bitmap, size) {
    const wanted = [bitmap, this.zoom, ...this.centre, ...this.corner, ...this.size, devicePixelRatio];
    if (wanted.every((value, i) => value === this.#painted[i])) return;
    this.#painted = wanted;
    // The browser moves a canvas's edges to whole pixels of the screen, and leaves the SVG's where they are.
    const first = this.corner.map((edge) => edge * devicePixelRatio);
    const last = first.map((edge, axis) => edge + this.size[axis] * devicePixelRatio);
    [this.canvas.width, this.canvas.height] = last.map((edge, axis) => Math.round(edge) - Math.round(first[axis]));
    if (!bitmap?.width) return;
    const context = this.canvas.getContext("2d");
    context.translate(...first.map((edge) => edge - Math.round(edge)));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingQuality = this.zoom < 1 ? "medium" : "low";
    context.drawImage(bitmap, ...this.toScreen([-0.5, -0.5]), ...size.map((side) => side * this.zoom));
  }

  // The overview serves until it would have to be enlarged.
  paintPicture({ full, overview }, size) {
    this.paint(overview?.width >= size[0] * this.zoom * devicePixelRatio ? overview : full, size);
  }
}

const [photo, lens, example] = ["photo", "lens", "example"].map((id) => new Viewer(id));

const cornersOf = ({ size }) => [[-0.5, -0.5], size.map((side) => side - 0.5)];

function showWhole() {
  photo.frame(cornersOf(chosenImage()), 1.01);
}

// A specimen that is only begun says nothing of its extent.
function showSpecimen() {
  const [specimen, image] = [chosenSpecimen(), chosenImage()];
  showWhole();
  const points = allPoints(specimen);
  if (points.length < 3 || stateOfSpecimen(specimen) === "begun") return;
  const [centre, zoom] = [photo.centre, photo.zoom];
  // An unchecked ruler must be seen too.
  photo.frame(hasRuler(image) && !image.edited ? [...points, ...image.ruler.ends] : points, 1.3);
  if (photo.zoom < zoom) Object.assign(photo, { centre, zoom });
}

function zoomAbout(spot, factor) {
  const point = photo.toImage(spot);
  const least = Math.min(1, ...chosenImage().size.map((side, axis) => photo.size[axis] / side / 2));
  photo.zoom = Math.max(least, Math.min(photo.zoom * factor, MOST_ZOOM));
  photo.hold(point, spot);
}
