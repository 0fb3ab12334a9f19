"""Whatever is done to a file, it gives sound outlines or an error that names it. Slight damage is borne."""

import io
import json
import re
import warnings

import nibabel
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from roifile import ImagejRoi

from mdlshape import InputError
from mdlshape.io import read_outlines

ELL = [[0, 0], [4.5, 0], [4, 1], [1, 1.5], [1, 3], [0, 3]]
FLAT = [number for point in ELL for number in point]


def lines(pattern):
    return "".join(pattern.format(i=i, x=x, y=y) + "\n" for i, (x, y) in enumerate(ELL))


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


SAMPLES = {
    "long.csv": "name,group,point,x,y\n" + lines("a,g,{i},{x},{y}") + lines('"b",h,{i},{x},{y}'),
    "parts.csv": "id;part;x;y\n" + (lines("1;top;{x};{y}") + lines("2;top;{x};{y}")).replace(".", ","),
    "bare.txt": lines("{x} {y}"),
    "wide.csv": "id,x1,y1,x2,y2,x3,y3\na,0,0,4,0,1,3\nb,0,1,4,0,1,2\n",
    "matrix.csv": "".join(f"{name},{','.join(map(str, FLAT))}\n" for name in "123"),
    "a.tps": ("LM=1\n1 1\nCURVES=1\nPOINTS=6\n" + lines("{x} {y}") + "ID=a\nSCALE=0.5\n") * 2,
    "labelme.json": {
        "shapes": [{"label": "a", "points": ELL, "shape_type": kind} for kind in ("polygon", "circle")]
    },
    "coco.json": {
        "images": [{"id": 1, "file_name": "a"}],
        "annotations": [
            {"image_id": 1, "segmentation": s} for s in ([FLAT], {"size": [3, 3], "counts": "414"})
        ],
    },
    "geo.json": {
        "features": [{"properties": {"name": "a"}, "geometry": {"type": "Polygon", "coordinates": [ELL]}}]
    },
    "a.mrk.json": {"markups": [{"type": "Curve", "controlPoints": [{"position": [*p, 1]} for p in ELL]}]},
    "pieces.json": {
        "images": [{"id": 1, "width": 4, "height": 3}],
        "annotations": [{"image_id": 1, "segmentation": [FLAT, [1, 1, 2, 1, 1, 2], FLAT[:4] + FLAT]}],
    },
    "group.json": {"shapes": [{"label": "a", "points": ELL, "group_id": 1}] * 2},
    "a.pts": "version: 1\nn_points: 6\n{\n" + lines("{x} {y}") + "}",
    "a.nts": "1 2L 6 1 -9\na b\n" + lines("{x} {y}"),
    "shapes.txt": "<shapes type=list><scaling type=vector>2</scaling>"
    "<landmarks.pixel type=matrix rownames=TRUE ncol=2 >\n"
    + lines("p{i} {x} {y}")
    + "</landmarks.pixel></shapes>",
    "deeplabcut.csv": "scorer"
    + ",me" * 6
    + "\nbodyparts,a,a,b,b,c,c\ncoords"
    + ",x,y" * 3
    + "\nf.png,1,2,4.5,0,1,3\n",
    "sleap.csv": "track,frame_idx,a.x,a.y,a.score,b.x,b.y,c.x,c.y\nt,7,1,2,0.9,4.5,0,1,3\n",
    "results.csv": " ,Label,Area,X,Y,Slice\n" + lines("{i},a.tif:b:c,0,{x},{y},2"),
    "dlib.xml": "<dataset><images><image file='a'><box>"
    + lines("<part name='{i}' x='{x}' y='{y}'/>")
    + "</box></image></images></dataset>",
    "pose.txt": "0 0.5 0.5 0.8 0.8 0.1 0.1 2 0.9 0.1 1 0.5 0.9 2\n",
    "yolo.txt": "0 0.1 0.1 0.9 0.1 0.5 0.8\n" * 2,
    "napari.csv": "index,shape-type,vertex-index,axis-0,axis-1,axis-2\n" + lines("0,polygon,{i},1,{y},{x}"),
    "degrees.csv": "lon,lat,units_per_pixel,length_unit\n" + lines("{x},{y},2,mm"),
    "a.tif": saved(lambda file: tifffile.imwrite(file, np.pad(np.ones((5, 5), "u1"), 2), ome=True)),
    "a.nii": nibabel.Nifti1Image(np.pad(np.ones((5, 5), "u1"), 2), np.eye(4)).to_bytes(),
    "lists.json": [ELL, ELL],
    "a.svg": '<svg viewBox="0 0 9 9"><path transform="scale(2)" d="M0 0C1 1 2 1 3 0A2 2 0 0 1 0 3z"/></svg>',
    "a.roi": ImagejRoi.frompoints(ELL, name="a").tobytes(),
    "a.png": saved(lambda file: Image.fromarray(np.pad(np.ones((5, 5), bool), 2)).save(file, "PNG")),
    "a.npy": saved(lambda file: np.save(file, [ELL, ELL])),
}
COUNTS = {"matrix.csv": 3} | dict.fromkeys(
    ("long.csv", "parts.csv", "wide.csv", "a.tps", "a.nts", "a.npy"), 2
)
COUNTS |= dict.fromkeys(("labelme.json", "coco.json", "yolo.txt", "lists.json"), 2)
NEEDED = {
    "matrix.csv": {"layout": "rows-xyxy"},
    "pieces.json": {"pieces": "largest"},
    "yolo.txt": {"skip_border": False},
}
RESHAPED = "a.mrk.json", "degrees.csv", "geo.json"  # by a spline, or by a projection
IN_PIECES = "pieces.json", "group.json"
SCRAPS = [
    *'\n\r\t ,;."-=#[]{}\0',
    "",
    "1e999",
    "nan",
    "9" * 30,
    "null",
    "x",
    "y",
    "z",
    "LM=",
    "\n\n",
    "é",
    "\ud800",
]
scraps = st.sampled_from([scrap.encode(errors="surrogatepass") for scrap in SCRAPS])
edits = st.lists(
    st.tuples(st.integers(0, 9999), st.sampled_from([0, 1, 1, 3, 12, 9999]), scraps), min_size=1, max_size=3
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "x", "y"]), inner),
    max_leaves=5,
)


OPTIONS = [{}, {}, {"objects": "parts"}, {"objects": "specimens"}, {"ends": "points"}]


def contents(name):
    data = SAMPLES[name]
    return data if isinstance(data, bytes) else (data if isinstance(data, str) else json.dumps(data)).encode()


def read(path, data, **options):
    path.write_bytes(data)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return read_outlines(path, image_size=(9, 9), **options)


def check(path, data):
    try:
        outlines = read(path, data, skip_bad=len(data) % 2 == 0, **OPTIONS[len(data) % 5])
    except InputError as error:
        assert path.name in str(error) or "specimen" in str(error)
        return
    for name, ends in outlines.parts.items():
        points = outlines.part(name).points
        assert (np.isfinite(points) | (np.isnan(points) & (ends == "points"))).all()
    assert len(set(outlines.names)) == len(outlines) > 0


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_read_as_they_are(tmp_path, name):
    outlines = read(tmp_path / name, contents(name), **NEEDED.get(name, {}))
    assert len(outlines) == COUNTS.get(name, 1)


@pytest.mark.parametrize(
    "name", [name for name in SAMPLES if re.search(rb"4[.,]5", contents(name)) and name not in IN_PIECES]
)
def test_a_changed_number_moves_its_point_and_a_garbled_one_is_refused(tmp_path, name):
    def with_number(text):
        data = re.sub(rb"4([.,])5", text, contents(name), count=1)
        return read(tmp_path / name, data, **NEEDED.get(name, {})).points

    before, after = with_number(rb"4\g<1>5"), with_number(rb"4\g<1>25")
    moved = abs(after - before).max(1)
    assert moved.max() > 0 and (name in RESHAPED or np.count_nonzero(moved) == 1)
    with pytest.raises(InputError, match=re.escape(name)):
        with_number(rb"4\g<1>5?")


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=50)
@given(edits=edits)
def test_cut_and_spliced_files(tmp_path_factory, name, edits):
    data = contents(name)
    for place, length, scrap in edits:
        start = place % (len(data) + 1)
        data = data[:start] + scrap + data[start + length :]
    check(tmp_path_factory.getbasetemp() / name, data)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".json")])
@given(route=st.lists(st.integers(0, 9), min_size=1, max_size=6), value=values)
def test_valid_json_of_the_wrong_form(tmp_path_factory, name, route, value):
    def changed(node, route):
        if not route or not isinstance(node, list | dict):
            return value
        key = list(node)[route[0] % len(node)] if isinstance(node, dict) else route[0] % len(node)
        node = node.copy()
        node[key] = changed(node[key], route[1:])
        return node

    check(tmp_path_factory.getbasetemp() / name, json.dumps(changed(SAMPLES[name], route)).encode())
