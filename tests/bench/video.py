#!/usr/bin/python3
"""`make bench-video`: the daemon playing 1080p30, against ffmpeg decoding it and Chromium."""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import BUILD, CHROMIUM_FLAGS, cpu_seconds, gather_art, pss_megabytes, running

CLIP_SECONDS = 5
SETTLING_SECONDS = 3
WALKERS = 50
SHOW = """stage = {{ size = (1920, 1080); }};
scenes = {{ video = {{ layers = (
  {{ sprite = {{ file = "clip.mp4"; size = (1920, 1080); volume = 0; }}; }}{more} ); }}; }};
"""
CROWD = f""",
  {{ type = "crowd"; count = {WALKERS}; filled = true; speed = 120;
    sprite = {{ files = "step*.png"; size = (49, 83); fps = 12; }}; }}"""

Command = list[str | Path]


def make_clip(folder: Path) -> None:
    """A pan with grain, at the 8 Mbit/s that editors suggest for 1080p30."""
    moving = "scale=2400:1350,crop=1920:1080:90*t:50*t,format=yuv420p,noise=c0s=6:c0f=t"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-loop", "1", "-framerate", "30", "-i", folder / "backdrop.jpg",
         "-vf", moving, "-t", str(CLIP_SECONDS), "-c:v", "libx264", "-preset", "veryfast",
         "-b:v", "8M", folder / "clip.mp4"], check=True)


def ffmpeg_cores(clip: Path, seconds: float) -> float:
    """Paced as a player is. Its start is measured apart, and taken off."""
    def cpu(length: float) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-re", "-stream_loop", "-1", "-i",
                        clip, "-an", "-t", str(length), "-f", "null", "-"], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return (cpu(seconds + 0.5) - cpu(0.5)) / seconds


def video_frames(process: subprocess.Popen[str], control: Path | None) -> int:
    """Those shown so far. The daemon is asked, and the page keeps telling."""
    if not control:
        assert process.stderr
        counts: list[bytes] = []
        while not counts:
            counts = re.findall(rb'"shown (\d+)"', os.read(process.stderr.fileno(), 1 << 20))
        return int(counts[-1])
    ask: Command = [BUILD / "diorama", "ctl", "--socket", control, "status", "--json"]
    return int(json.loads(subprocess.check_output(ask))["art"]["videos"][0]["frames"])


def play(command: Command, seconds: float, control: Path | None) -> tuple[float, float, float]:
    """The cores that it keeps busy, its megabytes, and the video's frames shown a second."""
    with running(command, seconds) as process:
        time.sleep(SETTLING_SECONDS)
        frames = video_frames(process, control)
        start, start_cpu = time.monotonic(), cpu_seconds(process.pid)
        time.sleep(seconds)
        if process.poll() is not None:
            sys.exit(f"{command[0]} stopped: {process.communicate()[1]}")
        cpu, elapsed = cpu_seconds(process.pid) - start_cpu, time.monotonic() - start
        frames = video_frames(process, control) - frames
        return cpu / elapsed, pss_megabytes(process.pid), frames / elapsed


def diorama(folder: Path, more: str) -> Command:
    (folder / "video.conf").write_text(SHOW.format(more=more))
    return [BUILD / "diorama", "run", folder / "video.conf", "--display", "headless",
            "--state", folder / "state", "--socket", folder / "control"]


def chromium(folder: Path) -> Command:
    return ["chromium", *CHROMIUM_FLAGS, f"--user-data-dir={folder / 'profile'}",
            f"{(folder / 'crowd.html').as_uri()}?clip.mp4#{WALKERS}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, help="an MP4 (default: a pan over our own street)")
    parser.add_argument("--seconds", type=float, default=CLIP_SECONDS, help="of each run")
    parser.add_argument("--runs", type=int, default=2, help="the median counts (default: 2)")
    options = parser.parse_args()
    if not all(map(shutil.which, ("chromium", "ffmpeg", "rsvg-convert"))):
        sys.exit("This needs: sudo apt install chromium ffmpeg librsvg2-bin")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        gather_art(folder, None)
        if options.video:
            shutil.copy(options.video, folder / "clip.mp4")
        else:
            make_clip(folder)
        seconds, control = options.seconds, folder / "control"
        runs = [(ffmpeg_cores(folder / "clip.mp4", seconds),
                 *play(diorama(folder, ""), seconds, control),
                 *play(chromium(folder), seconds, None),
                 *play(diorama(folder, CROWD), seconds, control)) for _ in range(options.runs)]
    medians = [statistics.median(figures) for figures in zip(*runs)]
    decoding, alone, alone_mb, alone_fps = medians[:4]
    browser, browser_mb, browser_fps, crowd, crowd_mb, crowd_fps = medians[4:]
    print("| | Peer | Its cores | Ours | Ratio | Its MB | Ours | Its video frames/s | Ours |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    print(f"| Video | ffmpeg, decoding alone | {decoding:.2f} | {alone:.2f} "
          f"| {alone / decoding:.2f} | | {alone_mb:.0f} | | {alone_fps:.0f} |")
    print(f"| With {WALKERS} walkers | Chromium | {browser:.2f} | {crowd:.2f} "
          f"| {crowd / browser:.2f} | {browser_mb:.0f} | {crowd_mb:.0f} "
          f"| {browser_fps:.0f} | {crowd_fps:.0f} |")


if __name__ == "__main__":
    main()
