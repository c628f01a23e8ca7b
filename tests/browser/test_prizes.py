"""The Prizes page."""

import re
from typing import Any

from browser import PHONE
from promotion import MARKUP, Promotion
from selenium.webdriver.common.keys import Keys


class Prizes(Promotion):
    def restore(self, path: object) -> None:
        picker: Any = self.browser.script("return document.querySelector('[type=file]')")
        picker.send_keys(str(path))
        self.browser.press("Restore")

    def test_it_follows_the_stock_the_odds_and_the_plays_and_restocks(self) -> None:
        browser = self.browser
        self.visit("prizes")
        browser.await_text("200 left of 200")
        for pool in "sure", "sure", "never", "odd":
            self.win(pool)
        draws = len(self.wins())
        left = 198
        for _ in self.sizes():
            self.visit("prizes")
            browser.await_text(f"{left} left of {left + 2}")
            odd = browser.text("[aria-label='Stock: Odd']")
            self.assertRegex(odd, rf"(?s){re.escape(MARKUP)}\s+Run out.*A pen.*25%.*Not today.*75%")
            browser.await_text(f"Plays\n{draws}\nWins\n3\n", ".totals")
            browser.screenshot("prizes")
            browser.press("Restock A free coffee")
            browser.type("How many more?", "25" + Keys.ENTER)
            left += 25
            browser.await_text(f"{left} left of {left + 2}")
            self.assertRegex(self.prizes("list"), rf"coffee +{left + 2} +2 +{left} ")

        browser.choose("Period", "Last 7 days")
        browser.script("arguments[0].focus()", browser.find("[aria-valuemax='6']", "By day"))
        browser.keys(Keys.HOME)
        browser.await_text("0 plays, 0 wins", ".chart")
        browser.press("Every play")
        self.assertEqual(browser.await_download("*-wins-*.csv").read_text(), self.prizes("export"))

    def test_a_backup_comes_back_but_forgets_later_wins_only_when_told_to(self) -> None:
        browser = self.browser
        browser.resize(PHONE)
        self.visit("prizes")
        before = self.wins()
        browser.press("Back up")
        backup = browser.await_download("*-backup-*.db")
        code = self.win("sure")

        self.restore(self.config)
        browser.await_text("not a backup", "dialog")
        browser.press("Cancel")
        self.restore(backup)
        browser.await_text("could be given twice", "dialog")
        browser.screenshot("prizes-restore")
        self.assertIn(code, self.wins())
        browser.press("Restore anyway")
        browser.await_text("The backup is restored")
        self.assertEqual(self.wins(), before)
