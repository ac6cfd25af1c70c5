#!/usr/bin/env bash
# Keeps an optimised daemon under readers and faults, and fails unless its memory, descriptors and threads stay flat.
# It installs what is missing, builds, and runs the program in tests/soak, which needs root and FUSE.
#
#   tools/soak.sh [MINUTES [SEED]]     20 and 1 by default. It runs whole rounds of about a minute, and at least four
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)

"$top/tools/install-deps.sh" --tests
TARGETS=soak "$top/tools/build.sh" release >&2
exec "$top/build/test-bin/soak" "$@"
