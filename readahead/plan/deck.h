#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "readahead/plan/scheduler.h"

namespace pagewarm::plan {

using PlaceId = std::uint64_t;

/// What is remembered of a place across a restart.
struct SavedPlace {
  storage::Path chapter;
  std::size_t page = 0;
  Client client;
  Duration pace = 1s;
  std::optional<std::size_t> swallows_ahead;
  bool is_pinned = false;  ///< It was added by hand, and stays until it is read or removed.
  Duration idle{};
};

/// Where someone stopped, and the pages that they need to come back.
struct Place {
  /// The first have the first claim on memory. A chapter that was read in one go may have been a checksum, and a film
  /// that was read to its end a slow backup.
  enum class Rank { pinned, paced, doubtful };

  PlaceId id = 0;
  Client client;
  Window window;
  std::optional<std::size_t> swallows_ahead;
  bool is_pinned = false;
  TimePoint made, last_read, last_checked;

  [[nodiscard]] Rank rank() const;
};

/// Keeps each proven reader's place, and has the pages around it held in memory: enough to outlast a spin-up, so that a
/// sitting can begin on sleeping disks. It reads only while somebody else has the disks awake, or when it is told to.
class Deck {
 public:
  static constexpr std::size_t max_places = 64;

  Deck(Env& env, Chapters& chapters, Scheduler& scheduler, trace::Tracer& tracer)
      : env_(env), chapters_(chapters), scheduler_(scheduler), tracer_(tracer) {}

  /// Moves the place `id`, or makes one. Zero if the deck is off, or full of people who are reading.
  [[nodiscard]] PlaceId keep(PlaceId id, const Client& client, const ChapterPtr& chapter, std::size_t page,
                             Duration pace, std::optional<std::size_t> swallows_ahead);
  /// Its reader was none after all. A place that has stood for a while stays.
  void withdraw(PlaceId id);
  /// The latest place of this client's user that holds the page, or with none any page of the chapter.
  [[nodiscard]] const Place* place_near(const Client& client, const Chapter& chapter,
                                        std::optional<std::size_t> page) const;

  /// Warms and holds it now. False if the deck is off, or full of pinned places.
  bool add(const SavedPlace& saved);
  /// Pins the latest place below `path` that `may_pin` accepts. False if there is none.
  bool pin(const storage::Path& path, const std::function<bool(const Place&)>& may_pin);
  /// Removes the places at or below `path` that `may_remove` accepts, and counts them.
  std::size_t remove(const storage::Path& path, const std::function<bool(const Place&)>& may_remove);
  [[nodiscard]] std::vector<SavedPlace> saved() const;

  /// After a lookup of the chapter, or of what follows it.
  void chapter_changed(const ChapterPtr& chapter);
  /// The disks are awake for this folder. If it has changed, a chapter may have arrived or gone.
  void folder_was_read(const storage::Path& folder, bool has_changed);
  /// Shares the memory out, lets old places lapse, and mends others while the disks are awake.
  void tick();

  /// The latest first.
  [[nodiscard]] const std::list<Place>& all() const { return places_; }
  /// All that it needs, whether or not there is room.
  [[nodiscard]] Scheduler::Extent extent_of(const Place& place) const;
  /// Why it is not all in memory, if it is not: `on_its_way` if that is only a matter of time.
  [[nodiscard]] std::optional<std::string> problem_of(const Place& place, std::string_view on_its_way) const;

 private:
  using Iterator = std::list<Place>::iterator;
  using Rank = Place::Rank;

  [[nodiscard]] bool make_room(const Client& client, const Chapter& chapter, Rank rank);
  Iterator erase(Iterator place);
  void aim(Place& place);
  void renew(Place& place);
  [[nodiscard]] bool is_due_a_check(const Place& place) const;
  void share_out();

  Env& env_;
  Chapters& chapters_;
  Scheduler& scheduler_;
  trace::Tracer& tracer_;
  std::list<Place> places_;
  PlaceId last_id_ = 0;
};

}  // namespace pagewarm::plan
