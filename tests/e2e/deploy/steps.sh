#!/usr/bin/env bash
# What the deployment scripts share. They run from the top of the clone.

# check "what holds" COMMAND...
check() {
  local claim=$1 output
  shift
  if ! output=$("$@" 2>&1); then
    printf 'FAILED  %s\n  %s\n%s\n' "$claim" "$*" "$output" >&2
    exit 1
  fi
  echo "ok  $claim"
}

eventually() {
  local deadline=$((SECONDS + 90))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { "$@"; return; }
    sleep 0.2
  done
}

# says PATTERN COMMAND...: the command works, and its output matches.
says() {
  local pattern=$1 output status=0
  shift
  output=$("$@" 2>&1) || status=$?
  echo "$output"
  ((status == 0)) && [[ $output =~ $pattern ]]
}

# refuses PATTERN COMMAND...: the command fails, and its output matches.
refuses() {
  local pattern=$1 output
  shift
  ! output=$("$@" 2>&1) && echo "$output" && [[ $output =~ $pattern ]]
}

show() { "$@" 2>&1 | sed 's/^/      /'; }

# status_has JQ_TEST RUNNER...: the runner is what runs a command where the daemon is, such as `docker exec NAME`.
status_has() { "${@:2}" pagewarm status --json | jq -e "($1) or (debug | false)"; }

# make_library FOLDER: a series with one archive of 120 pages, 400 KB each, and a film of twenty minutes.
make_library() {
  local pages
  pages=$(mktemp -d)
  head -c $((120 * 400))K /dev/urandom | split -b 400K -a 3 --numeric-suffixes=1 --additional-suffix .jpg - "$pages/"
  mkdir -p "$1/Long Walk" "$1/Tide"
  zip -q -0 -j "$1/Long Walk/Volume 1.cbz" "$pages"/*
  rm -r "$pages"
  ffmpeg -nostdin -v error -f lavfi -i testsrc2=size=320x180:rate=5:duration=1200 -c:v mpeg4 -q:v 2 "$1/Tide/Tide.mkv"
}

drop_from_cache() { sync "$1" && dd if="$1" iflag=nocache count=0 status=none; }

# As Komga does: opens the archive, reads its directory, then one page.
read_pages() {
  local page
  for page in "${@:2}"; do
    unzip -p "$1" "$(printf %03d "$page").jpg" >/dev/null
    sleep 1 # a reader's pace, which is what tells one from a scan
  done
}

# keeps_only_the_deck FILE RUNNER...: the file is that of the deck's first place.
keeps_only_the_deck() {
  local held cached
  held=$("${@:2}" pagewarm status --json | jq '.deck[0].held')
  drop_from_cache "$1"
  cached=$(fincore --bytes --noheadings --output RES "$1")
  echo "$held bytes held, $cached cached"
  ((held <= cached && cached < $(stat -c %s "$1")))
}

# follows_a_neighbour LIBRARY RUNNER...: the main job, on the volume that make_library put there.
follows_a_neighbour() {
  local volume="$1/Long Walk/Volume 1.cbz"
  shift
  drop_from_cache "$volume"
  read_pages "$volume" {1..12}
  check "it reads ahead of a neighbour in an archive" eventually status_has '.readers[0].leadPages >= 10' "$@"
  # Counting opens would make this page 14. Newer kernels cache, and mark as read, up to 2 MB as one piece, which can
  # take in the next page. No such piece reaches from page 20 that far into page 21. After a longer skip, the
  # deck would keep the earlier place too.
  read_pages "$volume" 17 20
  check "it knows that neighbour's page exactly, after a skip" \
    eventually status_has '.readers[0] | .page == 20 and .exact' "$@"
  check "the place is on deck, and held in full" \
    eventually status_has '.deck[0] | .page == 20 and .bytes > 4000000 and .held == .bytes' "$@"
  check "the kernel keeps that much when told to drop the file" keeps_only_the_deck "$volume" "$@"
  check "the helper process is running" pgrep -x pagewarm-cache
  show "$@" pagewarm deck
}

# holds_a_film LIBRARY RUNNER...: only pagewarm-rehearse can say which bytes start the film at a time.
holds_a_film() {
  local film=$1/Tide/Tide.mkv
  shift
  drop_from_cache "$film"
  check "a film is put on deck" "$@" pagewarm deck add Tide/Tide.mkv --at 10:00
  check "and is held in full, from its middle on" eventually status_has '.deck[0] | .chapter == "Tide/Tide.mkv" and
    .seconds == 600 and (.percent - 50 | fabs) < 5 and .bytes > 500000 and .held == .bytes and .problem == null' "$@"
  check "the kernel keeps that much when told to drop the file" keeps_only_the_deck "$film" "$@"
  show "$@" pagewarm deck
  check "it is taken off again" "$@" pagewarm deck remove Tide
}

# listen_with_tls FOLDER [RUNNER...]: https://localhost:8920 takes requests into FOLDER/requests, and answers none.
# Its certificate is FOLDER/server.crt.
listen_with_tls() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=localhost \
    -keyout "$1/server.key" -out "$1/server.crt" 2>/dev/null
  sleep infinity |
    "${@:2}" openssl s_server -quiet -accept 127.0.0.1:8920 -key "$1/server.key" -cert "$1/server.crt" &>"$1/requests" &
}

# Hides the machine's /run, and with it the socket of any engine that the machine has.
use_own_run() {
  (($$ == 1)) || { echo "this is only for run.sh, which gives it namespaces of its own" >&2 && exit 1; }
  mount -t tmpfs -o mode=755 tmpfs /run
}

# Every script runs in a PID namespace or a machine of its own, so these can only be its own.
no_process_is_left() { ! pgrep -a '^pagewarm'; }

# make_root NAME [OPTION...]: a minimal system from this machine's mirror, as NAME.tar. RELEASE names another release.
make_root() {
  local file=$WORK/$1.tar release mirror
  [[ -s $file ]] && return
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $release" 'Created-By: Packages' | sed -n 1p)
  # As in Debian's slim image, no manuals or translations.
  mmdebstrap --quiet --variant=apt --format=tar --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' "${@:2}" \
    "${RELEASE:-$release}" "$file.partial" "$mirror"
  mv "$file.partial" "$file"
}
