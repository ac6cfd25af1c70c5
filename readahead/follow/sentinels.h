#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "readahead/schedule/scheduler.h"

namespace pagewarm::engine {

/// Shows which pages of a one-file chapter other programs have read. Each page has a sentinel: one memory page three
/// quarters of the way in, clear of headers and of most of the kernel's read-ahead. A cold sentinel that has become
/// cached was read, and so was an armed one, whose referenced flag had been cleared, if that is set again.
class Sentinels {
 public:
  enum class Sign : std::uint8_t { unread, hidden, read_warm, read_cold };

  /// False until they have been placed in the chapter as it is now.
  [[nodiscard]] bool are_for(const Chapter& chapter) const { return version_ == chapter.version; }
  /// Those in the bytes that are `on_deck` are cached by our own doing, so finding them so shows no reader.
  void place(const Chapter& chapter, std::span<const Extent> on_deck, std::uint64_t memory_page);
  /// What the next inspection is to ask. It arms about `arms` sentinels, most of them around the reader's `window`.
  [[nodiscard]] storage::CacheWatch question(Chapter& chapter, const Window* window, std::size_t arms, bool has_news,
                                             const Env& env);
  /// One for each page. Our own reads hide what they touch. `next` is the page that the reader should come to.
  [[nodiscard]] std::vector<Sign> signs_in(const storage::CacheReport& report, const Chapter& chapter, std::size_t next,
                                           bool may_follow_an_open);
  /// As last seen.
  [[nodiscard]] bool are_cached(std::size_t first, std::size_t end) const;
  /// The file is no longer mapped.
  void disarm();

  struct Sentinel {
    bool is_resident = false, is_armed = false;
    bool is_masked = false;    ///< We read it before the inspection that is under way.
    bool may_be_ours = false;  ///< We have read it since an inspection last asked what is resident.
    bool is_in_opening = false;
  };
  [[nodiscard]] Sentinel& operator[](std::size_t page) { return sentinels_[page]; }
  [[nodiscard]] std::uint64_t offset_of(std::size_t page) const { return (*offsets_)[page]; }

  TimePoint blinded;  ///< When the deck was last reading the file, which hides how far a player gets meanwhile.

 private:
  [[nodiscard]] bool has_lost_a_held_page(const storage::CacheReport& report, const Chapter& chapter) const;

  std::uint64_t version_ = 0;
  std::shared_ptr<const std::vector<std::uint64_t>> offsets_;
  std::vector<Sentinel> sentinels_;
};

}  // namespace pagewarm::engine
