"""Write the synthetic files that the manual's examples read into a new folder, `samples`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt
from skimage.draw import polygon2mask

from mdlshape import synthetic
from mdlshape.correspondence.procrustes import as_xy
from mdlshape.io import write_csv
from mdlshape.io.images import write_image
from mdlshape.reading.digitised import Digitised, DigitisedImage, DigitisedSpecimen

# The width of each species' leaves, and the depth of their lobes.
SPECIES = {
    "a": (0.44, 0),
    "b": (0.47, 0.04),
    "c": (0.46, 0.11),
    "d": (0.53, 0.06),
    "e": (0.57, 0.01),
    "f": (0.55, 0.14),
}
TREE = "(((a:1,b:1):1,c:2):1,((d:1,e:1):1,f:2):1);\n"


def mask_of(outline, shape):
    """Return the pixels inside an outline of complex points."""
    return polygon2mask(shape, np.column_stack([outline.imag, outline.real]))


def tps_block(key, points):
    """Return a block of a TPS file, in which a missing point is -1 -1."""
    points = np.where(np.isnan(points), -1 - 1j, points)
    return f"{key}={len(points)}\n" + "".join(f"{z.real:.0f} {z.imag:.0f}\n" for z in points)


def fish(folder, random):
    """Write a tpsDig file of ten landmarks on 40 fish, their links and a table. Those of lakes are deeper."""
    outline = np.array([0, 22 + 11j, 45 + 15j, 70 + 9j, 100 + 4j, 100 - 4j, 68 - 10j, 40 - 14j, 18 - 9j])
    records, rows = [], []
    for i in range(40):
        habitat, sex, length = ["lake", "stream"][i // 20], "fm"[i % 2], random.uniform(4, 8)
        points = np.append(outline, 10 + 3j) + random.normal(0, 0.7, (10, 2)) @ [1, 1j]
        depth = random.normal(1.12 if habitat == "lake" else 1, 0.04)
        # Larger fish have shorter heads.
        head = (6 - length) * np.exp(-(((points.real - 20) / 15) ** 2))
        points = points.real + head + 1j * depth * points.imag
        points = length * np.exp(1j * random.normal(0, 0.1)) * points + 100 + 300j
        records.append(f"{tps_block('LM', points)}ID=fish_{i + 1}\nSCALE=0.1\n")
        rows.append({"name": f"fish_{i + 1}", "habitat": habitat, "sex": sex})
    (folder / "fish.tps").write_text("".join(records))
    (folder / "fish_links.txt").write_text("".join(f"{k} {k % 9 + 1}\n" for k in range(1, 10)))
    write_csv(folder / "fish.csv", dict(pd.DataFrame(rows)))


def bones(folder, random):
    """Write two masks of each of 32 bones, and one of each of four more. Males' bones are 10% wider."""
    rows = []
    for i, bone in enumerate(synthetic.metacarpals(36).outlines):
        sex, site, length = "fm"[i % 2], ["coast", "inland"][i // 16 % 2], random.uniform(160, 200)
        outline = length * (bone @ [1.1 if sex == "m" else 1, -1j])
        for name in [f"bones/bone_{i}a", f"bones/bone_{i}b"] if i < 32 else [f"new_bones/find_{i - 31}"]:
            mask = mask_of(outline + random.normal((60, 220), 2) @ [1, 1j], (240, 120))
            write_image(folder / f"{name}.png", mask * np.uint8(255))
            rows.append({"name": Path(name).name, "individual": i, "sex": sex, "site": site})
    write_csv(folder / "bones.csv", dict(pd.DataFrame(rows[:64])))


def leaves(folder, random):
    """Write a tpsDig file of leaves with three landmarks, a midrib and a margin, and a table and a tree."""
    around, along = np.linspace(0, 2 * np.pi, 120, endpoint=False), np.linspace(0, 1, 20)
    species, records = np.repeat(list(SPECIES), 8), []
    for i, kind in enumerate(species):
        size = random.uniform(200, 400)
        width, lobes = random.normal(SPECIES[kind], 0.015)
        taper, bend = random.normal([size / 600 - 0.1, 0.1], 0.03)
        flank = width * np.sin(around) * (1 - taper * np.cos(around) + lobes * np.cos(7 * around))
        margin = np.cos(around) + 0.25 * np.exp(-6 * abs(np.sin(around / 2))) + 1j * flank
        midrib = 1.9 * along - 0.95 + 0j
        points = np.array([margin[0], margin[60], -1.35 + random.normal(0, 0.04) * (1 + 1j)])
        if i == 5:
            points[2] = np.nan
        pose = size * np.exp(1j * random.normal(0, 0.3))
        points, midrib, margin = (
            pose * (z + 1j * bend * z.real**2) + 700 + 700j for z in (points, midrib, margin)
        )
        curves = f"CURVES=1\n{tps_block('POINTS', midrib)}OUTLINES=1\n{tps_block('POINTS', margin)}"
        records.append(f"{tps_block('LM', points)}{curves}ID=leaf_{i}\nSCALE=0.1\n")
    (folder / "leaves.tps").write_text("".join(records))
    (folder / "leaves.nwk").write_text(TREE)
    write_csv(folder / "leaves.csv", {"name": [f"leaf_{i}" for i in range(48)], "species": species})


def cells(folder, random):
    """Write label images of 16 cells each, in a folder for each group. The treated cells are longer."""
    around = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    for group, stretch in {"control": 1.15, "treated": 1.4}.items():
        for field in range(2):
            labels = np.zeros((400, 400), np.uint8)
            for i in range(16):
                waves = [
                    random.normal(0, 0.06) * np.cos(k * around + random.uniform(0, 7)) for k in (3, 4, 5)
                ]
                cell = (
                    24
                    * (1 + sum(waves))
                    * (random.normal(stretch, 0.12) * np.cos(around) + 1j * np.sin(around))
                )
                place = 100 * complex(*divmod(i, 4)) + 50 + 50j
                labels[mask_of(place + cell * np.exp(1j * random.uniform(0, 7)), labels.shape)] = i + 1
            write_image(folder / "cells" / group / f"{group}_{field + 1}.png", labels)


def wings(folder, random):
    """Write 30 photographs of wings, their masks, and six landmarks on the first 16. Males have a spot."""
    around, (y, x) = np.linspace(0, 2 * np.pi, 360, endpoint=False), np.indices((130, 200))
    names, sexes, records = [f"wing_{i:02}" for i in range(30)], ["f", "m"] * 15, []
    drawn = []
    for name, sex in zip(names, sexes, strict=True):
        flank = (
            random.normal(0.42, 0.025) * np.sin(around) * (1 + 0.35 * np.cos(around) + 0.2 * np.sin(around))
        )
        pose = random.uniform(70, 80) * np.exp(1j * random.normal(0, 0.1))
        margin = pose * (np.cos(around) + 1j * flank) + random.normal((100, 62), 3) @ [1, 1j]
        hinge, ends = margin[180], margin[random.normal([-60, -12, 35, 80], 4).round().astype(int)]
        cross = hinge + random.normal(0.55, 0.03) * (ends[1:3] - hinge)
        lines = np.linspace([*[hinge] * 4, cross[0]], [*ends, cross[1]], 300)
        clear = np.ones(x.shape, bool)
        clear[lines.imag.round().astype(int), lines.real.round().astype(int)] = False
        dark = 50 + 90 * np.exp(-(distance_transform_edt(clear) ** 2) / 3)
        dark += 35 * (sex == "m") * np.exp(-((abs(x + 1j * y - (ends[0] + ends[1] + cross[0]) / 3) / 8) ** 2))
        inside = mask_of(margin, x.shape)
        photo = random.uniform(0.8, 1.05) * (220 - dark * inside) + random.normal(0, 3, x.shape)
        write_image(folder / "wings" / f"{name}.png", photo.clip(0, 255).astype(np.uint8))
        write_image(folder / "wing_masks" / f"{name}.png", inside * np.uint8(255))
        landmarks = np.array([hinge, *ends[[0, 2, 1, 3]], cross[0]])
        records.append(f"{tps_block('LM', landmarks.conj() + 129j)}IMAGE={name}.png\n")
        drawn.append((name, margin[::3], landmarks))
    digitised_wings(folder, drawn)
    (folder / "wings.tps").write_text("".join(records[:16]))
    write_csv(folder / "wings.csv", {"name": names, "sex": sexes})


def digitised_wings(folder, drawn):
    """Write what the page for digitising would save once 12 wings had landmarks, with and without margins."""
    names = ["hinge", "front", "lower", "upper", "back", "cross"]
    clicked = Digitised(dict.fromkeys(names, "landmark"))
    outlined = Digitised(clicked.kinds | {"margin": "closed"})
    for number, (name, margin, landmarks) in enumerate(drawn):
        points = dict(zip(names, as_xy(landmarks)[:, None], strict=True)) if number < 12 else {}
        for work, own in (clicked, points), (outlined, points | {"margin": as_xy(margin)}):
            specimens = [DigitisedSpecimen(name, own)] if own else []
            work.images.append(DigitisedImage(name, f"{name}.png", (200, 130), specimens=specimens))
    for file, work in {"clicked.json": clicked, "outlined.json": outlined}.items():
        (folder / file).write_text(json.dumps(work.to_json()))


def photos(folder, random):
    """Write photographs of both faces of 12 stone points, with a bar and a label. The cave's are broader."""
    around, rows = np.linspace(0, 2 * np.pi, 240, endpoint=False), []
    corners = np.array([0, 1, 1 + 1j, 1j])
    (folder / "photos").mkdir()
    for number in range(1, 13):
        site, length = ["cave", "river"][number % 2], random.uniform(28, 36)
        breadth = random.normal(0.42 if site == "cave" else 0.35, 0.02) * (1 - 0.4 * np.sin(around))
        bend = random.normal(0, 0.06) * np.sin(around) ** 2
        point = length * (breadth * np.cos(around) + bend - 1j * np.sin(around))
        for face, side, outline in ("a", "left", point), ("b", "right", -point.conj()):
            outline = outline * np.exp(1j * random.normal(0, 0.1)) + random.normal((50, 45), 2) @ [1, 1j]
            things = [(outline, random.normal((170, 140, 100), 8))]
            things.append((corners.real * 16 + corners.imag * 9j + 79 + 8j, (235, 230, 190)))
            things.append((corners.real * 76 + corners.imag * 12j + 12 + 88j, (235, 235, 235)))
            things += [
                (corners.real * 10 + corners.imag * 8j + x + 90j, (20, 20, 20)) for x in (15, 35, 55, 75)
            ]
            name = f"point_{number:02}{face}"
            photograph(things, random).save(folder / "photos" / f"{name}.jpg", quality=90)
            rows.append({"name": name, "individual": number, "side": side, "site": site})
    write_csv(folder / "photos.csv", dict(pd.DataFrame(rows)))


def photograph(things, random):
    """Return a picture of coloured polygons in millimetres, on dark cloth and from any distance."""
    zoom = 4 * random.uniform(2.8, 3.4)
    picture = Image.new("RGB", (4 * 340, 4 * 360), (40, 45, 60))
    for polygon, colour in things:
        ImageDraw.Draw(picture).polygon([(z.real, z.imag) for z in zoom * polygon], tuple(map(int, colour)))
    pixels = np.asarray(picture.reduce(4)) * np.linspace(1, 0.8, 340)[:, None]
    return Image.fromarray((pixels + random.normal(0, 3, (360, 340, 1))).clip(0, 255).astype(np.uint8))


def make_samples(folder):
    """Write all the samples into a new folder."""
    folder.mkdir()
    for write in (fish, bones, leaves, cells, photos, wings):
        write(folder, np.random.default_rng(0))


if __name__ == "__main__":
    if Path("samples").exists():
        raise SystemExit("There is a folder called samples here already. Move or delete it first.")
    make_samples(Path("samples"))
