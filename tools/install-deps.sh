#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'END'
Installs what is missing for building the programs, on Debian 12 and 13 and Ubuntu 24.04. Elsewhere it lists it.

  tools/install-deps.sh [OPTION...]

  --tests        also for tools/test.sh
  --sanitizers   also for tools/test.sh asan and tsan
  --lint         also for tools/lint.sh
  --fuzz         also for tools/fuzz.sh
  --race         also for tools/race.sh
  --package      also for building and checking the Debian package
  --deploy       also for tests/e2e/deploy/run.sh
  --emulator     also for tests/e2e/deploy/run.sh arm64
  --arch=ARCH    for another processor, as Debian names it, such as arm64: see cmake/cross.cmake. Debian only
  --dry-run      only print the missing packages
END
}

# Each entry is PACKAGE:PROOF: a command, a header or a file. Proof counts wherever it came from, so another build of
# Node.js or libcurl is not replaced.
programs=(
  g++:c++ cmake:cmake ninja-build:ninja pkgconf:pkg-config
  libarchive-dev:archive.h libboost-dev:boost/url.hpp libcli11-dev:CLI/CLI.hpp libcrypt-dev:crypt.h
  libcurl4-openssl-dev:curl/curl.h libexpected-dev:tl/expected.hpp libfmt-dev:fmt/core.h libsimdjson-dev:simdjson.h
  libsodium-dev:sodium.h libspdlog-dev:spdlog/spdlog.h libsqlite3-dev:sqlite3.h libsystemd-dev:systemd/sd-daemon.h
  libutf8proc-dev:utf8proc.h libuv1-dev:uv.h nlohmann-json3-dev:nlohmann/json.hpp systemtap-sdt-dev:sys/sdt.h
  libmount-dev:libmount/libmount.h zlib1g-dev:zlib.h libavformat-dev:libavformat/avformat.h
)
test_build=(
  libgtest-dev:gtest/gtest.h libgmock-dev:gmock/gmock.h librapidcheck-dev:rapidcheck.h
  libbenchmark-dev:benchmark/benchmark.h libfuse3-dev:fuse3/fuse.h fuse3:fusermount3 mergerfs:mergerfs mold:mold
  libssl-dev:openssl/ssl.h ffmpeg:ffmpeg bindfs:bindfs
)
node=(nodejs:node npm:npm)
tests=("${test_build[@]}" "${node[@]}" chromium:chromium prometheus:promtool)
sanitizers=(
  "${test_build[@]}" clang-19:clang++-19 llvm-19:llvm-symbolizer-19
  libclang-rt-19-dev:/usr/lib/llvm-19/lib/clang/19/lib/linux
)
lint=(
  "${test_build[@]}" "${node[@]}" git:git shellcheck:shellcheck clang-19:clang++-19 clang-format-19:clang-format-19
  clang-tidy-19:clang-tidy-19 libclang-19-dev:/usr/lib/llvm-19/include/clang-tidy
  llvm-19-dev:/usr/lib/llvm-19/include/llvm/ADT
)
race=("${test_build[@]}" nginx-light:nginx wrk:wrk)
package=(dpkg-dev:dpkg-shlibdeps file:file systemd:systemd-analyze)
deploy=(
  podman:podman runc:runc catatonit:catatonit iptables:iptables iproute2:ip slirp4netns:slirp4netns curl:curl jq:jq
  netavark:/usr/lib/podman/netavark aardvark-dns:/usr/lib/podman/aardvark-dns mmdebstrap:mmdebstrap
  systemd-container:systemd-nspawn procps:pgrep util-linux-extra:fincore zip:zip unzip:unzip openssl:openssl
)
emulator=(
  qemu-system-arm:qemu-system-aarch64 qemu-user-static:qemu-aarch64-static arch-test:arch-test cpio:cpio kmod:depmod
  e2fsprogs:mke2fs
)

is_present() {
  case $1 in
    /*) [[ -e $1 ]] ;;
    *.h | *.hpp) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | c++ -x c++ -E - >/dev/null 2>&1 ;;
    *) PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null ;;
  esac
}

is_release() { grep -qsE "$1" /etc/os-release; }

# Prints this system's name for a package, or nothing where it has none.
local_name() {
  if [[ $1 == libboost-dev ]] && is_release 'CODENAME=bookworm'; then
    echo libboost1.81-dev
  elif [[ $1 == prometheus ]] && is_release 'CODENAME=trixie'; then
    echo promtool
  elif [[ $1 == chromium ]] && is_release '^ID=ubuntu'; then
    echo "Ubuntu has Chromium only as a snap. The browser tests skip until you run: snap install chromium" >&2
  else
    echo "$1"
  fi
}

# The cross compiler and that processor's libraries. Only dpkg can tell whose a header is.
missing_for() {
  local name
  for name in "crossbuild-essential-$1" "${programs[@]%%:*}"; do
    case $name in
      g++ | cmake | ninja-build) continue ;;
      crossbuild-* | libcli11-dev | libexpected-dev | nlohmann-json3-dev) ;;
      *) name=$(local_name "$name"):$1 ;;
    esac
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || echo "$name"
  done
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi >&2; }

apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 -q "$@"; }

# Debian starts a server that it installs, and the tests want only a program from it.
stop_new_servers() {
  local package
  [[ -d /run/systemd/system ]] || return 0
  for package in "${missing[@]}"; do
    case $package in prometheus | nginx-light) as_root systemctl disable --now "${package%-light}" ;; esac
  done
}

wanted=("${programs[@]}")
dry_run=false arch=
for argument; do
  case $argument in
    --tests) wanted+=("${tests[@]}") ;;
    --sanitizers | --fuzz) wanted+=("${sanitizers[@]}") ;;
    --lint) wanted+=("${lint[@]}") ;;
    --race) wanted+=("${race[@]}") ;;
    --package) wanted+=("${package[@]}") ;;
    --deploy) wanted+=("${test_build[@]}" "${package[@]}" "${deploy[@]}") ;;
    --emulator) wanted+=("${emulator[@]}") ;;
    --arch=?*) arch=${argument#*=} ;;
    --dry-run) dry_run=true ;;
    -h | --help) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
  esac
done

mapfile -t missing < <(
  printf '%s\n' "${wanted[@]}" | sort -u | while IFS=: read -r name proof; do
    [[ -n $arch && $name == *-dev ]] || is_present "$proof" || local_name "$name"
  done
  [[ -z $arch ]] || missing_for "$arch"
)
((${#missing[@]} > 0)) || exit 0

if $dry_run; then
  printf '%s\n' "${missing[@]}"
elif ! is_present apt-get; then
  echo "This system has no apt-get. Install its packages for these, as Debian names them (Boost 1.81 or later):" >&2
  printf '  %s\n' "${missing[@]}" >&2
  exit 1
elif ((EUID != 0)) && ! is_present sudo; then
  printf 'There is no sudo here. As root, run:\n  apt-get update && apt-get install %s\n' "${missing[*]}" >&2
  exit 1
else
  echo "Installing: ${missing[*]}" >&2
  [[ -z $arch ]] || as_root dpkg --add-architecture "$arch"
  # One unreachable source should not stop packages that come from another.
  apt_get update || true
  apt_get install -y --no-install-recommends "${missing[@]}"
  stop_new_servers
fi
