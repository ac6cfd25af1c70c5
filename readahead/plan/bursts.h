#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace pagewarm::plan {

/// The rhythm of another program's reads in one chapter. A person pauses between pages; a program asks for the next
/// file as soon as it has the last, however slow the storage is. So a pause counts only up to the open: the wait
/// between an open and its first read is the storage's.
class Bursts {
 public:
  /// `page` is empty for a chapter that is one file. `opened` comes with the first read after an open.
  /// True if this read is for another page, as far as anyone can tell.
  bool note(std::string_view page, std::optional<TimePoint> opened, TimePoint now);

  /// Forgets the pauses so far, and keeps the position.
  void start_over() { count_ = 0; }

  /// Bursts of reads with pauses between them. A file that is streamed is one burst, even if the storage stalls.
  [[nodiscard]] int count() const { return mostly_busy() ? 1 : count_; }
  /// How many reads `note` took for another page.
  [[nodiscard]] std::size_t steps() const { return steps_; }
  /// Whether a file has been read at such length, and so steadily, that the program wanted all of it.
  [[nodiscard]] bool streamed() const;
  [[nodiscard]] const std::string& page() const { return page_; }
  [[nodiscard]] TimePoint last() const { return spans_.back().to; }

 private:
  struct Span {
    TimePoint from, to;
  };

  [[nodiscard]] bool turns_to(std::string_view page, bool opened);
  [[nodiscard]] bool begins_burst(TimePoint asked, Duration pause) const;
  [[nodiscard]] bool preloads(std::string_view page, TimePoint asked) const;
  void extend_spans(TimePoint now);
  [[nodiscard]] bool mostly_busy() const { return busy_ > 3 * idle_; }

  std::vector<Span> spans_;          ///< The latest stretches of reads.
  std::vector<std::size_t> recent_;  ///< Hashes of the latest pages' names.
  std::string page_;
  TimePoint asked_, answered_;  ///< The latest open, and its first read.
  TimePoint burst_began_;
  Duration busy_{}, idle_{};  ///< Only for one file.
  int count_ = 0;
  std::size_t steps_ = 0, reads_ = 0;
};

}  // namespace pagewarm::plan
