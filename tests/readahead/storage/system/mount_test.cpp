#include "readahead/storage/mount.h"

#include <gtest/gtest.h>

#include "readahead/storage/memory_room.h"
#include "tests/support/scratch.h"

namespace pagewarm::storage {
namespace {

TEST(Mount, EachKindKeepsItsCacheItsOwnWay) {
  const std::vector<Mount> mounts = parse_mountinfo(
      "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
      "30 22 0:40 / /mnt/my\\040nas rw - nfs4 nas:/comics rw,vers=4.2\n"
      "31 22 0:41 / /mnt/smb rw - cifs //nas/comics rw,cache=strict\n"
      "32 22 0:42 / /mnt/smb/loose rw shared:2 master:1 - cifs //nas/comics rw,cache=loose\n"
      "33 22 0:43 / /mnt/none rw - autofs systemd-1 rw\n"
      "34 33 0:44 / /mnt/none rw - smb3 //nas/comics rw,cache=none\n"
      "35 22 0:45 / /mnt/user rw - fuse.shfs shfs rw\n"
      "torn line\n");
  const auto retention = [&](const char* location) { return mount_holding(mounts, location)->retention(); };
  EXPECT_EQ(mount_holding(mounts, "/mnt/my nas/A")->type, "nfs4");
  EXPECT_EQ(mount_holding(mounts, "/mnt/my nas/A")->device, "0:40");
  EXPECT_EQ(mount_holding(mounts, "/mnt/smb2")->type, "ext4");
  EXPECT_EQ(retention("/mnt/my nas"), Retention::kept);
  EXPECT_EQ(retention("/mnt/smb/A"), Retention::while_open);
  EXPECT_EQ(retention("/mnt/smb/loose/A"), Retention::kept);
  EXPECT_EQ(retention("/mnt/none/A"), Retention::never);
  EXPECT_EQ(retention("/mnt/user/A"), Retention::until_open);
}

TEST(MemoryRoom, TheBudgetStaysWellBelowTheTightestLimitAboveTheProcess) {
  const support::Scratch root;
  support::write_file(root / "proc/meminfo", "MemTotal: 9 kB\nMemAvailable:    2097152 kB\n");
  support::write_file(root / "proc/self/cgroup", "0::/a/b\n");
  support::write_file(root / "sys/fs/cgroup/a/b/memory.max", "max\n");
  EXPECT_EQ(warming_budget(read_memory_room(root.path()), std::nullopt), 512 << 20);

  support::write_file(root / "sys/fs/cgroup/a/memory.max", std::to_string(128 << 20));
  support::write_file(root / "sys/fs/cgroup/a/memory.stat", "anon " + std::to_string(8 << 20) + "\nfile 1\n");
  EXPECT_EQ(warming_budget(read_memory_room(root.path()), 1 << 30), 40 << 20);
  EXPECT_EQ(warming_budget(read_memory_room(root.path()), 5 << 20), 5 << 20);
}

TEST(MemoryRoom, WhatZfsCanGiveBackIsAvailable) {
  const support::Scratch root;
  support::write_file(root / "proc/meminfo", "MemAvailable:     204800 kB\n");
  const auto room_with_minimum = [&](std::uint64_t minimum_mb) {
    std::string arcstats = "9 1 0x01 147 39984 5204113 88120457\nname                            type data\n";
    const auto add = [&](const std::string& name, std::uint64_t mb) {
      arcstats += name + std::string(32 - name.size(), ' ') + "4    " + std::to_string(mb << 20) + '\n';
    };
    add("c_min", minimum_mb);
    add("size", 2000);
    add("mru_evictable_data", 400);
    add("mru_evictable_metadata", 300);
    add("mru_ghost_evictable_data", 5000);
    add("mfu_evictable_data", 600);
    support::write_file(root / "proc/spl/kstat/zfs/arcstats",
                        arcstats + "memory_available_bytes          3    -4096\n");
    return read_memory_room(root.path());
  };
  EXPECT_EQ(warming_budget(room_with_minimum(100), std::nullopt), 300 << 20);
  EXPECT_EQ(deck_budget(room_with_minimum(100), 256 << 20), 256 << 20);
  EXPECT_EQ(room_with_minimum(1900).available_bytes, 300 << 20);
  EXPECT_EQ(room_with_minimum(3000).available_bytes, 200 << 20);
}

TEST(MemoryRoom, AVersionOneContainerSeesItsLimitAtTheTop) {
  const support::Scratch root;
  support::write_file(root / "proc/self/cgroup", "5:cpu:/docker/x\n4:memory:/docker/x\n");
  support::write_file(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
  EXPECT_EQ(read_memory_room(root.path()).limit_bytes, 256 << 20);
}

}  // namespace
}  // namespace pagewarm::storage
