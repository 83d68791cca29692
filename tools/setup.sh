# shellcheck shell=bash
# Shared by tools/run, tools/test and .ci/run: installs what is missing, and builds.
# Everything is said on standard error, so that standard output stays the program's.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # for the scripts that source this one
build_packages=(gcc g++ make cmake pkg-config git libsqlite3-dev libjansson-dev libyaml-dev
    libxxhash-dev zlib1g-dev)
# shellcheck disable=SC2034 # for the scripts that source this one
test_packages=(libcmocka-dev python3 python3-jsonschema python3-yaml pre-commit sqlite3 file dpkg-dev)

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

apt_get() {
    local as_root=()
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet=2 "$@" >&2
}

update_package_lists() {
    if [[ -z ${lists_updated-} ]]; then
        apt_get update || echo "warplint: going on with the package lists at hand" >&2
        lists_updated=1
    fi
}

# Elsewhere than on Debian and Ubuntu, the build says what is missing.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "warplint: installing ${missing[*]}" >&2
    update_package_lists
    apt_get install --yes --no-install-recommends "${missing[@]}" || {
        echo "warplint: could not install them; as root, run: apt-get install ${missing[*]}" >&2
        return 2
    }
}

# The version in $WARPLINT_LLVM, else the newest that is installed, else the newest on offer.
install_llvm() {
    command -v apt-get >/dev/null || return 0
    local version versions=(22 21 20 19)
    if [[ -n ${WARPLINT_LLVM-} ]]; then
        versions=("$WARPLINT_LLVM")
    fi
    for version in "${versions[@]}"; do
        if is_installed "clang-$version" && is_installed "libclang-$version-dev" &&
            is_installed "llvm-$version-dev"; then
            return 0
        fi
    done
    update_package_lists
    for version in "${versions[@]}"; do
        if [[ -n $(apt-cache search --names-only "^libclang-$version-dev\$") ]]; then
            install_packages "clang-$version" "libclang-$version-dev" "llvm-$version-dev"
            return
        fi
    done
    echo "warplint: this system's packages have none of LLVM ${versions[*]}." \
        "Install clang-N, libclang-N-dev and llvm-N-dev from the LLVM project." >&2
    return 2
}

name_requirements() {
    cat >&2 <<'TEXT'
warplint: the build needs a C compiler, the C++ standard headers, CMake 3.22, pkg-config, git,
and the development files of LLVM and clang (19 to 22), SQLite, jansson, libyaml, xxHash and zlib.
The tests also need cmocka and Python 3.10.
  Fedora: dnf install gcc-c++ make cmake pkgconf git clang-devel llvm-devel sqlite-devel \
            jansson-devel libyaml-devel xxhash-devel zlib-devel libcmocka-devel python3
  Arch:   pacman -S base-devel cmake git clang llvm sqlite jansson libyaml xxhash zlib cmocka python
TEXT
}

# configure FOLDER [CMAKE_OPTION...]: silent unless it fails.
configure() {
    local folder=$1 log
    shift
    log=$(cmake -S "$root" -B "$folder" -DWARPLINT_LLVM="${WARPLINT_LLVM-}" "$@" 2>&1) || {
        echo "$log" >&2
        name_requirements
        return 2
    }
}

# build FOLDER [CMAKE_OPTION...]: likewise.
build() {
    local folder=$1 log
    shift
    [[ -x $folder/warplint ]] || echo "warplint: building in $folder" >&2
    log=$(cmake --build "$folder" --parallel "$(nproc)" "$@" 2>&1) || {
        echo "$log" >&2
        return 2
    }
}
