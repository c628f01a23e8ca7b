"""The package diorama-sync in a guest: its sandbox lets through all that it needs."""

import shows
from kiosk import PackagedKiosk
from machine import wait_for

SHOW = shows.buttons("""prizes = { lucky = (
      { name = "tv"; stock = 1; shared = true; }, { name = "nothing"; }); };""")

# Stands in for PostgreSQL as far as asking for the password. tests/sync has the real one.
SERVER = r"""
import socket
listener = socket.create_server(("127.0.0.1", 5432))
while True:
    with listener.accept()[0] as kiosk:
        kiosk.recv(1000)
        kiosk.send(b"R\0\0\0\x08\0\0\0\x03")
        with open("/run/heard", "ab") as heard:
            heard.write(kiosk.recv(1000)[5:-1])
"""


class Sync(PackagedKiosk):
    @classmethod
    def install(cls) -> None:
        cls.share_package("diorama")
        cls.share_package("diorama-sync")
        (cls.machine.folder / "diorama.conf").write_text(SHOW)
        (cls.machine.folder / "server.py").write_text(SERVER)
        cls.machine.run(f"""mkdir /etc/diorama; cd /mnt
                            cp diorama.conf {' '.join(shows.ART)} /etc/diorama
                            dpkg --force-confold --install diorama.deb diorama-sync.deb""")

    def test_it_starts_once_it_is_set_up_and_sends_its_credential(self) -> None:
        self.assertEqual(self.machine.run("systemctl show --value -p ActiveState diorama-sync"),
                         "inactive")
        self.machine.run("""systemd-run python3 /mnt/server.py
            cd /etc/diorama-sync
            sed -i 's|^DATABASE=|&postgresql://kiosk@localhost/prizes?sslmode=disable|' sync.conf
            echo 'open sesame' | install -m 600 /dev/stdin password
            systemctl restart diorama-sync""")
        wait_for("the password", lambda: "open sesame" in self.machine.run("cat /run/heard || :"))
        wait_for("the show to hear of it",
                 lambda: "closed" in self.status()["store"]["group"]["error"])
        self.assertNotIn("sesame", self.machine.run("journalctl --unit diorama-sync"))
        self.assertNotIn("libpq", self.machine.run("ldd /usr/bin/diorama"))
