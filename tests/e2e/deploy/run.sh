#!/usr/bin/env bash
# Deploys pagewarm for real, with no Docker engine and no image registry: the image under podman, and the package
# under systemd-nspawn. Needs root on Debian, and Compose 2 or later as docker-compose on PATH.
#
#   tests/e2e/deploy/run.sh [image] [package]     both by default
#
# What it makes stays in build/deploy, and makes the next run quicker.
set -euo pipefail
cd "$(dirname "$0")/../../.."

((EUID == 0)) || { echo "this needs root" >&2 && exit 1; }
export WORK=$PWD/build/deploy
export CONTAINERS_CONF=$WORK/containers.conf CONTAINERS_STORAGE_CONF=$WORK/storage.conf

# A minimal system of this machine's release, from this machine's mirror.
make_root() {
  local file=$WORK/$1.tar release mirror
  [[ -s $file ]] && return
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $release" 'Created-By: Packages' | sed -n 1p)
  mmdebstrap --quiet --variant=apt --format=tar "${@:2}" "$release" "$file.partial" "$mirror"
  mv "$file.partial" "$file"
}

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

build_image() { buildah bud --isolation chroot --format docker --layers --pull-never --build-arg BASE=localhost/base "$@"; }

# No process, mount or network that a test makes outlives it, however it ends.
isolated() { unshare --net --mount --pid --fork --kill-child --mount-proc "$@"; }

test_image() {
  command -v docker-compose >/dev/null || { echo "docker-compose is not on PATH" >&2 && exit 1; }
  cmake --preset dev >&2
  cmake --build build/dev --target slownas >&2
  configure_podman
  # As in Debian's slim image, no manuals or translations.
  make_root base --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*'
  podman image exists base || podman import --quiet "$WORK/base.tar" localhost/base >&2
  build_image -f tests/e2e/deploy/nginx.Dockerfile -t nginx tests/e2e/deploy >&2
  build_image ${JOBS:+--build-arg "JOBS=$JOBS"} -f docker/Dockerfile -t pagewarm . >&2
  isolated tests/e2e/deploy/image.sh
}

test_package() {
  tests/e2e/deploy/check-package.sh
  make_root system --include=systemd,systemd-sysv,dbus,curl
  rm -rf "$WORK/root" && mkdir "$WORK/root" && tar -xf "$WORK/system.tar" -C "$WORK/root"
  cp "${BUILD:-build}"/pagewarm_*.deb "$WORK/root/root/pagewarm.deb"
  systemd-nspawn --quiet --pipe --register=no --keep-unit -D "$WORK/root" -E DEBIAN_FRONTEND=noninteractive \
    sh -c 'apt-get update && apt-get install -y --no-install-recommends /root/pagewarm.deb' >&2
  isolated tests/e2e/deploy/package.sh
}

(($# > 0)) || set -- image package
tools/install-deps.sh --deploy
mkdir -p "$WORK"
for part; do
  echo "== $part"
  case $part in
    image) test_image ;;
    package) test_package ;;
    *) echo "there is no part called $part: name image or package" >&2 && exit 2 ;;
  esac
done
