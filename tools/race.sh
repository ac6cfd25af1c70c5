#!/usr/bin/env bash
# Repeats the speed figures of docs/performance.md: installs what is missing, builds, and runs the program in tests/race.
#
#   tools/race.sh [PART...] [--rounds N] [--write-docs docs]     --help has the parts, and what each needs
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)

targets="race pagewarmd"
for argument; do
  case $argument in
    --programs | --programs=* | -h | --help) targets=race ;;
  esac
done

"$top/tools/install-deps.sh" --race
TARGETS=$targets "$top/tools/build.sh" release >&2

# Debian keeps nginx off a user's PATH. /tmp is often in memory, with no room for a million names.
PATH=$PATH:/usr/sbin TMPDIR=${TMPDIR:-/var/tmp} exec "$top/build/test-bin/race" "$@"
