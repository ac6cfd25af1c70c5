#!/usr/bin/env bash
# Deploys pagewarm for real, with no image registry. Needs root on Debian 12, and for the image, Docker Compose 2 or later.
#
#   tests/e2e/deploy/run.sh [PART...]     image and package by default
#
#   image      under a Docker engine of its own, and under podman
#   package    under systemd-nspawn
#   arm64      the image, cross-built, in emulated machines
#
# It installs the packages that it needs, podman among them. Its engines run in namespaces of their own, apart from any
# that the machine has. What it makes stays in build/deploy, and makes the next run quicker. JOBS limits the compilers.
set -euo pipefail
cd "$(dirname "$0")/../../.."
source tests/e2e/deploy/steps.sh

export WORK=$PWD/build/deploy
export PATH=$PATH:/usr/sbin:/usr/libexec/docker/cli-plugins:/usr/local/lib/docker/cli-plugins
export CONTAINERS_CONF=$WORK/containers.conf CONTAINERS_STORAGE_CONF=$WORK/storage.conf

# Unpacked and not installed, which would start an engine for the whole machine.
fetch_docker() (
  [[ -d $WORK/engine ]] && return
  rm -rf "$WORK/engine.partial" && mkdir "$WORK/engine.partial" && cd "$WORK/engine.partial"
  apt-get -q download docker.io containerd >&2
  for deb in *.deb; do dpkg-deb --extract "$deb" . && rm "$deb"; done
  mv "$WORK/engine.partial" "$WORK/engine"
)

configure_podman() {
  cat >"$CONTAINERS_CONF" <<END
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
[network]
network_backend = "netavark"
network_config_dir = "/run/networks"
END
  cat >"$CONTAINERS_STORAGE_CONF" <<END
[storage]
driver = "overlay"
graphroot = "$WORK/images"
runroot = "/run/pagewarm-deploy"
END
}

# No process, mount or network that a test makes outlives it, however it ends.
isolated() { unshare --net --mount --pid --fork --kill-child --mount-proc "$@" 3</proc/self/ns/net 4</proc/self/ns/mnt; }

test_docker() {
  fetch_docker
  make_root base
  isolated tests/e2e/deploy/docker.sh
}

test_podman() {
  TARGETS=slownas tools/build.sh dev >&2
  configure_podman
  isolated tests/e2e/deploy/podman.sh
}

test_image() {
  test_docker
  test_podman
}

test_arm64() {
  tools/install-deps.sh --emulator
  fetch_docker
  make_root base
  isolated tests/e2e/deploy/arm64.sh
}

test_package() {
  tests/e2e/deploy/check-package.sh
  make_root system --include=systemd,systemd-sysv,dbus,curl
  rm -rf "$WORK/root" && mkdir "$WORK/root" && tar -xf "$WORK/system.tar" -C "$WORK/root"
  cp "${BUILD:-build}"/pagewarm_*.deb "$WORK/root/root/pagewarm.deb"
  # The booted machine has no network, and installs what is recommended later.
  systemd-nspawn --quiet --pipe --register=no --keep-unit -D "$WORK/root" -E DEBIAN_FRONTEND=noninteractive \
    sh -c "apt-get update && apt-get install -y --no-install-recommends /root/pagewarm.deb &&
      apt-get satisfy -y --no-install-recommends --download-only '$(dpkg-deb --field "$WORK/root/root/pagewarm.deb" Recommends)'" >&2
  isolated tests/e2e/deploy/package.sh
}

stop() { echo "run.sh: $1" >&2 && exit 2; }

(($# > 0)) || set -- image package
for part; do
  [[ $part =~ ^(image|package|arm64)$ ]] || stop "there is no part called $part: name image, package or arm64"
  if [[ $part == image && $(docker-compose version --short 2>/dev/null || echo 1.) == 1.* ]]; then
    stop "the image's test needs Docker Compose 2 or later: install docker-compose-plugin, or put docker-compose on PATH"
  fi
done
((EUID == 0)) || stop "this needs root"

tools/install-deps.sh --deploy
mkdir -p "$WORK"
for part; do
  echo "== $part"
  "test_$part"
done
echo "All passed."
