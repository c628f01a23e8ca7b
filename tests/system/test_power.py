"""Pulled plugs, and the read-only root that people use against them."""

import json
import random
import time

import shows
from kiosk import Kiosk
from machine import wait_for

STOCK = 20
CUTS = 3
DRAWING = f"""stage = {{ size = (800, 480); }};
counters = {{ go = 0; }};
prizes = {{ lucky = (
  {{ name = "coffee"; label = "Coffee"; weight = 1; stock = {STOCK}; scene = "won"; }},
  {{ name = "nothing"; label = "Nothing"; weight = 1; scene = "won"; }}
); }};
scenes = {{
  main = {{ every = (0.01, "if go == 1 draw lucky"); layers = ({{ sprite = "red.png"; }}); }};
  won = {{ duration = 0.1; on_end = "scene main"; layers = ({{ sprite = "gold.png"; }}); }};
}};
"""


class Power(Kiosk):
    def announced(self) -> list[dict[str, str]]:
        """The wins that reached the show. The host has them, so no power cut can lose them."""
        lines = [line for path in sorted(self.machine.folder.glob("events-*"))
                 for line in path.read_text().splitlines() if line.endswith("}")]
        return [event for event in map(json.loads, lines) if event["event"] == "prize"]

    def draw(self, boot: int, count: int) -> None:
        """Sets the show drawing without pause, and returns after that many wins."""
        wanted = len(self.announced()) + count
        events = self.machine.folder / f"events-{boot}"
        self.machine.run(f"diorama ctl events >/mnt/{events.name} &")

        def is_listening() -> bool:
            self.ctl("send 'emit hello'")
            return events.exists() and "hello" in events.read_text()

        wait_for("the event stream", is_listening)
        self.ctl("send 'set go 1'")
        wait_for("wins", lambda: len(self.announced()) >= wanted)

    def test_power_cuts_never_exceed_stock_repeat_a_code_or_lose_a_win(self) -> None:
        self.play(DRAWING)
        self.machine.run("sync")
        for boot in range(CUTS):
            self.draw(boot, 2)
            time.sleep(random.uniform(0, 0.1))
            self.machine.cut_power()
        self.draw(CUTS, 5 * STOCK)  # half are coffee, so the stock is sure to run out
        self.machine.run("systemctl stop diorama")

        rows = self.stored_wins()
        stored = {row["code"]: row["name"] for row in rows}
        self.assertEqual(len(stored), len(rows), "a code was issued twice")
        self.assertEqual(list(stored.values()).count("coffee"), STOCK)
        for win in self.announced():
            if stored.get(win["code"]) != win["name"]:
                answer = self.machine.attempt(f"diorama prizes redeem {win['code']}")[1]
                self.assertIn("went back to stock", answer, f"{win} was lost")

    def test_it_boots_and_plays_on_a_read_only_root(self) -> None:
        self.write_show(shows.buttons())
        self.machine.run("""systemctl stop diorama; rm -rf /var/lib/diorama
                            cp /etc/fstab /etc/fstab.rw
                            echo '/dev/vda / ext4 ro 0 0' >>/etc/fstab""")
        self.machine.reboot()
        self.addCleanup(self.machine.run, "mount -o remount,rw /; mv /etc/fstab.rw /etc/fstab")
        self.assertIn("Read-only", self.machine.attempt("touch /var/lib/probe")[1])
        self.await_picture(shows.buttons())
        self.plug_in_panel().tap((0.25, 0.25))
        self.await_status("counters", red=1)
        self.assertEqual(self.unit("NRestarts"), "0")
