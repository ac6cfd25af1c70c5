#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "readahead/schedule/scheduler.h"
#include "readahead/schedule/stop.h"

namespace pagewarm::engine {

/// "This client has come to these pages": what a request, an inotify event and an announcement all come down to.
struct Access {
  const Client& client;
  const ChapterPtr& chapter;
  std::size_t first = 0, last = 0;
  bool follows_a_pause = false;  ///< Nothing else of the chapter was read just before.
  Position::Certainty certainty = Position::Certainty::seen;
};

/// Reads that go through a series in order, whoever or whatever makes them.
struct Stream {
  std::uint64_t id = 0;
  Client client;
  std::string_view source;  ///< "request", "watch" or "api".
  Window window;
  Position position;         ///< Its `page` is the window's, unless the client has told of one a little before that.
  std::size_t used = 0;      ///< Pages that it came to after a pause, less those that it raced through.
  std::size_t unpaused = 0;  ///< Pages since its last pause.
  double recent_seconds = 0.3, recent_pages = 1;  ///< The pace, as a quotient of two decaying sums.
  Duration dwell{};
  TimePoint jumped, stepped;
  TimePoint counted;        ///< How far `dwell` has been brought.
  bool is_resumed = false;  ///< It has read in order since it began at a held place.

  /// It reads as fast as the storage gives, so the kernel's own read-ahead serves it and ours would be in its way.
  [[nodiscard]] bool is_racing() const { return unpaused > window.chapter->pages_near(); }
};

/// Joins accesses into streams, and gives each a window that grows as it is used, as the kernel's read-ahead does.
class Streams {
 public:
  static constexpr std::size_t max = 256;

  /// What following asks of the deck, and tells it.
  struct DeckCalls {
    /// The held place that has this page, or with none the likeliest in the chapter.
    std::function<std::optional<Resume>(const Client&, const Chapter&, std::optional<std::size_t> page)> find;
    /// The bytes that the held places take in a one-file chapter, merged. That includes tiers that are not held.
    std::function<std::vector<Extent>(const Chapter&)> bytes_in;
    std::function<void(const Stop&)> keep;
  };

  Streams(Env& env, Chapters& chapters, Scheduler& scheduler, DeckCalls deck)
      : places(std::move(deck)), env_(env), chapters_(chapters), scheduler_(scheduler) {}

  /// The chapter must have a shape.
  void access(const Access& access);
  /// Another program still has the file open, so it may be playing from its buffer.
  void note_open(const Chapter& chapter);
  /// The client's stream, if that is in this chapter or about to enter it.
  [[nodiscard]] Stream* find(const Client& client, const Chapter& chapter) const;
  /// Within what a service preloads.
  [[nodiscard]] static bool is_near(const Stream& stream, const Chapter& chapter, std::size_t page);
  /// Whether a page that the client reads here belongs in the hit rate: not if it is part of a copy or a scan.
  [[nodiscard]] bool counts(const Client& client, const Chapter& chapter, std::size_t pages = 1) const;

  void forget(const std::function<bool(const Stream&)>& is_gone);
  void forget_old();
  [[nodiscard]] const std::list<Stream>& all() const { return streams_; }
  /// False for one that went quiet before it had earned its window, and after some minutes for any.
  [[nodiscard]] bool is_present(const Stream& stream) const;

  const DeckCalls places;

 private:
  Stream& stream_for(const Access& access);
  [[nodiscard]] static std::optional<std::ptrdiff_t> distance(const Stream& stream, const Chapter& chapter,
                                                              std::size_t page);
  Duration count_time(Stream& stream);
  void jump(Stream& stream, const Access& access);
  void step(Stream& stream, const Access& access, std::size_t pages);
  void move(Stream& stream, const ChapterPtr& chapter, std::size_t page);
  void resume(Stream& stream, bool has_jumped);
  void set_window(Stream& stream);

  Env& env_;
  Chapters& chapters_;
  Scheduler& scheduler_;
  std::list<Stream> streams_;
  std::unordered_map<std::string, Stream*> by_key_;
  /// Other programs' reads in one chapter cannot be told apart, so it has one stream for them all.
  std::unordered_map<const Chapter*, Stream*> neighbours_;
  std::uint64_t last_id_ = 0;
};

}  // namespace pagewarm::engine
