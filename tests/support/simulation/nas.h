#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "readahead/storage/storage.h"

namespace pagewarm::simulation {

using storage::Extent;

/// Disks that seek and sleep, a link, and a page cache in front of them. It has no clock: each call is told the time.
class Nas {
 public:
  struct Knobs {
    Duration seek = 30ms;
    int spindles = 64;
    double mb_per_s = 40;
    Duration standby{}, spin_up = 8s;
    bool open_drops_cache = false;
    std::uint64_t memory_page_bytes = 16 << 10;
    std::uint64_t kernel_read_ahead_bytes = 0;  ///< For other programs' reads in order.
  };
  struct Block {
    TimePoint cached_from = TimePoint::max();
    TimePoint referenced_from = TimePoint::max();
    std::uint16_t holds = 0;
    bool is_mapped = false;
    bool is_unused = false;  ///< We fetched it, and nobody has read it.
  };
  /// An open file.
  struct Cursor {
    std::string file;
    bool is_ours = false;
    std::optional<std::uint64_t> head;
    TimePoint sought;
  };
  struct WakeUp {
    TimePoint at;
    std::string disk;
    bool is_ours = false;
  };

  explicit Nas(const Knobs& chosen) : knobs(chosen) {}

  void add_file(const std::string& name, std::uint64_t size, const std::string& disk);
  [[nodiscard]] std::uint64_t size_of(const std::string& file) const { return files_.at(file).size; }
  [[nodiscard]] bool is_asleep(const std::string& disk, TimePoint now) const;

  [[nodiscard]] Cursor open(const std::string& file, bool is_ours);
  /// Gives when the bytes have arrived.
  TimePoint read(Cursor& cursor, Extent extent, TimePoint now);
  [[nodiscard]] std::span<Block> blocks_of(const std::string& file, Extent extent);
  [[nodiscard]] bool is_cached(const std::string& file, Extent extent, TimePoint now);
  /// Drops all that is not held.
  void evict();

  Knobs knobs;
  std::map<std::string, Duration> stalls;              ///< On a file's first read after an open.
  std::map<std::string, std::uint64_t> fetched_by_us;  ///< Bytes, by file.
  std::uint64_t fetched_in_vain = 0;                   ///< By us, and evicted unread.
  std::vector<WakeUp> wake_ups;
  std::size_t operations = 0;

 private:
  struct File {
    std::uint64_t size = 0;
    std::string disk;
    std::vector<Block> blocks;  ///< Empty while none is cached.
  };
  struct Disk {
    std::optional<TimePoint> last_read;
    TimePoint awake_from;
    std::multiset<TimePoint> spindles_free;
  };

  [[nodiscard]] TimePoint fetch(Cursor& cursor, Extent extent, std::uint64_t bytes, TimePoint now);

  std::map<std::string, File> files_;
  std::map<std::string, Disk> disks_;
  TimePoint link_free_;
};

}  // namespace pagewarm::simulation
