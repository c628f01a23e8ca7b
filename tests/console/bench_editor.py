#!/usr/bin/python3
"""Times edits until they show in the draft, and counts the running show's late frames meanwhile."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bench import DIORAMA, SHOW, Client, report, start, start_console, weigh

EDITS = 10
FRAME_SECONDS = 0.05


class Editor(Client):
    def show(self, method: str, path: str = "", **body: object) -> Any:
        return json.loads(self.ask(method, f"/api/show{path}", **body))

    def frame(self) -> Any:
        return self.show("POST", "/frame", viewer=1, side=960, hold=True)

    def edit(self, number: int) -> float:
        """Adds words to the first scene as the page does, until the frame that has them."""
        file = self.show("GET", "/text/diorama.conf")
        scene = self.frame()["scene"]
        place = ["scenes", scene, "layers", len(file["values"]["scenes"][scene]["layers"])]
        began = time.monotonic()
        state = self.show("POST", "/edits/diorama.conf", id=file["id"],
                          edits=[{"path": place, "insert": {"sprite": {"text": f"No. {number}"}}}])
        self.show("GET", "/text/diorama.conf")
        frame = self.frame()
        assert frame["content"] == state["content"] and frame["picture"] and not frame["mistakes"]
        return (time.monotonic() - began) * 1000

    def watch(self, seconds: float) -> None:
        for _ in range(round(seconds / FRAME_SECONDS)):
            time.sleep(max(0, FRAME_SECONDS - self.time("POST", "/api/show/frame", viewer=1,
                                                        side=960, hold=True) / 1000))

    def upload(self, megabytes: int) -> None:
        piece = os.urandom(1 << 20)
        self.connection.request("PUT", "/api/show/files/art/film.mp4", [piece] * megabytes,
                                {"Cookie": self.cookie, "Content-Length": str(megabytes << 20)})
        answer = self.connection.getresponse()
        assert answer.read() and answer.status == 200

    @contextmanager
    def counting(self, what: str) -> Iterator[None]:
        before, began = self.status(), time.monotonic()
        yield
        after = self.status()
        late, frames = (after[key] - before[key] for key in ("late_frames", "frames"))
        print(f"{what:44} {time.monotonic() - began:.1f} s, {late} of {frames} frames late")


def cpu_milliseconds(pid: int) -> float:
    """Of a process and all that descend from it."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    return (sum(map(int, fields[11:15])) * 1000 / os.sysconf("SC_CLK_TCK")
            + sum(cpu_milliseconds(int(child)) for child in children))


def measure(editor: Editor, pid: int, templates: list[str], megabytes: int) -> None:
    with editor.counting("Left alone"):
        time.sleep(3)
    with editor.counting(f"Uploading {megabytes} MB"):
        editor.upload(megabytes)
    with editor.counting("Publishing that"):
        editor.show("POST", "/publish", revision=editor.show("GET")["revision"])
    with editor.counting("Editing, with the draft playing"):
        for name in templates:
            editor.show("POST", f"/templates/{name}", revision=editor.show("GET")["revision"])
            editor.watch(1)
            used = cpu_milliseconds(pid)
            times = [editor.edit(number) for number in range(EDITS)]
            report(f"An edit of {name} ({(cpu_milliseconds(pid) - used) / EDITS:.0f} ms of CPU)",
                   times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("templates", nargs="*",
                        default=["menu", "crowd", "town", "gallery", "promo"])
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(dir=DIORAMA.parent))
        stack.callback(shutil.rmtree, folder)
        config = folder / "show/diorama.conf"
        config.parent.mkdir()
        config.write_text(SHOW)
        places = "--state", folder, "--socket", folder / "control"
        start(stack, "run", config, "--display", "headless", *places)
        console, port, cookie = start_console(stack, config, *places)
        editor = Editor(port, cookie)
        while editor.status().get("frames", 0) < 60:
            time.sleep(0.2)
        measure(editor, console.pid, options.templates, options.megabytes)
        weigh("The console", console)
        children = Path(f"/proc/{console.pid}/task/{console.pid}/children")
        with editor.counting("Until the draft's process has gone"):
            while children.read_text():
                time.sleep(0.2)


if __name__ == "__main__":
    main()
