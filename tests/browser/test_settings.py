"""The Settings page."""

import subprocess

from browser import LAPTOP, PHONE, wait_for
from selenium.webdriver.common.keys import Keys
from shop import MANAGER, PASSWORD, Shop


class Settings(Shop):
    show = """# Written by hand.
hours = { open = ("Friday – Mon, wed 9:00-12:00, 13:00 - 24:00"); };
stage = { size = (320, 240); };
scenes = { usual = {}; new_year = {}; };
"""

    def set_value(self, label: str, value: str) -> None:
        """What is typed into a date or a time depends on the browser's language."""
        self.browser.script("arguments[0].value = arguments[1]",
                            self.browser.find("input", label), value)

    def save(self, card: str, outcome: str) -> None:
        self.browser.press("Save", self.browser.find("section", card))
        self.browser.await_text(outcome)

    def test_hours_campaigns_and_rotation_go_into_the_show(self) -> None:
        browser = self.browser
        browser.resize(PHONE)
        self.visit("settings")
        browser.press("Add a campaign")
        self.set_value("First day", "2027-02-06")
        self.set_value("Last day", "2027-02-20")
        browser.choose("Start with the scene", "New year")
        self.save("Campaigns", "The campaigns are saved")
        self.save("Opening hours", "The opening hours are saved")
        for words in ("# Written by hand.", '"2027-02-20"', '"new_year"',
                      '"mon, wed, fri-sun 09:00-12:00"', '"mon, wed, fri-sun 13:00-24:00"'):
            self.assertIn(words, self.config.read_text())

        for size in self.sizes():
            self.visit("settings")
            closes = "11:30" if size == PHONE else "11:45"
            self.set_value("Closes", closes)
            browser.screenshot("settings")
            browser.script("arguments[0].focus()", browser.find("input", "Tuesday"))
            browser.keys(Keys.SPACE)
            self.save("Opening hours", "The opening hours are saved")
            days = "mon-wed" if size == PHONE else "mon, wed"
            self.assertIn(f'"{days}, fri-sun 09:00-{closes}"', self.config.read_text())

        for _ in range(2):
            browser.press("Remove", browser.find("section", "Opening hours"))
        browser.await_text("Always open")
        self.config.write_text(self.config.read_text().replace("11:45", "10:15"))
        self.save("Opening hours", "Somebody else has just changed")
        self.assertEqual(browser.script("return arguments[0].value",
                                        browser.find("input", "Closes")), "10:15")
        browser.choose("Turn the picture", "Upside down")
        self.save("Screen and touch", "The rotation is saved")
        self.assertIn("rotate = 180", self.config.read_text())

    def test_a_till_joins_by_its_qr_code_sees_only_the_till_and_is_revoked(self) -> None:
        browser = self.browser
        for size in self.sizes():
            name = f"<i>{size.name}</i>"
            self.visit("settings")
            browser.press("Add a till")
            browser.type("Name", name + Keys.ENTER)
            link = wait_for("the QR code", lambda: subprocess.run(
                ["zbarimg", "-q", "--raw", "--nodbus", "png:-"], stdout=subprocess.PIPE,
                input=browser.find("img").screenshot_as_png).stdout.decode().strip())
            browser.screenshot("settings-invitation")
            manager = self.swap_cookies([])
            browser.go(link)
            browser.find("button", "Scan with the camera")
            self.visit("settings")
            browser.find("button", "Scan with the camera")
            self.assertEqual((browser.text("nav"), browser.text(".who")), ("", name))
            browser.screenshot("till-only")

            till = self.swap_cookies(manager)
            self.visit("settings")
            browser.press(f"Remove {name}")
            browser.press("Remove")
            wait_for("the till to go", lambda: name not in browser.text(".people"))
            browser.press("Till")
            browser.find("input", "Prize code")
            self.swap_cookies(till)
            browser.type("Prize code", "33333" + Keys.ENTER)
            browser.find("button", "Sign in")
            self.swap_cookies(manager)

    def swap_cookies(self, cookies: list[object]) -> list[object]:
        """Makes the browser somebody else's."""
        before = self.browser.devtools("Network.getCookies", urls=[self.origin])["cookies"]
        self.browser.devtools("Network.clearBrowserCookies")
        self.browser.devtools("Network.setCookies", cookies=cookies)
        return before

    def test_the_clock_is_vouched_for_and_calibration_says_what_it_lacks(self) -> None:
        browser = self.browser
        browser.resize(LAPTOP)
        self.visit("settings")
        browser.press("Set the clock from this device")
        browser.await_text("The clock is set")
        self.assertTrue(self.status()["hours"]["clock_trusted"])
        browser.press("Calibrate touch")
        browser.await_text("There is no ", ".notice.error")

    def test_a_password_is_changed_with_the_present_one(self) -> None:
        browser = self.browser
        self.visit("settings")
        browser.press("Change password")
        browser.type("Present password", "not the password")
        browser.type("New password", "some other words" + Keys.ENTER)
        browser.await_text("do not match", "dialog")
        browser.type("Present password", PASSWORD + Keys.ENTER)
        browser.await_text("Your other devices are signed out")
        answer = browser.api("POST", "/api/sign-in", name=MANAGER, password="some other words")
        self.assertEqual(answer["role"], "manager")

    def test_prizes_says_so_when_there_are_none(self) -> None:
        self.visit("prizes")
        self.browser.await_text("This show has no prizes")
        self.browser.await_text("Nobody has played")
        self.browser.screenshot("prizes-none")
