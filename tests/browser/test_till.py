"""The Till page."""

from browser import LAPTOP, PHONE, wait_for
from PIL import Image, ImageFilter, ImageOps
from promotion import MARKUP, Promotion
from selenium.webdriver.common.keys import Keys

CAMERA_IS_OFF = "return window.film.getTracks().every((track) => track.readyState === 'ended')"


class Till(Promotion):
    def check(self, code: str, verdict: str) -> None:
        self.browser.type("Prize code", code + Keys.ENTER)
        self.browser.await_text(verdict, ".verdict h2")

    def aim_camera(self, picture: Image.Image) -> None:
        """From a hand that is not quite level, nor in focus."""
        grey = picture.convert("L").resize((640, 480)).rotate(12).filter(ImageFilter.BoxBlur(1))
        self.browser.camera.write_bytes(b"YUV4MPEG2 W640 H480 F5:1 Ip A1:1 C420jpeg\nFRAME\n" +
                                        grey.tobytes() + b"\x80" * (640 * 480 // 2))

    def test_a_typed_code_is_redeemed_once_and_only_when_confirmed(self) -> None:
        browser = self.browser
        for _ in self.sizes():
            code = self.win("sure")
            self.visit("till")
            browser.find("button", "Scan with the camera")
            browser.screenshot("till")
            self.check(code.lower().replace("-", " "), "A winner")
            self.assertEqual(browser.text(".prize"), "A free coffee")
            browser.screenshot("till-good")
            self.assertFalse(self.wins()[code]["redeemed"])
            browser.press("Redeem")
            browser.await_text("Hand it over")
            browser.screenshot("till-redeemed")
            self.assertTrue(self.wins()[code]["redeemed"])
            self.check(code, "Already used")
            self.assertNotIn("Redeem", browser.text(".verdict .stack"))
            browser.screenshot("till-used")

    def test_unknown_and_losing_codes_offer_no_prize(self) -> None:
        browser, code = self.browser, self.win("never")
        browser.resize(PHONE)
        self.visit("till")
        for typed, verdict in ("33333-33333", "Unknown code"), (code, "No prize"):
            self.check(typed, verdict)
            self.assertNotIn("Redeem", browser.text(".verdict .stack"))
            browser.screenshot("till-" + verdict.lower().replace(" ", "-"))
        browser.press("Use as a coupon…")
        browser.press("Redeem the coupon")
        browser.await_text("Hand it over")
        self.assertTrue(self.wins()[code]["redeemed"])

    def test_a_scanner_never_redeems_and_the_keyboard_alone_can(self) -> None:
        browser, first, second = self.browser, self.win("sure"), self.win("odd")
        browser.resize(LAPTOP)
        self.visit("till")
        browser.find("input", "Prize code")
        browser.keys(first + Keys.ENTER)
        browser.await_text("A free coffee")
        browser.keys(Keys.ENTER + Keys.TAB)  # which leaves the focus on "Redeem"
        browser.keys(second + Keys.ENTER)
        browser.await_text(MARKUP, ".prize")
        browser.keys(Keys.TAB + Keys.ENTER)
        browser.await_text("Hand it over")
        self.assertEqual([bool(self.wins()[code]["redeemed"]) for code in (first, second)],
                         [False, True])

    def test_the_slower_of_two_tills_is_told_that_the_code_is_used(self) -> None:
        code = self.win("sure")
        self.visit("till")
        self.check(code, "A winner")
        self.prizes("redeem", code)
        self.browser.press("Redeem")
        self.browser.await_text("Already used")

    def test_the_camera_reads_the_kiosks_screen_either_way_round_and_then_stops(self) -> None:
        browser = self.browser
        for size in self.sizes():
            code = self.win("sure")
            self.ctl("screenshot", str(self.folder / "won.png"))
            screen = Image.open(self.folder / "won.png").convert("L")
            screen = ImageOps.fit(screen, (640, 480))
            self.aim_camera(screen if size == PHONE else ImageOps.invert(screen))
            self.visit("till")
            browser.script("addEventListener('playing', (event) =>"
                           "  window.film = event.target.srcObject, true)")
            browser.press("Scan with the camera")
            browser.await_text(code, ".verdict")
            self.assertTrue(browser.script(CAMERA_IS_OFF))
            browser.press("Redeem")
            browser.await_text("Hand it over")

        self.aim_camera(Image.linear_gradient("L"))
        browser.resize(PHONE)
        browser.script("window.film = null")
        browser.press("Next code")
        wait_for("the camera", lambda: browser.script("return !!window.film"))
        browser.screenshot("till-camera")
        browser.press("Now")
        wait_for("the camera to stop", lambda: browser.script(CAMERA_IS_OFF))

    def test_a_lost_kiosk_is_told_of_and_found_again(self) -> None:
        browser, code = self.browser, self.win("sure")
        browser.resize(PHONE)
        self.visit("till")
        self.check(code, "A winner")
        self.console.stop()
        browser.press("Redeem")
        browser.await_text("may have been redeemed")
        browser.await_text("The kiosk is not answering")
        browser.screenshot("till-offline")
        self.start_console(self.origin.removeprefix("https://"))
        browser.press("Check again")
        browser.await_text("A winner")
        self.assertNotIn("not answering", browser.text())
