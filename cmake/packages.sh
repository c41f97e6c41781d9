# shellcheck shell=bash
# The system packages that Orrery needs, and how to get the missing ones. ./run and .ci/run read it.

build_packages=(
  cmake ninja-build pkg-config catch2
  libssl-dev liburing-dev libasio-dev
  libfmt-dev libxxhash-dev libutfcpp-dev libcli11-dev nlohmann-json3-dev
  libglfw3-dev libimgui-dev libstb-dev libegl-dev libopengl-dev libgl-dev libgl1-mesa-dri
  libfontconfig-dev fonts-inter fonts-jetbrains-mono bubblewrap
)
# shellcheck disable=SC2034 # read by the scripts that source this one
test_packages=(xvfb xdotool fonts-wqy-microhei curl openssl)
# shellcheck disable=SC2034
check_packages=(clang-19 clang-format-19 clang-tidy-19 libclang-rt-19-dev llvm-19 shellcheck)

mapfile -t compilers < <(grep -v '^#' "$(dirname "${BASH_SOURCE[0]}")/compilers.txt")
compiler_needed='Clang 19 or newer, or GCC 13 or newer (older ones compile coroutines wrongly)'

say() { printf 'orrery: %s\n' "$*" >&2; }
fail() { say "$@"; exit 2; }
has() { command -v "$1" >/dev/null; }

# True if CMake will find a compiler that it accepts, or has been told which one to try.
has_compiler() {
  local name
  [[ -n ${CXX:-} ]] && return
  for name in "${compilers[@]}"; do has "$name" && return; done
  has c++ && c++ -E -x c++ - >/dev/null 2>&1 <<'END'
#if __clang_major__ < 19 && __GNUC__ < 13
#error too old
#endif
END
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>&1) == installed* ]]; }
is_on_offer() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }

best_compiler_on_offer() {
  local package
  for package in "${compilers[@]/clang++/clang}"; do
    is_on_offer "$package" && echo "$package" && return
  done
  return 1
}

# With no apt there is no telling which libraries are there, so that is left to CMake.
require_without_apt() {
  has_compiler && has cmake && has ninja && return
  fail "this system has no apt, so install these yourself, then run this again:
  $compiler_needed
  what Debian calls: $*"
}

# Installs the missing ones among the build packages, those given, and a compiler.
require_packages() {
  local wanted=("${build_packages[@]}" "$@") missing=() absent=() as_root=() package
  if ! has apt-get; then
    require_without_apt "${wanted[@]}"
    return
  fi

  for package in "${wanted[@]}"; do is_installed "$package" || missing+=("$package"); done
  local needs=("${missing[@]}")
  has_compiler || needs+=("a compiler: $compiler_needed")
  ((${#needs[@]})) || return 0
  say "missing here: ${needs[*]}"

  if [[ $(id -u) != 0 ]]; then
    has sudo || fail "there is no sudo, so have root install them with apt-get, then run this again"
    as_root=(sudo)
  fi
  # One broken source of packages fails the update, but need not stop the installation.
  "${as_root[@]}" apt-get update >&2 || say "going on with the package lists as they are"

  if ! has_compiler; then
    package=$(best_compiler_on_offer) || fail "nothing was installed, because apt offers no \
supported compiler.
  Get $compiler_needed, and name it in CXX."
    missing+=("$package")
  fi
  for package in "${missing[@]}"; do is_on_offer "$package" || absent+=("$package"); done
  ((${#absent[@]} == 0)) || fail "nothing was installed, because apt does not offer: ${absent[*]}
  On Ubuntu they are in the universe component."

  say "installing ${missing[*]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends --no-remove "${missing[@]}" >&2
}
