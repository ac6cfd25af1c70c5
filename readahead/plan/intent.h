#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "readahead/plan/reach.h"

namespace pagewarm::plan {

/// Tells from one client's requests whether it is reading, or fetching a grid of covers.
class Intent {
 public:
  /// After this long on one page, with nothing else asked for, someone is looking at it.
  static constexpr Duration settling = 400ms;

  /// `follows`: the chapter is next to the one that the client was in.
  void asked_for(std::string_view chapter, std::string_view page, bool follows, TimePoint now);
  /// The client has said that it is reading this chapter.
  void confirm() { has_read_on_ = true; }
  /// The page has been delivered. Time spent waiting for it is no sign of looking at it.
  void received(TimePoint now) { quiet_since_ = now; }

  [[nodiscard]] Reach reach(TimePoint now) const;
  /// Whether `reach` will grow if the client stays quiet.
  [[nodiscard]] bool is_settling(TimePoint now) const { return reach(now) == Reach::glance && quiet_since_; }

 private:
  std::string chapter_, page_;
  bool is_turning_pages_ = false, has_read_on_ = false;
  int hops_ = 0;  ///< Chapters touched once and left at once, in a row.
  std::optional<TimePoint> quiet_since_;
};

}  // namespace pagewarm::plan
