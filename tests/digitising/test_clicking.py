"""The page is used in a real browser, and what it saves is read back."""

import numpy as np
import pytest
from PIL import Image

from mdlshape import Outlines, load, read_outlines, write_digitiser
from tests.digitising.spots import NAMES, spot_centres, spot_image, spots_on_screen, write_spots

pytestmark = pytest.mark.filterwarnings("ignore::mdlshape.Notice")


class Tab:
    """A browser's tab, and the folder of the page that it shows."""

    def __init__(self, context):
        self.context, self.faults, self.folder, self.page = context, [], None, None
        self.replace()

    def replace(self):
        if self.page:
            self.wait_until_stored()
            self.page.close()
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda message: self.faults.append(message.text))

    def open(self):
        self.wait_until_stored()
        self.page.goto((self.folder / "digitise.html").as_uri())
        return self.shown()

    def wait_until_stored(self):
        """For the moment that storing takes, the page would ask before it is left."""
        self.page.wait_for_function("() => dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def shown(self):
        return self.page.wait_for_function("() => document.body.dataset.shown").json_value()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.shown()

    def click(self, *spots):
        for x, y in spots:
            self.page.mouse.click(x, y)

    def drag(self, start, *through):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for x, y in through:
            self.page.mouse.move(x, y)
        self.page.mouse.up()

    def to_screen(self, centres):
        """Return a function from the image's pixels to the screen, by where its spots are seen."""
        affine = np.linalg.solve(np.column_stack([centres, np.ones(3)]), spots_on_screen(self.page))
        return lambda points: np.asarray(points) @ affine[:2] + affine[2]

    def save(self):
        with self.page.expect_download() as download:
            self.page.keyboard.press("Control+s")
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path

    def text(self, selector):
        return self.page.locator(selector).inner_text()


@pytest.fixture(scope="module")
def shared_tab(browser):
    return Tab(browser.new_context(offline=True, viewport={"width": 860, "height": 400}))


@pytest.fixture
def tab(shared_tab, tmp_path):
    shared_tab.folder, shared_tab.faults[:] = tmp_path, []
    yield shared_tab
    assert shared_tab.faults == []


def ring(centre, radius, count, first=0, last=2 * np.pi):
    angles = np.linspace(first, last, count, endpoint=False)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def test_clicks_survive_a_reload_and_fit_reads_them_to_a_tenth_of_a_pixel(tab, tmp_path, run):
    centres = write_spots(tmp_path / "photos")
    page = tmp_path / "digitise.html"
    assert run("digitise", tmp_path / "photos", "--landmarks", ",".join(NAMES), "-o", page).exit_code == 0
    tab.open()
    tab.click(*spots_on_screen(tab.page))
    assert tab.press("Enter") == "spots 1"
    red, green, blue = spots_on_screen(tab.page)
    tab.click(red, green + 40, blue)
    tab.drag(green + 40, green + 20, green)
    tab.press("Enter")
    tab.page.mouse.wheel(0, -60)  # The last is clicked at another zoom, and moved aside.
    tab.drag((300, 300), (320, 295))
    tab.click(*spots_on_screen(tab.page))

    tab.wait_until_stored()
    tab.page.reload()
    tab.shown()
    assert (tab.text("#progress"), tab.text("#saved")) == ("3 of 3 done", "Not yet saved")
    assert run("fit", tab.save(), "-o", tmp_path / "out", "--no-report").exit_code == 0
    result = load(tmp_path / "out" / "model.npz").correspondence_
    assert result.mark_names == NAMES and result.outlines.names == ["spots 0", "spots 1", "spots 2"]
    assert np.linalg.norm(result.marks - centres, axis=2).max() < 0.1


def test_turned_and_deep_images_are_shown_as_they_are_read(tab, tmp_path):
    centres, exif = spot_centres(0), Image.Exif()
    exif[274] = 6
    stored = Image.fromarray(np.rot90(spot_image(centres)))
    stored.save(tmp_path / "a #1%.jpg", exif=exif, quality=98, subsampling=0)
    stored.save(tmp_path / "b.png", exif=exif)
    images = {"a": tmp_path / "a #1%.jpg", "b": tmp_path / "b.png", "c": spot_image(centres) * np.uint16(9)}
    write_digitiser(images, tmp_path / "digitise.html", landmarks=NAMES)
    assert sorted(path.name for path in (tmp_path / "digitise_images").iterdir()) == ["2.png", "3.png"]
    tab.open()
    for _ in images:
        tab.click(*spots_on_screen(tab.page))
        tab.press("Enter")
    assert abs(np.array(list(read_outlines(tab.save()))) - centres).max() < 0.1


def test_names_missing_points_undo_and_the_ruler(tab, tmp_path):
    centres = write_spots(tmp_path / "photos", 2)
    write_digitiser(tmp_path / "photos", tmp_path / "digitise.html")
    tab.open()
    to_screen = tab.to_screen(centres[0])
    red, green, blue = to_screen(centres[0])
    tab.page.mouse.dblclick(*red)
    tab.drag(green, green + 7)
    tab.click((300, 330))
    tab.press("Control+z", "Control+z", "Control+y")
    tab.page.get_by_label("Name", exact=True).fill("<b>__proto__")
    tab.press("Enter")
    tab.page.once("dialog", lambda dialog: dialog.accept("__proto__"))
    tab.page.get_by_role("button", name="landmark_1").dblclick()
    tab.page.get_by_role("button", name="<b>__proto__").click()
    tab.click(blue)
    tab.page.get_by_label("The ruler's length").fill("25")
    tab.press("Enter", "r")
    tab.click(red, green)
    tab.page.get_by_role("button", name="Use for all").click()
    tab.press("Enter")
    red, green, blue = to_screen(centres[1])
    tab.click(red)
    tab.press("m")
    tab.click(blue)

    outlines = read_outlines(tab.save())
    assert (
        outlines.all_landmark_names() == ["__proto__", "landmark_2", "<b>__proto__"] and outlines.unit == "mm"
    )
    centres[1, 1] = np.nan
    np.testing.assert_allclose(
        list(outlines), centres * 25 / np.hypot(*(centres[0, 1] - centres[0, 0])), atol=0.03
    )


def test_curves_are_drawn_smoothed_and_kept_when_the_tab_is_closed(tab, tmp_path):
    (centres,) = write_spots(tmp_path / "photos", 1)
    write_digitiser(tmp_path / "photos", tmp_path / "digitise.html", curves={"rim": "closed", "rib": "open"})
    tab.open()
    to_screen, clicks = tab.to_screen(centres), ring((80, 60), 40, 8)
    tab.click(*to_screen(clicks[:5]))
    tab.replace()
    tab.open()
    tab.click(*to_screen([*clicks[5:], (10, 10)]))
    tab.press("Backspace")
    tab.click(to_screen(clicks[0]))
    tab.drag(*to_screen(rib := np.linspace((60, 50), (100, 70), 6)))
    tab.press("Enter", "ArrowDown", "s")

    outlines = read_outlines(tab.save())
    assert outlines.parts == {"rim": "closed", "rib": "fixed"} and len(outlines[0]["rim"]) == 32
    assert abs(np.linalg.norm(outlines[0]["rim"] - (80, 60), axis=1) - 40).max() < 0.2
    np.testing.assert_allclose(outlines[0]["rib"], rib, atol=0.1)


def test_proposals_are_corrected_rejected_or_left_alone(tab, tmp_path):
    centres = write_spots(tmp_path / "photos")
    circle, names = ring((80, 60), 30, 200), [f"spots {number}" for number in range(3)]
    proposed = Outlines.from_arrays([circle] * 3, names, closed=True)
    write_digitiser(tmp_path / "photos", tmp_path / "digitise.html", start_from=proposed)
    tab.open()
    tab.press("0")
    to_screen = tab.to_screen(centres[0])
    tab.drag(*to_screen([(50, 60), (47, 60), (44, 60)]))
    # The stretch that is drawn afresh has the ring's first point in it.
    tab.page.keyboard.down("Shift")
    tab.drag(*to_screen([circle[175], (112, 45), (120, 60), (112, 75), circle[25]]))
    tab.page.keyboard.up("Shift")
    tab.press("Enter", "x")

    outlines = read_outlines(tab.save())
    assert outlines.names == names[::2] and outlines.table["digitised"].tolist() == ["checked", "imported"]
    np.testing.assert_allclose([outlines[0].min(0), outlines[0].max(0)], [(44, 30), (120, 90)], atol=0.1)
    right = outlines[0][outlines[0][:, 0] > 102]
    assert len(right) == 3
    np.testing.assert_allclose(outlines[1], circle, atol=1e-3)


def test_work_that_was_never_saved_outlasts_writing_the_page_again(tab, tmp_path):
    centres = write_spots(tmp_path / "photos", 2)
    write_digitiser(tmp_path / "photos", tmp_path / "digitise.html", landmarks=NAMES)
    tab.open()
    to_screen = tab.to_screen(centres[0])
    tab.click(*to_screen(centres[0]))
    saved = tab.save()
    tab.press("Enter")
    tab.click(*to_screen(centres[1]))

    guesses = Outlines.from_arrays(centres + 5, ["spots 0", "spots 1"], point_names=NAMES)
    write_digitiser(tmp_path / "photos", tmp_path / "digitise.html", start_from=[saved, guesses])
    tab.open()
    assert abs(np.array(list(read_outlines(tab.save()))) - centres).max() < 0.1


def test_nothing_is_placed_on_an_image_that_has_changed(tab, tmp_path):
    (centres,) = write_spots(tmp_path / "photos", 1)
    write_digitiser(tmp_path / "photos", tmp_path / "digitise.html", landmarks=NAMES)
    Image.fromarray(spot_image(centres, (200, 120))).save(tmp_path / "photos" / "spots 0.png")
    tab.open()
    tab.click((350, 250))
    assert "spots 0.png is no longer 160 × 120" in tab.text("#trouble") and tab.text("#saved") == ""
