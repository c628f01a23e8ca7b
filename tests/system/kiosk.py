"""A guest with Diorama installed, as the base of a class of tests that share one boot."""

import csv
import json
import re
import shutil
import threading
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from PIL import Image, ImageChops

import shows
from image import HOST_RELEASE, SOURCE_DIR, output_of
from machine import Machine, wait_for
from touch import NAME, TouchPanel

Status = dict[str, Any]
PANEL = (800, 480)
CARD_BACKGROUND = (0x1B, 0x22, 0x33)
OVERRIDE = "/run/systemd/system/diorama.service.d"


@dataclass(frozen=True)
class Setting:
    build_dir: Path
    guest: Path
    installation: Path  # a tar file of `make install`


def top_bits(picture: Image.Image) -> Image.Image:
    """What is left of a picture in RGB565."""
    return picture.point([v & mask for mask in (0xF8, 0xFC, 0xF8) for v in range(256)])


class Kiosk(unittest.TestCase):
    setting: ClassVar[Setting]
    machine: ClassVar[Machine]
    config: ClassVar[Path]  # in the guest
    devices: ClassVar[Sequence[str]] = ("virtio-gpu-pci,id=gpu,xres=800,yres=480",)
    kernel_options: ClassVar[str] = ""
    screen = "gpu"

    @classmethod
    def setUpClass(cls) -> None:
        folder = cls.setting.build_dir / "system" / "runs" / cls.__name__
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        shows.write_art(folder)
        cls.machine = Machine(cls.setting.guest, folder, cls.devices, cls.kernel_options)
        cls.addClassCleanup(cls.machine.close)
        cls.machine.start()
        cls.install()
        unit = cls.machine.run("systemctl cat diorama")
        cls.config = Path(re.findall(r"^ExecStart=\S+ run (\S+)", unit, re.MULTILINE)[0])

    @classmethod
    def install(cls) -> None:
        shutil.copy(cls.setting.installation, cls.machine.folder / "installation.tar")
        cls.machine.run("""tar -xf /mnt/installation.tar -C / --no-same-owner --no-overwrite-dir
                           systemd-sysusers; systemctl enable diorama""")

    def tearDown(self) -> None:
        journal = self.machine.run("journalctl --boot --unit=diorama --output=short-monotonic")
        (self.machine.folder / "journal.log").write_text(journal + "\n")

    # The service

    def write_show(self, text: str) -> None:
        (self.machine.folder / "diorama.conf").write_text(text)
        self.machine.run(f"cd /mnt; cp diorama.conf {' '.join(shows.ART)} {self.config.parent}")

    def play(self, text: str) -> None:
        """Starts the service afresh."""
        self.write_show(text)
        self.machine.run("systemctl restart diorama")

    def reload(self, text: str) -> None:
        self.write_show(text)
        self.machine.run("systemctl reload diorama")

    def override(self, lines: str) -> None:
        """Changes the unit for this test."""
        self.machine.run(f"""mkdir -p {OVERRIDE}; echo '[Service]\n{lines}' >{OVERRIDE}/test.conf
                             systemctl daemon-reload""")
        self.addCleanup(self.machine.run, f"rm -r {OVERRIDE}; systemctl daemon-reload")

    def unit(self, name: str) -> str:
        return self.machine.run(f"systemctl show --value --property={name} diorama")

    def ctl(self, words: str) -> str:
        return self.machine.run(f"diorama ctl {words}")

    def status(self) -> Status:
        status: Status = json.loads(self.ctl("status --json"))
        return status

    def await_status(self, part: str, **wanted: object) -> Status:
        """Waits until that part of the status has these values, and returns the part."""
        seen: Status = {}

        def matches() -> bool:
            seen.clear()
            seen.update(self.status()[part])
            return wanted.items() <= seen.items()

        try:
            wait_for(f"{part} to have {wanted}", matches)
        except AssertionError as error:
            raise AssertionError(f"{error}; it has {seen}") from None
        return seen

    def await_frames(self) -> None:
        before = self.status()["display"]["frames"]
        wait_for("more frames", lambda: self.status()["display"]["frames"] > before + 3)

    def await_device(self, name: str, present: bool = True) -> None:
        wait_for(f"{name} to {'come' if present else 'go'}",
                 lambda: (name in json.dumps(self.status()["devices"])) == present)

    def plug_in_panel(self) -> TouchPanel:
        panel = TouchPanel(self.machine)
        self.addCleanup(panel.unplug)
        self.await_device(NAME)
        return panel

    def stored_wins(self) -> list[dict[str, str]]:
        export = self.machine.run("diorama prizes export")
        return list(csv.DictReader(export.removeprefix("\ufeff").splitlines()))

    # The screen

    def render(self, config: Path, size: tuple[int, int], *options: str) -> Image.Image:
        """What `diorama render` on the host makes of a show after three seconds."""
        path = self.machine.folder / "expected.png"
        output_of(self.setting.build_dir / "diorama", "render", config, "--at", "3",
                  "--size", "{}x{}".format(*size), "-o", path, *options)
        with Image.open(path) as picture:
            return picture.convert("RGB")

    def rendered(self, text: str, size: tuple[int, int] = PANEL) -> Image.Image:
        config = self.machine.folder / "expected.conf"
        config.write_text(text)
        return self.render(config, size)

    def screendump(self) -> Image.Image:
        return self.machine.screendump(self.screen)

    def shows(self, expected: Image.Image, rgb565: bool = False) -> bool:
        seen = self.screendump()
        if rgb565:
            seen, expected = top_bits(seen), top_bits(expected)
        return seen.size == expected.size and not ImageChops.difference(seen, expected).getbbox()

    def await_picture(self, text: str, size: tuple[int, int] = PANEL,
                      rgb565: bool = False) -> Image.Image:
        """Waits until the screen equals that show's last frame in every pixel."""
        expected = self.rendered(text, size)
        wait_for(f"screen.ppm to equal expected.png in {self.machine.folder}",
                 lambda: self.shows(expected, rgb565))
        return expected

    def await_error_card(self) -> None:
        wait_for("the error card", lambda: self.share_of(CARD_BACKGROUND) > 0.8)
        self.assertGreater(self.share_of((255, 255, 255)), 0.001, "the card has no text")

    def await_darkness(self) -> None:
        # On a screen with no signal, QEMU writes a small notice.
        wait_for("a dark screen", lambda: self.share_of((0, 0, 0)) > 0.98)

    def share_of(self, color: tuple[int, int, int]) -> float:
        seen = self.screendump()
        area = seen.width * seen.height
        counts: dict[object, int] = {value: count for count, value in seen.getcolors(area)}
        return counts.get(color, 0) / area

    # Mishaps

    def let_the_console_sleep(self) -> None:
        """What the kernel does by itself after `consoleblank` seconds without a key."""
        self.machine.run("setterm --term linux --blank force </dev/tty1 >/dev/tty1")
        self.addCleanup(self.machine.run, "setterm --term linux --blank poke </dev/tty1 >/dev/tty1")

    def begin_restless_show(self, top: str = "") -> str:
        """Starts a moving show with some state, and returns the daemon's process id."""
        self.play(shows.restless(top))
        self.ctl("send 'set kept 1'")
        self.await_frames()
        return self.unit("MainPID")

    def assert_show_survived(self, pid: str, size: tuple[int, int] = PANEL,
                             rgb565: bool = False) -> None:
        self.await_status("display", state="on")
        self.await_frames()
        self.ctl("send 'add kept 1'")
        self.await_picture(shows.RESTING, size, rgb565)
        self.assertEqual(self.unit("MainPID"), pid)


class PackagedKiosk(Kiosk):
    """One whose `install` takes the Debian packages."""

    packages: ClassVar[Path]
    _building = threading.Lock()

    @classmethod
    def setUpClass(cls) -> None:
        if not cls.setting.guest.parent.name.startswith(HOST_RELEASE):
            raise unittest.SkipTest(f"the packages are built for {HOST_RELEASE}")
        with cls._building:
            cls.packages = Path(output_of(SOURCE_DIR / "tools/package").splitlines()[-1])
        super().setUpClass()

    @classmethod
    def share_package(cls, name: str) -> None:
        """As /mnt/NAME.deb."""
        shutil.copy(next(cls.packages.glob(f"{name}_*.deb")), cls.machine.folder / f"{name}.deb")
