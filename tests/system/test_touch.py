"""Touch panels, tablets, keyboards and speakers on a real kernel."""

import shows
from kiosk import Kiosk
from machine import wait_for
from touch import NAME

RED, GOLD = (0.25, 0.25), (0.75, 0.5)
WAV_HEADER_BYTES = 44
RULE = "/run/udev/rules.d/99-panel.rules"


class Touch(Kiosk):
    devices = (*Kiosk.devices, "qemu-xhci")

    def start(self, text: str) -> None:
        self.play(text)
        self.await_picture(text)

    def test_a_touch_takes_the_newest_of_two_packets(self) -> None:
        self.play(shows.buttons())
        panel = self.plug_in_panel()
        self.start(shows.PACKETS)  # so the panel is there from the start
        panel.tap((0.51, 0.5))
        self.assertEqual(self.await_status("counters", gold=1)["red"], 0)
        panel.tap((0.51, 0.5))
        self.await_status("counters", gold=1, red=1)

    def test_unplugging_lifts_the_fingers_and_replugging_works(self) -> None:
        # A scene is idle only while no finger is down.
        self.start(shows.buttons(scene='idle = 1; on_idle = "if gold == 1 set kept 1";'))
        panel = self.plug_in_panel()
        panel.press(RED, GOLD)
        self.await_status("counters", red=1, gold=1)
        self.machine.run("sleep 2")
        self.await_status("counters", kept=0)
        panel.unplug()
        self.await_device(NAME, present=False)
        self.await_status("counters", kept=1)
        self.plug_in_panel().tap(RED)
        self.await_status("counters", red=2, gold=1)

    def test_touch_turns_with_the_picture(self) -> None:
        self.start(shows.buttons())
        panel = self.plug_in_panel()
        # Turned, the 800x480 stage is a band of 480x288 in the middle of a 480x800 screen.
        for count, (degrees, place) in enumerate(
                [(90, (0.59, 0.25)), (180, (0.75, 0.75)), (270, (0.41, 0.75))], start=1):
            turned = shows.buttons(f"display = {{ rotate = {degrees}; }};")
            self.reload(turned)
            self.await_picture(turned)
            panel.tap(place)
            self.await_status("counters", red=count, gold=0)

    def test_udevs_calibration_matrix_is_applied(self) -> None:
        self.start(shows.buttons())
        rule = f'ATTRS{{name}}=="{NAME}", ENV{{LIBINPUT_CALIBRATION_MATRIX}}="-1 0 1 0 -1 1"'
        self.machine.run(f"mkdir -p /run/udev/rules.d; echo '{rule}' >{RULE}; udevadm control -R")
        self.addCleanup(self.machine.run, f"rm {RULE}; udevadm control -R")
        panel = self.plug_in_panel()
        wait_for("the matrix", lambda: any(device.get("calibration") == "udev"
                                           for device in self.status()["devices"]))
        panel.tap((0.75, 0.75))
        self.await_status("counters", red=1, gold=0)

    def test_calibration_corrects_swapped_axes_and_is_kept(self) -> None:
        self.start(shows.buttons())
        panel = self.plug_in_panel()
        self.addCleanup(self.machine.run, "systemctl stop diorama; rm -rf /var/lib/diorama")
        self.machine.run("systemd-run --quiet --unit=calibrate --remain-after-exit "
                         "diorama ctl calibrate")
        wait_for("the targets", lambda: self.status()["state"] == "calibrating")
        targets = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9), (0.5, 0.5)]
        panel.tap(*((y, x) for x, y in targets))
        wait_for("the result", lambda: "exited" == self.machine.run(
            "systemctl show --value --property=SubState calibrate"))
        self.start(shows.buttons())
        panel.tap((GOLD[1], GOLD[0]))
        self.await_status("counters", red=0, gold=1)

    def test_an_absolute_mouse_is_a_finger(self) -> None:
        self.start(shows.buttons())
        self.machine.monitor("device_add", driver="usb-tablet", id="frame")
        self.await_device("Tablet")
        move = [{"type": "abs", "data": {"axis": axis, "value": round(fraction * 32767)}}
                for axis, fraction in zip("xy", GOLD)]
        self.machine.monitor("input-send-event", events=move)
        for down in True, False:
            click = {"type": "btn", "data": {"button": "left", "down": down}}
            self.machine.monitor("input-send-event", events=[click])
        self.await_status("counters", red=0, gold=1)
        self.machine.monitor("device_del", id="frame")
        self.await_device("Tablet", present=False)

    def test_keys_reach_the_show_and_not_the_console(self) -> None:
        self.start(shows.buttons(scene='on_key = { KEY_Q = "add red 1"; };'))
        self.machine.run(r"printf '\033[2J' >/dev/tty1")
        self.machine.monitor("send-key", keys=[{"type": "qcode", "data": "q"}])
        self.await_status("counters", red=1)
        self.assertEqual(self.machine.run("cat /dev/vcs1").strip(), "")

    def test_a_scanner_types_in_the_systems_layout(self) -> None:
        self.machine.run("echo XKBLAYOUT=de >/etc/default/keyboard")
        self.addCleanup(self.machine.run, "rm /etc/default/keyboard")
        self.start(shows.buttons(scene="on_line = \"if {line == 'Z7'} add red 1\";"))
        for chord in ["shift", "y"], ["7"], ["ret"]:
            self.machine.monitor("send-key", keys=[{"type": "qcode", "data": key} for key in chord])
        self.await_status("counters", red=1)

    def test_a_phantom_is_ignored_and_named(self) -> None:
        self.start(shows.buttons())
        panel = self.plug_in_panel()
        panel.flicker(RED, 30)
        wait_for("the spot", lambda: any(device.get("ignored")
                                         for device in self.status()["devices"]))
        panel.tap(GOLD)
        self.assertLess(self.await_status("counters", gold=1)["red"], 30)

    def test_a_speaker_that_comes_late_is_heard_and_its_loss_costs_only_sound(self) -> None:
        self.start(shows.buttons('sounds = { beep = "beep.wav"; };', 'music = "beep";'))
        self.await_status("sound", state="failing")
        self.machine.monitor("device_add", driver="usb-audio", id="usb", audiodev="speaker")
        heard = self.machine.folder / "speaker.wav"
        wait_for("the tone", lambda: any(heard.read_bytes()[WAV_HEADER_BYTES:]))
        self.await_status("sound", state="ok")
        self.machine.monitor("device_del", id="usb")
        self.await_status("sound", state="failing")
        self.plug_in_panel().tap(RED)
        self.await_status("counters", red=1)
