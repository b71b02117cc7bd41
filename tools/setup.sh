#!/bin/sh
# Builds a virtual environment with exactpoly and, if at all possible, pycddlib. Usage: setup.sh FOLDER [EXTRA]
set -eu
venv=$1 extra=${2:-} python=${PYTHON:-python3}
system_packages() { sh "$(dirname "$0")/system-packages.sh" "$@"; }
pip_install() { "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"; }

if [ ! -x "$venv/bin/pip" ]; then
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "exactpoly needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12" >&2
        exit 1
    fi
    "$python" -c 'import ensurepip' 2>/dev/null || system_packages "Python's venv module" python3-venv
    echo "Creating the virtual environment $venv"
    "$python" -m venv "$venv"
fi

stamp="$venv/installed-${extra:-base}"
if [ ! -f "$stamp" ] || [ -n "$(find setup.cfg -newer "$stamp")" ]; then
    echo "Installing exactpoly${extra:+ with its extra '$extra'}"
    pip_install --editable ".${extra:+[$extra]}"
    "$venv/bin/python" -m compileall -q exactpoly
    touch "$stamp"
fi

can_build_pycddlib() {
    headers=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
    printf '#include <Python.h>\n#include <gmp.h>\n#include <cddlib/setoper.h>\n' |
        ${CC:-cc} ${CFLAGS:-} -I"$headers" -E - >/dev/null 2>&1
}

install_pycddlib() {
    if command -v brew >/dev/null; then
        export CFLAGS="${CFLAGS:-} -I$(brew --prefix)/include" LDFLAGS="${LDFLAGS:-} -L$(brew --prefix)/lib"
    fi
    can_build_pycddlib || system_packages "cddlib's headers, to build pycddlib" \
        "libcdd-dev libgmp-dev gcc libc6-dev python3-dev" "cddlib-devel gmp-devel gcc python3-devel" "cddlib gmp" ||
        return 1
    echo "Building pycddlib"
    pip_install --editable ".[cdd]"
}

if ! "$venv/bin/python" -c 'import cdd.gmp' 2>/dev/null && ! install_pycddlib; then
    if [ -n "${REQUIRE_CDD:-}" ]; then
        echo "pycddlib is required here, and could not be installed for the reason above." >&2
        exit 1
    fi
    echo "Going on without pycddlib, for the reason above. PPL does its work, with the same results." >&2
fi
