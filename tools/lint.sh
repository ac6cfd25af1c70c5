#!/usr/bin/env bash
# Checks formatting, and lints the C++, the shell scripts and the JavaScript.
#
#   tools/lint.sh [FOLDER...]     only the C++ and shell directly in these, such as daemon/http tests/base
set -euo pipefail
cd "$(dirname "$0")/.."
folders=("${@%/}")
plugin=build/dev/skip_system_headers.so

# Files with these names, committed or not.
sources() {
  local folder name patterns=()
  for folder in "${folders[@]:-**}"; do
    for name; do patterns+=(":(glob)$folder/$name"); done
  done
  git ls-files --cached --others --exclude-standard -z -- "${patterns[@]}" | while read -rd '' name; do
    if [[ -e $name ]]; then printf '%s\0' "$name"; fi
  done
}

# Each folder is one unit of compilation, so clang-tidy parses the system's headers once a folder.
units() {
  local folder unit
  sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build/dev/compile_commands.json | while read -r unit; do
    for folder in "${folders[@]:-}"; do
      if [[ -z $folder || $unit == */build/dev/"$folder"/CMakeFiles/* ]]; then printf '%s\0' "$unit"; fi
    done
  done
}

build_plugin() {
  local source=tools/lint/skip_system_headers.cpp
  if [[ $plugin -nt $source ]]; then return; fi
  clang++-19 -std=c++20 -O1 -DNDEBUG -Wall -Wextra -Werror -shared -fPIC -isystem /usr/lib/llvm-19/include "$source" \
    -o "$plugin"
}

tools/install-deps.sh --lint
sources '*.cpp' '*.h' | xargs -0r clang-format-19 --dry-run --Werror
sources '*.sh' run postinst postrm prerm | xargs -0r shellcheck --external-sources
if (($# == 0)); then tools/npm-run.sh lint; fi

cmake --preset dev >/dev/null
build_plugin
units | xargs -0r -n 1 -P "${JOBS:-$(nproc)}" clang-tidy-19 -p build/dev --config-file .clang-tidy --quiet \
  --load "$plugin" --checks 'pagewarm-*' --extra-arg=-Wno-unknown-warning-option 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
echo "lint: clean"
