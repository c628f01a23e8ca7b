"""The console's package in a guest, used from the host's Chromium through a forwarded port.

The package diorama-sync is tried in the same guest, which spares a boot.
"""

import re
import time
from typing import ClassVar

import shows
from browser import PHONE, Browser
from image import output_of
from kiosk import PackagedKiosk
from machine import wait_for

SHOW = shows.buttons("""prizes = { lucky = (
      { name = "coffee"; label = "A free coffee"; weight = 1; stock = 5; },
      { name = "nothing"; weight = 0; }); };""")

# Stands in for PostgreSQL as far as asking for the password. tests/sync has the real one.
SERVER = r"""
import socketserver
def serve(kiosk, *_):
    kiosk.recv(1000)
    kiosk.send(b"R\0\0\0\x08\0\0\0\x03")
    with open("/run/heard", "ab") as heard:
        heard.write(kiosk.recv(1000)[5:-1])
socketserver.TCPServer(("127.0.0.1", 5432), serve).serve_forever()
"""


class Console(PackagedKiosk):
    browser: ClassVar[Browser]
    origin: ClassVar[str]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.origin = f"https://127.0.0.1:{cls.machine.forward(443)[0]}"
        cls.machine.run("systemctl start avahi-daemon")
        cls.browser = Browser(cls.machine.folder)
        cls.addClassCleanup(cls.browser.close)
        cls.browser.resize(PHONE)

    @classmethod
    def install(cls) -> None:
        cls.share_package("diorama")
        cls.share_package("diorama-console")
        # A show that stands still leaves the emulated processor to the console.
        (cls.machine.folder / "diorama.conf").write_text(SHOW)
        cls.machine.run(f"""mkdir /etc/diorama; cd /mnt
                            cp diorama.conf {' '.join(shows.ART)} /etc/diorama
                            dpkg --force-confold --install diorama.deb diorama-console.deb""")

    def tearDown(self) -> None:
        journal = self.machine.run("journalctl --boot --output=short-monotonic")
        (self.machine.folder / "journal.log").write_text(journal + "\n")
        self.assertEqual(self.browser.faults(), [])

    def inside(self, command: str) -> int:
        """The status of a command that has the service's user, groups and view of the files."""
        pid = "$(systemctl show --value --property=MainPID diorama-console)"
        return self.machine.attempt(
            f"nsenter --mount --target {pid} setpriv --reuid diorama-console "
            f"--regid diorama-console --groups diorama {command}")[0]

    def test_1_nothing_runs_until_the_link_on_the_screen_is_followed(self) -> None:
        self.assertNotIn("diorama-console", self.machine.run("cat /proc/*/comm || true"))
        self.assertEqual(self.status()["state"], "playing")
        self.machine.run("systemctl start diorama-console-welcome")

        def scan() -> str | None:
            path = self.machine.folder / "welcome.png"
            self.screendump().save(path)
            return output_of("sh", "-c", 'zbarimg --nodbus --quiet "$0" || true', path)

        link = wait_for("the QR code", scan).strip()
        name = self.machine.run("uname --nodename")
        self.assertRegex(link, rf"https://{name}\.local/join/\w+$")
        wait_for("Avahi", lambda: "successfully established" in self.machine.run(
            "journalctl --unit=avahi-daemon --grep='Diorama on' || true"))
        self.browser.join(self.origin + link[link.index("/join/"):], "Manager", "a few plain words")
        self.await_picture(SHOW)

    def test_2_a_prize_is_redeemed_at_the_till(self) -> None:
        self.ctl("send 'draw lucky'")
        code = wait_for("a win", self.stored_wins)[0]["code"]
        self.browser.go(f"{self.origin}/#till")
        self.browser.type("Prize code", code + "\n")
        self.browser.await_text("A free coffee")
        self.browser.press("Redeem")
        self.browser.await_text("Hand it over")
        self.browser.screenshot("till")
        self.assertTrue(self.stored_wins()[0]["redeemed"])

    def test_3_it_may_change_the_show_and_not_touch_the_store(self) -> None:
        self.assertEqual(self.inside("cp /etc/diorama/diorama.conf /etc/diorama/copy"), 0)
        self.assertEqual(self.inside("test -w /etc/diorama/diorama.conf"), 0)
        self.assertEqual(self.inside("test -r /var/lib/diorama/diorama.db"), 1)
        self.assertEqual(self.browser.script(
            "return fetch('/api/prizes/backup').then((answer) => answer.blob()).then((body) =>"
            " fetch('/api/prizes/restore', {method: 'POST', body}))"
            ".then((answer) => answer.text())"), "{}")

    def test_4_the_clock_and_its_zone_are_set_and_nothing_else(self) -> None:
        self.machine.run("date --set '2025-06-01 12:00'; timedatectl set-ntp true")
        browser = self.browser
        browser.go(f"{self.origin}/#settings")
        browser.choose("Time zone", "Asia/Tokyo")
        browser.press("Save", browser.find("section", "Clock"))
        browser.await_text("The time zone is saved")
        browser.press("Set the clock from this device")
        browser.await_text("The clock is set")
        browser.screenshot("settings")
        self.assertTrue(self.status()["hours"]["clock_trusted"])
        self.assertAlmostEqual(int(self.machine.run("date +%s")), time.time(), delta=600)
        self.assertIn("JST", self.status()["hours"]["clock"])
        self.assertEqual(self.machine.run("timedatectl show --value --property=NTP"), "yes")
        self.assertNotEqual(self.inside("timedatectl --no-ask-password set-local-rtc true"), 0)

    def test_5_it_stops_when_left_alone_and_sudo_gives_a_new_link(self) -> None:
        self.browser.go("about:blank")
        self.machine.run("""mkdir -p /run/systemd/system/diorama-console.service.d
            printf '[Service]\\nEnvironment=DIORAMA_IDLE_SECONDS=1\\n' \\
                >/run/systemd/system/diorama-console.service.d/test.conf
            systemctl daemon-reload; systemctl restart diorama-console""")
        wait_for("the console to end", lambda: self.machine.run(
            "systemctl show --value --property=ActiveState diorama-console") == "inactive")
        self.browser.devtools("Network.clearBrowserCookies")
        link = re.findall(r"/join/\w+", self.machine.run("diorama console invite"))[0]
        self.browser.join(self.origin + link, "Deputy", "some other words")
        self.assertEqual(len(self.browser.api("GET", "/api/people")["people"]), 2)

    def test_6_sync_starts_once_it_is_set_up_and_sends_its_credential(self) -> None:
        self.share_package("diorama-sync")
        (self.machine.folder / "server.py").write_text(SERVER)
        self.machine.run("""systemd-run python3 /mnt/server.py
                            dpkg --install /mnt/diorama-sync.deb""")
        state = self.machine.run("systemctl show --value --property=ActiveState diorama-sync")
        self.assertEqual(state, "inactive")
        self.machine.run("""cd /etc/diorama-sync
            echo '127.0.0.1 office' >>/etc/hosts
            sed -i 's|^DATABASE=|&postgresql://kiosk@office/prizes?sslmode=disable|' sync.conf
            echo 'open sesame' | install -m 600 /dev/stdin password
            systemctl restart diorama-sync""")
        wait_for("the password", lambda: "open sesame" in self.machine.run("cat /run/heard || :"))
        self.reload(SHOW.replace("stock = 5;", "stock = 5; shared = true;"))
        wait_for("the show to hear of the link", lambda: "port 5432" in str(self.status()["store"]))
        self.assertNotIn("sesame", self.machine.run("journalctl --unit diorama-sync"))
        self.assertNotIn("libpq", self.machine.run("ldd /usr/bin/diorama"))
