#!/bin/sh
# Becomes the given command, or the daemon when given only flags.
case ${1:--} in -*) set -- pagewarmd "$@" ;; esac
[ "$1" = pagewarmd ] || exec "$@"

# If this does not help, the daemon says why it cannot write there.
[ -w /data ] || /usr/lib/pagewarm/claim-data

# Without rslave, a container sees only what was mounted when it started. Docker refuses rslave on many NAS boxes.
misses_late_mounts() { grep -E '^([^ ]+ ){4}/library ' /proc/self/mountinfo | grep -qv ' master:'; }
is_empty() { first=$(timeout -s KILL 5 find /library -mindepth 1 -print -quit 2>/dev/null) && [ -z "$first" ]; }

if [ $# = 1 ] && [ "$LIBRARY" = /library ] && misses_late_mounts && is_empty; then
  echo "pagewarm: /library is empty, and this container cannot see a share that is mounted after it has started." \
    "It stops in a minute, so that Docker's restart policy starts it again." >&2
  exec timeout --foreground 60 "$@"
fi
exec "$@"
