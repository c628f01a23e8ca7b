"""One QEMU guest: its shell, its monitor and its screens."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

# Only a failing test ever waits this long, so it can allow for a machine that is very busy.
PATIENCE_SECONDS = 180.0
POLL_SECONDS = 0.15
KERNEL_OPTIONS = "root=/dev/vda rw console=ttyS0 quiet mitigations=off cryptomgr.notests"
NETWORK = """printf '[Match]\\nName=e*\\n[Network]\\nAddress=10.0.2.15/24\\n' \\
                 >/etc/systemd/network/guest.network
             systemctl start systemd-networkd"""

T = TypeVar("T")


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """Returns the first true value that `probe` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(POLL_SECONDS)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Qemu:
    """`hardware` connects the character device "agent" to where guest/agent listens."""

    def __init__(self, guest: Path, folder: Path, hardware: Sequence[str]) -> None:
        self.folder = folder
        self._monitor_socket, monitor_end = socket.socketpair()
        self._agent, agent_end = socket.socketpair()
        self._unread = b""
        command = [
            *hardware, *"-display none -kernel vmlinuz -initrd initrd".split(),
            *("-chardev", f"socket,id=qmp,fd={monitor_end.fileno()}", "-mon", "qmp,mode=control"),
            *("-chardev", f"socket,id=agent,fd={agent_end.fileno()}"),
        ]
        with monitor_end, agent_end:
            self._qemu = subprocess.Popen(command, cwd=guest, stdin=subprocess.DEVNULL,
                                          pass_fds=(monitor_end.fileno(), agent_end.fileno()))
        self._monitor_socket.settimeout(PATIENCE_SECONDS)
        self._agent.settimeout(2 * PATIENCE_SECONDS)
        self._monitor = self._monitor_socket.makefile("rw")

    def start(self) -> None:
        self.monitor("qmp_capabilities")
        self.await_boot()

    def close(self) -> None:
        self._qemu.kill()
        self._qemu.wait()
        self._monitor.close()
        self._monitor_socket.close()
        self._agent.close()

    def monitor(self, command: str, **arguments: object) -> None:
        print(json.dumps({"execute": command, "arguments": arguments}), file=self._monitor,
              flush=True)
        for line in self._monitor:
            reply: dict[str, Any] = json.loads(line)
            if "error" in reply:
                raise AssertionError(f"{command}: {reply['error']['desc']}")
            if "return" in reply:
                return
        raise AssertionError("QEMU has ended")

    def _read_answer(self) -> tuple[int, str]:
        while self._unread.count(b"\0") < 2:
            data = self._agent.recv(65536)
            if not data:
                raise AssertionError("QEMU has ended")
            self._unread += data
        output, status, self._unread = self._unread.split(b"\0", 2)
        return int(status), output.decode(errors="replace")

    def await_boot(self) -> None:
        # A serial port may say something of its own first.
        while not self._read_answer()[1].endswith("booted"):
            pass
        self.run("systemctl is-system-running --wait || true; udevadm settle")

    def attempt(self, script: str) -> tuple[int, str]:
        """Runs bash as root, with `set -e`. Returns the status and all output."""
        self._agent.sendall(script.encode() + b"\0")
        return self._read_answer()

    def run(self, script: str) -> str:
        status, output = self.attempt(script)
        if status != 0:
            raise AssertionError(f"`{script}` gave status {status}:\n{output}")
        return output

    def screendump(self, device: str | None = None) -> Image.Image:
        path = self.folder / "screen.ppm"
        self.monitor("screendump", filename=str(path), **({"device": device} if device else {}))
        with Image.open(path) as picture:
            return picture.convert("RGB")


class Machine(Qemu):
    """A PC. `folder` is its /mnt. Changes to the disk last until close()."""

    def __init__(self, guest: Path, folder: Path, devices: Sequence[str], options: str) -> None:
        super().__init__(guest, folder, [
            *"qemu-system-x86_64 -accel tcg -machine pc -smp 1 -m 1024 -nodefaults".split(),
            *("-nic", "none", "-append", f"{KERNEL_OPTIONS} {options}"),
            *("-drive", "file=disk.img,format=raw,if=virtio,snapshot=on"),
            *("-serial", f"file:{folder}/console.log"),
            *"-device virtio-serial-pci -device virtserialport,chardev=agent,name=agent".split(),
            *("-virtfs", f"local,path={folder},mount_tag=share,security_model=none"),
            *("-audiodev", f"wav,id=speaker,path={folder}/speaker.wav"),
            *(word for device in devices for word in ("-device", device)),
        ])

    def forward(self, *guest_ports: int) -> list[int]:
        """Plugs in a network that leads only inwards. Returns the host's port for each."""
        ports = [free_port() for _ in guest_ports]
        self.monitor("netdev_add", type="user", id="net", restrict=True,
                     hostfwd=[{"str": f"tcp:127.0.0.1:{host}-:{guest}"}
                              for host, guest in zip(ports, guest_ports)])
        self.monitor("device_add", driver="virtio-net-pci", netdev="net", romfile="")
        self.run(NETWORK)
        return ports

    def reboot(self) -> None:
        self.run("systemd-run --quiet --on-active=1ms systemctl reboot")
        self.await_boot()

    def cut_power(self) -> None:
        """Loses the guest's memory, and with it all that had not reached the disk; then boots."""
        self.monitor("system_reset")
        self.await_boot()
