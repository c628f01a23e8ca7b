# shellcheck shell=bash
# What the scripts that build packages, images and chroots share. They run from the top of the tree.

this_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
this_arch=$(dpkg --print-architecture)
# shellcheck disable=SC2034 # For the scripts that read this file.
readonly this_arch this_release

die() {
    printf '%s\n' "$*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints a tar archive of the checkout as it is now, committed or not.
pack_sources() {
    git ls-files -z --cached --others --exclude-standard |
        tar -c --null --files-from=- --ignore-failed-read --warning=no-failed-read
}

# Prints the line of sources.list for a Debian release, on this machine's own mirror if it has one.
debian_source() {
    local archive
    # shellcheck disable=SC2016 # apt expands it.
    archive=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    echo "deb ${archive:-http://deb.debian.org/debian} $1 main"
}

# Takes a folder, a release and options for mmdebstrap. A chroot that was made the same way is kept.
make_chroot() {
    local root=$1 release=$2
    shift 2
    [[ $(cat "$root/.made-with" 2>/dev/null) != "$*" ]] || return 0
    echo "Making a chroot of Debian $release, which is kept for next time" >&2
    as_root rm -rf --one-file-system "$root"
    mkdir -p "$root"
    as_root mmdebstrap --quiet --dpkgopt=force-unsafe-io \
        --dpkgopt='path-exclude=/usr/share/'{doc,locale,man}'/*' \
        "$@" "$release" "$root" "$(debian_source "$release")" >&2
    echo "$*" | as_root tee "$root/.made-with" >/dev/null
}

# Takes a chroot, a user and a script to run there. Its mounts and processes end with it.
in_chroot() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    as_root unshare --mount --pid --fork --kill-child --mount-proc="$1/proc" sh -ec '
        mount --rbind /dev "$1/dev"
        exec chroot --userspec="$2" "$1" \
            env -i PATH=/usr/sbin:/usr/bin HOME=/tmp LANG=C.UTF-8 bash -ec "$3"' sh "$@"
}
