#!/usr/bin/env bash
# Checks formatting, and lints the C++, the shell scripts and the JavaScript.
#
#   tools/lint.sh [FOLDER...]     only the C++ and shell directly in these, such as daemon/http tests/base
set -euo pipefail
cd "$(dirname "$0")/.."
folders=("${@%/}")
plugin=build/dev/skip_system_headers.so
tidy=(clang-tidy-19 --config-file .clang-tidy --quiet --load "$plugin" --checks 'pagewarm-*'
  --extra-arg=-Wno-unknown-warning-option)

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

# Both lists have a line for each finding: "must_fail.h:8 modernize-use-nullptr".
check_the_lint() {
  local output expected found
  expected=$(cd tools/lint && grep -no '// finds .*' must_fail.* | sed 's|:// finds||' | sort)
  if ! output=$("${tidy[@]}" tools/lint/must_fail.cpp -- -std=c++20 -I "$PWD" 2>&1); then
    found=$(sed -n 's|.*/\([^/]*:[0-9]*\):[0-9]*: error: .*\[\([^],]*\).*|\1 \2|p' <<<"$output" | sort)
    if [[ $found == "$expected" ]]; then return; fi
  fi
  printf 'lint: clang-tidy should have failed with\n%s\nbut it said\n%s\n' "$expected" "$output" >&2
  return 1
}

tools/install-deps.sh --lint
sources '*.cpp' '*.h' | xargs -0r clang-format-19 --dry-run --Werror
sources '*.sh' run postinst postrm prerm | xargs -0r shellcheck --external-sources
if (($# == 0)); then tools/npm-run.sh lint; fi

cmake --preset dev >/dev/null
build_plugin
check_the_lint
units | xargs -0r -n 1 -P "${JOBS:-$(nproc)}" "${tidy[@]}" -p build/dev 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
echo "lint: clean"
