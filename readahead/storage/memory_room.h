#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pagewarm::storage {

/// How much page cache this process can fill. What it warms counts against its own cgroup.
struct MemoryRoom {
  std::uint64_t available_bytes = 0;         ///< On the whole machine, with what ZFS can give back.
  std::optional<std::uint64_t> limit_bytes;  ///< The tightest of this cgroup's and those above it.
  std::uint64_t anonymous_bytes = 0;         ///< What the cgroup holds that is not cache.
  std::uint64_t total_bytes = 0;
};

/// Reads /proc and /sys, version 1 or 2 of cgroups; a test gives another `root` for those.
[[nodiscard]] MemoryRoom read_memory_room(const std::string& root = "");

/// How many bytes to keep warmed and unread: `wanted` or a share of free memory, and always well below the limit.
[[nodiscard]] std::uint64_t warming_budget(const MemoryRoom& room, std::optional<std::uint64_t> wanted);

/// How many bytes may be held on deck: `wanted`, or an eighth of the memory, or half of a cgroup's limit, up to 2 GB.
/// The kernel counts those as available though it cannot take them, so this falls well before memory runs out.
[[nodiscard]] std::uint64_t deck_budget(const MemoryRoom& room, std::optional<std::uint64_t> wanted);

}  // namespace pagewarm::storage
