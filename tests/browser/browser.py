"""Headless Chromium as a person uses it: things are found by the words on them."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

T = TypeVar("T")
PATIENCE_SECONDS = float(os.environ.get("DIORAMA_PATIENCE", 60))


class Size(NamedTuple):
    name: str
    width: int
    height: int


PHONE = Size("phone", 390, 844)
LAPTOP = Size("laptop", 1366, 800)

# While a dialog is open, nothing behind it can be reached.
FIND = """
const [selector, words, within] = arguments;
const root = within ?? [...document.querySelectorAll("dialog[open]")].pop() ?? document;
const nameOf = (element) => element.getAttribute("aria-label") ??
    (element.labels?.[0]?.querySelector("span") ?? element.labels?.[0] ?? element).innerText;
return [...root.querySelectorAll(selector)].find((element) =>
    element.checkVisibility() && !element.disabled && !element.closest("[aria-busy]") &&
    (words === null || nameOf(element).trim() === words));
"""


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """Tries again while the page changes under the probe."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    failure = None
    while time.monotonic() < deadline:
        try:
            if found := probe():
                return found
        except WebDriverException as error:
            failure = error.msg
        time.sleep(0.05)
    raise AssertionError(f"Gave up waiting for {what}. {failure or ''}")


class Browser:
    """Keeps its screenshots and downloads in `folder`. Its camera films `folder`/camera.y4m."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.size = folder, LAPTOP
        self.downloads, self.camera = folder / "downloads", folder / "camera.y4m"
        self.downloads.mkdir(parents=True, exist_ok=True)
        options: Any = Options
        chosen = options()
        for flag in ("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--lang=en-US",
                     "--no-proxy-server", "--disable-component-update", "--hide-scrollbars",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                     "--ignore-certificate-errors",  # the console signs its own
                     "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream",
                     f"--use-file-for-fake-video-capture={self.camera}",
                     *(("--no-sandbox",) if os.geteuid() == 0 else ())):
            chosen.add_argument(flag)
        chosen.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver: Any = WebDriver(service=Service("/usr/bin/chromedriver"), options=chosen)
        self.devtools("Browser.setDownloadBehavior", behavior="allow",
                      downloadPath=str(self.downloads))
        self.resize(LAPTOP)

    def close(self) -> None:
        self.driver.quit()

    def devtools(self, command: str, **arguments: object) -> Any:
        return self.driver.execute_cdp_cmd(command, arguments)

    def script(self, source: str, *arguments: object) -> Any:
        return self.driver.execute_script(source, *arguments)

    def resize(self, size: Size) -> None:
        self.size = size
        self.devtools("Emulation.setDeviceMetricsOverride", width=size.width, height=size.height,
                      deviceScaleFactor=1, mobile=size == PHONE)

    def go(self, address: str) -> None:
        self.driver.get("about:blank")
        self.driver.get(address)

    def join(self, link: str, name: str, password: str) -> None:
        """Follows a manager's one-time link."""
        self.go(link)
        self.type("Name", name)
        self.type("Password", password)
        self.press("Save and continue")
        self.find("nav")

    def find(self, selector: str, words: str | None = None,
             within: WebElement | None = None) -> WebElement:
        """Waits for something that can be seen and used, and whose label is `words`."""
        return wait_for(f"{selector} {words or ''}",
                        lambda: self.script(FIND, selector, words, within))

    def press(self, words: str, within: WebElement | None = None) -> None:
        def click() -> bool:
            target = self.script(FIND, "button, a, summary, input", words, within)
            if target:
                self.script("arguments[0].scrollIntoView({block: 'center'})", target)
                target.click()
            return bool(target)
        wait_for(f"the button {words}", click)

    def type(self, label: str, keys: str, within: WebElement | None = None) -> None:
        box: Any = self.find("input, textarea", label, within)
        box.clear()
        box.send_keys(keys)

    def choose(self, label: str, option: str, within: WebElement | None = None) -> None:
        menu = self.find("select", label, within)
        found: WebElement = wait_for(f"the option {option}", lambda: self.script(
            "return [...arguments[0].options].find((option) => option.text === arguments[1])",
            menu, option))
        found.click()

    def keys(self, keys: str) -> None:
        """Types wherever the focus is, as a keyboard or a barcode scanner does."""
        self.driver.switch_to.active_element.send_keys(keys)

    def text(self, selector: str = "body") -> str:
        return self.script("return document.querySelector(arguments[0])?.innerText", selector) or ""

    def await_text(self, words: str, selector: str = "body") -> None:
        try:
            wait_for(f"'{words}'", lambda: words in self.text(selector))
        except AssertionError as error:
            raise AssertionError(f"{error} The page says:\n{self.text()}") from None

    def await_download(self, pattern: str) -> Path:
        return wait_for(pattern, lambda: next(self.downloads.glob(pattern), None))

    def api(self, method: str, path: str, **body: object) -> Any:
        """Asks as whoever is signed in."""
        return self.script("const [method, path, body] = arguments;"
                           "return fetch(path, {method, body}).then((answer) => answer.json())",
                           method, path, json.dumps(body) if body else None)

    def faults(self) -> list[str]:
        """Exceptions and breaches of the content security policy since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]

    def screenshot(self, name: str) -> None:
        """Of the whole page, which must not be wider than the window."""
        width, height = self.script("const {scrollWidth, scrollHeight} = document.documentElement;"
                                    "return [scrollWidth, scrollHeight]")
        size = self.size
        if height > size.height:
            self.devtools("Emulation.setDeviceMetricsOverride", width=size.width, height=height,
                          deviceScaleFactor=1, mobile=size == PHONE)
        self.driver.save_screenshot(str(self.folder / f"{name}-{size.name}.png"))
        self.resize(size)
        assert width <= size.width, f"{name} is {width} wide on a {size.name}"
