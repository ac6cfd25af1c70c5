#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "readahead/plan/deck.h"
#include "readahead/plan/scheduler.h"

namespace pagewarm::plan {

/// "This client has come to these pages": what a request, an inotify event and an announcement all come down to.
struct Access {
  const Client& client;
  const ChapterPtr& chapter;
  std::size_t first = 0, last = 0;
  /// Nothing else of the chapter was read just before. People and players pause, and a copy does not.
  bool follows_a_pause = false;
  bool is_exact = true;
  bool is_announced = false;  ///< A program has said that its reader is about to be here.
};

/// The engine's one record of someone who may be reading.
struct Reader {
  std::uint64_t id = 0;
  Client client;
  std::string_view source;  ///< "request", "watch" or "api".
  Window window;
  bool is_exact = true;

  std::size_t used = 0;  ///< Pages read in order, which is what a window is earned with.
  /// Up for a step after a pause, down for a jump or a race. A reader is proven from `proof` until it is back at zero.
  int score = 0;
  bool is_proven = false;
  bool is_vouched_for = false;  ///< By an announcement, or by its place on deck.
  int steps = 0;                ///< At a person's pace, since it last jumped or skipped a chapter's end.
  std::size_t unpaused = 0;     ///< Accesses since the last pause.
  /// Its service takes a chapter at a time, and this many chapters beyond the one that the person is in.
  std::optional<std::size_t> swallows_ahead;
  double recent_seconds = 0.3, recent_pages = 1;  ///< The pace, as a quotient of two decaying sums.
  TimePoint jumped, stepped;
  PlaceId place = 0;
  /// For one that has resumed where its place is: how far it has to read to pass that.
  std::optional<std::ptrdiff_t> pages_to_place;
  bool is_slow = false;  ///< Its last page took long enough for the cache to lose the next.

  [[nodiscard]] bool is_trusted() const { return is_proven || is_vouched_for; }
  /// A player fills its buffer at full speed for some seconds.
  [[nodiscard]] bool is_racing() const { return unpaused >= 8 && (unpaused >= 32 || !window.chapter->is_media()); }
};

/// Follows readers from access to access, and gives each the window that it has earned.
///
/// No window depends on telling a scan from a reader. A newcomer borrows a few pages from its mount's allowance, which
/// only use pays back, so whatever does not go on reading in order runs dry by itself.
class Readers {
 public:
  static constexpr std::size_t max = 256;

  Readers(Env& env, Chapters& chapters, Scheduler& scheduler, Deck& deck, trace::Tracer& tracer)
      : env_(env), chapters_(chapters), scheduler_(scheduler), deck_(deck), tracer_(tracer) {}

  /// Call whenever a client reads in a chapter. `is_new` for a page or a burst that has just begun.
  void note_activity(const ChapterPtr& chapter, const Client& client, bool is_new);
  /// Another program has listed a folder.
  void note_listing(Mount& mount);
  /// The chapter must have a shape.
  void access(const Access& access);

  /// The client's reader, if that is in this chapter or about to enter it.
  [[nodiscard]] Reader* find(const Client& client, const Chapter& chapter) const;
  /// Where in the chapter that reader was last, or else a place on deck.
  [[nodiscard]] std::optional<std::size_t> last_page(const Client& client, const Chapter& chapter) const;
  /// When the client last read in the chapter that it comes from.
  [[nodiscard]] TimePoint last_use(const Client& client, const Chapter& chapter) const;
  /// Within what a service preloads.
  [[nodiscard]] static bool is_near(const Reader& reader, const Chapter& chapter, std::size_t page);
  [[nodiscard]] bool is_sweeping(const Mount& mount) const;
  /// False if reading so many `pages` of the chapter now is more like a scan or a copy.
  [[nodiscard]] bool seems_a_reader(const Client& client, const Chapter& chapter, std::size_t pages = 1) const;

  /// Applies what time alone changes.
  void tick();
  [[nodiscard]] bool is_at_rest() const { return runs_.empty(); }
  void forget(const std::function<bool(const Reader&)>& is_gone);
  void forget_those_in(const Chapter& chapter);

  [[nodiscard]] const std::list<Reader>& all() const { return readers_; }
  /// False for one that has gone quiet without proving itself, and after some minutes for any.
  [[nodiscard]] bool is_present(const Reader& reader) const;
  [[nodiscard]] std::uint64_t sweeps() const { return sweeps_; }

 private:
  /// The chapters of one mount that were begun without a long pause, by others than proven readers.
  struct Run {
    TimePoint last, reported;
    std::vector<ChapterPtr> chapters;  ///< The first few, until they turn out to have been swallowed.
    std::size_t count = 0, by_neighbours = 0, listings = 0;
    std::map<storage::Path, std::uint64_t> swallowers;  ///< By series.
    bool is_copy = false, is_counted = false;
  };

  Reader& add(const Client& client);
  void remove(Reader& reader);
  [[nodiscard]] Reader* with_id(std::uint64_t id);
  Reader& reader_for(const Access& access);
  [[nodiscard]] static std::optional<std::ptrdiff_t> distance(const Reader& reader, const Chapter& chapter,
                                                              std::size_t page);
  void start_afresh(Reader& reader, const Access& access);
  void jump(Reader& reader, const Access& access);
  void come_back(Reader& reader, const Access& access, const Place& place);
  void step(Reader& reader, const Access& access, std::size_t gap, std::size_t pages);
  void lose_score(Reader& reader, int points);
  void move(Reader& reader, const ChapterPtr& chapter, std::size_t page);
  void aim(Reader& reader);
  void keep_place(Reader& reader);

  Run& run_on(Mount& mount);
  void settle(Run& run);
  [[nodiscard]] Reader* swallower_near(const Chapter& chapter);
  [[nodiscard]] bool was_swallowed(const Chapter& chapter);
  void follow_swallower(std::uint64_t& id, const std::vector<ChapterPtr>& swallowed);
  void report(Run& run);

  Env& env_;
  Chapters& chapters_;
  Scheduler& scheduler_;
  Deck& deck_;
  trace::Tracer& tracer_;
  std::list<Reader> readers_;
  std::unordered_map<std::string, Reader*> by_key_;
  std::map<const Mount*, Run> runs_;
  std::uint64_t last_id_ = 0, sweeps_ = 0;
};

}  // namespace pagewarm::plan
