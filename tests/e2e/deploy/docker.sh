#!/usr/bin/env bash
# Builds the image with Docker, and runs the compose lines that the README and the manual show. run.sh starts this in
# namespaces of its own.
set -euo pipefail
source tests/e2e/deploy/steps.sh
source tests/e2e/deploy/engine.sh

here=/run/test
library=$WORK/library

compose() { docker-compose --progress quiet --project-directory $here -p comics "$@"; }
inside() { compose exec -T pagewarm "$@"; }
container_has() { says "$2" docker inspect --format "{{$1}}" comics-pagewarm-1; }
sees_the_library() { status_has '.ready and .roots[0].chapters == 2' inside; }

# first_block LANGUAGE PAGE
first_block() { awk -v fence='```'"$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' "$2"; }

# use_readme HOST_PATH [SED_SCRIPT]: the README's lines, with the one thing that everyone has to change.
use_readme() { first_block yaml README.md | sed -e "s|/mnt/nas/media|$1|" -e "${2:-}" >$here/compose.yaml; }

set_up() {
  start_docker docker
  import_root base debian:12-slim
  rm -rf "$library" && make_library "$library" && chown -R 1000:1000 "$library"
  mkdir -p $here/{pagewarm,private,shared}
  mount --bind -o ro . $here/pagewarm
  for kind in private shared; do
    mount -t tmpfs -o mode=755 tmpfs $here/$kind && mount "--make-$kind" $here/$kind && mkdir $here/$kind/comics
  done
}

build() {
  use_readme $here/private/comics
  docker-compose --project-directory $here -p comics build ${JOBS:+--build-arg "JOBS=$JOBS"} >&2
  for name in pagewarm localhost/pagewarm; do docker tag comics-pagewarm $name; done
  docker build --build-arg BASE=debian:12-slim -t localhost/nginx - <tests/e2e/deploy/nginx.Dockerfile >&2
  for name in pagewarm nginx; do docker save -o "$WORK/$name-image.tar" localhost/$name; done
  docker image prune -f --filter until=24h >/dev/null
}

on_a_private_mount() {
  mount --bind --make-private "$library" $here/private/comics
  use_readme $here/private/comics 's|/library:ro|&,rslave|'
  check "this mount refuses rslave, as a Synology's does" refuses 'not a shared or slave mount' compose up -d
  use_readme $here/private/comics
  check "the README's lines start there" compose up -d
  check "they need no folder but the library, since a Synology would not make one" \
    container_has 'range .Mounts}}{{if eq .Type "bind"}}{{.Destination}}{{end}}{{end' '^/library$'
  check "it finds the library" eventually sees_the_library
  check "the daemon is PID 1, as user 1000, under a seccomp filter" \
    says $'^Name:\tpagewarmd.*Uid:\t1000.*Seccomp:\t2' inside cat /proc/1/status
  check "the root file system is read-only" says ' ro,' inside grep ' / ' /proc/mounts
  check "its budget heeds the memory limit" status_has '.readAhead.budgetBytes | . > 0 and . < 360000000' inside
  check "its deck takes half of that limit" status_has '.readAhead.deckBudgetBytes == 512 * 1024 * 1024' inside
  follows_a_neighbour "$library" inside
  holds_a_film "$library" inside
  show inside pagewarm status
  show inside pagewarm doctor
  check "compose stops it" compose stop
  check "it left with status 0" container_has .State.ExitCode '^0$'
  check "no process is left" no_process_is_left
  check "compose removes it" compose down
  drop_from_cache "$library/Long Walk/Volume 1.cbz"
  check "a new container starts" compose up -d
  check "and holds the same place" eventually status_has '.deck[0] | .page == 20 and .bytes > 0 and .held == .bytes' inside
}

as_another_user() {
  use_readme $here/private/comics 's|1000:1000|1026:100|'
  check "the user is changed after a first start" compose up -d
  check "the log says whose the data is" eventually says 'uid 1026.*uid 1000' compose logs
  check "the manual's command hands it over" \
    bash -ec "cd $here; $(grep -o 'docker compose run.*chown[^`]*' docs/deploying.md | sed 's/docker compose/docker-compose -p comics/')"
  check "it then starts by itself" eventually sees_the_library
  check "compose removes it, with its data" compose down --volumes
}

with_a_data_folder() {
  use_readme $here/private/comics 's|pagewarm:/data|./data:/data|'
  check "it starts with a ./data that is missing" compose up -d
  check "and finds the library" eventually sees_the_library
  compose down && rm -r $here/data
  install -d -o 1026 -g 100 $here/data
  compose up -d
  check "with someone else's empty ./data, the log names both users" eventually says 'uid 1000.*uid 1026' compose logs
  check "and the folder is still theirs" says '^1026$' stat -c %u $here/data
  compose down
}

as_the_manual_says() {
  local page paths="s,/mnt/(nas|user|tank)/(comics|media),$here/private/comics,; s,/mnt/(cache|tank)/,$here/,"
  paths+="; s, /mnt:, $here/shared:,"
  for page in docs/{deploying,unraid}.md; do
    check "the docker run command of $page starts it" bash -ec "$(grep -A 1 '^docker run' "$page" | sed -E "$paths")"
    check "and it finds the library" eventually status_has '.roots[0].chapters == 2' docker exec pagewarm
    docker rm -f pagewarm >/dev/null
  done
  first_block yaml docs/truenas.md | sed -E "$paths" >$here/compose.yaml
  check "the lines of docs/truenas.md start it" compose up -d
  check "and it finds the library" eventually sees_the_library
  compose down
}

# start_unmounted KIND UPTIME_SECONDS [SED_SCRIPT]
start_unmounted() {
  echo "$2.00 0.00" >$here/uptime
  use_readme "$here/$1/comics" "${3:-}; \\|:/library|a\\      - $here/uptime:/proc/uptime:ro"
  check "it starts before the NAS is mounted, $2 s after boot, on a $1 mount${3:+, with rslave}" compose up -d
  check "and says that the library is empty" eventually status_has '.roots[0].state == "empty"' inside
}

is_there_to_stay() { says '^pagewarmd$' inside cat /proc/1/comm; }

mounted_late() {
  start_unmounted private 60
  mount --bind "$library" $here/private/comics
  check "the library appears once it is mounted" eventually sees_the_library
  check "after a restart, which the log explains" says 'restart policy' compose logs
  check "from then on the daemon stays" is_there_to_stay
  compose down --volumes && umount $here/private/comics

  start_unmounted shared 3600
  check "so long after boot, it does not restart" is_there_to_stay
  check "and the log says what to do" says 'mount it, then restart the container' compose logs
  compose down --volumes

  start_unmounted shared 60 's|/library:ro|&,rslave|'
  check "it needs no restart" is_there_to_stay
  mount --bind "$library" $here/shared/comics
  check "the library appears once it is mounted" eventually sees_the_library
  compose down --volumes
}

set_up
build
on_a_private_mount
as_another_user
with_a_data_folder
as_the_manual_says
umount $here/private/comics
mounted_late
