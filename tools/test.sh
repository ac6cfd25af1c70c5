#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Under CI=true, a test that would skip fails.
#
#   tools/test.sh [PRESET...]     release (the default), dev, asan or tsan
set -euo pipefail
cd "$(dirname "$0")/.."

test_preset() {
  local folder=build/${1#release}
  tools/build.sh "$1" ${PAGEWARM_WERROR:+"-DPAGEWARM_WERROR=$PAGEWARM_WERROR"}
  ctest --test-dir "$folder" --parallel "${JOBS:-$(nproc)}" --output-on-failure --no-tests=error \
    --output-junit results.xml
  if grep -q '<skipped' "$folder/results.xml"; then
    echo "Skipped, because:"
    grep -A1 -h ': Skipped$' "$folder/results.xml" | grep -v -e ': Skipped$' -e '^--$' | sort | uniq -c || true
    [[ ${CI:-} != true ]]
  fi
}

tools/install-deps.sh --tests
for preset in "${@:-release}"; do
  test_preset "$preset"
done

# The browser's tests drive the optimised daemon, once.
if [[ " ${*:-release} " == *" release "* ]]; then
  tools/npm-run.sh test
fi
