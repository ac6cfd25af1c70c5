#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "readahead/schedule/account.h"

namespace pagewarm::engine {

/// Makes the reads that the `Scheduler` has chosen, and keeps track of what they have put in the cache and left open.
class Fetcher {
 public:
  static constexpr std::uint64_t head_bytes = 32 << 10, chunk_bytes = 256 << 10, max_part_bytes = 256 << 20;

  Fetcher(Env& env, Chapters& chapters, Account& account) : env_(env), chapters_(chapters), account_(account) {}

  [[nodiscard]] static Lane lane_of(const Chapter& chapter, std::size_t part);
  /// Whether the budget allows the part's next read.
  [[nodiscard]] bool has_room(const Chapter& chapter, std::size_t index) const;
  /// No read may start sooner, under `Limits::bytes_per_second`.
  [[nodiscard]] TimePoint next_start() const { return next_start_; }

  /// Makes the part's next read: its head, a chunk, or in a rush megabytes.
  void fetch(const ChapterPtr& chapter, std::size_t index, bool is_on_loan, bool is_rushed,
             const std::function<void()>& then);
  /// A read for the deck, which belongs to no part.
  void read(const DiskPtr& disk, ReadJob job, const Env::Done<ReadResult>& done);

  /// Someone has begun to wait for this page.
  void hurry(const ChapterPtr& chapter, std::size_t page);
  /// Someone has got this page: see `Account::note_use`.
  void use(Chapter& chapter, std::size_t page, Audience audience, const Timing& timing, bool counts);
  /// Its file has changed.
  void discard(Chapter& chapter, std::size_t index);
  /// Gives up the parts that no window has wanted for `grace`, and closes idle files. False once all is at rest.
  bool sweep(Duration grace);

  [[nodiscard]] std::uint64_t unread_bytes() const { return unread_bytes_; }
  [[nodiscard]] std::size_t open_files() const { return open_files_; }

 private:
  struct Read {
    ChapterPtr chapter;
    std::uint64_t version = 0;
    std::size_t part = 0;
    Extent extent;  ///< Within the part.
    Duration idle{};
  };
  /// Takes a read's result and the bytes that it asked for. Gives whether its time says how quick the disk is.
  using Finish = std::function<bool(Result<ReadResult>& result, std::uint64_t& bytes)>;

  void start(const DiskPtr& disk, ReadJob job, const Finish& finish, const std::function<void()>& then);
  bool record(const Read& read, Result<ReadResult>& result, std::uint64_t& bytes);
  void note_fetched(const Read& read, const ReadResult& result, std::uint64_t bytes);
  void hold_until_read(const Read& read, const ReadResult& result);
  bool sweep(Chapter& chapter, Duration grace);

  Env& env_;
  Chapters& chapters_;
  Account& account_;
  std::uint64_t unread_bytes_ = 0, bytes_in_flight_ = 0;
  std::size_t open_files_ = 0, holds_ = 0;
  TimePoint next_start_;
};

}  // namespace pagewarm::engine
