"""The Debian package in a clean guest, as an operator meets it."""

from PIL import ImageChops, ImageStat

import shows
from image import SOURCE_DIR
from kiosk import PANEL, PackagedKiosk
from machine import wait_for


# A later release, in which the tour has changed too.
REPACK = """dpkg-deb --raw-extract /mnt/diorama.deb /tmp/newer; cd /tmp/newer
            sed -i 's/^Version: .*/&+1/' DEBIAN/control; echo '# New' >>etc/diorama/diorama.conf
            dpkg-deb -Znone --build . /tmp/newer.deb"""


class Package(PackagedKiosk):
    @classmethod
    def install(cls) -> None:
        cls.share_package("diorama")
        cls.machine.run("apt-get install --yes /mnt/diorama.deb")

    def resembles_the_default_show(self) -> bool:
        """Things move, so only most of the screen can match a frame of the same scene."""
        scene = self.status()["scene"]
        expected = self.render(SOURCE_DIR / "conf/diorama.conf", PANEL, "--scene", scene)
        difference = ImageChops.difference(self.screendump(), expected).convert("L")
        return ImageStat.Stat(difference).median[0] < 4 and self.share_of((0, 0, 0)) < 0.5

    def test_1_after_installing_and_rebooting_the_show_is_on_the_screen(self) -> None:
        self.assertEqual(self.unit("ActiveState"), "active")
        self.machine.reboot()
        wait_for("the default show", self.resembles_the_default_show)
        self.await_frames()

    def test_2_a_show_of_ones_own_is_played_by_touch(self) -> None:
        self.machine.run("""cd /root; diorama new rain mine; diorama check mine/diorama.conf
                            cp -r mine/* /etc/diorama/; systemctl restart diorama""")
        panel = self.plug_in_panel()

        def has_scored() -> bool:
            panel.tap(*((x / 10, y / 5) for x in range(1, 10) for y in range(1, 5)))
            return bool(self.status()["counters"]["score"] > 0)

        wait_for("a packet to be caught", has_scored)

    def test_3_upgrading_and_removing_keep_the_show_and_the_prizes(self) -> None:
        self.play(shows.LOTTERY)
        self.ctl("send 'draw lucky'")
        code = wait_for("a win", self.stored_wins)[0]["code"]
        pid = self.unit("MainPID")

        def assert_kept() -> None:
            self.await_picture(shows.LOTTERY)
            self.assertEqual([win["code"] for win in self.stored_wins()], [code])

        # Enter takes the default answer to the question about the changed file.
        self.machine.run(f"{REPACK}; yes '' | apt-get install --yes /tmp/newer.deb")
        self.assertNotEqual(self.unit("MainPID"), pid)
        assert_kept()

        self.machine.run("apt-get remove --yes diorama")
        self.assertEqual(self.unit("ActiveState"), "inactive")
        self.machine.run("apt-get install --yes /tmp/newer.deb")
        assert_kept()

        self.machine.run("""apt-get purge --yes diorama
                            test -s /etc/diorama/red.png; test -s /var/lib/diorama/diorama.db""")
