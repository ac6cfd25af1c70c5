#include "daemon/monitor/debug_log.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "daemon/monitor/samples.h"

namespace pagewarm::monitor {

DebugLog::DebugLog(loop::Loop& loop, const trace::Recorder& recorder)
    : recorder_(recorder),
      cursor_(recorder.cursor()),
      logger_(spdlog::default_logger()->clone("measure")),
      worker_(loop, "debug log", {.threads = 1, .queue = 1}),
      timer_(loop, [this] { drain(); }) {
  logger_->set_level(spdlog::level::debug);
  timer_.every(1s);
}

void DebugLog::drain() {
  trace::Recorder::Page page = recorder_.since(cursor_, lines_a_second);
  if (page.samples.empty()) return;
  const std::uint64_t end = page.samples.size() < lines_a_second ? page.cursor : recorder_.cursor();
  page.missed += end - page.cursor;
  const auto log = [logger = logger_, page = std::move(page)] {
    for (const api::Sample& sample : samples_in(page).samples) logger->debug("{}", api::describe(sample));
    if (page.missed > 0) logger->debug("{} more samples were not logged", page.missed);
  };
  if (worker_.run(log, [] {})) cursor_ = end;
}

}  // namespace pagewarm::monitor
