#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "trace/events.h"
#include "trace/line.h"
#include "trace/phases.h"
#include "trace/verdict/figures.h"
#include "trace/verdict/record.h"

namespace pagewarm::verdict {

// Paths as the report groups and matches them.

/// Equal for a path and for a browser's URL of it, whether or not that is percent-encoded or has a query.
[[nodiscard]] PathHash hash_of_path(std::string_view path);

/// "/api/v1/books/0B79XX3NP97K9/pages/12?x=1" gives "/api/v1/books/:id/pages/:id", and "/api/list/A/1" gives
/// "/api/list/*". At most 200 bytes.
[[nodiscard]] std::string route_of(std::string_view path);

[[nodiscard]] ServerTimes phase_times(const trace::Probe& probe);

/// Takes lines in any order. It counts each in the figures, and makes a record of those that correlation needs.
class Aggregator {
 public:
  explicit Aggregator(float slow_ms) : slow_ms_(slow_ms) {}

  void add(const trace::Line& line, OriginId origin);

  Figures figures;
  std::vector<Record> records;  ///< The owner takes them away as they pile up.

 private:
  void take(const trace::Request& line);
  void take_page(const trace::Request& request, const trace::PhaseTimes& phases, Read read);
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
  void take(const trace::PageUsed& page);
  void take(const trace::Deck& deck);
  void take(const trace::MountState& mount);
  void take(const trace::Omitted& omitted);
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

  void observe(Series series, const std::optional<double>& value);
  void observe_cache(bool cached);
  void add_to(Total total, std::int64_t amount);
  /// Something that ended at the line's time.
  void keep(float ms, const auto& what) {
    records.emplace_back(line_->t - static_cast<std::int64_t>(ms), ms, origin_, what);
  }

  float slow_ms_;
  const trace::Line* line_ = nullptr;  ///< While it is being added.
  OriginId origin_ = 0;
};

}  // namespace pagewarm::verdict
