#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include "daemon/http/exchange.h"
#include "daemon/loop/worker_pool.h"
#include "daemon/profiler/profiler.h"

namespace pagewarm::profiler {

/// Sends new samples to listeners as server-sent events. It has no timer while there are none. Loop thread only.
class SampleStream {
 public:
  static constexpr std::size_t max_listeners = 16;
  /// A listener with this much waiting, beyond what its socket holds, is dropped.
  static constexpr std::size_t max_backlog_bytes = 512 << 10;

  SampleStream(loop::Loop& loop, Profiler& profiler);

  /// With `records`, the profiler records for as long as this listener stays.
  void add(const http::ExchangePtr& exchange, bool records);
  /// Sends what has been recorded so far, and ends every reply.
  void end_all();

  [[nodiscard]] std::size_t listeners() const { return listeners_.size(); }

 private:
  struct Listener {
    http::ExchangePtr exchange;
    bool records = false;
    std::string backlog;
    bool is_writing = false;
    bool is_ending = false;
  };
  using ListenerPtr = std::shared_ptr<Listener>;

  void poll();
  void broadcast(const std::string& message);
  static void pump(const ListenerPtr& listener);
  void sweep();

  Profiler& profiler_;
  std::list<ListenerPtr> listeners_;
  std::uint64_t cursor_ = 0;
  TimePoint last_message_;
  bool is_encoding_ = false;
  loop::WorkerPool encoder_;
  loop::Timer timer_;
};

}  // namespace pagewarm::profiler
