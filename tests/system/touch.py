"""A multi-touch panel, plugged into the guest through uinput."""

import math

from machine import Machine, wait_for

NAME = "Test Panel"
# Like many real panels, it does not count from 0.
LOW, HIGH = 100, 4099
# Any quicker, and a tap would be taken for a phantom or a bounce.
FRAME_SECONDS = 0.06
DRAG_SECONDS = 0.008
EV_KEY, EV_ABS, BTN_TOUCH = 0x01, 0x03, 0x14A
SLOT, X, Y, TRACKING_ID = 0x2F, 0x35, 0x36, 0x39
NOTHING = "00 00 00 00 00 00 00 00"
DESCRIPTION = f"""# EVEMU 1.3
N: {NAME}
I: 0003 1234 5678 0001
P: 02 00 00 00 00 00 00 00
B: 00 0b 00 00 00 00 00 00 00
B: 01 {NOTHING}
B: 01 {NOTHING}
B: 01 {NOTHING}
B: 01 {NOTHING}
B: 01 {NOTHING}
B: 01 00 04 00 00 00 00 00 00
B: 03 03 00 00 00 00 80 60 02
A: 00 {LOW} {HIGH} 0 0 0
A: 01 {LOW} {HIGH} 0 0 0
A: 2f 0 9 0 0 0
A: 35 {LOW} {HIGH} 0 0 0
A: 36 {LOW} {HIGH} 0 0 0
A: 39 0 65535 0 0 0
"""

Event = tuple[int, int, int]
Place = tuple[float, float]  # in fractions of the panel's own width and height
REPORT: Event = (0, 0, 0)
LIFTING: list[Event] = [(EV_ABS, TRACKING_ID, -1), (EV_KEY, BTN_TOUCH, 0)]


class TouchPanel:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._contacts = 0
        (machine.folder / "panel.desc").write_text(DESCRIPTION)
        machine.run("systemd-run --quiet --collect --unit=panel evemu-device /mnt/panel.desc")
        find = f"grep -lx '{NAME}' /sys/class/input/event*/device/name 2>/dev/null | cut -d/ -f5"
        self.node = "/dev/input/" + wait_for("the panel's node", lambda: machine.run(find))

    def unplug(self) -> None:
        self._machine.attempt("systemctl stop panel")

    def _landing(self, slot: int, place: Place) -> list[Event]:
        self._contacts += 1
        x, y = (LOW + round(fraction * (HIGH - LOW + 1)) for fraction in place)
        return [(EV_ABS, SLOT, slot), (EV_ABS, TRACKING_ID, self._contacts), (EV_ABS, X, x),
                (EV_ABS, Y, y), (EV_KEY, BTN_TOUCH, 1)]

    def _play(self, *frames: list[Event], apart: float = FRAME_SECONDS) -> None:
        lines = (f"E: {1 + index * apart:.6f} {kind:04x} {code:04x} {value}\n"
                 for index, frame in enumerate(frames) for kind, code, value in [*frame, REPORT])
        (self._machine.folder / "panel.events").write_text("".join(lines))
        self._machine.run(f"evemu-play {self.node} </mnt/panel.events")

    def press(self, *places: Place) -> None:
        """Puts a finger on each place at once, and leaves them there."""
        self._play([event for slot, place in enumerate(places)
                    for event in self._landing(slot, place)])

    def tap(self, *places: Place) -> None:
        """One after another."""
        self._play(*(frame for place in places for frame in (self._landing(0, place), LIFTING)))

    def swing(self, seconds: float) -> None:
        """Drags from the middle to left and right, once a second, and lifts."""
        places = (round((LOW + HIGH) / 2 + 1200 * math.sin(math.tau * step * DRAG_SECONDS))
                  for step in range(1, round(seconds / DRAG_SECONDS)))
        self._play(self._landing(0, (0.5, 0.5)), *([(EV_ABS, X, x)] for x in places), LIFTING,
                   apart=DRAG_SECONDS)

    def flicker(self, place: Place, times: int) -> None:
        """Touches that take no time, as a faulty panel reports."""
        self._play(*([*self._landing(0, place), REPORT, *LIFTING] for _ in range(times)))
