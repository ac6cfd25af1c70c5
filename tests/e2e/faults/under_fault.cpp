#include "tests/e2e/faults/under_fault.h"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/api/data_folder.h"

namespace pagewarm::support {

std::size_t count_in(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

void UnderFault::start(DaemonOptions options) {
  if (options.library.empty()) options.library = library_;
  daemon_.emplace(options);
}

bool UnderFault::serves(const std::string& page) const {
  const Reply reply = daemon_->get("/files/" + page);
  return reply.status == 200 && reply.body == read_file(library_ / page);
}

api::Status UnderFault::status() const { return api::parse_status(daemon_->get("/api/status").body).value(); }

bool UnderFault::answers_commands() const {
  try {
    return HttpClient(Socket(daemon_->data() / api::socket_name)).get("/api/status").status == 200;
  } catch (const std::system_error&) {
    return false;
  }
}

Reply UnderFault::save(const std::string& chapter, const std::string& page) const {
  return daemon_->put("/api/progress/" + chapter, fmt::format(R"({{"page": "{}"}})", page));
}

bool UnderFault::has_saved(const std::string& chapter, const std::string& page) const {
  return count_in(daemon_->get("/api/progress/" + chapter).body, fmt::format(R"("page":"{}")", page)) == 1;
}

bool UnderFault::traces() {
  const std::string mark = fmt::format("/mark-{}-", ++marks_);
  return eventually([&] {
    daemon_->get(mark);
    return std::ranges::any_of(daemon_->trace_lines("req"), [&](auto& line) { return count_in(line, mark) > 0; });
  });
}

bool UnderFault::drops_lines() const {
  const std::uint64_t before = status().trace.dropped;
  return eventually([&] {
    daemon_->get("/" + std::string(2000, 'x'));
    return status().trace.dropped > before;
  });
}

int UnderFault::unreadable_lines() const {
  const Outcome report = run({program("perf-report"), daemon_->data(), "--json"});
  EXPECT_EQ(report.status, 0) << report.err;
  const std::size_t name = report.out.find("\"skipped\"", report.out.find("\"lines\""));
  return std::stoi(report.out.substr(report.out.find(':', name) + 1));
}

std::size_t UnderFault::times_said(std::string_view text) const {
  return daemon_->logs(text) ? count_in(daemon_->log(), text) : 0;
}

SteadyReader::SteadyReader(const Daemon& daemon, const std::filesystem::path& library)
    : thread_([this, port = daemon.port(), library](const std::stop_token& stop) {
        HttpClient client(port);
        for (; !stop.stop_requested(); ++pages_) {
          const std::string page = fmt::format("A/1/{:03}.jpg", pages_ % LibraryShape{}.pages + 1);
          const Reply reply = client.get("/files/" + page);
          ASSERT_TRUE(reply.body == read_file(library / page)) << page << " got " << reply.status;
          std::this_thread::sleep_for(2ms);
        }
      }) {}

bool SteadyReader::goes_on() const {
  return eventually([this, before = pages_.load()] { return pages_ >= before + 10; });
}

std::size_t SteadyReader::stop() {
  thread_ = {};
  return pages_;
}

}  // namespace pagewarm::support
