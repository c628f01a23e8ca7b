"""An SD card in a PC's reader, and an emulated Pi 3 that boots from it."""

import os
import re
import subprocess
import time
from pathlib import Path

from image import output_of
from machine import Qemu, free_port, wait_for

SIZE = 800, 480
CARD_BYTES = 4 << 30
TABLET_RANGE = 0x7fff


def partition_starts(image: Path) -> list[int]:
    return [512 * int(start) for start in re.findall(r"start= *(\d+)", partition_table(image))]


def partition_table(image: Path) -> str:
    return output_of("/usr/sbin/sfdisk", "--dump", image)


class Card:
    """Newly flashed with `image`. Nothing here mounts it."""

    def __init__(self, image: Path, folder: Path) -> None:
        self.folder, self.path = folder, folder / "card.img"
        folder.mkdir(parents=True)
        output_of("cp", "--sparse=always", image, self.path)
        os.truncate(self.path, CARD_BYTES)
        boot_start, root_start = partition_starts(self.path)
        self._boot, self.root = f"{self.path}@@{boot_start}", f"{self.path}?offset={root_start}"

    def mtools(self, tool: str, *arguments: str | Path) -> str:
        return output_of("env", "LC_ALL=C.UTF-8", tool, "-i", self._boot, *arguments)

    def read(self, name: str) -> str:
        return self.mtools("mtype", f"::{name}")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)
        self.mtools("mcopy", "-o", self.folder / name, "::")

    def put_show(self, files: dict[str, bytes]) -> None:
        """In place of the folder `diorama`. Each name starts with that, in any letter case."""
        staged = self.folder / "staged"
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(content)
        self.mtools("mdeltree", "::diorama")
        self.mtools("mcopy", "-s", *staged.iterdir(), "::")
        output_of("rm", "-r", staged)

    def inspect_root(self, request: str) -> str:
        return subprocess.run(["/usr/sbin/debugfs", "-R", request, self.root], check=True,
                              capture_output=True, text=True).stdout


class Pi(Qemu):
    """Does the firmware's part: `firmware` has the kernel, and the card has its command line."""

    def __init__(self, firmware: Path, card: Card) -> None:
        # This initrd knows no PARTUUID, and the serial port is the agent's.
        options = re.sub(r"root=\S+|console=serial\S+", "", card.read("cmdline.txt").strip())
        options += " root=/dev/mmcblk0p2 rw quiet mitigations=off cryptomgr.notests"
        # The emulated hub never wakes from sleep.
        options += " usbcore.autosuspend=-1"
        self.console_port = free_port()
        screen = f"xres={SIZE[0]}", f"yres={SIZE[1]}", "bpp=32", "pixo=0"
        super().__init__(firmware, card.folder, [
            *"qemu-system-aarch64 -machine raspi3b -no-reboot -dtb pi.dtb".split(),
            *("-append", f"{options} modprobe.blacklist=vc4"),
            *("-drive", f"file={card.path},format=raw,if=sd,cache=unsafe"),
            *(word for setting in screen for word in ("-global", f"bcm2835-fb.{setting}")),
            *"-serial null -serial chardev:agent -device usb-tablet".split(),
            # The guest can reach nothing: the one way through is inwards.
            *("-netdev", f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{self.console_port}-:443"),
            *("-device", "usb-net,netdev=net"),
        ])

    def await_restart(self) -> None:
        wait_for("the Pi to restart", lambda: self._qemu.poll() is not None)

    def set_cable(self, plugged_in: bool) -> None:
        self.monitor("set_link", name="net", up=plugged_in)

    def renew_address(self) -> None:
        self.run("""systemctl restart systemd-networkd
                    until ip -4 -o address | grep -q 10.0.2; do sleep 1; done""")

    def tap(self, x: int, y: int) -> None:
        place = [{"type": "abs", "data": {"axis": axis, "value": value * TABLET_RANGE // side}}
                 for axis, value, side in zip("xy", (x, y), SIZE)]
        self.monitor("input-send-event", events=place)
        for down in True, False:
            time.sleep(0.3)
            self.monitor("input-send-event",
                         events=[{"type": "btn", "data": {"button": "left", "down": down}}])
