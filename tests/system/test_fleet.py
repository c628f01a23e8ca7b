"""The Ansible role against a guest over SSH, and the metrics through Prometheus's own programs."""

import os
import re
import shutil
import subprocess
import urllib.request
from pathlib import Path
from typing import ClassVar

import shows
from image import HOST_RELEASE, SOURCE_DIR, output_of
from kiosk import Kiosk, PackagedKiosk
from machine import PATIENCE_SECONDS, wait_for

FLEET = SOURCE_DIR / "fleet"
FIRST = shows.buttons(r"""prizes = { lucky = (
      { name = "55\" télé \\ stand"; weight = 1; stock = 5; },
      { name = "nothing"; weight = 0; }); };""")
# The guest has every dependency, and no way to an archive. It starts with a show that stands still,
# which leaves the emulated processor to Ansible.
PREPARE = """mkdir /etc/diorama; echo 'scenes = { blank = {}; };' >/etc/diorama/diorama.conf
             useradd --create-home pi; echo 'pi ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/pi
             install -D -o pi /mnt/key.pub /home/pi/.ssh/authorized_keys
             rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*; systemctl start ssh"""


def promtool(*arguments: str | Path, text: str = "") -> None:
    """Debian's, but only unpacked: installing its package would start a server on this machine."""
    folder = Kiosk.setting.build_dir / "system/promtool"
    program = folder / "usr/bin/promtool"
    if not program.exists():
        folder.mkdir(exist_ok=True)
        output_of("apt-get", "download", "-qq", "-o", "APT::Sandbox::User=",
                  "prometheus" if HOST_RELEASE == "bookworm" else "promtool", cwd=folder)
        output_of("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder)
    done = subprocess.run([program, *arguments], input=text, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(done.stdout + done.stderr)


class Fleet(PackagedKiosk):
    exporter_port: ClassVar[int]
    show: ClassVar[Path]

    @classmethod
    def install(cls) -> None:
        folder = cls.machine.folder
        output_of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        ssh_port, cls.exporter_port = cls.machine.forward(22, 9100)
        cls.machine.run(PREPARE)
        cls.show = folder / "Léa's show"
        (cls.show / "spare").mkdir(parents=True, mode=0o700)
        for name in shows.ART:
            shutil.copy(folder / name, cls.show)
        shutil.copy(folder / "red.png", cls.show / "spare/old.png")
        (cls.show / "diorama.conf").write_text(FIRST)
        (folder / "hosts.yml").write_text(f"""kiosks:
          hosts:
            guest: {{ansible_host: 127.0.0.1, ansible_port: {ssh_port}, ansible_user: pi}}
          vars:
            ansible_python_interpreter: /usr/bin/python3
            ansible_ssh_private_key_file: {folder}/key
            ansible_ssh_common_args: -F none -o UserKnownHostsFile=/dev/null
            diorama_package_folder: {cls.packages.parent}
            diorama_extras: [diorama-metrics]
            diorama_keep_files: [the till.csv]
            diorama_show: "{cls.show}"\n""")
        cls.assert_role("changed=2 .* failed=0")

    @classmethod
    def assert_role(cls, outcome: str, *options: str) -> str:
        """Runs the playbook, whose summary must match `outcome`. Returns all that it printed."""
        folder = cls.machine.folder
        settings = {"ANSIBLE_HOME": f"{folder}/ansible", "ANSIBLE_HOST_KEY_CHECKING": "false",
                    "ANSIBLE_TIMEOUT": f"{PATIENCE_SECONDS:.0f}", "LC_ALL": "C.UTF-8",
                    "ANSIBLE_LOG_PATH": f"{folder}/ansible.log"}
        done = subprocess.run(["ansible-playbook", "-i", folder / "hosts.yml", "kiosks.yml",
                               *options], cwd=FLEET, env=os.environ | settings, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        if not re.search(f"^guest .*{outcome}", done.stdout, re.MULTILINE):
            raise AssertionError(f"expected {outcome}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def push(self, text: str, outcome: str, *options: str) -> str:
        (self.show / "diorama.conf").write_text(text)
        return self.assert_role(outcome, "--extra-vars=diorama_package_folder=", *options)

    def scrape(self) -> str:
        """Diorama's part of what node_exporter serves."""
        address = f"http://127.0.0.1:{self.exporter_port}/metrics?collect[]=textfile"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(address, timeout=PATIENCE_SECONDS) as page:
                return "".join(re.findall(r"^(?:# \w+ )?diorama_.*\n", page.read().decode(), re.M))
        except OSError:
            return ""

    def test_1_a_second_run_changes_nothing(self) -> None:
        self.await_picture(FIRST)
        pid, reloads = self.unit("MainPID"), self.status()["reloads"]
        self.assert_role("changed=0 .* failed=0")
        self.assertEqual((self.unit("MainPID"), self.status()["reloads"]), (pid, reloads))

    def test_2_promtool_accepts_the_metrics_and_each_alert_fires_when_it_should(self) -> None:
        metrics = self.ctl("metrics") + "\n"
        promtool("check", "metrics", text=metrics)
        promtool("check", "rules", FLEET / "alerts.yml")
        promtool("test", "rules", Path(__file__).parent / "fleet/alerts.yml")
        named = set(re.findall(r"diorama_\w+", (FLEET / "alerts.yml").read_text()))
        self.assertEqual(named - set(re.findall(r"diorama_\w+", metrics)), {"diorama_group_online"})

    def test_3_node_exporter_serves_them_and_tells_when_the_daemon_is_down(self) -> None:
        self.machine.run("systemctl is-active diorama-metrics.timer; "
                         "systemctl start prometheus-node-exporter diorama-metrics")
        wait_for("the stock", lambda: r'left{prize="55\" télé \\ stand"} 5' in self.scrape())
        self.machine.run("systemctl stop diorama; systemctl start diorama-metrics")
        wait_for("no old figure", lambda: self.scrape().endswith("gauge\ndiorama_up 0\n"))
        self.assertNotIn("screen_on", self.scrape())
        self.machine.run("systemctl stop prometheus-node-exporter; systemctl start diorama")

    def test_4_a_changed_show_is_mirrored_but_not_in_check_mode(self) -> None:
        (self.show / "spare/old.png").rename(self.show / "spare/new.png")
        (self.show / "the till.csv").write_text("old")
        self.machine.run("echo new >'/etc/diorama/the till.csv'")
        self.push(shows.RESTING, "changed=1 .* failed=0", "--check")
        self.assertEqual(self.machine.run("ls /etc/diorama/spare"), "old.png")
        self.push(shows.RESTING, "changed=1 .* failed=0")
        self.assertEqual(self.machine.run("ls /etc/diorama/spare"), "new.png")
        self.assertEqual(self.machine.run("cat '/etc/diorama/the till.csv'"), "new")
        self.await_picture(shows.RESTING)
        self.machine.run("cd /etc/diorama; runuser -u diorama-console -- "
                         "test -w . -a -w spare -a -w diorama.conf")

    def test_5_a_bad_show_is_explained_and_the_old_one_outlasts_a_power_cut(self) -> None:
        self.assertRegex(self.push(shows.BROKEN, "changed=0 .* failed=1"),
                         r"diorama.conf:3: .*backgruond")
        self.await_picture(shows.RESTING)
        self.machine.cut_power()
        self.await_picture(shows.RESTING)
