#include "readahead/plan/intent.h"

namespace pagewarm::plan {

void Intent::asked_for(std::string_view chapter, std::string_view page, bool follows, TimePoint now) {
  if (chapter == chapter_) {
    is_turning_pages_ = is_turning_pages_ || page != page_;
  } else {
    const bool stayed = is_turning_pages_ || chapter_.empty() || (quiet_since_ && now - *quiet_since_ >= 5 * settling);
    hops_ = stayed ? 0 : hops_ + 1;
    // The covers of a series follow each other too, so trust carries over for one chapter only.
    has_read_on_ = follows && is_turning_pages_;
    is_turning_pages_ = false;
    chapter_ = chapter;
  }
  page_ = page;
  quiet_since_.reset();
}

Reach Intent::reach(TimePoint now) const {
  if (is_turning_pages_ || has_read_on_) return Reach::onward;
  if (hops_ >= 2) return Reach::none;
  return quiet_since_ && now - *quiet_since_ >= settling ? Reach::onward : Reach::glance;
}

}  // namespace pagewarm::plan
