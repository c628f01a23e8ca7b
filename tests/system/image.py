"""The guest's disk, kernel and initrd: built once from Debian's archive, then kept."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

GUEST_FILES = Path(__file__).resolve().parent / "guest"
HOST_RELEASE = platform.freedesktop_os_release()["VERSION_CODENAME"]
SOURCE_DIR = GUEST_FILES.parents[2]
# What the libraries' own packages would bring along.
LIBRARY_DATA = ["fontconfig", "libasound2-data", "shared-mime-info", "xkb-data"]


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_libraries(build_dir: Path) -> list[Path]:
    """The shared libraries that configure chose."""
    flags = " ".join(re.findall(r"^(?:DEPS|CONSOLE|SYNC)_LIBS = (.*)",
                                (build_dir / "Makefile").read_text(), re.MULTILINE))
    names = sorted(set(re.findall(r"(?:^| )-l(\S+)", flags)) - {"m"})
    return [Path(output_of("cc", f"-print-file-name=lib{name}.so").strip()).resolve()
            for name in names]


def packages_holding(libraries: list[Path]) -> list[str]:
    owners = output_of("dpkg-query", "--search", *(f"*-linux-gnu/{lib.name}" for lib in libraries))
    return sorted({line.split(":")[0] for line in owners.splitlines()})


def declared_dependencies(package: str) -> list[str]:
    """What debian/control has a package depend on or recommend, apart from libraries and us."""
    control = (SOURCE_DIR / "debian/control").read_text()
    stanza = control.split(f"Package: {package}\n")[1].split("\n\n")[0]
    fields = re.findall(r"^(?:Depends|Recommends):\n((?: .*\n)+)", stanza, re.MULTILINE)
    return re.findall(r"^ (?!diorama)([a-z0-9][a-z0-9.+-]*)", "".join(fields), re.MULTILINE)


def prepare(build_dir: Path, release: str) -> Path:
    """Returns the folder of a guest that has Diorama's libraries, and nothing of Diorama."""
    packages = declared_dependencies("diorama")
    borrowed: list[str] = []
    if release.removesuffix("-backports") == HOST_RELEASE:
        packages += packages_holding(linked_libraries(build_dir))
        packages += declared_dependencies("diorama-console") + ["systemd-timesyncd", "tzdata"]
        packages += declared_dependencies("diorama-sync")
        packages += declared_dependencies("diorama-metrics") + ["openssh-server", "python3", "sudo"]
    else:
        # Another release has other versions, so the program takes the host's along.
        packages += LIBRARY_DATA
        programs = [build_dir / name for name in ("diorama", "diorama-art", "diorama-sound")]
        borrowed = sorted(set(re.findall(r"=> (/\S+)", output_of("ldd", *programs))))

    arguments = [release, ",".join(packages), *borrowed]
    recipe = hashlib.sha256(repr(arguments).encode())
    for path in sorted(GUEST_FILES.iterdir()):
        recipe.update(path.read_bytes())
    guests = build_dir / "system" / "guests" / release
    folder = guests / recipe.hexdigest()[:12]
    if not (folder / "disk.img").exists():
        print(f"Building the {release} guest, which is kept for next time", flush=True)
        shutil.rmtree(guests, ignore_errors=True)
        folder.mkdir(parents=True)
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        subprocess.run([*as_root, GUEST_FILES / "build", folder, *arguments], check=True)
    return folder
