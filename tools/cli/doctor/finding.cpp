#include "tools/cli/doctor/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/escape.h"
#include "tools/terminal/style.h"

namespace pagewarm::cli::doctor {
namespace {

const char* name_of(Level level) {
  return std::array{"ok", "note", "warning", "problem"}[static_cast<std::size_t>(level)];
}

std::string line_of(const Finding& finding) {
  using terminal::Style;
  constexpr std::array paints{&Style::good, &Style::accent, &Style::warning, &Style::bad};
  const Style style(stdout);
  const auto paint = paints[static_cast<std::size_t>(finding.level)];
  return fmt::format("{}  {:9}  {}{}", (style.*paint)(fmt::format("{:7}", name_of(finding.level))), finding.check,
                     printable(finding.message),
                     finding.fix.empty() ? "" : fmt::format(". {} {}", style.bold("Fix:"), printable(finding.fix)));
}

std::string json_of(const Finding& finding) {
  std::string json = fmt::format(R"({{"check":"{}","level":"{}","message":)", finding.check, name_of(finding.level));
  append_json_string(json, finding.message);
  json += R"(,"fix":)";
  if (finding.fix.empty()) return json + "null}";
  append_json_string(json, finding.fix);
  return json + '}';
}

}  // namespace

void Findings::add(const Finding& finding) {
  if (finding.level == Level::aside) return fmt::print(stderr, "{}\n", printable(finding.message));
  all_.push_back(finding);
  if (json_) return;
  fmt::print("{}\n", line_of(finding));
  std::fflush(stdout);
}

bool Findings::finish() const {
  const bool sound = std::ranges::count(all_, Level::problem, &Finding::level) == 0;
  if (!json_) return sound;
  std::string list;
  for (const Finding& finding : all_) list += (list.empty() ? "" : ",") + json_of(finding);
  fmt::print(R"({{"format":1,"ok":{},"findings":[{}]}})"
             "\n",
             sound, list);
  return sound;
}

}  // namespace pagewarm::cli::doctor
