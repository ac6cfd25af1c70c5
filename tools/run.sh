#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'END'
Installs what is missing, builds the programs and becomes the daemon.

  tools/run.sh [LIBRARY] [FLAG...]

With no LIBRARY, as an argument or a variable, it serves a demo library. Flags and variables such as LISTEN and DATA
reach pagewarmd: see build/bin/pagewarmd --help.
END
}

# Made aside and then moved, so that an interrupted run leaves no half library.
make_demo() {
  [[ -d $1 ]] && return
  rm -rf "$1.partial"
  "$top/build/bin/pagewarm" demo "$1.partial" >/dev/null
  mv "$1.partial" "$1"
}

what_next() {
  local bin address=${listen/#0.0.0.0:/127.0.0.1:}
  bin=$(realpath --relative-base=. "$top/build/bin")
  cat <<END

Read at       http://${address/#:/127.0.0.1:}/
Then, in another terminal:
  $(printf '%q/pagewarm status --data %q' "$bin" "$data")
  $(printf 'touch %q' "$data/perf/trace.on")    # and read some pages
  $(printf '%q/perf-report %q' "$bin" "$data")
Ctrl-C stops it.

END
}

top=$(cd "$(dirname "$0")/.." && pwd)
listen=${LISTEN:-127.0.0.1:8484}
data=${DATA:-${XDG_STATE_HOME:-${HOME:-}/.local/state}/pagewarm}
if [[ ${1:--} != -* ]]; then set -- --library "$@"; fi
has_library=${LIBRARY:+yes}
previous=
for argument; do
  case $previous=$argument in
    *=-h | *=--help) usage && exit 0 ;;
    --library=* | *=--library=*) has_library=yes ;;
    --listen=* | *=--listen=*) listen=${argument#--listen=} ;;
    --data=* | *=--data=*) data=${argument#--data=} ;;
  esac
  previous=${argument//*=*/} # a flag that brought its value takes no other
done

"$top/tools/install-deps.sh"
"$top/tools/build.sh" >&2
if [[ -z $has_library ]]; then
  make_demo "$top/build/demo-library"
  set -- --library "$top/build/demo-library" "$@"
  echo "Serving a demo library. For your own: tools/run.sh /path/to/media" >&2
fi
what_next >&2
exec "$top/build/bin/pagewarmd" "$@"
