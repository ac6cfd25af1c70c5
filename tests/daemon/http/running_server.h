#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "daemon/http/address.h"
#include "daemon/http/server.h"
#include "daemon/loop/loop.h"
#include "tests/support/wait.h"

namespace pagewarm::http {

/// A Summary that can be kept.
struct Ended {
  std::string path, user;
  int status;
  std::uint64_t bytes;
  std::int64_t conn;
  bool aborted;
  Duration total, net_wait;
  Phases phases;
};

/// A server on a thread of its own, with its router on a free loopback port.
class RunningServer {
 public:
  struct Parts {
    explicit Parts(Limits limits) : server(loop, limits) {}

    loop::Loop loop;
    Router router;
    Server server;
    std::vector<std::shared_ptr<void>> kept;  ///< Whatever else must end on the loop's thread.
  };

  explicit RunningServer(Limits limits = {}) {
    std::promise<void> started;
    const auto has_started = started.get_future();
    thread_ = std::thread([this, limits, started = std::move(started)]() mutable {
      Parts parts{limits};
      parts_ = &parts;
      mailbox_ = parts.loop.mailbox();
      started.set_value();
      parts.loop.run();
    });
    has_started.wait();
    on_loop([this](Parts& parts) { parts.server.observe(std::bind_front(&RunningServer::note, this)); });
    port_ = serve({&parts_->router});
  }
  ~RunningServer() {
    mailbox_->post([this] { parts_->loop.stop(); });
    thread_.join();
  }

  [[nodiscard]] std::uint16_t port() const { return port_; }

  /// Returns when `task` has run.
  void on_loop(const std::function<void(Parts&)>& task) {
    const auto done = std::make_shared<std::promise<void>>();
    const auto is_done = done->get_future();
    mailbox_->post([this, &task, done] {
      task(*parts_);
      done->set_value();
    });
    is_done.wait();
  }

  /// On another free port, which it returns.
  std::uint16_t serve(Site site) {
    Listening listening = listen_on("127.0.0.1:0").value();
    on_loop([&](Parts& parts) { parts.server.serve(std::move(listening.sockets.front()), site); });
    return listening.port;
  }

  void add(const std::string& method, const std::string& path, const Handler& handler,
           Access access = Access::signed_in) {
    on_loop([&](Parts& parts) { parts.router.add(method, path, handler, access); });
  }

  [[nodiscard]] Server::Counts counts() {
    Server::Counts counts;
    on_loop([&](Parts& parts) { counts = parts.server.counts(); });
    return counts;
  }

  /// Waits for the exchange that ends as number `index`, from 0.
  Ended ended(std::size_t index = 0) {
    std::vector<Ended> all;
    std::ignore = support::eventually([&] {
      on_loop([&](Parts&) { all = ended_; });
      return all.size() > index;
    });
    return all.at(index);
  }

 private:
  void note(const Summary& summary) {
    ended_.push_back({summary.path_for_trace(), summary.request.user, summary.status, summary.bytes, summary.conn,
                      summary.aborted, summary.total, summary.net_wait, summary.phases});
  }

  Parts* parts_ = nullptr;
  std::shared_ptr<loop::Mailbox> mailbox_;
  std::vector<Ended> ended_;
  std::uint16_t port_ = 0;
  std::thread thread_;
};

inline Handler says(std::string text) {
  return [text = std::move(text)](const ExchangePtr& exchange) { exchange->reply({}, text); };
}

}  // namespace pagewarm::http
