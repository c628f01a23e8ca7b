"""A real daemon, store and console on 127.0.0.1, and a browser that a manager has signed in to."""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from browser import LAPTOP, PHONE, Browser, Size, wait_for

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DIORAMA_BUILD_DIR", SOURCE / "build")).resolve()
RESULTS = BUILD / "browser"
MANAGER, PASSWORD = "Manager", "a few plain words"


@functools.cache
def shared_browser() -> Browser:
    """Starting Chromium takes longer than most cases."""
    shutil.rmtree(RESULTS / "downloads", ignore_errors=True)
    browser = Browser(RESULTS)
    atexit.register(browser.close)
    return browser


class Program:
    def __init__(self, log: Path, *words: str | Path) -> None:
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [BUILD / "diorama", *words], stdout=output, stderr=output,
                # With no bus, no test can set this computer's clock.
                env={**os.environ, "DIORAMA_HELPER_DIR": str(BUILD),
                     "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={RESULTS}/no-bus"})

    def await_output(self, pattern: str) -> str:
        def search() -> re.Match[str] | None:
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())
        return wait_for(pattern, search)[1]

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


class Shop(unittest.TestCase):
    """The cases of a class share one kiosk, which plays a copy of `template`, or else `show`."""

    template = "promo"
    show: str | None = None
    options: tuple[str, ...] = ()  # of the daemon
    browser: Browser
    folder: Path
    config: Path
    daemon: Program
    console: Program
    origin: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = shared_browser()
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.config = cls.folder / "show/diorama.conf"
        if cls.show:
            cls.config.parent.mkdir()
            cls.config.write_text(cls.show)
        else:
            shutil.copytree(SOURCE / "conf" / cls.template, cls.config.parent)
        cls.start_daemon()
        cls.addClassCleanup(lambda: cls.daemon.stop())
        cls.start_console("127.0.0.1:0")
        cls.addClassCleanup(lambda: cls.console.stop())
        cls.addClassCleanup(cls.browser.go, "about:blank")
        cls.begin(cls.console.await_output(r"(https://\S+/join/\S+)"))

    @classmethod
    def begin(cls, link: str) -> None:
        cls.browser.go(link)
        cls.browser.api("PUT", "/api/account", name=MANAGER, password=PASSWORD)

    @classmethod
    def start_daemon(cls) -> None:
        socket = cls.folder / "control"
        cls.daemon = Program(RESULTS / f"{cls.__name__}-daemon.log", "run", cls.config, "--display",
                             "headless", "--state", cls.folder / "state", "--socket", socket,
                             *cls.options)
        wait_for("the daemon", lambda: not subprocess.run(
            [BUILD / "diorama", "ctl", "--socket", socket, "status"],
            capture_output=True).returncode)

    @classmethod
    def start_console(cls, address: str) -> None:
        cls.console = Program(RESULTS / f"{cls.__name__}-console.log", "console", cls.config,
                              "--listen", address, "--state", cls.folder / "console",
                              "--socket", cls.folder / "control")
        cls.origin = cls.console.await_output(r"The console is at (https://[^/\s]+)")

    def tearDown(self) -> None:
        self.assertEqual(self.browser.faults(), [])

    def sizes(self) -> Iterator[Size]:
        for size in PHONE, LAPTOP:
            self.browser.resize(size)
            yield size

    def visit(self, page: str) -> None:
        self.browser.go(f"{self.origin}/#{page}")

    def diorama(self, *words: str | Path) -> str:
        return subprocess.check_output([BUILD / "diorama", *words], text=True)

    def ctl(self, *words: str) -> str:
        return self.diorama("ctl", "--socket", self.folder / "control", *words)

    def prizes(self, *words: str | Path) -> str:
        return self.diorama("prizes", *words, "--state", self.folder / "state")

    def status(self) -> Any:
        return json.loads(self.ctl("status", "--json"))
