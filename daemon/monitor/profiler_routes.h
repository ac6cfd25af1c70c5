#pragma once

#include <string>

#include "daemon/http/router.h"
#include "daemon/loop/worker_pool.h"
#include "daemon/monitor/data_chores.h"
#include "daemon/monitor/profiler.h"
#include "daemon/monitor/stream.h"

namespace pagewarm::monitor {

/// `/api/profiler/…`. Loop thread only.
class ProfilerRoutes {
 public:
  ProfilerRoutes(loop::Loop& loop, Profiler& profiler, DataChores& chores, std::string data);

  void add_to(http::Router& router);
  void end_streams() { stream_.end_all(); }

 private:
  void state(const http::ExchangePtr& exchange);
  void start(const http::ExchangePtr& exchange);
  void stop(const http::ExchangePtr& exchange);
  void reset(const http::ExchangePtr& exchange);
  void mode(const http::ExchangePtr& exchange);
  void mark(const http::ExchangePtr& exchange);
  void samples(const http::ExchangePtr& exchange);
  void hotspots(const http::ExchangePtr& exchange);
  void stream(const http::ExchangePtr& exchange);

  Profiler& profiler_;
  DataChores& chores_;
  const std::string data_;
  SampleStream stream_;
  loop::WorkerPool encoder_;  ///< A full ring's JSON would show as lag in the very figures that it carries.
};

}  // namespace pagewarm::monitor
