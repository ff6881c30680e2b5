# shellcheck shell=bash
# Shared by the scripts that build modellint. Everything here prints to standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Debian's names.
# shellcheck disable=SC2034
{
  library_packages=(
    libprotobuf-dev libre2-dev libyaml-cpp-dev libisal-dev libsnappy-dev libfmt-dev libcli11-dev nlohmann-json3-dev
    libflatbuffers-dev libpugixml-dev libutfcpp-dev libhdf5-dev libaec-dev libminizip-dev zlib1g-dev libarchive-dev
  )
  tool_packages=(cmake ninja-build pkg-config protobuf-compiler flatbuffers-compiler)
  build_packages=(g++ "${tool_packages[@]}" "${library_packages[@]}")
  isal_packages=(dpkg-dev make nasm)
  test_packages=(libgtest-dev git python3 python3-pip parallel pre-commit cmark-gfm)
}

say() { printf 'modellint: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 2
}

has() { command -v "$1" > /dev/null; }

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }

# Prints those of the packages that dpkg has not installed.
missing_packages() {
  local installed package
  installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" 2> /dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"$package installed"$'\n'* ]] || echo "$package"
  done
}

install_with_apt() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ]; then
    has sudo || die "packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One dead source in the machine's list need not stop the install.
  "${as_root[@]}" apt-get update -qq < /dev/null >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    < /dev/null >&2 || die "could not install them. As root, run: apt-get install ${missing[*]}"
}

# Installs what is missing on Debian 12. Elsewhere the build names what it cannot find.
install_packages() {
  if is_debian_12; then install_with_apt "$@"; fi
}

# Runs apt-get as if nothing were installed, with its lists and downloads in the working folder. It needs no root, and
# changes nothing on the machine.
apt_here() {
  mkdir -p lists/partial archives/partial
  apt-get -y -o Dir::State="$PWD" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" "$@" < /dev/null
}

# On Debian 12, makes the one archive that a fully static build/modellint lacks. It tries once, so that a machine without
# Debian's sources does not wait for them at each run.
prepare_static_link() {
  local log=$root/build/isal.log
  if ! is_debian_12 || [ -f "$root/build/isal/libisal.a" ] || [ -f "$log" ]; then return 0; fi
  say "building ISA-L from Debian's source package"
  "$root/scripts/build-isal" "$root/build" &> "$log.new" ||
    say "that failed, so the program will need libisal2. $log says why; remove it to try again"
  mv "$log.new" "$log"
}

# A compiler takes up to about 1.5 GiB, so a machine may have more cores than it can feed.
build_jobs() {
  local cores kib=''
  cores=$(nproc 2> /dev/null || echo 2)
  kib=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo 2> /dev/null || true)
  local fit=$((${kib:-4000000} / 1500000))
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((fit < 1 ? 1 : fit < cores ? fit : cores))}"
}

# Sets up build/ unless that is done.
configure_release() {
  local build=$root/build generator=() log origin
  # A build/ that was copied or moved with the checkout would go on building the old sources.
  origin=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build/CMakeCache.txt" 2> /dev/null || true)
  if [ -n "$origin" ] && [ ! "$origin" -ef "$root" ]; then
    rm -rf "$build"/{CMakeCache.txt,CMakeFiles,build.ninja,Makefile,include,modellint,modellint_tests}
  fi
  if [ -f "$build/build.ninja" ] || [ -f "$build/Makefile" ]; then return 0; fi
  if ! has cmake || ! { has "${CXX:-c++}" || has g++ || has clang++; }; then
    die "the build needs a C++20 compiler, CMake and some libraries. Debian calls them: ${build_packages[*]}"
  fi
  if has ninja && [ ! -f "$build/CMakeCache.txt" ]; then generator=(-G Ninja); fi
  local options=(-DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING="${build_testing:-ON}" "${generator[@]}")
  if ! log=$(cmake -S "$root" -B "$build" "${options[@]}" 2>&1 < /dev/null); then
    printf '%s\n' "$log" >&2
    die "cannot set up the build"
  fi
}

# Builds one target in build/, without a word if it is up to date.
build_target() {
  local program=$root/build/$1 log
  local command=(cmake --build "$root/build" --parallel "$(build_jobs)" --target "$1")
  if [ ! -x "$program" ]; then
    say "building $1; the first time takes some minutes"
    "${command[@]}" < /dev/null >&2 || die "the build failed"
  elif ! log=$("${command[@]}" 2>&1 < /dev/null); then
    printf '%s\n' "$log" >&2
    die "the build failed"
  fi
}

# Runs a command while no other script builds in build/.
with_build_lock() {
  mkdir -p "$root/build"
  {
    if has flock; then flock 9; fi
    "$@"
  } 9> "$root/build/.lock"
}
