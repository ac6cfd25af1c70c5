#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "tools/report/analysis/figures.h"
#include "tools/report/analysis/moment.h"
#include "trace/reader/line_parser.h"

namespace pagewarm::report {

/// Takes lines in any order. It counts each in the figures, and makes a moment of those that correlation needs.
class Digest {
 public:
  explicit Digest(float slow_ms) : slow_ms_(slow_ms) {}

  void add(const trace::ParsedLine& line, OriginId origin);

  Figures figures;
  std::vector<Moment> moments;  ///< The owner takes them away as they pile up.

 private:
  void take(const trace::Request& request);
  void take_page(const trace::Request& request, const Read& read);
  void take_call(const trace::Request& request, Read read);
  void take(const trace::Resource& resource);
  void take(const trace::View& view);
  void take(const trace::Stall& stall);
  void take(const trace::Frames& frames);
  void take(const trace::Probe& probe);
  void take(const trace::LoopLag& loop);
  void take(const trace::Scan& scan);
  void take(const trace::Ahead& batch);
  void take(const trace::Scraper& call);
  void take(const trace::Switched& switched);
  void take(const trace::Seen& seen);
  void take(const trace::Waste& waste);
  void take(const trace::Drop& drop);
  void take(std::monostate /*unknown*/) { ++figures[Total::unknown_lines]; }
  /// Any other kind tells the report nothing.
  void take(const auto& /*event*/) {}

  /// A number of the line's event, unless it is missing or negative.
  template <class Event>
  [[nodiscard]] std::optional<double> number(double Event::* member) const {
    const std::optional<double> value = line_->given(member);
    return value >= 0 ? value : std::nullopt;
  }
  /// Counts a line that lacks the field that it is about, such as its time. The caller then leaves it out.
  [[nodiscard]] bool is_complete(bool has_main_field);

  void record(Series series, const std::optional<double>& value);
  void record_hit(bool hit);
  void add_to(Total total, std::int64_t amount);
  /// Something that ended at the line's time.
  void keep(float ms, const auto& what) {
    moments.emplace_back(line_->t - static_cast<std::int64_t>(ms), ms, origin_, what);
  }

  float slow_ms_;
  const trace::ParsedLine* line_ = nullptr;  ///< While it is being added.
  OriginId origin_ = 0;
};

}  // namespace pagewarm::report
