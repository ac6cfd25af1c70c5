#!/bin/sh
# Becomes the given command, or the daemon when given only flags.
case ${1:--} in -*) set -- pagewarmd "$@" ;; esac

# If this does not help, the daemon says why it cannot write there.
if [ "$1" = pagewarmd ] && [ ! -w /data ]; then /usr/lib/pagewarm/claim-data; fi

exec "$@"
