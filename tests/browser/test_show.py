"""The Show page: changing a show, trying it and publishing it."""

import shutil
import zipfile
from pathlib import Path
from typing import Any

from browser import LAPTOP, PHONE, wait_for
from selenium.webdriver.common.keys import Keys
from shop import SOURCE, Shop

PICTURE = """<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10">
<script>document.title = "ran"</script><rect width="10" height="10" fill="#f0f"/></svg>"""


class ShowPage(Shop):
    def draft(self, path: str = "diorama.conf") -> str:
        return str(self.browser.api("GET", f"/api/show/text/{path}")["text"])

    def await_draft(self, words: str, path: str = "diorama.conf") -> None:
        wait_for(f"{words} in the draft", lambda: words in self.draft(path))

    def await_picture(self) -> None:
        wait_for("the picture to catch up", lambda: self.browser.script(
            "return document.querySelector('.picture')?.dataset.content"
        ) == self.browser.api("GET", "/api/show")["content"])

    def open(self) -> None:
        self.visit("show")
        self.await_picture()

    def colour(self, x: float, y: float) -> Any:
        """Red, green and blue, each as 0 or 1, at those shares of the picture's sides."""
        return self.browser.script(
            "const canvas = document.querySelector('.picture canvas'), [x, y] = arguments;"
            "const {data} = canvas.getContext('2d')"
            "  .getImageData(x * canvas.width, y * canvas.height, 1, 1);"
            "return [...data].slice(0, 3).map((level) => Math.round(level / 255))", x, y)

    def slide(self, *places: tuple[float, float]) -> None:
        """Presses at the first, and lets go at the last."""
        box = self.browser.script(
            "scrollTo(0, 0); return document.querySelector('.picture').getBoundingClientRect()")
        steps = [("mousePressed", places[0]), *(("mouseMoved", place) for place in places[1:]),
                 ("mouseReleased", places[-1])]
        for kind, (x, y) in steps:
            self.browser.devtools("Input.dispatchMouseEvent", type=kind, button="left", buttons=1,
                                  clickCount=1, x=box["x"] + x * box["width"],
                                  y=box["y"] + y * box["height"])

    def retype(self, label: str, keys: str) -> None:
        """Without leaving the box in between, which would save it empty."""
        def select() -> bool:
            self.browser.script("arguments[0].focus(); arguments[0].select()",
                                self.browser.find("input, textarea", label))
            return True
        wait_for(label, select)
        for key in keys:
            self.browser.devtools("Input.dispatchKeyEvent", type="keyDown",
                                  text="\r" if key == Keys.ENTER else key,
                                  key="Enter" if key == Keys.ENTER else key)

    def send(self, button: str, file: Path) -> None:
        self.browser.script("document.querySelector('[type=file]').click = () => {}")
        self.browser.press(button)
        self.browser.script("return document.querySelector('[type=file]')").send_keys(str(file))

    def publish(self) -> None:
        self.browser.press("Publish")
        self.browser.await_text("Publish to the screen", "dialog")
        self.browser.press("Publish")
        self.browser.await_text("Same as the screen")


class Menu(ShowPage):
    template = "menu"

    def test_words_a_place_and_a_price_are_changed_published_and_brought_back(self) -> None:
        browser, original = self.browser, self.config.read_text()
        for size in self.sizes():
            self.open()
            browser.screenshot("show")
            self.slide((0.33, 0.16), (0.35, 0.17), (0.38, 0.16))
            wait_for("the move", lambda: "at = (625, 172)" not in self.draft())
            self.assertRegex(self.draft(), r"at = \(7[12]\d, 17\d\)")
            self.await_picture()
            self.retype("Words", f'Joe\'s "{size.name}" bar')
            self.await_draft(rf'''text = "Joe's \"{size.name}\" bar";''')
            self.await_picture()
            browser.screenshot("show-form")
            browser.press("Tables")
            self.retype("Price (£), row 1", "9.5" + Keys.ENTER)
            self.await_draft("roast\",9.5,", "menu.csv")
            browser.screenshot("show-table")
            self.assertEqual(self.config.read_text(), original)

            reloads = self.status()["reloads"]
            self.publish()
            self.assertEqual(self.status()["reloads"], reloads + 1)
            changed = set(self.config.read_text().splitlines()) - set(original.splitlines())
            self.assertEqual(len(changed), 2)
            self.assertIn("9.5", self.config.with_name("menu.csv").read_text())
            browser.press("Versions")
            browser.await_text("On the screen")
            browser.screenshot("show-versions")
            browser.press("Bring back version 1")
            wait_for("the old show", lambda: self.status()["reloads"] == reloads + 2)
            self.assertEqual(self.config.read_text(), original)


class Game(ShowPage):
    show = """# Keep me.
prizes = { lucky = ({ name = "mug"; stock = 5; scene = "won"; }, { name = "no"; weight = 0; }); };
scenes = {
  first = { background = "blue"; on_tap = "draw lucky"; };
  won = { background = "lime"; layers = ({ sprite = { text = "{prize_code}"; }; }); };
};
"""

    def setUp(self) -> None:
        self.config.write_text(self.show)
        state = self.browser.api("GET", "/api/show")
        self.browser.api("POST", "/api/show/discard", revision=state["revision"])
        self.browser.resize(LAPTOP)

    def append_text(self, words: str) -> None:
        self.browser.script("const code = document.querySelector('.CodeMirror').CodeMirror;"
                            "code.replaceRange(arguments[0], {line: 99})", words)

    def test_the_pointer_is_a_finger_and_spends_no_stock(self) -> None:
        for _ in self.sizes():
            self.open()
            self.assertEqual(self.colour(0.1, 0.1), [0, 0, 1])
            self.browser.press("Try it")
            self.slide((0.5, 0.5))
            wait_for("the prize", lambda: self.colour(0.1, 0.1) == [0, 1, 0])
        self.assertEqual(self.browser.api("GET", "/api/prizes")["prizes"][0]["left"], 5)

    def test_a_picture_joins_the_scene_and_the_show_travels_as_a_zip(self) -> None:
        browser, file = self.browser, self.folder / "my <b>logo.svg"
        file.write_text(PICTURE)
        self.open()
        self.send("Add picture", file)
        wait_for("the picture", lambda: self.colour(0.5, 0.5) == [1, 0, 1])
        browser.press("Files")
        for _ in self.sizes():
            browser.await_text(file.name, ".card")
            browser.screenshot("show-files")
        browser.press("Download as a zip")
        saved = Path(shutil.move(browser.await_download("show.zip"), self.folder))
        with zipfile.ZipFile(saved) as archive:
            self.assertEqual(archive.read(f"art/{file.name}").decode(), PICTURE)
        browser.press("Undo")
        wait_for("the picture to go", lambda: self.colour(0.5, 0.5) == [0, 0, 1])
        self.send("Add files", saved)
        browser.press("Open")
        wait_for("the picture", lambda: self.colour(0.5, 0.5) == [1, 0, 1])
        self.assertNotEqual(browser.driver.title, "ran")

    def test_a_key_that_the_file_lacks_is_set_in_a_form(self) -> None:
        browser = self.browser
        self.open()
        browser.press("Add panel")
        browser.press("More settings")
        self.retype("Count", "3" + Keys.ENTER)
        wait_for("the count", lambda: browser.script(
            "return document.querySelector('[aria-label=Count]').closest('details') === null"))
        self.await_draft("count = 3;")
        browser.press("Motion")
        browser.choose("Type", "Wander", browser.find("details details[open]"))
        self.await_draft('motion = { type = "wander"; };')
        browser.press("Done")
        for section in "The whole show", "Prizes", "lucky", "mug":
            browser.press(section, browser.find(".card"))
        self.retype("Stock", "7" + Keys.ENTER)
        self.await_draft('name = "mug"; stock = 7; scene')
        browser.screenshot("show-whole")

    def test_a_mistake_is_marked_at_its_line_and_stops_publishing(self) -> None:
        browser = self.browser
        self.open()
        browser.press("Text")
        browser.await_text("Keep me", ".CodeMirror")
        self.append_text("stag = 1;")
        for _ in self.sizes():
            browser.await_text("diorama.conf, line 7")
            browser.await_text("did you mean", ".CodeMirror .mistake")
            browser.screenshot("show-text")
        browser.press("Publish")
        browser.await_text("Publish to the screen", "dialog")
        browser.press("Publish")
        browser.await_text("was not published", "dialog")
        self.assertEqual(self.config.read_text(), self.show)

    def test_nobody_is_overwritten_without_being_asked(self) -> None:
        browser = self.browser
        self.open()
        browser.press("Text")
        browser.await_text("Keep me", ".CodeMirror")
        file = browser.api("GET", "/api/show/text/diorama.conf")
        # A dialog keeps the page from looking, as being slower than the other editor would.
        browser.script("document.body.append(Object.assign(document.createElement('dialog'),"
                       " {open: true}))")
        browser.api("PUT", "/api/show/text/diorama.conf", id=file["id"], text=self.show + "# hers")
        self.append_text("# mine")
        browser.await_text("Somebody else has just changed")
        browser.script("document.querySelector('dialog').remove()")
        self.assertIn("# hers", self.draft())
        browser.press("Keep my text")
        self.await_draft("# mine")

        self.config.write_text(self.show + "# by hand")
        browser.await_text("both on the kiosk and in this draft")
        browser.screenshot("show-conflict")
        browser.press("Take the kiosk's")
        browser.await_text("# by hand", ".CodeMirror")

    def test_a_template_is_seen_moving_and_becomes_the_show(self) -> None:
        browser = self.browser
        self.open()
        browser.press("Templates")
        look = "return document.querySelector('canvas.ready[data-name=ball]')?.toDataURL()"
        first: str = wait_for("the template", lambda: browser.script(look))
        wait_for("it to move", lambda: browser.script(look) != first)
        for _ in self.sizes():
            browser.screenshot("show-templates")
        browser.press("Ball")
        self.publish()
        self.assertEqual(self.config.read_text(), (SOURCE / "conf/ball/diorama.conf").read_text())


class OwnPrizes(ShowPage):
    template = "scratch"

    def test_a_spreadsheet_of_any_name_takes_the_place_of_the_examples(self) -> None:
        browser, file = self.browser, self.folder / "Spring (1).csv"
        file.write_text("Name,Picture,Wins,Weight,Stock,Per day\r\n"
                        "Café crème,coffee.svg,,30%,20,\r\nSorry,,,70%,,\r\n")
        browser.resize(PHONE)
        self.open()
        self.assertIn("Words", browser.find("button", "Scratch and win").text)
        browser.press("Tables")
        self.send("Use my CSV", file)
        browser.await_text("Name, Label, Picture", "dialog")
        browser.press("Use it")
        browser.await_text("Write art/coffee.svg")
        self.retype("Picture, row 1", "art/coffee.svg" + Keys.ENTER)
        self.await_draft("art/coffee.svg", "prizes.csv")
        browser.press("Download")
        self.assertEqual(browser.await_download("prizes.csv").read_text()[:5], "\ufeffName")
        self.publish()
        self.assertIn("Café crème", self.prizes("list"))

        self.send("Use my CSV", file)
        browser.choose("In place of", "Nothing: it is a new table")
        browser.press("Use it")
        browser.await_text(file.name, "select[aria-label=Table]")


class Wheel(ShowPage):
    template = "wheel"

    def test_it_can_be_tried_with_no_scanner(self) -> None:
        self.open()
        for words in "Try it", "Scan a barcode", "Scan":
            self.browser.press(words)
        wait_for("the spin", lambda: self.browser.find("select", "Scene").get_property(
            "value") == "spin")
