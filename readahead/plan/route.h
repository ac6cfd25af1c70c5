#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"
#include "readahead/plan/ledger.h"
#include "readahead/plan/reach.h"

namespace pagewarm::plan {

struct Position {
  enum class Kind {
    reading,  ///< The reader is fetching this page.
    opening,  ///< The reader is about to.
    roughly,  ///< The reader is somewhere about here, in a file whose pages it never names.
  };
  PageId page;
  Kind kind = Kind::reading;
};

/// A page that a reader is expected to want.
struct Want {
  PageId page;
  std::size_t distance = 0;  ///< In page turns.
  Duration due{};            ///< From now.
};

/// Where one reader is, how fast it goes, and so which pages it wants when.
class Route {
 public:
  static constexpr std::size_t glance_pages = 3, pages_behind = 2;

  struct Lead {
    std::size_t pages = 0;
    std::uint64_t bytes = 0, unread_bytes = 0;
  };

  Route(Position position, TimePoint now) : position_(position), moved_at_(now) {}

  void move(Position position, TimePoint now);
  void aim(Reach reach, std::optional<ChapterId> next);

  /// The pages ahead in reading order, as many as `share_bytes` holds, then a few behind.
  [[nodiscard]] std::vector<Want> wants(const Ledger& ledger, std::uint64_t share_bytes, TimePoint now) const;
  /// Whether to start on new pages. Once the share is full it stays false until half has been read, so that refills
  /// come in bursts and the disks can rest between.
  [[nodiscard]] bool is_refilling(const Ledger& ledger, std::uint64_t share_bytes);
  /// What is warm ahead of the reader, up to the first gap.
  [[nodiscard]] Lead lead(const Ledger& ledger) const;

  [[nodiscard]] bool includes(ChapterId chapter) const { return chapter == position_.page.chapter || chapter == next_; }
  /// Whether `page` is one of the next few in the reader's own chapter.
  [[nodiscard]] bool comes_next(PageId page) const;
  /// Whether the reader may still come to `page` soon.
  [[nodiscard]] bool is_near(const Ledger& ledger, PageId page) const;

  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] TimePoint moved_at() const { return moved_at_; }
  [[nodiscard]] Duration pace() const { return pace_; }

 private:
  [[nodiscard]] std::size_t most_pages(const Ledger& ledger) const;
  /// The page `steps` after the first one that the reader has yet to fetch.
  [[nodiscard]] std::optional<PageId> ahead(const Ledger& ledger, std::size_t steps) const;

  Position position_;
  Reach reach_ = Reach::none;
  std::optional<ChapterId> next_;
  TimePoint moved_at_;
  Duration pace_ = 400ms;  ///< A page turn. It starts at a skimmer's, since being early costs little.
  bool is_resting_ = false;
};

}  // namespace pagewarm::plan
