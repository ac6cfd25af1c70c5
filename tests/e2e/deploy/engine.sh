#!/usr/bin/env bash
# A Docker engine of one script's own. run.sh has put that script in new namespaces, and left the machine's network and
# mount namespaces open as descriptors 3 and 4.

unset DOCKER_CONTEXT DOCKER_TLS_VERIFY
export DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client
export PATH=$WORK/engine/usr/bin:$WORK/engine/usr/sbin:$PATH

# So that a build can reach Debian's mirror.
go_online() {
  nsenter --net=/dev/fd/3 --mount=/dev/fd/4 slirp4netns --configure --disable-host-loopback --netns-type path \
    /proc/self/fd/5 tap0 5</proc/self/ns/net &>"$WORK/slirp.log" &
  check "the test's network is up" eventually says default ip route
  echo 'nameserver 10.0.2.3' >/run/resolv.conf
  if [[ ! -e /etc/resolv.conf ]]; then install -D /dev/null "$(realpath -m /etc/resolv.conf)"; fi # a link into /run
  mount --bind /run/resolv.conf /etc/resolv.conf
}

stop_docker() {
  docker ps -aq | xargs -r docker rm -f >/dev/null
  docker volume prune -f >/dev/null
  docker network prune -f >/dev/null
  kill "$engine" && wait "$engine"
}

# start_docker NAME: its images stay under that name for the next run.
start_docker() {
  use_own_run
  mount --make-rshared /
  go_online
  echo '{"deprecated-key-path": "/run/key.json"}' >/run/docker.json
  printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]\n' >/run/containerd.toml
  containerd --config /run/containerd.toml --root "$WORK/$1-containerd" &>"$WORK/$1-containerd.log" &
  dockerd --config-file /run/docker.json --containerd /run/containerd/containerd.sock --data-root "$WORK/$1" \
    --cgroup-parent pagewarm-test &>"$WORK/$1.log" &
  engine=$!
  trap stop_docker EXIT
  check "Docker answers" eventually docker info
}

# import_root FILE NAME [PROCESSOR]. This release's `docker import` would take any root for this machine's processor.
import_root() {
  local processor=${3:-$(dpkg --print-architecture)} sum
  [[ $(docker image inspect --format '{{.Architecture}}' "$2" 2>/dev/null) == "$processor" ]] && return
  read -r sum _ < <(sha256sum "$WORK/$1.tar")
  jq -n --arg processor "$processor" --arg layer "sha256:$sum" \
    '{os: "linux", architecture: $processor, config: {}, rootfs: {type: "layers", diff_ids: [$layer]}}' >/run/config.json
  jq -n --arg name "$2" --arg file "$1.tar" '[{Config: "config.json", RepoTags: [$name], Layers: [$file]}]' >/run/manifest.json
  tar -c -C /run config.json manifest.json -C "$WORK" "$1.tar" | docker load >&2
}
