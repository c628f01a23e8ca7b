#!/usr/bin/python3
"""`make bench-browser`: the daemon against headless Chromium, on the same 1080p crowd."""

import argparse
import os
import re
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import Image

SOURCE = Path(os.environ["DIORAMA_SOURCE_DIR"])
BUILD = Path(os.environ["DIORAMA_BUILD_DIR"])
WALKER_COUNTS = (50, 2000)
WALKER_CELS = 8
SETTLING_SECONDS = 3
GIVE_UP_SECONDS = 60
CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--window-size=1920,1280",
    "--enable-logging=stderr",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(("--no-sandbox",) if os.geteuid() == 0 else ()),
)


class Figures(NamedTuple):
    megabytes: float
    cpu_ms: float
    first_frame_ms: float
    fps: float


class Contender(NamedTuple):
    command: list[str | Path]
    # Waits for a fresh count of the frames drawn so far.
    count_frames: Callable[[subprocess.Popen[str]], int]


def chromium(folder: Path, walkers: int) -> Contender:
    def count_frames(process: subprocess.Popen[str]) -> int:
        for line in process.stderr or ():
            if found := re.search(r'"frames (\d+)"', line):
                return int(found[1])
        sys.exit("Chromium stopped before it had drawn the crowd.")

    page = f"{(folder / 'crowd.html').as_uri()}#{walkers}"
    profile = f"--user-data-dir={folder / 'profile'}"
    return Contender(["chromium", *CHROMIUM_FLAGS, profile, page], count_frames)


def diorama(folder: Path, walkers: int) -> Contender:
    show, control = folder / f"{walkers}.conf", folder / "control"
    printer: list[str | Path] = [BUILD / "tests/bench/bench", "--backdrop", folder / "backdrop.jpg"]
    printer += ["--walkers", folder / "step*.png"]
    show.write_bytes(subprocess.check_output([*printer, "--print-crowd", str(walkers)]))
    asked = 0.0

    def ask() -> int:
        with socket.socket(socket.AF_UNIX) as connection:
            if connection.connect_ex(str(control)):
                return 0
            connection.sendall(b"status\n")
            found = re.search(rb'"frames":(\d+)', connection.makefile("rb").readline())
            return int(found[1]) if found else 0

    def count_frames(process: subprocess.Popen[str]) -> int:
        nonlocal asked
        # As often as the page reports.
        time.sleep(max(0, asked + 1 - time.monotonic()))
        while not (frames := ask()):
            if process.poll() is not None:
                sys.exit("Diorama stopped before it had drawn the crowd.")
            time.sleep(0.002)
        asked = time.monotonic()
        return frames

    options: list[str | Path] = ["--display", "headless", "--state", folder / "state"]
    options += ["--socket", control]
    return Contender([BUILD / "diorama", "run", show, *options], count_frames)


def family(leader: int) -> list[Path]:
    """The folders in /proc of the processes in a session."""
    members = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if os.getsid(int(folder.name)) == leader:
                members.append(folder)
        except ProcessLookupError:
            continue
    return members


def cpu_seconds(leader: int) -> float:
    ticks = 0
    for folder in family(leader):
        fields = (folder / "stat").read_text().rpartition(")")[2].split()
        ticks += sum(map(int, fields[11:15]))  # user and system, its own and its children's
    return ticks / os.sysconf("SC_CLK_TCK")


def pss_megabytes(leader: int) -> float:
    text = "".join((folder / "smaps_rollup").read_text() for folder in family(leader))
    return sum(map(int, re.findall(r"^Pss: +(\d+)", text, re.MULTILINE))) / 1024


@contextmanager
def running(command: list[str | Path], seconds: float) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", start_new_session=True
    ) as process:
        signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"{command[0]} draws nothing."))
        signal.alarm(int(seconds) + GIVE_UP_SECONDS)
        try:
            yield process
        finally:
            signal.alarm(0)
            process.terminate()


def measure(contender: Contender, seconds: float) -> Figures:
    launched = time.monotonic()
    with running(contender.command, seconds) as process:

        def count_after(wait: float) -> tuple[int, float, float]:
            deadline = time.monotonic() + wait
            frames = contender.count_frames(process)
            while time.monotonic() < deadline:
                frames = contender.count_frames(process)
            return frames, time.monotonic(), cpu_seconds(process.pid)

        first = count_after(0)[1]
        start, end = count_after(SETTLING_SECONDS), count_after(seconds)
        frames, elapsed, cpu = (after - before for before, after in zip(start, end))
        return Figures(
            pss_megabytes(process.pid),
            1000 * cpu / frames,
            1000 * (first - launched),
            frames / elapsed,
        )


def gather_art(folder: Path, backdrop: Path | None) -> None:
    """The backdrop is a JPEG and the walker a PNG, as most people's art would be."""
    shutil.copy(SOURCE / "tests/bench/crowd.html", folder)
    walker = SOURCE / "conf/crowd/art/shopper.svg"
    subprocess.run(["rsvg-convert", walker, "-o", folder / "walker.png"], check=True)
    sheet = Image.open(folder / "walker.png")
    width = sheet.width // WALKER_CELS
    for cel in range(WALKER_CELS):
        step = sheet.crop((cel * width, 0, (cel + 1) * width, sheet.height))
        step.save(folder / f"step{cel}.png")
    if not backdrop:
        backdrop = folder / "street.png"
        show = SOURCE / "conf/crowd/diorama.conf"
        subprocess.run([BUILD / "diorama", "render", show, "-o", backdrop], check=True)
    picture = Image.open(backdrop).convert("RGB").resize((1920, 1080))
    picture.save(folder / "backdrop.jpg", quality=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backdrop", type=Path, help="a picture (default: our own street)")
    parser.add_argument("--seconds", type=float, default=5, help="of each run (default: 5)")
    parser.add_argument("--runs", type=int, default=3, help="the median counts (default: 3)")
    options = parser.parse_args()
    if not shutil.which("chromium") or not shutil.which("rsvg-convert"):
        sys.exit("This needs: sudo apt install chromium librsvg2-bin")
    labels = ("Memory (MB, PSS)", "CPU a frame (ms)", "First frame (ms)", "Frames a second")

    print("| Walkers | | Chromium | Diorama | Ratio |\n|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        gather_art(folder, options.backdrop)
        for walkers in WALKER_COUNTS:
            runs = [
                [measure(make(folder, walkers), options.seconds) for make in (chromium, diorama)]
                for _ in range(options.runs)
            ]
            theirs, ours = ([float(statistics.median(figures)) for figures in zip(*each)]
                            for each in zip(*runs))
            for label, their, our in zip(labels, theirs, ours):
                print(f"| {walkers:,} | {label} | {their:.2f} | {our:.2f} | {their / our:.1f} |")


if __name__ == "__main__":
    main()
