#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/reader/line_parser.h"
#include "trace/verdict/correlator.h"
#include "trace/verdict/figures.h"
#include "trace/verdict/findings.h"
#include "trace/verdict/setup.h"

namespace pagewarm::verdict {

/// One origin's load times, probes, lag and scans, as the cells of a grid that they touch. Time runs across, and
/// duration up, from 1 ms to 100 s on a logarithmic scale. Only columns with something in them are kept, and they widen
/// as needed, so a fortnight takes no more room than an hour.
class Timeline {
 public:
  static constexpr std::size_t max_columns = 480, rows_per_decade = 12, rows = 5 * rows_per_decade + 1;

  enum class Layer { fast_load, slow_load, probe, lag };

  struct Column {
    std::array<std::bitset<rows>, 4> layers;
    bool scan = false;

    [[nodiscard]] bool has(Layer layer, std::size_t row) const { return layers[static_cast<std::size_t>(layer)][row]; }
  };

  void mark(Layer layer, std::int64_t t, float ms);
  void mark_scan(std::int64_t start, std::int64_t end);
  /// Joins the columns in pairs.
  void widen();

  [[nodiscard]] std::int64_t column_ms() const { return column_ms_; }
  /// By their start, in units of `column_ms()`.
  [[nodiscard]] const std::map<std::int64_t, Column>& columns() const { return columns_; }

 private:
  std::int64_t column_ms_ = 125;
  std::map<std::int64_t, Column> columns_;
};

struct Origin {
  std::string machine, source;
  Findings findings;
  Timeline timeline;  ///< Empty unless timelines are drawn.
};

struct SlowLoad {
  Load load;
  std::string path;
};

struct Analysis {
  float slow_ms = 0;
  bool is_recent = false;  ///< Of the flight recorder's events, and not of a trace.
  trace::LineCounts lines;
  Figures figures;
  std::vector<Origin> origins;    ///< By machine, then source.
  std::vector<SlowLoad> slowest;  ///< The slowest first.
  std::vector<WakeUp> wake_ups;   ///< The latest, in order.
  std::vector<std::string> warnings;
  std::optional<Setup> setup;
};

/// The second of the two steps from events to an analysis; an `Aggregator` is the first. Sends records to one
/// correlator after another, and keeps what they find. Does no I/O.
class Analyser {
 public:
  /// `analysis` has the threshold, the aggregator's figures, and an origin for each id.
  Analyser(Analysis analysis, bool draws_timelines)
      : analysis_(std::move(analysis)), draws_timelines_(draws_timelines) {}
  Analyser(const Analyser&) = delete;

  /// In sorted order.
  void add(const Record& record);
  [[nodiscard]] Analysis finish() &&;

 private:
  void end_origin();
  void draw(const Record& record);
  void settled(const Load& load);
  void note(WakeUp wake_up);
  Timeline& timeline() { return analysis_.origins[origin_].timeline; }

  Analysis analysis_;
  bool draws_timelines_;
  OriginId origin_ = 0;
  std::optional<Correlator> correlator_;
  std::deque<WakeUp> suspected_;  ///< This origin's long waits after an idle period.
};

using LineSink = std::function<void(const trace::Line&)>;

/// Both steps, for as many lines as fit in memory. `read` hands each of them to its argument.
[[nodiscard]] Analysis analyse_recent(const std::function<void(const LineSink&)>& read, bool draws_timelines);

}  // namespace pagewarm::verdict
