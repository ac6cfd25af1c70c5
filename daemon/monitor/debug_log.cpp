#include "daemon/monitor/debug_log.h"

#include <spdlog/spdlog.h>

#include "daemon/monitor/samples.h"

namespace pagewarm::monitor {

DebugLog::DebugLog(loop::Loop& loop, const trace::Recorder& recorder)
    : recorder_(recorder),
      cursor_(recorder.cursor()),
      logger_(spdlog::default_logger()->clone("measure")),
      timer_(loop, [this] { drain(); }) {
  logger_->set_level(spdlog::level::debug);
  timer_.every(1s);
}

void DebugLog::drain() {
  const trace::Recorder::Page page = recorder_.since(cursor_, lines_a_second);
  cursor_ = page.samples.size() < lines_a_second ? page.cursor : recorder_.cursor();
  for (const api::Sample& sample : samples_in(page).samples) logger_->debug("{}", api::describe(sample));
  if (const std::uint64_t left_out = page.missed + (cursor_ - page.cursor); left_out > 0) {
    logger_->debug("{} more samples were not logged", left_out);
  }
}

}  // namespace pagewarm::monitor
