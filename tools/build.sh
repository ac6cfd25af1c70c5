#!/usr/bin/env bash
# Builds with as many compilers as this machine's cores and memory allow. JOBS overrides that.
#
#   tools/build.sh [-DNAME=VALUE...]            the programs, optimised, in build/bin
#   tools/build.sh PRESET [-DNAME=VALUE...]     with the tests: release, dev, asan or tsan
#
# TARGETS="pagewarmd http_test" builds only those.
set -euo pipefail
cd "$(dirname "$0")/.."

# The largest units take over a gigabyte each.
affordable_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable:/ { n = int($2 / 1500000); print (n < 1 ? 1 : n < cores ? n : cores) }' \
    /proc/meminfo
}

# Only a first configuration heeds this: a folder that has a generator keeps it.
if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi

if [[ ${1:--} == -* ]]; then
  folder=build target=programs
  cmake -S . -B build --log-level=WARNING "$@" >/dev/null
else
  folder=build/${1#release} target=all
  cmake --log-level=WARNING --preset "$@" >/dev/null
fi
read -ra targets <<<"${TARGETS:-$target}"
cmake --build "$folder" --target "${targets[@]}" --parallel "${JOBS:-$(affordable_jobs)}"
