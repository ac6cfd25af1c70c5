#pragma once

#include <sys/socket.h>

#include <filesystem>
#include <list>
#include <string>
#include <thread>

#include "daemon/http/address.h"
#include "tests/support/scratch.h"
#include "tests/support/socket.h"

namespace pagewarm::support {

/// A neighbouring service: it answers /read/PATH with that page of a library, after thinking for a while.
class Service {
 public:
  Service(std::filesystem::path library, Duration thinking) : library_(std::move(library)), thinking_(thinking) {
    constexpr int workers = 8;
    while (threads_.size() < workers) threads_.emplace_back([this] { work(); });
  }
  ~Service() { ::shutdown(listening_.sockets.front().get(), SHUT_RDWR); }

  [[nodiscard]] std::string url() const { return "http://" + listening_.address; }

 private:
  void work() const {
    while (Descriptor accepted{::accept4(listening_.sockets.front().get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      Socket client{std::move(accepted)};
      const std::string request = client.receive_through("\r\n\r\n");
      const std::size_t start = std::string_view{"GET /read/"}.size();
      if (request.size() < start) continue;
      const std::string page = read_file(library_ / request.substr(start, request.find_first_of("? ", start) - start));
      std::this_thread::sleep_for(thinking_);
      client.send("HTTP/1.1 200 OK\r\nContent-Type: image/jpeg\r\nConnection: close\r\nContent-Length: " +
                  std::to_string(page.size()) + "\r\n\r\n" + page);
    }
  }

  const std::filesystem::path library_;
  const Duration thinking_;
  const http::Listening listening_ = http::listen_on("127.0.0.1:0").value();
  std::list<std::jthread> threads_;
};

}  // namespace pagewarm::support
