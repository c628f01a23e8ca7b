"""The promo template, played by touch through a reload, power cuts and closing time."""

import re
import subprocess

from image import SOURCE_DIR
from kiosk import Kiosk
from machine import wait_for
from touch import TouchPanel

TEMPLATE = SOURCE_DIR / "conf/promo/diorama.conf"
TURNED_AND_TIMED = 'display = { rotate = 90; };\nhours = { open = "09:00-18:00"; };\n'
# Places on the turned panel: the stage's y runs from right to left.
PACKETS = [(0.6, 0.3), (0.5, 0.5), (0.4, 0.7)]
DONE = (1 - 1600 / 1920, 0.5)


def promo(won_transition_seconds: float = 0.3) -> str:
    """With a shorter round."""
    text = TEMPLATE.read_text()
    for pattern, change in [
        (r"(round = \{[^}]*?duration = )\d+", r"\g<1>8"),
        (r"(won = \{[^}]*?transition = )[\d.]+", rf"\g<1>{won_transition_seconds}"),
    ]:
        text, count = re.subn(pattern, change, text, count=1)
        assert count == 1, f"the template no longer has {pattern}"
    return text + TURNED_AND_TIMED


class Promo(Kiosk):
    def await_scene(self, name: str) -> None:
        wait_for(f"the scene {name}", lambda: self.status()["scene"] == name)

    def code_on_screen(self) -> str:
        self.screendump()
        scan = ["zbarimg", "-q", "--raw", "--nodbus", str(self.machine.folder / "screen.ppm")]
        return subprocess.run(scan, capture_output=True, text=True, check=False).stdout.strip()

    def tap_until(self, panel: TouchPanel, scenes: set[str]) -> None:
        """Never twice on one spot, which would look like a phantom."""
        places = ((DONE[0] + step % 5 / 250, DONE[1] + step % 7 / 70) for step in range(9999))

        def has_arrived() -> bool:
            if self.status()["scene"] in scenes:
                return True
            panel.tap(next(places))
            return False

        wait_for(f"one of {scenes}", has_arrived)

    def play_a_round(self, panel: TouchPanel) -> None:
        """No test could aim at falling packets on a busy machine, so the score is a gift."""
        self.tap_until(panel, {"round"})
        self.ctl("send 'set score 40'")
        panel.tap(*PACKETS)

    def test_every_win_is_seen_or_back_in_stock(self) -> None:
        self.machine.run(f"""diorama new promo /tmp/promo
                             sed -i '/^nothing,/s/,30,/,0,/' /tmp/promo/prizes.csv
                             cp -r /tmp/promo/. {self.config.parent}
                             date --set=12:00""")
        self.play(promo())
        self.ctl("trust-clock")
        panel = self.plug_in_panel()

        # A reload waits for the winner.
        self.play_a_round(panel)
        seen = [wait_for("a code", self.code_on_screen)]
        self.reload(promo() + "# Edited.\n")
        self.assertTrue(self.status()["reload_pending"])
        self.assertEqual(self.code_on_screen(), seen[0])
        self.tap_until(panel, {"top_five", "ready"})
        wait_for("the reload", lambda: not self.status()["reload_pending"])

        # So does closing time, which comes in the middle of a round.
        self.play_a_round(panel)
        self.machine.run("date --set=17:59:59")
        seen.append(wait_for("a code after closing time", self.code_on_screen))
        self.tap_until(panel, {"top_five", "ready"})
        self.await_status("display", state="off")
        self.ctl("send 'draw lucky'")
        wait_for("a win in the dark", lambda: len(self.stored_wins()) == 3)
        self.machine.run("date --set='tomorrow 09:00'")
        self.await_status("display", state="on")
        wait_for("it to go back", lambda: len(self.stored_wins()) == 2)
        self.assertEqual(self.code_on_screen(), "")

        # The power goes while a win is stored but still fading in. It boots with an older time.
        self.reload(promo(won_transition_seconds=600))
        wait_for("the reload", lambda: not self.status()["reload_pending"])
        self.play_a_round(panel)
        self.await_scene("won")
        self.assertEqual([win["shown"] for win in self.stored_wins()], ["yes", "yes", "no"])
        self.machine.run("sync")
        self.machine.cut_power()
        wait_for("it to go back", lambda: len(self.stored_wins()) == 2)

        self.assertEqual([(win["code"], win["shown"]) for win in self.stored_wins()],
                         [(code, "yes") for code in seen])
        won = self.machine.run("diorama prizes list | awk 'NR > 1 { n += $4 } END { print n }'")
        self.assertEqual(won, "2")
        for code in seen:
            self.assertIn("Redeemed", self.machine.run(f"diorama prizes redeem {code}"))
