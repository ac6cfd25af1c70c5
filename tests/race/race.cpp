#include "tests/race/race.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tests/race/parts.h"
#include "tests/support/process.h"
#include "tests/support/skip.h"
#include "tools/bench/interrupt.h"
#include "tools/terminal/layout.h"

namespace pagewarm::race {
namespace {

struct Part {
  const char* name;
  Findings (*run)(const Settings&, Logbook&);
  bool has_courses = false;
  bool needs_fuse = false, needs_root = false, needs_nginx = false, needs_wrk = false, needs_ffmpeg = false;
};

constexpr std::array all_parts{
    Part{.name = "evening", .run = race_evening, .needs_fuse = true, .needs_ffmpeg = true},
    Part{.name = "slow", .run = race_slow, .has_courses = true, .needs_fuse = true, .needs_nginx = true},
    Part{.name = "squeeze", .run = race_squeeze, .has_courses = true, .needs_fuse = true, .needs_root = true},
    Part{.name = "cached", .run = race_cached, .needs_nginx = true, .needs_wrk = true},
    Part{.name = "scale", .run = race_scale, .needs_fuse = true},
};

Result<std::vector<Part>> parts_named(const std::vector<std::string>& names) {
  if (names.empty()) return std::vector(all_parts.begin(), all_parts.end());
  std::vector<Part> parts;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find(all_parts, name, &Part::name);
    if (found == all_parts.end()) {
      return fail(Fault::invalid,
                  fmt::format("no part is named {}: give evening, slow, squeeze, cached or scale", printable(name)));
    }
    parts.push_back(*found);
  }
  return parts;
}

Result<> check_needs(const Part& part, const Settings& settings) {
  const auto lacks = [&](std::string_view what) { return fail(Fault::system, fmt::format("{} {}", part.name, what)); };
  if (part.needs_root && !support::is_root()) {
    return lacks("needs root, to make a memory cgroup: use sudo, or name the other parts");
  }
  if (part.needs_nginx && !support::on_path("nginx")) return lacks("needs nginx: run tools/install-deps.sh --race");
  if (part.needs_wrk && !support::on_path("wrk")) return lacks("needs wrk: run tools/install-deps.sh --race");
  if (part.needs_ffmpeg && !support::on_path("ffmpeg")) return lacks("needs ffmpeg: run tools/install-deps.sh --race");
  if (part.needs_fuse && !support::why_no_fuse().empty()) {
    return lacks(fmt::format("{}\nIt takes /dev/fuse, and root or fusermount3.", trimmed(support::why_no_fuse())));
  }
  return settings.docs.empty() ? Result<>() : check_docs(settings.docs, part.name);
}

std::string versions_in(const Part& part, const Settings& settings) {
  std::string versions(trimmed(support::run({settings.pagewarmd(), "--version"}).out));
  if (!part.needs_nginx) return versions;
  const std::string banner = support::run({"nginx", "-v"}).err;
  return fmt::format("{}, nginx {}", versions, trimmed(std::string_view(banner).substr(banner.find('/') + 1)));
}

Result<> run_part(const Part& part, const Settings& settings) {
  const TimePoint start = Clock::now();
  const std::string versions = versions_in(part, settings);
  Logbook logbook(part.name, settings.rounds);
  logbook.say("starting");
  Findings findings = part.run(settings, logbook);
  findings.markdown += '\n' + logbook.conditions(versions);
  logbook.say("took " + human_duration(Clock::now() - start));
  fmt::print("## {}\n\n{}\n", part.name, findings.markdown);
  std::fflush(stdout);
  return settings.docs.empty() ? Result<>() : write_docs(settings.docs, part.name, findings);
}

}  // namespace

Result<> run_race(const Settings& settings) try {
  const Result<std::vector<Part>> parts = parts_named(settings.parts);
  if (!parts) return fail(parts.error());
  if (access(settings.pagewarmd().c_str(), X_OK) != 0) return fail_errno(errno, "run " + settings.pagewarmd().string());
  if (!settings.only.empty() && (parts->size() != 1 || !parts->front().has_courses)) {
    return fail(Fault::invalid, "--only goes with one part, slow or squeeze");
  }
  bench::catch_every_interrupt();
  for (const auto step : {check_needs, run_part}) {
    for (const Part& part : *parts) {
      if (Result<> done = step(part, settings); !done) return done;
    }
  }
  return {};
} catch (const std::exception& error) {
  // Ctrl-C reaches the servers too, and their end may be the first sign of it.
  return fail(Fault::system, bench::is_interrupted() ? "interrupted" : error.what());
}

}  // namespace pagewarm::race
