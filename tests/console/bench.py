#!/usr/bin/python3
"""Times the console with many wins stored, and weighs it, beside a show that keeps moving."""

import argparse
import http.client
import json
import os
import re
import sqlite3
import ssl
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

DIORAMA = Path(os.environ.get("DIORAMA_BUILD_DIR", "build")).resolve() / "diorama"
ALPHABET = "34679CDFHJKMNPRTVWXY"
WINS_A_DAY = 5000
SHOW = """
prizes = { lucky = ({ name = "pen"; stock = 100000000; }, { name = "nothing"; }); };
scenes = { shop = { layers = ({
    sprite = { pixels = "r"; palette = { r = "red"; }; size = (200, 200); };
    animate = { angle = ((0, 0), (1, 360)); repeat = true; }; }); }; };
"""


def code_of(number: int) -> str:
    """Scattered over the index, as real codes are."""
    bits = number * 6328548749743 % 20**10
    letters = "".join(ALPHABET[bits // 20**place % 20] for place in range(10))
    return f"{letters[:5]}-{letters[5:]}"


def store_wins(path: Path, count: int) -> None:
    def rows() -> Iterator[tuple[str, int]]:
        for number in range(count):
            yield code_of(number), now - (count - number) * 86400 // WINS_A_DAY

    now = int(time.time())
    with closing(sqlite3.connect(path, timeout=60)) as store, store:
        store.execute("PRAGMA cache_size = -200000")
        store.executemany(
            "INSERT INTO wins (code, prize, label, won_at, day, clock_day, hour, shown)"
            " VALUES (?1, 1, 'A pen', ?2, ?2 / 86400, ?2 / 86400, ?2 / 3600 % 24, 1)", rows())


class Client:
    def __init__(self, port: int, cookie: str = "") -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
        self.cookie = cookie

    def ask(self, method: str, path: str, **body: object) -> bytes:
        self.connection.request(method, path, json.dumps(body) if body else None,
                                {"Cookie": self.cookie})
        answer = self.connection.getresponse()
        content = answer.read()
        assert answer.status < 400, content
        self.cookie = answer.getheader("Set-Cookie", self.cookie).split(";")[0]
        return content

    def time(self, method: str, path: str, **body: object) -> float:
        start = time.monotonic()
        self.ask(method, path, **body)
        return (time.monotonic() - start) * 1000

    def status(self) -> Any:
        return json.loads(self.ask("GET", "/api/status"))


def report(what: str, times: list[float]) -> None:
    print(f"{what:44} median {statistics.median(times):7.1f} ms, worst {max(times):7.1f} ms")


def weigh(what: str, process: "subprocess.Popen[str]") -> None:
    status = Path(f"/proc/{process.pid}/status").read_text()
    now, peak = (int(re.findall(rf"{name}:\s*(\d+)", status)[0]) / 1024
                 for name in ("VmRSS", "VmHWM"))
    print(f"{what:44} {now:.1f} MB resident, {peak:.1f} MB at most")


def start(stack: ExitStack, *words: str | Path) -> "subprocess.Popen[str]":
    process = stack.enter_context(subprocess.Popen(
        [DIORAMA, *words], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
    stack.callback(process.terminate)
    return process


def start_console(stack: ExitStack, config: Path,
                  *places: str | Path) -> tuple["subprocess.Popen[str]", int, str]:
    """Returns it, its port and a manager's cookie."""
    console = start(stack, "console", config, "--listen", "127.0.0.1:0", *places)
    assert console.stdout
    port, link = next(found for line in console.stdout
                      if (found := re.search(r":(\d+)(/join/\w+)", line))).groups()
    client = Client(int(port))
    client.ask("GET", link)
    return console, int(port), client.cookie


def measure(client: Client, port: int, wins: int) -> None:
    codes = (code_of(number) for number in range(0, wins, max(wins // 1000, 1)))

    def redeem(till: Client) -> float:
        return till.time("POST", "/api/codes/redeem", code=next(codes))

    late = client.status()["late_frames"]
    report("Redeem", [redeem(client) for _ in range(200)])
    report("Redeem, on a new connection", [redeem(Client(port, client.cookie)) for _ in range(50)])
    for path in "status", "screen", "prizes", "prizes/plays", "prizes/plays?days=366":
        report(f"GET /api/{path}", [client.time("GET", f"/api/{path}") for _ in range(5)])
    for path in "prizes/export", "prizes/backup":
        download = threading.Thread(target=lambda: report(
            f"GET /api/{path}", [Client(port, client.cookie).time("GET", f"/api/{path}")]))
        download.start()
        times = [redeem(client)]
        while download.is_alive() and len(times) < 300:
            download.join(0.05)
            times.append(redeem(client))
        download.join()
        report("Redeem meanwhile", times)
    status = client.status()
    print(f"Late frames: {status['late_frames'] - late} of {status['frames']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wins", type=int, default=1_000_000, help="1,000 at least")
    wins = parser.parse_args().wins
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=DIORAMA.parent)))
        config, places = folder / "show.conf", ("--state", folder, "--socket", folder / "control")
        config.write_text(SHOW)
        subprocess.run([DIORAMA, "render", config, "--state", folder, "--dump", os.devnull],
                       check=True)
        store_wins(folder / "diorama.db", wins)
        daemon = start(stack, "run", config, "--display", "headless", *places)
        console, port, cookie = start_console(stack, config, *places)
        client = Client(port, cookie)
        client.ask("PUT", "/api/account", password="a few plain words")
        # The daemon checks the whole store as it starts.
        while client.status().get("frames", 0) < 180:
            time.sleep(0.2)
        print(f"With {wins:,} wins")
        weigh("The daemon, before", daemon)
        measure(client, port, wins)
        client.ask("POST", "/api/sign-in", name="Manager", password="a few plain words")
        weigh("The daemon, after", daemon)
        weigh("The console", console)


if __name__ == "__main__":
    main()
