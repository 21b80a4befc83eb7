# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that cusim uses, and how to install them.

required_packages=(
    gcc g++ make autoconf automake libtool pkg-config python3 clang llvm llvm-dev
    check uthash-dev libcsv-dev libjansson-dev libsleef-dev libxxhash-dev libzstd-dev
)
# For host OpenMP, Thrust, CUB and cuBLAS. One that the distribution lacks is passed over.
optional_packages=(libomp-dev libthrust-dev libcub-dev libopenblas-dev)
ci_packages=(
    git clang-format clang-tidy libclang-rt-dev shellcheck flake8 chromium cmake groff-base
    opencl-c-headers
)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints those of the packages that are not installed.
missing_packages() {
    local package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            echo "$package"
    done
}

is_available() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

install_packages() {
    local missing package wanted=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}"
    as_root apt-get update -qq || echo "The package lists could not be updated." >&2
    for package in "${missing[@]}"; do
        if [[ " ${optional_packages[*]} " != *" $package "* ]] || is_available "$package"; then
            wanted+=("$package")
        else
            echo "$package is not available here; cusim works without it."
        fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null
}
