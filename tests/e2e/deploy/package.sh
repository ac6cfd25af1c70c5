#!/usr/bin/env bash
# Boots the root in which run.sh installed the package, and uses it. run.sh starts this in namespaces of its own.
set -euo pipefail
source tests/e2e/deploy/steps.sh

root=$WORK/root
page="Amber Road/Chapter 1/001.png"

inside() { nsenter --target "$(pgrep --parent "$machine")" --all env -i PATH=/usr/sbin:/usr/bin "$@"; }
unit_has() { says "$2" inside systemctl show --value --property "$1" pagewarmd; }
serves() { inside curl -fsS "http://localhost:8484/files/$1/${page// /%20}" | cmp - "$2/$page"; }

boot() {
  use_own_run
  systemd-nspawn --quiet --register=no --keep-unit --private-network --boot -D "$root" </dev/null &>"$WORK/boot.log" &
  machine=$!
  trap 'kill $machine && wait $machine' EXIT
  check "systemd boots" eventually inside systemctl is-active multi-user.target
}

start_service() {
  for place in mnt/nas srv/comics home/media/manga; do inside pagewarm demo "/$place" --chapters 1 >/dev/null; done
  check "without LIBRARY, the service does not start" refuses 'failed' inside systemctl start pagewarmd
  check "and the journal says why" eventually says LIBRARY inside journalctl --unit pagewarmd --output cat
  echo LIBRARY=/mnt/nas:/srv/comics:/home/media/manga >>"$root/etc/default/pagewarm"
  check "with LIBRARY, it starts" inside systemctl enable --now pagewarmd
}

use_service() {
  check "it serves a page from /mnt" serves nas "$root/mnt/nas"
  check "from /srv" serves comics "$root/srv/comics"
  check "and from /home" serves manga "$root/home/media/manga"
  check "its status line counts the chapters" eventually unit_has StatusText '^12 chapters'
  local fed
  fed=$(inside systemctl show --value --property WatchdogTimestampMonotonic pagewarmd)
  check "it feeds the watchdog" eventually refuses '' unit_has WatchdogTimestampMonotonic "^$fed\$"
  check "pagewarm finds it with no flags" inside pagewarm trace on
  show inside pagewarm status
  inside systemd-analyze security pagewarmd | show tail -n 1
}

beside_a_neighbour() {
  make_library "$root/srv/volumes"
  echo LIBRARY=/srv/volumes >>"$root/etc/default/pagewarm"
  check "it restarts on another library" inside systemctl restart pagewarmd
  check "and gets ready" eventually inside pagewarm health --ready
  follows_a_neighbour "$root/srv/volumes" inside
  for name in pagewarmd pagewarm-cache; do
    check "$name runs under the unit's filter, with no capability" \
      says $'CapEff:\t0{16}.*Seccomp:\t2' cat "/proc/$(pgrep -x $name)/status"
  done
  check "systemd stops it" inside systemctl stop pagewarmd
  check "without having to kill it" unit_has Result '^success$'
  check "no process is left" no_process_is_left
  check "it starts again" inside systemctl start pagewarmd
  check "and holds the same place" eventually status_has '.deck[0] | .page == 20 and .bytes > 0 and .held == .bytes' inside
}

with_what_is_recommended() {
  check "so far libavformat was not installed" says 'libavformat[^ ]* => not found' inside ldd /usr/bin/pagewarm-rehearse
  check "so a film is refused" refuses 'rehearse does not start' inside pagewarm deck add Tide/Tide.mkv --at 10:00
  check "the recommended packages are installed" inside env DEBIAN_FRONTEND=noninteractive \
    apt-get satisfy -y --no-install-recommends "$(dpkg-deb --field "$root/root/pagewarm.deb" Recommends)"
  holds_a_film "$root/srv/volumes" inside
}

with_a_credential() {
  local settings=$root/etc/default/pagewarm overrides=$root/etc/systemd/system/pagewarmd.service.d
  listen_with_tls /run nsenter --target "$(pgrep --parent "$machine")" --net
  cp /run/server.crt "$root/usr/local/share/ca-certificates/"
  check "the machine comes to trust a server" inside update-ca-certificates
  install -D -m 600 <(echo 0123abcd) "$root/etc/pagewarm/jellyfin.key"
  mkdir "$overrides"
  { echo '[Service]' && sed -n 's/^#   //p' "$settings"; } >"$overrides/override.conf"
  echo JELLYFIN_URL=https://localhost:8920 >>"$settings"
  inside systemctl daemon-reload
  check "it starts with the lines for a key that its settings show" inside systemctl restart pagewarmd
  check "and gives the server a key that only root can read" eventually grep -q 0123abcd /run/requests
}

lose_library() {
  echo LIBRARY=/mnt/not-yet >>"$root/etc/default/pagewarm"
  check "it starts while the NAS is not mounted" inside systemctl restart pagewarmd
  check "and warns of that, at a warning's priority" \
    eventually says 'is missing' inside journalctl --unit pagewarmd --priority warning --output cat
  check "which hides its ordinary lines" refuses '' says listening inside journalctl --unit pagewarmd --priority warning
}

remove_package() {
  check "the package can be purged" inside dpkg --purge pagewarm
  check "which stops the service" unit_has ActiveState '^inactive$'
  check "and keeps DATA" test -e "$root/var/lib/pagewarm/perf/trace.on"
}

boot
start_service
use_service
beside_a_neighbour
with_what_is_recommended
with_a_credential
lose_library
remove_package
