#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "daemon/api/status.h"
#include "daemon/warm/chapters.h"
#include "daemon/warm/sighting.h"
#include "readahead/plan/intent.h"
#include "readahead/plan/scheduler.h"

namespace pagewarm::warm {

/// Turns sightings into the scheduler's positions. Loop thread only.
class Readers {
 public:
  static constexpr std::size_t most = 256;
  static constexpr Duration forgotten_after = 30min;

  Readers(plan::Scheduler& scheduler, Chapters& chapters, Mounts& mounts)
      : scheduler_(scheduler), chapters_(chapters), mounts_(mounts) {}

  void saw(Sighting sighting, TimePoint now);
  /// Whoever last asked for `path` has it now.
  void received(const storage::Path& path, TimePoint now);
  void forget(const std::string& key);
  void forget_all();

  /// Places the readers whose chapters have been looked up since.
  void catch_up(TimePoint now);
  /// Applies what time alone changes. True if more will soon.
  [[nodiscard]] bool age(TimePoint now);

  [[nodiscard]] bool empty() const { return readers_.empty(); }
  [[nodiscard]] std::vector<api::ReaderStatus> status(TimePoint now) const;

 private:
  struct Reader {
    plan::ReaderId id = 0;
    plan::Intent intent;
    Sighting latest;
    TimePoint seen_at;
    std::vector<Sighting> unplaced;  ///< All in one chapter, which is being looked up.
    plan::Reach aimed = plan::Reach::none;
  };

  Reader& find_or_add(const std::string& key);
  [[nodiscard]] Chapters::Entry* chapter_of(const Reader& reader) const;
  [[nodiscard]] bool is_next_door(const Reader& reader, const std::optional<Chapters::Place>& place) const;
  [[nodiscard]] plan::Reach reach_of(const Reader& reader, TimePoint now) const;
  void place(Reader& reader, const Sighting& sighting, const Chapters::Place& place, TimePoint now);
  void aim(Reader& reader, TimePoint now);

  plan::Scheduler& scheduler_;
  Chapters& chapters_;
  Mounts& mounts_;
  std::unordered_map<std::string, Reader> readers_;
  plan::ReaderId last_id_ = 0;
};

}  // namespace pagewarm::warm
