#!/usr/bin/env bash
# Checks the systemd unit, then builds the Debian package from build/ and checks what it holds. Needs no root.
# BUILD names another folder, which is already built.
set -euo pipefail
cd "$(dirname "$0")/../../.."
source tests/e2e/deploy/steps.sh

tools/install-deps.sh --package
[[ -n ${BUILD:-} ]] || tools/build.sh >&2
build=${BUILD:-build}
rm -f "$build"/pagewarm_*.deb
cpack --config "$build/CPackConfig.cmake" -G DEB >&2
deb=$(echo "$build"/pagewarm_*.deb)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
dpkg-deb --extract "$deb" "$root"

for file in usr/bin/{pagewarmd,pagewarm,pagewarm-rehearse,perf-report,perf-bench} usr/lib/sysusers.d/pagewarm.conf \
  etc/default/pagewarm usr/share/man/man1/pagewarm{d,,-report,-bench}.1.gz; do
  check "the package holds /$file" test -s "$root/$file"
done
check "its man page has the daemon's flags" says 'library' zcat "$root/usr/share/man/man1/pagewarmd.1.gz"
check "its dependencies come from the programs" says 'libcurl.*libuv1' dpkg-deb --field "$deb" Depends
check "libavformat is not one of them" refuses '' says libav dpkg-deb --field "$deb" Depends
check "but is recommended" says 'ca-certificates.*libavformat' dpkg-deb --field "$deb" Recommends

check "cmake --install works below another prefix" cmake --install "$build" --prefix "$root/opt"
check "and puts the helper where the daemon looks for it" test -x "$root/opt/bin/pagewarmd" -a -x "$root/opt/bin/pagewarm-rehearse"

# systemd wants to find the program, so the unit that it is shown names the unpacked one.
unit=$root/usr/lib/systemd/system/pagewarmd.service
sed -i "s|^ExecStart=|&$root/usr/bin/|" "$unit"
check "systemd finds no fault in the unit" says '^$' systemd-analyze verify --man=no --recursive-errors=no "$unit"
check "the unit's exposure is at most 2.0" systemd-analyze security --offline=true --threshold=20 "$unit"
