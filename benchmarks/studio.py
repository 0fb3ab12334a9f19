"""Synthetic photographs of specimens on a plain ground, whose outlines and scale are known exactly."""

from dataclasses import dataclass, field

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.spatial import cKDTree

FIELD_MM = 200  # the width of every photograph


@dataclass(frozen=True)
class Setting:
    """How photographs are taken. Lengths are in millimetres, but for `blur`, which is in pixels."""

    ground: tuple = (225, 222, 215)
    colour: tuple = (120, 85, 50)
    count: int = 1
    vignette: float = 0.25  # the share of the light that the corners lose
    grain: float = 2.5
    weave: float = 0  # the deviation of the ground's own texture
    blur: float = 0.9
    shadow: float = 0  # the share of the light that shadows take
    softness: float = 1.5
    glare: bool = False
    writing: bool = False
    teeth: float = 0
    drawn: bool = False
    line_gaps: bool = False
    ruler: str | None = "squares"  # or "ticks", or "bare squares" and "bare ticks", which have no card
    things: tuple = ()  # of "label", "card", "coin", "frame", "table" and "dust"
    quality: int = 90


@dataclass
class Canvas:
    """A picture that is painted in millimetres, with points as complex numbers."""

    width: int
    height: int
    setting: Setting
    random: np.random.Generator
    outlines: list = field(default_factory=list)

    def __post_init__(self):
        self.zoom = self.width / FIELD_MM
        self.pixels = np.empty((self.height, self.width, 3), np.float32)
        self.pixels[:] = self.setting.ground
        if self.setting.weave:
            self.pixels += self.setting.weave * self.mottle(self.height, self.width, 0.4)[..., None]

    def mottle(self, height, width, size):
        """Return smooth noise of unit deviation, whose patches are about `size` across."""
        shape = (int(height / self.zoom / size) + 2, int(width / self.zoom / size) + 2)
        coarse = Image.fromarray(self.random.normal(0, 1.2, shape).astype(np.float32))
        return np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))

    def cover(self, path, margin=0.0, line=0.0):
        """Return the window round a path, and the share of each of its pixels that the path covers."""
        reach = (margin + line) * self.zoom + 4 * self.setting.blur + 2
        low = np.maximum(path.vertices.min(0) * self.zoom - reach, 0).astype(int)
        high = np.minimum(path.vertices.max(0) * self.zoom + reach, (self.width, self.height)).astype(int)
        width, height = np.maximum(high - low, 1).tolist()
        renderer = RendererAgg(width, height, 72)
        pen = renderer.new_gc()
        pen.set_linewidth(line * self.zoom)
        pen.set_snap(False)
        path.should_simplify = False
        to_window = Affine2D().scale(self.zoom).translate(*-low).scale(1, -1).translate(0, height)
        renderer.draw_path(pen, path, to_window, None if line else (0, 0, 0, 1))
        shares = np.asarray(renderer.buffer_rgba())[..., 3].astype(np.float32) / 255
        return np.s_[low[1] : low[1] + height, low[0] : low[0] + width], shares

    def paint(self, path, colour, line=0.0, mottled=0.0):
        window, shares = self.cover(path, line=line)
        shares = gaussian_filter(shares, self.setting.blur, mode="nearest")[..., None]
        colour = np.array(colour, np.float32)
        if mottled:
            colour = colour * (1 + mottled * self.mottle(*shares.shape[:2], 2.5)[..., None])
        self.pixels[window] += shares * (colour - self.pixels[window])

    def soft(self, path, softness):
        window, shares = self.cover(path, 4 * softness)
        step = max(int(softness * self.zoom / 4), 1)
        small = gaussian_filter(np.asarray(Image.fromarray(shares).reduce(step)), softness * self.zoom / step)
        smooth = Image.fromarray(small).resize(shares.shape[::-1], Image.Resampling.BILINEAR)
        return window, np.asarray(smooth)[..., None]

    def specimen(self, ring):
        """Paint a specimen with all that the setting gives it, and note its true outline in pixels."""
        setting, middle, radius = self.setting, ring.mean(), abs(ring - ring.mean()).min()
        if setting.drawn:
            return self.drawing(ring)
        if setting.shadow:
            window, shares = self.soft(
                polygon(ring + max(setting.softness, 1) * (1 + 1.2j)), setting.softness
            )
            self.pixels[window] *= 1 - setting.shadow * shares
        self.paint(polygon(ring), np.multiply(setting.colour, self.random.uniform(0.95, 1.05)), mottled=0.04)
        if setting.glare:
            window, shares = self.soft(polygon(middle + 0.35 * radius * (circle() - 0.8)), radius / 10)
            self.pixels[window] += shares * (255 - self.pixels[window])
        if setting.writing:
            ink = (15, 15, 15) if sum(setting.colour) > 250 else (240, 240, 240)
            self.paint(text("A 417", middle - radius * (0.75 - 0.3j), radius / 2), ink)
        self.outlines.append(as_points(ring) * self.zoom - 0.5)

    def drawing(self, ring):
        """Draw an outline whose outer side is the ring, with scars, hatching and a number."""
        line, ink, middle = 0.3, (25, 25, 25), ring.mean()
        inward = 1j * np.exp(1j * np.angle(np.roll(ring, -1) - np.roll(ring, 1)))
        centre = ring + inward * line / 2
        if self.setting.line_gaps:
            for stretch in np.array_split(centre, 3):
                self.paint(polygon(stretch[6:], closed=False), ink, line)
        else:
            self.paint(polygon(centre), ink, line)
        for point in centre[60 :: len(ring) // 7]:
            self.paint(polygon(np.array([point, (point + middle) / 2 + 1, middle]), False), ink, 0.2)
        radius = abs(ring - middle).min()
        for k in range(12):
            start = middle + radius * (k / 20 - 0.3)
            self.paint(polygon(start + radius * np.array([0.1j, 0.6j]), False), ink, 0.12)
        self.paint(text(str(len(self.outlines) + 1), middle.real + 1j * (ring.imag.max() + 6), 4), ink)
        self.outlines.append(as_points(ring) * self.zoom - 0.5)

    def ruler(self, kind, place, turn):
        """Paint a bar of eight 10 mm squares, or 80 mm of 1 mm ticks, with its middle at a place."""
        ink = (20, 20, 20) if sum(self.setting.ground) > 300 or "bare" not in kind else (235, 235, 235)

        def paint_box(left, top, right, bottom, colour):
            self.paint(polygon(place + turn * box(left, top, right, bottom)), colour)

        if "bare" not in kind:
            paint_box(-43, -7, 43, 7, (243, 243, 238))
        for k in range(0, 8, 2) if "squares" in kind else ():
            paint_box(10 * k - 40, -5, 10 * k - 30, 1, ink)
        for k in range(81) if "ticks" in kind else ():
            length = 6 if k % 10 == 0 else 4.5 if k % 5 == 0 else 3
            paint_box(k - 40.12, -7, k - 39.88, length - 7, ink)
        for k in range(0, 9, 1 if "ticks" in kind else 8):
            self.paint(text(str(k), place + turn * (10 * k - 41 + 5.5j), 3.5, turn), ink)

    def thing(self, name):
        foot = self.height / self.zoom
        if name == "label":
            turn = np.exp(1j * self.random.normal(0, 0.1))
            self.paint(polygon(24 + 1j * (foot - 17) + turn * box(-17, -9, 17, 9)), (245, 235, 170))
            self.paint(text(f"No. {self.random.integers(999)}", 10 + 1j * (foot - 15), 6, turn), (30, 30, 90))
        if name == "card":
            self.paint(polygon(box(155, foot - 33, 194, foot - 6)), (25, 25, 25))
            for row, column in np.ndindex(4, 6):
                patch = box(0, 0, 5, 5) + 157 + 6 * column + 1j * (foot - 31 + 6 * row)
                self.paint(polygon(patch), np.random.default_rng([row, column]).uniform(40, 240, 3))
        if name == "coin":
            self.paint(
                polygon(183 + 17j + self.random.normal(0, 1) + 11 * circle()), (170, 140, 70), mottled=0.1
            )
        if name == "frame":
            self.paint(polygon(box(3, 3, FIELD_MM - 3, foot - 3)), (25, 25, 25), 0.5)
        if name == "table":
            paper = 100 + 0.5j * foot + np.exp(0.01j) * box(-94, 4 - foot / 2, 94, foot / 2 - 4)
            self.pixels[:] = (95, 60, 35)
            self.paint(polygon(paper), self.setting.ground)
        for _ in range(40) if name == "dust" else ():
            place = self.random.uniform(0, FIELD_MM) + 1j * self.random.uniform(0, foot)
            self.paint(polygon(place + self.random.uniform(0.1, 0.5) * circle()), (110, 110, 110))

    def exposed(self):
        """Return the 8-bit picture, with its vignette and grain."""
        u, v = np.linspace(-1, 1, self.width, dtype=np.float32), np.linspace(-1, 1, self.height)
        picture = np.empty(self.pixels.shape, np.uint8)
        for y, row in enumerate(self.pixels):
            light = 1 - self.setting.vignette * ((u**2 + np.float32(v[y] ** 2)) / 2) ** 1.3
            grain = self.setting.grain * self.random.standard_normal(self.width, np.float32)
            picture[y] = (row * light[:, None] + grain[:, None] + 0.5).clip(0, 255)
        return picture


def as_points(ring):
    return np.column_stack([ring.real, ring.imag])


def polygon(ring, closed=True):
    return Path(as_points(np.append(ring, ring[0]) if closed else ring), closed=closed)


def circle(count=90):
    return np.exp(2j * np.pi * np.arange(count) / count)


def box(left, top, right, bottom):
    return np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])


def text(words, place, size, turn=1):
    letters = TextPath((0, 0), words, size)
    return Path(as_points(place + turn * (letters.vertices @ [1, -1j])), letters.codes)


def shell(random, radius, teeth=0.0):
    """Return a ring like an egg, about 0 and turned at random, with teeth of this height in radii."""
    around = np.linspace(0, 2 * np.pi, 1200, endpoint=False)
    bumps = sum(random.normal(0, 0.07 / k) * np.cos(k * around + random.uniform(0, 7)) for k in range(2, 7))
    saw = teeth * abs(around * 30 / np.pi % 2 - 1)
    flank = random.normal(0.68, 0.04) * np.sin(around) * (1 + 0.2 * np.cos(around))
    return radius * (1 + bumps - saw) * (np.cos(around) + 1j * flank) * np.exp(1j * random.uniform(0, 7))


def photograph(path, setting, width, seed, rings=None):
    """Write a 4:3 photograph, and return its specimens' outlines. `rings` are their own, in millimetres."""
    random = np.random.default_rng(seed)
    canvas = Canvas(width, 3 * width // 4, setting, random)
    for name in setting.things:
        canvas.thing(name)
    if setting.ruler:
        canvas.ruler(setting.ruler, 98 + 127j, np.exp(1j * random.uniform(-0.2, 0.2)))
    if rings is None:
        columns = int(np.ceil(np.sqrt(1.5 * setting.count))) if setting.count > 1 else 1
        rows = -(-setting.count // columns)
        cell = 156 / columns + 1j * 100 / rows
        places = [
            12 + 9j + cell.real * (k % columns + 0.5) + 1j * cell.imag * (k // columns + 0.5)
            for k in range(setting.count)
        ]
        radius = 0.38 * min(cell.real, cell.imag)
        rings = [place + shell(random, radius * random.uniform(0.8, 1), setting.teeth) for place in places]
    for ring in rings:
        canvas.specimen(ring)
    Image.fromarray(canvas.exposed()).save(path, quality=setting.quality)
    return canvas.outlines


def misses(found, true):
    """Return the distances from the points of each closed outline to the other."""

    def one_way(points, ring):
        line = np.append(ring @ [1, 1j], ring[0] @ [1, 1j])
        along = np.append(0, abs(np.diff(line)).cumsum())
        return cKDTree(as_points(np.interp(np.arange(0, along[-1], 0.05), along, line))).query(points)[0]

    return np.concatenate([one_way(found, true), one_way(true, found)])


DARK, PALE = {"ground": (22, 24, 26), "colour": (150, 130, 100)}, {"ground": (235,) * 3, "colour": (195,) * 3}
SETTINGS = {
    "light ground": Setting(),
    "dark ground, dark specimen": Setting(ground=(20, 22, 24), colour=(52, 50, 46), ruler="ticks"),
    "blue cloth": Setting(ground=(40, 70, 150), weave=7, count=3, things=("label",)),
    "equally bright": Setting(ground=(70, 140, 80), colour=(170, 90, 70), ruler="bare squares"),
    "heavy vignette": Setting(vignette=0.65, count=6, ruler="bare ticks"),
    "shadows": Setting(shadow=0.45, count=3),
    "crisp shadows": Setting(shadow=0.35, softness=0.45, count=3),
    "grey in deep shadows": Setting(colour=(140, 138, 134), shadow=0.5, softness=2.5, count=3, ruler="ticks"),
    "pale in shadows": Setting(**PALE, shadow=0.3, count=2, writing=True),
    "glare and writing": Setting(glare=True, writing=True, count=2, things=("label", "card", "coin")),
    "dark, with furniture": Setting(
        **DARK, glare=True, writing=True, things=("label", "card", "coin", "dust")
    ),
    "toothed": Setting(colour=(60, 110, 40), teeth=0.07, count=2, ruler="ticks"),
    "sixty seeds": Setting(count=60, shadow=0.25, softness=0.7, things=("label", "card", "dust")),
    "grainy": Setting(ground=(120,) * 3, colour=(165, 160, 150), grain=12, quality=70),
    "out of focus": Setting(blur=4, colour=(130, 128, 125), count=2),
    "paper on a table": Setting(things=("table",), count=4, shadow=0.2),
    "plate": Setting(drawn=True, count=6, vignette=0.05, ruler="bare squares", things=("frame",)),
    "plate with gaps": Setting(drawn=True, line_gaps=True, count=6, vignette=0.05, ruler="bare squares"),
}
