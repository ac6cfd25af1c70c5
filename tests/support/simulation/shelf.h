#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "readahead/schedule/env.h"
#include "tests/support/simulation/nas.h"

namespace pagewarm::simulation {

[[nodiscard]] storage::Path path_of(const std::string& text);

/// What a rehearsal would find in a film or recording.
struct Timeline {
  double duration = 0;
  std::vector<Extent> opening;
  std::vector<std::uint64_t> offsets;  ///< At equal steps of time, from the start to the end.

  [[nodiscard]] std::uint64_t offset_at(double seconds) const;
  [[nodiscard]] double time_at(std::uint64_t offset) const;
};

/// A library of which only the shapes exist.
class Shelf {
 public:
  struct Item {
    engine::ShapePtr shape;
    std::string next;   ///< Empty at the end of its series.
    Timeline timeline;  ///< Of video and audio. One without a duration cannot be played.
    bool is_gone = false;
  };

  explicit Shelf(Nas& nas) : nas_(nas) {}

  /// The pages of a folder have their sizes as their lengths.
  Item& add(formats::Chapter chapter);
  /// Chapters are "SERIES/1" and so on, with the extension, which decides their kind. A slice plays for a second.
  void add_series(const std::string& series, int chapters, std::size_t pages, const std::string& extension = "",
                  std::uint64_t page_kb = 600);
  /// Null if there is none.
  [[nodiscard]] const Item* find(const std::string& chapter) const;
  [[nodiscard]] std::pair<std::string, Extent> page_at(const std::string& chapter, std::size_t page) const;
  /// The mount's point.
  [[nodiscard]] std::string disk_of(const std::string& path) const;

  /// The library as planning sees it. `read` is told what a real one would have read.
  [[nodiscard]] std::unique_ptr<engine::Files> files(storage::Storage::IsAwake is_awake,
                                                     std::function<void(const storage::Path&, Extent)> read) const;

  std::map<std::string, Item> items;
  std::map<std::string, std::string> disks;  ///< By what a path begins with, for those that are not on "/nas".

 private:
  Nas& nas_;
};

}  // namespace pagewarm::simulation
