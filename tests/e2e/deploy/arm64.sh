#!/usr/bin/env bash
# Cross-builds the image for arm64, and boots an emulated ARM machine for each size of memory page, in which guest.sh
# uses the image's programs. run.sh starts this in namespaces of its own.
set -euo pipefail
source tests/e2e/deploy/steps.sh
source tests/e2e/deploy/engine.sh

disk=$WORK/arm64-disk
guest=$WORK/arm64-guest

build() {
  start_docker arm64-docker
  # The image's last stage runs apt for arm64. Unless the machine has this already, it goes with our mount.
  mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc
  [[ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ]] || cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
  make_root base-arm64 --architectures=arm64
  import_root base debian:12-slim
  import_root base-arm64 localhost/base-arm64:latest arm64
  DOCKER_BUILDKIT=1 docker build --progress plain --platform linux/arm64 --build-arg BASE=localhost/base-arm64 \
    --build-arg BUILD_BASE=debian:12-slim ${JOBS:+--build-arg "JOBS=$JOBS"} -f docker/Dockerfile -t pagewarm-arm64 . >&2
}

make_disk() {
  rm -rf "$disk" "$disk.img" && mkdir -p "$disk"
  docker export "$(docker create pagewarm-arm64)" | tar -xC "$disk"
  make_library "$disk/library" && chown -R 1000:1000 "$disk/library"
  mke2fs -q -t ext4 -b 4096 -d "$disk" "$disk.img" 1G >/dev/null
}

# Debian 13, which has a kernel for 16 KB pages. All of it is the guest's initramfs.
make_guest() {
  RELEASE=trixie make_root arm64-guest --architectures=arm64 --variant=extract \
    --include=linux-image-arm64,linux-image-arm64-16k,base-files,bash,coreutils,diffutils,grep,sed,mount,kmod \
    --include=util-linux,util-linux-extra,procps,iproute2,curl,jq,unzip
  rm -rf "$guest" && mkdir "$guest"
  tar -xf "$guest.tar" -C "$guest" --exclude='./usr/share/*' --exclude='*/kernel/'{sound,net,drivers/{net,gpu,media}}
  for modules in "$guest"/usr/lib/modules/*; do depmod -b "$guest" "${modules##*/}"; done
  cp tests/e2e/deploy/steps.sh "$guest/"
  cp tests/e2e/deploy/guest.sh "$guest/init"
  (cd "$guest" && find . -path ./boot -prune -o -print | cpio --quiet -o -H newc) >"$guest.cpio"
}

# boot PROCESSOR KERNEL PAGE_BYTES
boot() {
  echo "== arm64, $1 with pages of $3 bytes"
  timeout --foreground 1200 qemu-system-aarch64 -machine virt -cpu "$1" -smp 2 -m 2048 -nic none -display none -monitor none \
    -serial stdio -no-reboot -kernel "$2" -initrd "$guest.cpio" -append "quiet loglevel=0 panic=-1 PAGE_BYTES=$3" \
    -drive "file=$disk.img,format=raw,if=virtio,snapshot=on" </dev/null | tee "$WORK/console.log"
  check "the guest got to its end" grep -q '^The guest is done' "$WORK/console.log"
}

build
make_disk
make_guest
boot cortex-a53 "$guest"/boot/vmlinuz-*-arm64 4096
boot neoverse-n1 "$guest"/boot/vmlinuz-*-arm64-16k 16384
