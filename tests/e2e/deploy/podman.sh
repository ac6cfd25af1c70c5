#!/usr/bin/env bash
# Tries the image that docker.sh built, docker/compose.yaml and docker/sidecar.yaml, under podman. run.sh starts this in
# namespaces of its own.
set -euo pipefail
source tests/e2e/deploy/steps.sh

here=/run/test
nas=$here/nas
export COMICS=$nas PUID=1234 PGID=1234 DOCKER_HOST=unix:///run/podman.sock
unset CONTAINER_HOST CONTAINER_CONNECTION DOCKER_CONTEXT DOCKER_TLS_VERIFY
export DISABLE_HC_SYSTEMD=true # no systemd is here to time the health checks

compose() { docker-compose --progress quiet -p comics -f $here/compose.yaml "$@"; }
inside() { compose exec -T pagewarm "$@"; }
in_a_new_container() { podman run --rm --network none "$@"; }

# The pages of a folder that have been read from the NAS, by anyone.
pages_read() { tr '\0' '\n' <$here/nas.log | awk -v folder="$1/" '$1 == "read" && index($0, folder) && !seen[$NF]++' | wc -l; }
all_read() { (($(pages_read "$1") == 12)); }

fetch_from_nginx() { curl -fsS --noproxy '*' -o /dev/null -w '%{time_total}' "http://$nginx:25600/${1// /%20}"; }

# Enough to earn a window that covers the next chapter.
read_nine_pages() {
  local page
  for page in {1..9}; do
    echo "      page $page: $(fetch_from_nginx "$1/00$page.png") s"
    sleep 1 # a reader's pace, which is what tells one from a scan
  done
}

address_of() { podman inspect --format '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' "$1"; }

set_up() {
  use_own_run
  mount -t tmpfs tmpfs /dev/shm # podman's locks, which go with its state in /run
  mount --make-rshared /
  ip link set lo up
  for name in pagewarm nginx; do podman load --quiet --input "$WORK/$name-image.tar" >&2; done
  mkdir -p $nas $here/source
  in_a_new_container --user 0 -v $here/source:/demo pagewarm pagewarm demo /demo >/dev/null
  sed 's|gotson/komga|localhost/nginx|' docker/compose.yaml >$here/compose.yaml
  podman system service --time 0 "$DOCKER_HOST" 2>$here/podman.log &
  trap '{ podman pod rm -af -t 0; podman rm -af -t 0; podman volume rm -af; } >/dev/null' EXIT
  check "podman's Docker API answers" eventually compose ls
}

the_image() {
  echo "      $(($(podman image inspect --format '{{.Size}}' pagewarm) / 1000000)) MB"
  for program in pagewarmd pagewarm perf-report perf-bench; do
    check "$program is on the PATH" says "^$program " in_a_new_container pagewarm $program --version
  done
  check "there is no compiler" says '^none$' in_a_new_container pagewarm sh -c 'command -v cc c++ gcc || echo none'
  check "the default user is not root" says '^1000$' in_a_new_container pagewarm id -u
}

other_users() {
  mkdir $here/unraid $here/taken && touch $here/taken/file
  podman run -d --name unraid --network none --user 99:100 --read-only --memory 1g -v "$WORK/library:/library:ro" \
    -v $here/unraid:/data pagewarm >/dev/null
  check "it starts as 99:100 on a new data folder of root's" eventually podman exec unraid pagewarm health --ready
  # Podman's seccomp profile refuses vmsplice, and this user does not own the files.
  follows_a_neighbour "$WORK/library" podman exec unraid
  holds_a_film "$WORK/library" podman exec unraid
  check "podman stops it" podman stop unraid
  check "no process is left" no_process_is_left
  check "a data folder that is in use is not taken over, and the error names the ids" \
    refuses 'uid 99.*uid 0' in_a_new_container --user 99:100 -v $here/taken:/data pagewarm
}

asks_a_server() {
  local authorities=/etc/ssl/certs/ca-certificates.crt
  listen_with_tls $here
  check "the image knows the public certificate authorities" in_a_new_container pagewarm test -s $authorities
  podman run -d --name asker --network host -e JELLYFIN_URL=https://localhost:8920 -e JELLYFIN_KEY=0123abcd \
    -v $here/server.crt:$authorities:ro pagewarm >/dev/null
  check "and asks a server that one of that file's has signed" eventually grep -q 0123abcd $here/requests
  check "podman stops it" podman stop asker
}

beside_nginx() {
  check "compose starts, with no data folder and the NAS not mounted" compose up -d --no-build
  check "the health check passes" eventually podman healthcheck run comics-pagewarm-1
  check "the root file system is read-only" says ' ro,' inside grep ' / ' /proc/mounts
  check "no port is published" says '^$' podman port comics-pagewarm-1
  build/dev/test-bin/slownas $here/source $nas $here/nas.log 150
  check "the library appears when the NAS is mounted" eventually status_has '.ready and .roots[0].chapters == 12' inside
  nginx=$(address_of comics-komga-1)
  read_nine_pages "Amber Road/Chapter 1"
  check "the rest of nginx's chapter was warmed from the other container" eventually all_read "Amber Road/Chapter 1"
  check "so was the next chapter" eventually all_read "Amber Road/Chapter 2"
  check "and no other series" test "$(pages_read "Blue Hour")" = 0
  show inside pagewarm status
}

diagnosis() {
  check "the data folder's user can touch trace.on on the host" \
    setpriv --reuid $PUID --regid $PGID --clear-groups touch $here/data/perf/trace.on
  check "the trace starts" eventually status_has .trace.on inside
  check "pages are served" says 'Warmed 36 files' inside pagewarm warm "Blue Hour"
  check "perf-report, inside, blames the storage" \
    eventually says '"cause": ?"storage"' inside perf-report /data/perf --slow 100 --json
  inside perf-report /data/perf --slow 100 --json | show jq -r .verdict.summary
  check "pagewarm doctor runs inside" inside pagewarm doctor
  check "compose stops it" compose stop pagewarm
  check "it left with status 0, as PID 1" says '^0$' podman inspect --format '{{.State.ExitCode}}' comics-pagewarm-1
  check "compose removes it" compose down
}

as_a_sidecar() {
  sed -e 's|gotson/komga|localhost/nginx\n      imagePullPolicy: Never|' -e "s|/mnt/nas/comics|$nas|" docker/sidecar.yaml \
    >$here/sidecar.yaml
  check "podman kube play starts the sidecar manifest" podman kube play --replace $here/sidecar.yaml
  check "the sidecar is ready" eventually podman exec comics-pagewarm pagewarm health --ready
  nginx=$(address_of comics-komga)
  read_nine_pages "Cedar Pass/Volume 1/Chapter 1"
  check "it warms nginx's next chapter" eventually all_read "Cedar Pass/Volume 1/Chapter 2"
}

set_up
the_image
other_users
asks_a_server
beside_nginx
diagnosis
as_a_sidecar
