"""Every driver that QEMU has, and screens and cards that come and go."""

import shows
from kiosk import Kiosk
from machine import Machine, wait_for

VESA = (800, 600)
SLOTS = {"gpu": "0000:00:08.0", "bochs": "0000:00:09.0", "cirrus": "0000:00:0a.0",
         "qxl": "0000:00:0b.0"}
MODE = 'mode = "800x600";'


def sysfs(card: str) -> str:
    return f"/sys/bus/pci/devices/{SLOTS[card]}"


def set_connectors(machine: Machine, state: str) -> None:
    machine.run(f"""echo {state} | tee /sys/class/drm/card*-*/status
                    udevadm trigger --action=change --subsystem-match=drm""")


class OneCard(Kiosk):
    devices = ("virtio-gpu-pci,id=gpu,addr=8,xres=800,yres=480",)

    def bind(self, verb: str) -> None:
        self.machine.run(f"echo {SLOTS['gpu']} >/sys/bus/pci/drivers/virtio-pci/{verb}")

    def test_a_screen_is_unplugged_and_comes_back(self) -> None:
        pid = self.begin_restless_show()
        set_connectors(self.machine, "off")
        display = self.await_status("display", state="waiting")
        self.assertIn("nothing is plugged in", display["reason"])
        set_connectors(self.machine, "detect")
        self.assert_show_survived(pid)

    def test_it_starts_with_no_screen_and_waits(self) -> None:
        self.machine.run("systemctl stop diorama")
        set_connectors(self.machine, "off")
        self.play(shows.mover())
        self.await_status("display", state="waiting")
        set_connectors(self.machine, "detect")
        self.await_picture(shows.mover())

    def test_the_error_card_waits_for_a_screen_too(self) -> None:
        set_connectors(self.machine, "off")
        self.play(shows.BROKEN)
        self.await_status("display", state="waiting")
        set_connectors(self.machine, "detect")
        self.await_error_card()

    def test_the_consoles_screen_saver_has_no_effect(self) -> None:
        pid = self.begin_restless_show()
        self.let_the_console_sleep()
        self.assertEqual(self.machine.run("cat /sys/class/drm/card*-*/dpms"), "On")
        self.assert_show_survived(pid)

    def test_a_card_vanishes_and_returns(self) -> None:
        pid = self.begin_restless_show()
        self.bind("unbind")
        self.await_status("display", state="waiting")
        self.bind("bind")
        self.assert_show_survived(pid)

    def test_a_card_returns_under_another_number(self) -> None:
        self.play(shows.buttons())
        pid, old = self.unit("MainPID"), self.await_status("display", state="on")["device"]
        # Held still, the daemon keeps the old card open, and with it the old number.
        self.machine.run(f"kill -STOP {pid}")
        self.bind("unbind")
        self.bind("bind")
        self.machine.run(f"udevadm settle; kill -CONT {pid}")
        wait_for("another card", lambda: self.status()["display"].get("device", old) != old)
        self.await_picture(shows.buttons())
        self.assertEqual(self.unit("MainPID"), pid)

    def test_a_boot_splash_holds_the_card_and_lets_go(self) -> None:
        self.machine.run("""systemctl stop diorama; card=$(echo /dev/dri/card*)
                            systemd-run --quiet --unit=splash --property=Type=exec \\
                                --property=StandardInput=file:$card sleep infinity""")
        self.play(shows.mover())
        self.assertIn("another program", self.await_status("display", state="waiting")["reason"])
        self.machine.run("systemctl stop splash")
        self.await_picture(shows.mover())


class FourCards(Kiosk):
    devices = ("virtio-gpu-pci,id=gpu,addr=8", "bochs-display,id=bochs,addr=9",
               "cirrus-vga,id=cirrus,addr=a", "qxl,id=qxl,addr=b")

    def choose(self, card: str, pattern: str = "card*-*") -> str:
        """Watches that card's screen, and returns the settings that pick it."""
        self.screen = card
        nodes = self.machine.run(f"find {sysfs(card)}/ -name '{pattern}' -printf '%f\\n' | sort")
        connector = nodes.splitlines()[0].split("-", 1)[-1]
        return f'display = {{ connector = "{connector}"; {MODE} }};'

    def test_each_driver_is_exact_and_a_reload_moves_between_them(self) -> None:
        self.play(shows.buttons())
        for card in SLOTS:
            with self.subTest(card):
                show = shows.mover(self.choose(card))
                self.reload(show)
                self.await_picture(show, VESA, rgb565=card == "cirrus")
                self.await_status("display", format="RGB565" if card == "cirrus" else "XRGB8888")
                cards = self.machine.run(f"ls -l /proc/{self.unit('MainPID')}/fd").count("/dri/")
                self.assertEqual(cards, 1)

    def test_each_drivers_framebuffer_is_exact(self) -> None:
        self.machine.run("systemctl stop diorama")
        for card in SLOTS:
            with self.subTest(card):
                show = shows.mover(self.choose(card, "fb[0-9]"))
                self.play(show)
                display = self.await_status("display", backend="fbdev")
                self.await_picture(show, (display["width"], display["height"]),
                                   rgb565=display["format"] == "RGB565")

    def test_pulling_a_card_moves_the_show_and_a_new_one_gets_it_back(self) -> None:
        pid = self.begin_restless_show(self.choose("bochs"))
        self.machine.monitor("device_del", id="bochs")
        self.await_status("display", state="waiting")
        self.reload(shows.restless(f"display = {{ {MODE} }};"))
        self.await_status("display", state="on")

        set_connectors(self.machine, "off")
        self.await_status("display", state="waiting")
        self.screen = "new"
        self.machine.monitor("device_add", driver="bochs-display", id="new", addr="0x10",
                             xres=3840, yres=2160, refresh_rate=30000, vgamem=128 << 20)
        self.assert_show_survived(pid, VESA)

        # Left to choose, it gives that 4K screen 1080p.
        self.reload(shows.buttons())
        self.await_picture(shows.buttons(), (1920, 1080))


class MountedSideways(Kiosk):
    kernel_options = "video=Virtual-1:panel_orientation=left_side_up"

    def test_the_picture_and_touch_turn_as_the_kernel_says(self) -> None:
        self.play(shows.buttons())
        self.await_picture(shows.buttons("display = { rotate = 270; };"))
        self.plug_in_panel().tap((0.41, 0.75))
        self.await_status("counters", red=1, gold=0)


class Firmware(Kiosk):
    """A 16-bit framebuffer and no card, until the last test loads the card's driver."""

    devices = ("VGA,id=gpu",)
    kernel_options = "vga=0x314 modprobe.blacklist=bochs"

    def test_1_no_console_text_shows_over_the_picture(self) -> None:
        self.play(shows.mover())
        self.await_picture(shows.mover(), VESA, rgb565=True)
        self.await_status("display", backend="fbdev", format="RGB565")
        self.reload(shows.buttons())  # whose command must not take the terminal away
        picture = self.await_picture(shows.buttons(), VESA, rgb565=True)
        self.machine.run(r"printf '\033[44m\033[2Jlogin:' >/dev/tty1")
        self.let_the_console_sleep()
        self.assertTrue(self.shows(picture, rgb565=True))
        self.machine.run("systemctl stop diorama")
        wait_for("the console", lambda: self.screendump().getpixel((400, 300))[:2] == (0, 0)
                 and self.share_of((0, 0, 0)) < 0.1)

    def test_2_closing_time_is_black(self) -> None:
        self.machine.run("date --set='2031-03-03 12:00'")
        pid = self.begin_restless_show('hours = { open = "mon-fri 09:00-18:00"; };')
        self.machine.run("date --set='2031-03-03 18:00'")
        self.await_darkness()
        self.machine.run("date --set='2031-03-04 09:00'")
        self.assert_show_survived(pid, VESA, rgb565=True)

    def test_3_the_show_moves_to_a_card_that_appears(self) -> None:
        pid = self.begin_restless_show()
        self.machine.run("modprobe bochs")
        display = self.await_status("display", backend="drm")
        self.assert_show_survived(pid, (display["width"], display["height"]))
