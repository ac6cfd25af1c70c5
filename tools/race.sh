#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'END'
Repeats the figures of docs/performance.md: pagewarmd against nginx and against itself, in alternating rounds.
It installs what is missing and builds first. Tables go to stdout. All the parts take about 30 minutes.

  tools/race.sh [PART...] [--rounds N] [--only NAME] [--programs DIR] [--write-docs DIR]

  evening   one person, starting on sleeping disks         needs /dev/fuse, and 2 GB in /dev/shm or TMPDIR
  slow      quick readers on three kinds of slow NAS       needs /dev/fuse
  squeeze   too little memory, and too little bandwidth    needs /dev/fuse and root
  cached    cached pages under wrk                         wants the machine to itself
  scale     100,000 and 1,000,000 pages                    needs /dev/fuse, and 300 MB in /dev/shm or TMPDIR

  --rounds N         of each part (default: 5)
  --only NAME        one NAS of slow, or one case of squeeze
  --programs DIR     measure the pagewarmd in DIR, and not this tree's
  --write-docs DIR   rewrite the marked tables in DIR/performance.md, and the chart in DIR/images

  sudo tools/race.sh --write-docs docs
  tools/race.sh slow --only tight --rounds 1
END
}

top=$(cd "$(dirname "$0")/.." && pwd)
targets="race pagewarmd"
for argument; do
  case $argument in
    -h | --help) usage && exit 0 ;;
    --programs | --programs=*) targets=race ;;
  esac
done

"$top/tools/install-deps.sh" --race
# Parts may be started side by side, and two builds in one folder would spoil each other.
mkdir -p "$top/build"
TARGETS=$targets flock --close "$top/build" "$top/tools/build.sh" release >&2

# Debian keeps nginx off a user's PATH. Cached pages should come from a disk, and /tmp is often in memory.
PATH=$PATH:/usr/sbin TMPDIR=${TMPDIR:-/var/tmp} exec "$top/build/test-bin/race" "$@"
