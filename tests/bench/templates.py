#!/usr/bin/python3
"""Each template as the daemon runs it: paced by a screen, so that frames start with cold caches."""

import argparse
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

TEMPLATES = Path(os.environ["DIORAMA_SOURCE_DIR"]) / "conf"
PROGRAM = Path(os.environ["DIORAMA_BUILD_DIR"]) / "diorama"
SETTLING_SECONDS = 0.5
TAP_SECONDS = 0.5
# Within both a landscape and a portrait stage.
TAP_REACH = 1080

Status = dict[str, Any]


def ask(control: Path, request: str) -> str:
    """Returns nothing while nobody listens."""
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(str(control)):
            return ""
        connection.sendall(f"{request}\n".encode())
        return connection.makefile().readline()


def status_of(control: Path) -> Status:
    command: list[str | Path] = [PROGRAM, "ctl", "--socket", control, "status", "--json"]
    status: Status = json.loads(subprocess.check_output(command))
    return status


def cpu_ms(pid: int) -> float:
    """Of all the daemon's threads."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


def play(config: Path, seconds: float, options: list[str]) -> tuple[Status, float]:
    """Taps at random. Returns the last status, and the share of a core that was used."""
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        control = Path(folder) / "control"
        command: list[str | Path] = [PROGRAM, "run", config, "--display", "headless", *options]
        command += ["--state", folder, "--socket", control]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
            try:
                while not ask(control, "status") or not status_of(control)["frames"]:
                    if daemon.poll() is not None:
                        sys.exit(f"The daemon stopped on {config}.")
                    time.sleep(0.05)
                time.sleep(SETTLING_SECONDS)
                started, used = time.monotonic(), cpu_ms(daemon.pid)
                while time.monotonic() < started + seconds:
                    ask(control, f"tap {chance.randrange(TAP_REACH)} {chance.randrange(TAP_REACH)}")
                    time.sleep(TAP_SECONDS)
                share = (cpu_ms(daemon.pid) - used) / 1000 / (time.monotonic() - started)
                return status_of(control), share
            finally:
                daemon.terminate()


def unpaced_ms(config: Path, frames: int, options: list[str]) -> float:
    command: list[str | Path] = [PROGRAM, "bench", config, "--frames", str(frames), "--json"]
    return float(json.loads(subprocess.check_output([*command, *options]))["frame_ms_median"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shows", nargs="*", type=Path, help="instead of the templates")
    parser.add_argument("--seconds", type=float, default=4, help="of each (default: 4)")
    parser.add_argument("--threads", default="1", help="that draw (default: 1)")
    arguments = parser.parse_args()
    options = ["--threads", arguments.threads, "--seed", "1"]
    print("| Show | Frames | Late | Median ms | p99 | Unpaced, untouched | CPU |\n"
          "|---|--:|--:|--:|--:|--:|--:|")
    for config in arguments.shows or sorted(TEMPLATES.glob("*/diorama.conf")):
        status, share = play(config, arguments.seconds, options)
        unpaced = unpaced_ms(config, round(arguments.seconds * 60), options)
        name = config.parent.name if config.name == "diorama.conf" else config.stem
        print(f"| {name:<9} | {status['frames']:4} | {status['late_frames']:3} "
              f"| {status['frame_ms_median']:5.2f} | {status['frame_ms_p99']:5.2f} "
              f"| {unpaced:5.2f} | {share:5.1%} |", flush=True)


if __name__ == "__main__":
    main()
