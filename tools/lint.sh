#!/usr/bin/env bash
# Checks formatting and lints the C++ and the shell scripts.
#
#   tools/lint.sh [FOLDER...]     clang-tidy only on these folders, such as daemon/http tests/base
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files --cached --others --exclude-standard -z -- "$@"; }

# Each folder is one unit of compilation, so clang-tidy walks the system's headers once a folder.
units() {
  local folder unit
  sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build/dev/compile_commands.json | while read -r unit; do
    for folder in "${@:-}"; do
      if [[ -z $folder || $unit == "$PWD/build/dev/${folder%/}/CMakeFiles/"* ]]; then printf '%s\0' "$unit"; fi
    done
  done
}

sources '*.cpp' '*.h' | xargs -0 clang-format-19 --dry-run --Werror
sources '*.sh' '.ci/run' | xargs -0 shellcheck --external-sources

cmake --preset dev >/dev/null
units "$@" | xargs -0 -n 1 -P "${JOBS:-$(nproc)}" clang-tidy-19 -p build/dev --config-file .clang-tidy --quiet \
  --extra-arg=-Wno-unknown-warning-option 2>&1 | { grep -v 'warnings\? generated\.$' || true; }
echo "lint: clean"
