"""The unit and the daemon on a DRM card: pictures, reloads, hours, limits and restarts."""

import re
import shutil
import time

import shows
from kiosk import Kiosk
from machine import wait_for

AS_NOBODY = "setpriv --reuid=nobody --regid=nogroup"
CONTEXT_SWITCHES = "grep -h ^voluntary /proc/{}/task/*/status"


class Service(Kiosk):
    def test_a_still_scene_equals_render_and_then_sleeps(self) -> None:
        self.play(shows.buttons())
        self.await_picture(shows.buttons())
        before = self.await_status("display", backend="drm", state="on")
        count = CONTEXT_SWITCHES.format(self.unit("MainPID"))
        first, last = self.machine.run(f"{count}; sleep 4; echo ---; {count}").split("---")
        wakes = sum(map(int, re.findall(r"\d+", last))) - sum(map(int, re.findall(r"\d+", first)))
        self.assertLessEqual(wakes, 8)
        self.assertEqual(self.status()["display"]["frames"], before["frames"])

    def test_a_scene_that_stopped_leaves_no_stale_pixel(self) -> None:
        self.play(shows.mover())
        self.await_picture(shows.mover())
        self.assertGreater(self.status()["display"]["frames"], 2)

    def test_frames_never_outrun_the_refresh(self) -> None:
        self.begin_restless_show()
        start, first = time.monotonic(), self.status()["display"]
        time.sleep(3)
        last = self.status()["display"]
        rate = (last["frames"] - first["frames"]) / (time.monotonic() - start)
        print(f"     paced by {last['pacing']} at {last['refresh_hz']} Hz: {rate:.0f} frames/s")
        self.assertLess(rate, last["refresh_hz"] * 1.05)

    def test_a_good_reload_shows_no_other_frame(self) -> None:
        self.play(shows.buttons())
        old, new = self.await_picture(shows.buttons()), self.rendered(shows.RESTING)
        self.ctl("send 'set kept 7'")
        self.write_show(shows.RESTING)
        self.machine.run("systemd-run --quiet --no-block systemctl kill --signal=HUP diorama")

        def has_changed() -> bool:
            seen = self.screendump().tobytes()
            self.assertTrue(seen in (old.tobytes(), new.tobytes()), "a third picture was seen")
            return seen == new.tobytes()

        wait_for("the new show", has_changed)
        self.reload(shows.buttons())
        self.await_picture(shows.buttons())
        self.await_status("counters", kept=7)

    def test_a_bad_reload_fails_says_why_and_changes_nothing(self) -> None:
        self.play(shows.buttons())
        picture, pid = self.await_picture(shows.buttons()), self.unit("MainPID")
        self.write_show(shows.BROKEN)
        self.assertNotEqual(self.machine.attempt("systemctl reload diorama")[0], 0)
        log = self.machine.run(f"journalctl --sync; journalctl _PID={pid}")
        self.assertRegex(log, r"diorama\.conf:3: .*backgruond.*background")
        self.assertEqual((self.unit("ActiveState"), self.unit("MainPID")), ("active", pid))
        self.assertTrue(self.shows(picture))

    def test_a_reload_changes_mode_and_rotation(self) -> None:
        pid = self.begin_restless_show()
        settings = 'display = { mode = "1024x768"; rotate = 270; };'
        self.reload(shows.mover(settings))
        self.await_picture(shows.mover(settings), (1024, 768))
        self.reload(shows.restless())
        self.assert_show_survived(pid)

    def test_a_clean_stop_brings_the_console_back(self) -> None:
        self.play(shows.buttons())
        self.await_picture(shows.buttons())
        self.machine.run(r"systemctl stop diorama; printf '\033[44m\033[2J' >/dev/tty1")
        self.assertEqual((self.unit("Result"), self.unit("ExecMainStatus")), ("success", "0"))
        wait_for("the console", lambda: self.share_of((0, 0, 0xAA)) > 0.9)
        self.machine.run("test ! -e /run/diorama/control")

    def test_a_broken_show_at_boot_gives_a_card_until_it_is_mended(self) -> None:
        self.play(shows.BROKEN)
        pid = self.unit("MainPID")
        self.await_error_card()
        self.assertIn("backgruond", self.status()["last_reload_error"])
        self.reload(shows.buttons())
        self.await_picture(shows.buttons())
        self.assertEqual(self.unit("MainPID"), pid)

    def test_closing_time_switches_the_screen_off(self) -> None:
        self.machine.run("date --set='2031-03-03 12:00'")
        pid = self.begin_restless_show('hours = { open = "mon-fri 09:00-18:00"; };')
        self.ctl("trust-clock")
        self.machine.run("date --set='2031-03-03 17:59:59'")
        wait_for("no signal", lambda: self.machine.run("cat /sys/class/drm/card*-*/dpms") == "Off")
        frames = self.await_status("display", state="off")["frames"]
        self.await_darkness()
        self.assertEqual(self.status()["display"]["frames"], frames)
        self.machine.run("date --set='2031-03-04 08:59:59'")
        self.assert_show_survived(pid)

    def test_a_login_prompt_never_displaces_the_show(self) -> None:
        self.machine.run("systemctl stop diorama; systemctl start getty@tty1")
        self.assertEqual(self.machine.run("systemctl is-active getty@tty1"), "active")
        pid = self.begin_restless_show()
        # As Raspberry Pi OS does at the end of its first boot.
        self.machine.run("systemctl enable --now getty@tty1; systemctl restart getty@tty1")
        self.assertEqual(self.machine.attempt("systemctl is-active getty@tty1")[1], "inactive")
        self.assert_show_survived(pid)

    def test_a_clock_is_trusted_on_evidence_that_outlives_a_restart(self) -> None:
        def forget() -> None:
            self.machine.run("systemctl stop diorama; rm -f /run/diorama/control.clock")

        def is_trusted() -> bool:
            self.play(shows.buttons())
            return bool(self.status()["hours"]["clock_trusted"])

        forget()
        self.machine.run("date --set=@$(cat /sys/class/rtc/rtc0/since_epoch)")
        self.assertTrue(is_trusted(), "the battery clock agrees")
        forget()
        self.machine.run("date --set='2030-01-01 12:00'")
        self.assertFalse(is_trusted() or is_trusted())
        self.ctl("trust-clock")
        self.assertTrue(is_trusted(), "somebody has vouched for it")
        forget()
        self.assertFalse(is_trusted())
        self.machine.run("systemctl stop diorama; date --set='2030-06-01 12:00'")
        self.assertTrue(is_trusted(), "it was set while the service was stopped")
        # The guest has no zones of its own.
        shutil.copy("/usr/share/zoneinfo/Asia/Tokyo", self.machine.folder)
        self.addCleanup(self.machine.run, "rm /etc/localtime")
        self.machine.run("""install -D -m 644 -t /usr/share/zoneinfo/Asia /mnt/Tokyo
                            timedatectl set-timezone Asia/Tokyo""")
        self.assertRegex(self.status()["hours"]["clock"], r"^2030-06-01 21:.*JST$")

    def test_a_frozen_daemon_is_restarted(self) -> None:
        self.play(shows.buttons())
        self.assertEqual(self.unit("WatchdogUSec"), "30s")
        self.override("WatchdogSec=10\nTimeoutAbortSec=1")
        self.play(shows.mover())
        pid, fed = self.unit("MainPID"), self.unit("WatchdogTimestampMonotonic")
        wait_for("a sign of life", lambda: self.unit("WatchdogTimestampMonotonic") != fed)
        self.assertEqual(self.unit("MainPID"), pid)
        self.machine.run("systemctl kill --signal=STOP diorama")
        wait_for("a new daemon", lambda: self.unit("MainPID") not in (pid, "0"))
        self.await_picture(shows.mover())
        self.assertIn("Watchdog timeout", self.machine.run("journalctl --unit=diorama"))

    def test_only_root_and_the_group_reach_the_socket(self) -> None:
        self.play(shows.buttons())
        ask = AS_NOBODY + " {} diorama ctl status"
        self.assertIn("main", self.machine.run(ask.format("--groups=diorama")))
        status, output = self.machine.attempt(ask.format("--clear-groups"))
        self.assertEqual(status, 1, output)

    def test_the_service_is_unprivileged_and_sandboxed(self) -> None:
        self.play(shows.buttons())
        process = f"/proc/{self.unit('MainPID')}"
        self.assertEqual(self.machine.run(f"stat --format=%U {process}"), "diorama")
        self.assertRegex(self.machine.run(f"cat {process}/status"), r"CapEff:\s+0+\n")
        self.assertEqual(self.machine.attempt("systemctl is-active getty@tty1")[1], "inactive")
        self.assertEqual(self.machine.run("systemd-analyze verify --man=no diorama.service"), "")
        report = self.machine.run("systemd-analyze security --threshold=15 diorama")
        print("    ", report.splitlines()[-1])

    def test_a_member_of_the_group_redeems_a_code_while_the_show_draws(self) -> None:
        self.play(shows.LOTTERY)
        self.ctl("send 'draw lucky'")
        code = wait_for("a win", self.stored_wins)[0]["code"]
        redeem = f"{AS_NOBODY} --groups=diorama diorama prizes redeem {code}"
        self.machine.run(redeem)
        self.assertIn("already used", self.machine.attempt(redeem)[1])
        self.ctl("send 'draw lucky'")
        wait_for("another win", lambda: len(self.stored_wins()) == 2)

    def test_a_show_that_is_played_writes_nothing_to_the_disk(self) -> None:
        pid = self.begin_restless_show()
        self.ctl("tap 400 240")
        self.reload(shows.restless())
        self.assert_show_survived(pid)
        self.assertRegex(self.machine.run(f"cat /proc/{pid}/io"), r"\nwrite_bytes: 0\n")
