#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/time.h"
#include "readahead/storage/path.h"

namespace pagewarm::watch {

/// What has become of a folder, a page or a chapter file. A name of any other kind counts as outside the library, so a
/// download that is renamed from "1.cbz.part" has `arrived`.
struct Change {
  enum class Kind {
    created,  ///< It may still be being written. A hard link, which is whole at once, gets no more than this.
    arrived,  ///< Written and closed, or moved in.
    renamed,  ///< Within the library.
    deleted,  ///< Or moved out. On a union, a disk without a watch may still have it.
    carried,  ///< It has come to one disk of a union or left one, and another has it.
  };

  Kind kind = Kind::arrived;
  storage::Path path;
  bool is_folder = false;
  storage::Path from;  ///< Only for `renamed`.

  bool operator==(const Change&) const = default;
};

/// Joins the two halves of each rename, which inotify reports apart. Changes to one path keep their order.
/// No I/O or clock.
class Changes {
 public:
  /// How long a departure waits for its arrival. The kernel queues the two one after the other.
  static constexpr Duration pairing_time = 20ms;

  explicit Changes(std::function<void(const Change&)> listener) : listener_(std::move(listener)) {}

  /// Each takes what the event means if it has no other half. `cookie` is zero for one that is no rename.
  void add_departure(Change change, std::uint32_t cookie, TimePoint now);
  void add_arrival(Change change, std::uint32_t cookie, TimePoint now);

  /// Gives up on the departures that have waited for `pairing_time`. True if others still wait.
  bool expire(TimePoint now);

 private:
  struct Departure {
    Change change;
    std::uint32_t cookie = 0;
    TimePoint at;
  };

  void pass_on(const Change& change, TimePoint now);
  void give_up_on(const std::function<bool(const Departure&)>& is_over, TimePoint now);

  const std::function<void(const Change&)> listener_;
  std::vector<Departure> waiting_;
  std::optional<Change> last_;
  TimePoint last_at_;
};

}  // namespace pagewarm::watch
