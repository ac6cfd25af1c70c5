#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'END'
Repeats the figures of docs/performance.md. It installs what is missing and builds first. Tables go to stdout.
Every part but cached needs /dev/fuse, and 1 GB in /dev/shm or TMPDIR. All of them take about 45 minutes.

  tools/race.sh [PART...] [--rounds N] [--only NAME] [--jellyfin-url URL] [--programs DIR] [--write-docs DIR]

  headline  a household's starts on sleeping disks, five ways, in 15 minutes; needs root
  evening   what is read for a longer sitting
  slow      quick readers on a busy, a tight and a remote NAS
  squeeze   too little memory (small) or bandwidth (starved, saturated); needs root
  cached    cached pages under wrk
  scale     starting on 600,000 pages

  --rounds N           of the last four parts (default: 5)
  --only NAME          one NAS of slow or squeeze
  --jellyfin-url URL   run headline and evening on this Jellyfin, with the key in JELLYFIN_KEY. Use a spare one that
                       sees this machine's /dev/shm: the race adds users and libraries, scans, and removes them
  --programs DIR       measure the pagewarmd in DIR, and not this tree's
  --write-docs DIR     rewrite the marked tables in DIR/performance.md, and the chart in DIR/images

  sudo tools/race.sh --write-docs docs
  tools/race.sh slow --only tight --rounds 1
END
}

top=$(cd "$(dirname "$0")/.." && pwd)
targets="race programs"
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
