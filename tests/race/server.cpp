#include "tests/race/server.h"

#include <fmt/core.h>

#include <ctime>
#include <stdexcept>
#include <system_error>

#include "tests/race/waiting.h"
#include "tests/support/http_client.h"

namespace pagewarm::race {
namespace {

// One process, as pagewarmd has one loop. With no master there is no worker to outlive a kill, either.
constexpr const char* nginx_configuration = R"(
daemon off; master_process off; pid pid; error_log stderr;
events {{ worker_connections 1024; }}
http {{
  access_log off; sendfile on; tcp_nopush on; keepalive_requests 100000000; aio {aio};
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port};
    location /files/ {{ alias "{library}/"; }}
    location = /readyz {{ return 200; }}
  }}
}}
)";

std::uint16_t free_port() { return support::Listener().port(); }

}  // namespace

Server::Server(const Nginx& nginx, const std::filesystem::path& library) : name_("nginx"), port_(free_port()) {
  support::write_file(scratch_ / "nginx.conf",
                      fmt::format(nginx_configuration, fmt::arg("aio", nginx.threads ? "threads" : "off"),
                                  fmt::arg("port", port_), fmt::arg("library", library.string())));
  launch({"nginx", "-e", "stderr", "-p", scratch_.path(), "-c", "nginx.conf"}, {});
}

Server::Server(const std::filesystem::path& pagewarmd, const std::filesystem::path& library,
               const support::Variables& variables)
    : name_("pagewarmd"), port_(free_port()) {
  const std::string address = fmt::format("127.0.0.1:{}", port_);
  launch({pagewarmd, "--library", library, "--data", scratch_.path(), "--listen", address}, variables);
}

void Server::launch(const support::Arguments& command, const support::Variables& variables) {
  const TimePoint start = Clock::now();
  process_.emplace(command, support::Launch{.variables = variables});
  const auto answers = [&](int least, int most) {
    wait_for(name_ + " to start", [&] {
      check_alive();
      const int status = readyz_status();
      return status >= least && status <= most;
    });
    return Clock::now() - start;
  };
  time_to_listen_ = answers(200, 599);
  time_to_ready_ = answers(200, 200);
}

int Server::readyz_status() const {
  try {
    return support::HttpClient(port_).get("/readyz").status;
  } catch (const std::system_error&) {
    return 0;
  }
}

std::string Server::url() const { return fmt::format("http://127.0.0.1:{}", port_); }

std::string Server::get(const std::string& target) const {
  const support::Reply reply = support::HttpClient(port_).get(target);
  if (reply.status == 200 && reply.complete) return reply.body;
  throw std::runtime_error(fmt::format("{} did not serve {} (status {})", name_, target, reply.status));
}

api::Status Server::status() const {
  const Result<api::Status> status = api::parse_status(get("/api/status"));
  if (!status) throw std::runtime_error(status.error().message);
  return *status;
}

void Server::check_alive() {
  if (const std::optional<int> status = process_->status()) {
    throw std::runtime_error(fmt::format("{} ended with status {}:\n{}", name_, *status, process_->err()));
  }
}

Duration Server::cpu_time() const {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process_->pid(), &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error("cannot read the CPU time of " + name_);
  }
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

std::uint64_t Server::peak_resident_bytes() const {
  constexpr std::string_view key = "VmHWM:";
  const std::string status = support::read_file(fmt::format("/proc/{}/status", process_->pid()));
  const std::size_t at = status.find(key);
  if (at == std::string::npos) throw std::runtime_error("cannot read the memory use of " + name_);
  return std::stoull(status.substr(at + key.size())) << 10;
}

}  // namespace pagewarm::race
