#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "readahead/plan/bursts.h"
#include "readahead/plan/chapter_place.h"
#include "readahead/plan/crowd.h"
#include "readahead/plan/reach.h"

namespace pagewarm::plan {

/// Tells readers from sweeps in what other programs read. Events name no process, so the unit is a visit to a chapter:
/// it earns reach by pausing between reads as a person does, or by being one of few. docs/beside-a-service.md has the
/// rules. Does no I/O and reads no clock.
class Neighbours {
 public:
  struct Touch {
    std::string_view chapter;         ///< Its path in the library.
    std::string_view page;            ///< Empty for a chapter that is one file.
    std::optional<TimePoint> opened;  ///< With the first read after an open.
  };
  struct Move {
    static constexpr std::size_t at_the_end = std::numeric_limits<std::size_t>::max();

    std::uint64_t reader = 0;
    std::string chapter, page;
    std::size_t pages_in = 0;  ///< An estimate, for a chapter that is one file: events carry no offset.
    Reach reach = Reach::none;
    bool is_further = false;  ///< Than the reader has reached from this chapter before.
  };
  struct Verdict {
    bool began = false;  ///< The read was the first of its page or archive, and not a sweep's.
    std::vector<Move> moves;
    std::vector<std::uint64_t> dropped;  ///< Readers that were a sweep after all.
    std::optional<Sweep> sweep;
  };

  [[nodiscard]] Verdict read(const Touch& touch, TimePoint now);
  void listed(std::string_view folder, TimePoint now);

  /// What follows from silence. Call it a few times a second until `is_at_rest`.
  [[nodiscard]] Verdict advance(TimePoint now);
  [[nodiscard]] bool is_at_rest() const { return !crowd_.is_gathered() && !any_unsettled_; }

  [[nodiscard]] bool is_sweeping() const { return crowd_.is_sweep(); }
  /// Whether someone may be waiting for a file in `chapter` that has just been opened, as nobody does for a sweep's.
  [[nodiscard]] bool may_be_awaited(std::string_view chapter) const;

 private:
  enum class Standing {
    stranger,   ///< Counted in the crowd.
    look_back,  ///< The chapter before a reader's, which Kavita loads unasked.
    trusted,    ///< On the strength of the chapter before it.
    confirmed,
  };
  struct Visit {
    Visit(std::string_view path, bool is_one_file) : chapter(path), place(path), one_file(is_one_file) {}

    std::string chapter;
    ChapterPlace place;
    bool one_file;
    TimePoint began;
    Bursts bursts;
    Standing standing = Standing::stranger;
    std::uint64_t reader = 0, crowd = 0;  ///< 0 is none.
    Reach reach = Reach::none;
    bool stands_out = false;  ///< It does not fit the sweep around it.
    bool settled = false;     ///< The silence after its last read has been judged.
  };

  Visit& visit_for(const Touch& touch, TimePoint now);
  [[nodiscard]] std::vector<Visit*> kin_of(const Visit& visit);
  void relate(Visit& visit, TimePoint now);
  void take_over(Visit& visit, Visit& previous, TimePoint now);
  void drop_left_behind(const Visit& visit, Verdict& verdict);
  void update_standing(Visit& visit, TimePoint asked, TimePoint now);
  void note_interruption(const Visit& visit, TimePoint now);
  [[nodiscard]] Reach earned(const Visit& visit) const;
  void settle(Visit& visit, TimePoint now, Verdict& verdict);
  [[nodiscard]] Move move(Visit& visit, Reach reach);
  [[nodiscard]] bool in_crowd(const Visit& visit) const { return visit.crowd == crowd_.generation(); }
  void make_room();

  std::map<std::string, Visit, std::less<>> visits_;
  Crowd crowd_;
  std::string last_listed_;
  std::string latest_stranger_, series_before_it_;
  TimePoint last_interruption_;
  std::uint64_t readers_ = 0;
  bool any_unsettled_ = false;
};

}  // namespace pagewarm::plan
