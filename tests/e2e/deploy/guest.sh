#!/bin/bash
# The first process of arm64.sh's machine, whose disk holds the image's files and a library.
set -euo pipefail
(($$ == 1)) || { echo "this is only for arm64.sh's guest" >&2 && exit 1; }
export PATH=/usr/sbin:/usr/bin LIBRARY=/library DATA=/data
# shellcheck source=tests/e2e/deploy/steps.sh
source /steps.sh

inside() { chroot --userspec 1000:1000 /image "$@"; }
serves() {
  curl -fsS "http://127.0.0.1:8484/files/Long%20Walk/Volume%201.cbz/$1" |
    cmp - <(unzip -p "/image/library/Long Walk/Volume 1.cbz" "$1")
}

set_up() {
  mkdir -p /proc /sys /dev /image
  mount -t proc proc /proc && mount -t sysfs sysfs /sys && mount -t devtmpfs devtmpfs /dev
  ln -s /proc/self/fd /dev/fd
  ip link set lo up
  modprobe -a virtio_pci virtio_blk crc32c_generic ext4
  check "the disk is there" eventually mount -t ext4 /dev/vda /image
  for folder in proc sys dev; do mount --rbind /$folder /image/$folder; done
}

# QEMU ends when this process does, which would cut off what the console has not yet shown.
trap 'stty -F /dev/console sane' EXIT
set_up
show uname -mr
check "memory pages are $PAGE_BYTES bytes" says "^$PAGE_BYTES\$" inside getconf PAGESIZE
chroot --userspec 1000:1000 /image pagewarmd &>/daemon.log &
daemon=$!
check "the daemon gets ready" eventually inside pagewarm health --ready
follows_a_neighbour /image/library inside
holds_a_film /image/library inside
check "it serves a page" serves 100.jpg
check "pagewarm doctor finds no problem" inside pagewarm doctor
kill $daemon
status=0 && wait $daemon || status=$?
check "it leaves with status 0" test $status = 0
check "no process is left" eventually no_process_is_left
echo "The guest is done"
