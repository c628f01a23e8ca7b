#!/usr/bin/python3
"""The daemon's peak memory with its helpers (PSS) on a 1080p screen, and its times to load."""

import argparse
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

sys.dont_write_bytecode = True
import browser  # noqa: E402

SOURCE = Path(os.environ.get("DIORAMA_SOURCE_DIR", "."))
PROGRAM = Path(os.environ.get("DIORAMA_BUILD_DIR", "build")) / "diorama"
SAMPLE_SECONDS = 0.01


def family(pid: int) -> list[int]:
    """A process and its children."""
    pids = [pid]
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        pids += map(int, path.read_text().split())
    return pids


def pss_megabytes(pid: int) -> float:
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
    return int(rollup[rollup.index("Pss:") + 1]) / 1024 if "Pss:" in rollup else 0


class Daemon:
    """A running daemon, whose memory is sampled until it is stopped."""

    def __init__(self, program: Path, config: Path, folder: Path, sampled: bool = True) -> None:
        self.socket = folder / "control"
        self.peak = 0.0
        started = time.monotonic()
        self.process = subprocess.Popen(
            [program, "run", config, "--display", "headless", "--size", "1920x1080",
             "--socket", self.socket, "--state", folder / "state"], stderr=subprocess.DEVNULL)
        if sampled:
            threading.Thread(target=self.sample, daemon=True).start()
        self.wait_for(lambda status: status.get("frames", 0) > 0)
        self.first_frame_seconds = time.monotonic() - started

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def sample(self) -> None:
        while self.process.returncode is None:
            try:
                pids = family(self.process.pid)
                commands = {pid: Path(f"/proc/{pid}/cmdline").read_bytes() for pid in pids}
                # A child that has not yet become a helper shares its parent's memory.
                pids[1:] = [pid for pid in pids[1:] if commands[pid] != commands[pids[0]]]
                self.peak = max(self.peak, sum(map(pss_megabytes, pids)))
            except OSError:
                pass  # A helper or a thread has just ended.
            time.sleep(SAMPLE_SECONDS)

    def ask(self, request: str) -> dict[str, Any]:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.socket))
            connection.sendall(request.encode() + b"\n")
            answer: dict[str, Any] = json.loads(connection.makefile().readline())
        assert answer.get("ok", True), answer
        return answer

    def status(self) -> dict[str, Any]:
        answer = self.ask("status")
        status: dict[str, Any] = answer.get("status", answer)
        return status

    def wait_for(self, test: Callable[[dict[str, Any]], bool]) -> None:
        while True:
            assert self.process.poll() is None, "the daemon has stopped"
            try:
                if test(self.status()):
                    return
            except (FileNotFoundError, ConnectionRefusedError):
                pass
            time.sleep(0.003)

    def show(self, scene: str) -> None:
        frames = self.status()["frames"]
        self.ask(f"send scene {scene}")
        self.wait_for(lambda status: status["frames"] > frames)

    def reload(self, config: Path) -> float:
        """Changes a caption, and returns the seconds that reloading takes."""
        config.write_text(config.read_text().replace("Caption", "Caption!", 1))
        started = time.monotonic()
        self.ask("reload")
        return time.monotonic() - started


def make_photos(folder: Path, count: int) -> None:
    """12 megapixels and about 3 MB each, as from a phone. Links are as good as copies."""
    grain = Image.effect_noise((4032, 3024), 8)
    ramp = Image.linear_gradient("L").resize(grain.size)
    Image.merge("RGB", (grain, ramp, grain.rotate(180))).save(folder / "0.jpg", quality=88)
    for index in range(1, count):
        os.link(folder / "0.jpg", folder / f"{index}.jpg")


def write_museum(folder: Path, count: int, keys: str = "") -> Path:
    scenes = "".join(
        f's{index} = {{ {keys} on_tap = "scene s{(index + 1) % count}"; layers = ('
        f'{{ sprite = {{ file = "{index}.jpg"; size = (1920, 1440); }}; }}, '
        f'{{ sprite = {{ text = "Caption {index}"; outline = "#000"; }}; at = (960, 1000); }}'
        "); };\n" for index in range(count))
    config = folder / f"museum-{count}.conf"
    config.write_text(f"scenes = {{\n{scenes}}};\n")
    return config


def write_animation(folder: Path, size: tuple[int, int], count: int) -> Path:
    chance = random.Random(1)
    frames = [Image.new("RGB", size, (index % 256, 90, 160)) for index in range(count)]
    for frame in frames:
        for _ in range(60):
            x, y = chance.randrange(size[0]), chance.randrange(size[1])
            ImageDraw.Draw(frame).ellipse((x, y, x + 30, y + 30), chance.randrange(1 << 24))
    frames[0].save(folder / "long.gif", save_all=True, append_images=frames[1:], duration=40)
    config = folder / "gif.conf"
    config.write_text(f"stage = {{ size = {size}; }}; scenes = {{ a = {{ layers = ("
                      '{ sprite = "long.gif"; }, { sprite = { text = "Caption"; }; }); }; };')
    return config


def report(name: str, value: float, target: float, unit: str) -> None:
    verdict = "" if value <= target else "  MISSED"
    print(f"{name:<62}{value:8.2f} {unit:<3} (target {target:g}){verdict}", flush=True)


def bench_photos(program: Path, folder: Path) -> None:
    make_photos(folder, 1000)
    for count in 100, 1000:
        config = write_museum(folder, count)
        with Daemon(program, config, folder) as daemon:
            for index in range(1, 100 if count == 100 else 1000, 1 if count == 100 else 37):
                daemon.show(f"s{index}")
            daemon.reload(config)
            daemon.reload(config)
            report(f"{count} photos, a visit and two reloads", daemon.peak, 150, "MB")


def bench_times(program: Path, folder: Path) -> None:
    make_photos(folder, 100)
    best = {10: 1e9, 100: 1e9}
    for count in [10, 100] * 5:
        with Daemon(program, write_museum(folder, count), folder, sampled=False) as daemon:
            best[count] = min(best[count], daemon.first_frame_seconds)
    report(f"First frame: 100 scenes ({best[100]:.2f} s) over 10", best[100] / best[10], 1.5, "×")

    config = write_museum(folder, 100, "duration = 1;")
    started = time.monotonic()
    subprocess.run([program, "check", config], check=True, stdout=subprocess.DEVNULL)
    check_seconds = time.monotonic() - started
    with Daemon(program, config, folder, sampled=False) as daemon:
        time.sleep(10)
        status = daemon.status()
        report("Late frames and waits for art, in ten pages of a second each",
               status["late_frames"] + status.get("art", {}).get("waits", 0), 0, "")
        report(f"Reloading a caption, over the first check ({check_seconds:.1f} s)",
               daemon.reload(config) / check_seconds, 0.1, "×")


def bench_animations(program: Path, folder: Path) -> None:
    for size, count in ((320, 180), 120), ((640, 360), 250):
        config = write_animation(folder, size, count)
        with Daemon(program, config, folder) as daemon:
            time.sleep(count * 0.04)
            daemon.reload(config)
            daemon.reload(config)
            report(f"A GIF of {count} frames of {size[0]}×{size[1]}, and two reloads",
                   daemon.peak, 150, "MB")


def bench_templates(program: Path, folder: Path) -> None:
    browser.gather_art(folder, None)
    browser.diorama(folder, 50)
    with Daemon(program, folder / "50.conf", folder) as daemon:
        time.sleep(3)
        report("The 50 walkers of bench-browser", daemon.peak, 39, "MB")
    tour = SOURCE / "conf/diorama.conf"
    with Daemon(program, tour, folder) as daemon:
        scenes = tour.read_text().split("scenes = {")[1]
        for scene in re.findall(r"^  (\w+) = {$", scenes, re.M):
            daemon.show(scene)
            time.sleep(2.5)
        report("The tour", daemon.peak, 70, "MB")


def main() -> None:
    parts = {"templates": bench_templates, "animations": bench_animations,
             "photos": bench_photos, "times": bench_times}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM, help="another diorama")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](arguments.program, Path(folder))


if __name__ == "__main__":
    main()
