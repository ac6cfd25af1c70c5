#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Under CI=true, a test that would skip fails.
#
#   tools/test.sh [PRESET...] [-- CTEST_OPTION...]     release (the default), dev, asan or tsan
set -euo pipefail
cd "$(dirname "$0")/.."

presets=()
while (($# > 0)) && [[ $1 != -- ]]; do
  case $1 in
    release | dev | asan | tsan) presets+=("$1") ;;
    *) echo "usage: tools/test.sh [release|dev|asan|tsan]... [-- CTEST_OPTION...]" >&2 && exit 2 ;;
  esac
  shift
done
ctest_options=("${@:2}")

build() { "${launcher[@]}" tools/build.sh "$1" ${PAGEWARM_WERROR:+"-DPAGEWARM_WERROR=$PAGEWARM_WERROR"}; }

run_tests() {
  "${launcher[@]}" ctest --test-dir "build/${1#release}" --parallel "${JOBS:-$(nproc)}" --output-on-failure \
    --no-tests=error --output-junit results.xml "${ctest_options[@]}"
}

explain_skips() {
  local results=build/${1#release}/results.xml
  grep -q '<skipped' "$results" || return 0
  echo "Skipped, because:"
  grep -A1 -h ': Skipped$' "$results" | grep -v -e ': Skipped$' -e '^--$' | sort | uniq -c || true
  [[ ${CI:-} != true ]]
}

test_plain() {
  local launcher=(env)
  build "$1"
  run_tests "$1"
}

# Reports go to files, so that one fails the run even if it comes from a process whose output and status no test sees.
test_sanitized() (
  tools/install-deps.sh --sanitizers
  reports=$(mktemp -d)
  trap 'rm -rf "$reports"' EXIT
  chmod 1777 "$reports" # Some tests run a program as another user.
  for name in ASAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS; do
    export "$name=${!name:+${!name}:}log_path=$reports/report:log_exe_name=1"
  done

  # Where addresses are very random (vm.mmap_rnd_bits=32), a program can land in a sanitizer's shadow memory.
  launcher=(setarch -R)
  "${launcher[@]}" true 2>/dev/null || launcher=(env)

  TARGETS=drivers build release
  build "$1"
  status=0
  run_tests "$1" || status=$?
  while read -r report; do
    printf '\n%s:\n%s\n' "${report##*/}" "$(<"$report")"
    status=1
  done < <(grep -rlE 'Sanitizer|runtime error:' "$reports")
  exit "$status"
)

tools/install-deps.sh --tests
for preset in "${presets[@]:-release}"; do
  if [[ $preset == ?san ]]; then test_sanitized "$preset"; else test_plain "$preset"; fi
  explain_skips "$preset"
  # The browser's tests drive the optimised daemon, once.
  if [[ $preset == release && ${#ctest_options[@]} == 0 ]]; then tools/npm-run.sh test; fi
done
