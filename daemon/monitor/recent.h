#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "daemon/api/status.h"
#include "daemon/api/users.h"
#include "daemon/http/router.h"
#include "daemon/loop/worker_pool.h"
#include "trace/recorder.h"

namespace pagewarm::monitor {

/// Who is asking. Without a user it is the owner, or nobody signs in.
struct Viewer {
  std::string user;
  bool is_first_user = false;
  std::optional<std::int64_t> named_since;  ///< Before this, the name was somebody else's.
};

/// The line without whatever would tell `viewer` what somebody else has read. Its times stay, so that everyone gets the
/// same verdict.
[[nodiscard]] trace::Line as_seen_by(trace::Line line, const Viewer& viewer);

/// The recent past, whether or not the trace was on: `GET /api/recent` gives its events as a trace's lines, and
/// `GET /api/why` the verdict on them. Loop thread only.
class RecentPast {
 public:
  /// `write_state` is called before each answer, to emit what holds just then and give the status.
  RecentPast(loop::Loop& loop, http::Router& router, const trace::Recorder& recorder,
             std::function<api::Status()> write_state);
  RecentPast(const RecentPast&) = delete;

  /// So that a later user of a removed one's name is not shown what that one read.
  void set_users(const api::Users& users);

 private:
  struct Query;

  /// Null if the request has been refused.
  [[nodiscard]] std::shared_ptr<Query> begin(const http::ExchangePtr& exchange);
  void answer_why(const http::ExchangePtr& exchange);
  void answer_recent(const http::ExchangePtr& exchange);
  void send_block(const http::ExchangePtr& exchange, const std::shared_ptr<Query>& query, std::size_t index);

  std::function<api::Status()> write_state_;
  const trace::Recorder& recorder_;
  api::Users users_;
  std::map<std::string, std::int64_t> removed_at_;
  std::shared_ptr<void> queries_ = std::make_shared<char>();  ///< Each holds a copy, which counts them.
  loop::WorkerPool worker_;
};

}  // namespace pagewarm::monitor
