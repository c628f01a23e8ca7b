"""From a finger's move to the flip that shows it. Needs a kernel that paces its flips."""

from kiosk import Kiosk

SECONDS = 5
RUNS = 3
CARD = '{ sprite = { box = "gold"; size = (120, 120); }; motion = "drag"; }'
RAIN = """{ type = "rain"; sprite = { box = "red"; radius = 12; size = (24, 24); };
            count = 50; filled = true; },"""


class TouchToPicture(Kiosk):
    def drag_over(self, name: str, layers: str) -> None:
        show = f"""stage = {{ size = (800, 480); }};
                   scenes = {{ s = {{ layers = ({layers} {CARD}); }}; }};"""
        self.play(show)
        panel = self.plug_in_panel()
        for _ in range(RUNS):
            self.play(show)
            self.await_status("display", state="on")
            self.machine.run("sleep 2")
            before = self.status()
            panel.swing(SECONDS)
            after = self.status()
            self.assertEqual(after["display"]["pacing"], "flips", "try --guest trixie-backports")
            refreshes = after["touch_ms_median"] * after["display"]["refresh_hz"] / 1000
            late, frames = (after[key] - before[key] for key in ("late_frames", "frames"))
            print(f"{name}: median {after['touch_ms_median']:.1f} ms, {refreshes:.2f} of a "
                  f"refresh; {late} of {frames} frames late", flush=True)

    def test_over_a_still_scene(self) -> None:
        self.drag_over("still", "")

    def test_over_rain(self) -> None:
        self.drag_over("rain", RAIN)
