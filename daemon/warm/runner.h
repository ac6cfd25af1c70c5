#pragma once

#include <functional>
#include <map>

#include "daemon/loop/storage_pools.h"
#include "daemon/warm/chapters.h"
#include "daemon/warm/step.h"
#include "readahead/plan/scheduler.h"
#include "trace/tracer.h"

namespace pagewarm::warm {

/// Starts the reads that the scheduler chooses, holds and drops their files, and traces the results. Loop thread only.
class Runner {
 public:
  /// `progressed` is called after each read.
  Runner(loop::StoragePools& pools, storage::Storage& storage, plan::Scheduler& scheduler, Chapters& chapters,
         trace::Tracer& tracer, std::function<void()> progressed)
      : pools_(pools),
        storage_(storage),
        scheduler_(scheduler),
        chapters_(chapters),
        tracer_(tracer),
        progressed_(std::move(progressed)) {}

  void run(TimePoint now);

 private:
  void start(const plan::Read& read);
  void finish(const plan::Read& read, StepResult result);
  void act_on(const plan::Notices& notices, TimePoint now);
  void report(const plan::Batch& batch, TimePoint now);
  void drop_idle_files();

  loop::StoragePools& pools_;
  storage::Storage& storage_;
  plan::Scheduler& scheduler_;
  Chapters& chapters_;
  trace::Tracer& tracer_;
  std::function<void()> progressed_;
  std::map<plan::ChapterId, Duration> idle_before_batch_;
};

}  // namespace pagewarm::warm
