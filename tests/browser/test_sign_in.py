"""The ways in and out."""

from browser import PHONE
from selenium.webdriver.common.keys import Keys
from shop import MANAGER, PASSWORD, Shop


class SigningIn(Shop):
    show = "scenes = { only = {}; };"
    link: str

    @classmethod
    def begin(cls, link: str) -> None:
        cls.link = link

    def test_the_first_link_makes_a_manager_who_can_then_sign_in_anywhere(self) -> None:
        browser = self.browser
        browser.resize(PHONE)
        self.visit("now")
        browser.await_text("no manager yet")
        browser.screenshot("welcome")
        browser.go(self.link)
        browser.await_text("Choose a name and a password")
        browser.screenshot("join")
        browser.join(self.origin, MANAGER, PASSWORD)

        for _ in self.sizes():
            browser.press("Sign out")
            browser.find("button", "Sign in")
            browser.go(self.link)
            browser.await_text("That link has been used")
            browser.keys(f"{MANAGER}{Keys.TAB}not the password{Keys.ENTER}")
            browser.await_text("do not match")
            browser.screenshot("sign-in")
            browser.type("Password", PASSWORD + Keys.ENTER)
            browser.await_text(MANAGER, "header")
