#!/bin/sh
# Becomes the given command, or the daemon when given only flags.
case ${1:--} in -*) set -- pagewarmd "$@" ;; esac
[ "$1" = pagewarmd ] || exec "$@"

# If this does not help, the daemon says why it cannot write there.
[ -w /data ] || /usr/lib/pagewarm/claim-data

# Without rslave, which Docker refuses on many NAS boxes, a container sees only what was mounted when it started.
# A share that is mounted already has nothing to wait for, and is not touched here.
may_miss_a_mount() {
  grep -E '^([^ ]+ ){4}/library ' /proc/self/mountinfo | grep -qvE ' master:| - (nfs|cifs|smb|fuse)' &&
    first=$(timeout -s KILL 5 find /library -mindepth 1 -maxdepth 1 -print -quit 2>/dev/null) && [ -z "$first" ]
}

# Only at boot is nobody there to restart the container. A folder that stays empty must not restart it for ever.
has_just_booted() { IFS=. read -r seconds _ </proc/uptime && [ "$seconds" -lt 1800 ]; }

if [ $# = 1 ] && [ "$LIBRARY" = /library ] && may_miss_a_mount; then
  trouble="pagewarm: /library is empty, and this container cannot see a share that is mounted after its start."
  if has_just_booted; then
    echo "$trouble The machine has just booted, so the container stops in a minute, with status 124," \
      "for its restart policy to start it again." >&2
    exec timeout --foreground 60 "$@"
  fi
  echo "$trouble If the library is on a share, mount it, then restart the container." >&2
fi
exec "$@"
