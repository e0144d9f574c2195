# The set-up that scripts/start and scripts/test share. They source it from the project's root.

python=.venv/bin/python

qt_packages=(
    libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 libxkbcommon-x11-0 libdbus-1-3 libfontconfig1
    fonts-dejavu-core
    libxcb-{cursor0,icccm4,image0,keysyms1,randr0,render-util0,shape0,xinerama0,xfixes0}
)

fail() {
    echo "$*" >&2
    exit 1
}

# Any Python 3 can install uv, which finds or fetches the one that .python-version names.
create_venv() {
    local starter
    starter=$(mktemp -d)
    # Outside the project, so that pyenv does not ask for the version that is still missing.
    (cd "$starter" && python3 -m venv .) || fail "Python 3 is needed, with its venv module."
    "$starter/bin/python" -m pip install --quiet --disable-pip-version-check uv
    "$starter/bin/uv" venv --quiet --clear .venv
    "$starter/bin/uv" pip install --quiet --python "$python" uv
    rm -r "$starter"
}

# install_python_packages NAME ARGUMENT...
# Install into .venv, unless NAME was installed from this pyproject.toml in this place.
install_python_packages() {
    local stamp=".venv/installed-$1" wanted
    shift
    wanted="$PWD $(cat pyproject.toml .python-version | cksum)"
    [[ -x $python && -f $stamp && $(<"$stamp") == "$wanted" ]] && return

    echo "Installing into .venv ..." >&2
    [[ $("$python" --version 2>/dev/null) == "Python $(<.python-version)."* ]] &&
        "$python" -m uv --version &>/dev/null || create_venv
    "$python" -m uv pip install --quiet --compile-bytecode --python "$python" "$@"
    echo "$wanted" >"$stamp"
}

# install_system_packages PACKAGE...
# On Debian and Ubuntu, install those that are missing, or name the command that does.
install_system_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo --non-interactive "${as_root[@]}")
    if "${as_root[@]}" true 2>/dev/null; then
        echo "Installing ${missing[*]} ..." >&2
        # One unreachable source fails the update, though the others may hold all we need.
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null &&
            return
    fi
    fail "System libraries are missing. Run this, then try again:
    sudo apt-get update && sudo apt-get install ${missing[*]}"
}
