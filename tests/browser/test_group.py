"""The pages of a kiosk that has lost touch with its group. tests/sync has the server's side."""

import sqlite3
from contextlib import closing

from browser import PHONE
from promotion import SHOW, Promotion
from selenium.webdriver.common.keys import Keys

JOINED = """
UPDATE kiosk SET (name, slot, secret) = ('door', 0, '');
INSERT INTO group_prizes VALUES
  ('coffee', 'coffee', 'sure', 'coffee', 'A free coffee', 1, 1, 150, 40, 30, 4, 0, 0),
  ('pen', 'pen', 'odd', 'pen', 'A pen', 1, 0, NULL, NULL, 17, 2, 0, 0),
  ('tv', 'tv', 'sure', 'tv', 'A television', 1, 1, 3, NULL, 1, 0, 0, 0);
"""


class Group(Promotion):
    show = SHOW.replace("per_day = 40;", "per_day = 40; shared = true;")

    def test_it_says_what_it_cannot_know(self) -> None:
        browser, code = self.browser, self.win("never")
        browser.resize(PHONE)
        self.visit("prizes")
        browser.await_text("Not in a group")
        with closing(sqlite3.connect(self.folder / "state/diorama.db")) as store:
            store.executescript(JOINED)
        self.visit("till")
        browser.type("Prize code", code + Keys.ENTER)
        browser.await_text("Cannot be sure", ".verdict h2")
        self.assertNotIn("coupon", browser.text(".verdict .stack"))
        browser.screenshot("till-unsure")
        self.visit("prizes")
        for text in ("as last heard", "120 left of 150 for all kiosks", "Won at all kiosks",
                     "On other kiosks", "only this kiosk"):
            browser.await_text(text)
        browser.screenshot("prizes-group")
        self.visit("now")
        browser.await_text("out of reach")
