"""The Now page."""

from typing import Any

from browser import PHONE, wait_for
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from shop import Shop


class Now(Shop):
    def await_picture(self) -> None:
        wait_for("the screen", lambda: self.browser.script(
            "return document.querySelector('.screen img')?.naturalWidth"))

    def test_it_shows_the_screen_and_changes_the_scene_and_the_volume(self) -> None:
        browser = self.browser
        for size in self.sizes():
            self.visit("now")
            browser.await_text("Playing")
            self.await_picture()
            browser.screenshot("now")
            browser.press("Top five")
            browser.find("[aria-pressed=true]", "Top five")
            self.assertEqual(self.status()["scene"], "top_five")
            browser.press("Attract")
            steps = 4 if size == PHONE else 12
            browser.script("arguments[0].focus()", browser.find("input", "Volume"))
            browser.keys(Keys.HOME + Keys.RIGHT * steps)
            wait_for("the volume", lambda: self.status()["volume"] == 5 * steps)

    def test_it_says_what_is_wrong_and_what_to_do(self) -> None:
        browser, good = self.browser, self.config.read_text()
        browser.resize(PHONE)
        self.visit("now")
        self.config.write_text(good + "\ncolour = 1;\n")
        browser.press("Reload the show")
        browser.await_text("The last change has a mistake")
        browser.press("Details")
        browser.await_text("colour", "details")
        browser.find("a", "Go to Show")
        browser.screenshot("now-mistake")

        self.config.write_text(good)
        self.daemon.stop()
        browser.await_text("Diorama is not running")
        browser.await_text("No picture")
        browser.screenshot("now-stopped")
        self.start_daemon()
        browser.await_text("Playing")
        self.await_picture()


class Touching(Shop):
    """A square stage between the bars of a wider screen, which is on its side."""

    show = """stage = { size = (400, 400); }; display = { rotate = 90; };
scenes = { a = { layers = ({ sprite = { box = "red"; size = (20, 20); }; at = (40, 100);
                             on_tap = "add taps 1"; }); }; };"""
    options = ("--size", "400x800")

    def test_the_picture_takes_touches_only_when_asked_to(self) -> None:
        self.browser.resize(PHONE)
        self.visit("now")
        picture = self.browser.find(".screen img")
        width, height = self.browser.script(
            "return [arguments[0].clientWidth, arguments[0].clientHeight]", picture)
        for _ in range(2):
            chain: Any = ActionChains
            chain(self.browser.driver).move_to_element_with_offset(
                picture, -width // 5, -height // 4).click().perform()
            self.browser.press("Play by touching this picture")
        wait_for("the tap", lambda: self.status()["counters"].get("taps"))
        self.assertEqual(self.status()["counters"]["taps"], 1)
