#!/bin/sh
# Installs system packages, saying so. Usage: system-packages.sh PURPOSE APT [DNF [BREW]]
# APT, DNF and BREW are that package manager's names. Exits with 1, and says why, where it cannot.
purpose=$1 apt=$2 dnf=${3:-} brew=${4:-}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
        sudo "$@"
    else
        echo "Cannot install $purpose: that needs root, and sudo is not available here." >&2
        exit 1
    fi
}

if command -v apt-get >/dev/null; then
    echo "Installing $purpose with apt-get: $apt"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $apt >/dev/null
elif [ -n "$dnf" ] && command -v dnf >/dev/null; then
    echo "Installing $purpose with dnf: $dnf"
    as_root dnf install -y -q $dnf
elif [ -n "$brew" ] && command -v brew >/dev/null; then
    echo "Installing $purpose with Homebrew: $brew"
    brew install $brew
else
    echo "Cannot install $purpose: this system has none of apt-get, dnf and Homebrew." >&2
    exit 1
fi
