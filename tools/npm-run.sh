#!/usr/bin/env bash
# Runs one of package.json's scripts, first installing the locked tools if they are missing or out of date.
#
#   tools/npm-run.sh test|lint
set -euo pipefail
cd "$(dirname "$0")/.."

# Under a lock, since CI runs the lint and the tests at once.
{
  flock 9
  if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
    npm ci --ignore-scripts --no-audit --no-fund
  fi
} 9<package.json
npm run --silent "$1"
