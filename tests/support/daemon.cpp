#include "tests/support/daemon.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/text.h"

namespace pagewarm::support {
namespace {

std::filesystem::path data_folder_for(const DaemonOptions& options, const Scratch& scratch) {
  if (!options.data.empty()) return options.data;
  if (options.user) std::filesystem::permissions(scratch.path(), std::filesystem::perms::all);
  return scratch / "data";
}

Arguments daemon_arguments(const DaemonOptions& options, const std::filesystem::path& data) {
  Arguments arguments{options.program, "--data", data};
  if (!options.library.empty()) arguments.insert(arguments.end(), {"--library", options.library});
  if (!options.variables.contains("LISTEN") && std::ranges::count(options.flags, "--listen") == 0) {
    arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0"});
  }
  arguments.insert(arguments.end(), options.flags.begin(), options.flags.end());
  return arguments;
}

std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  if (!lines.empty()) lines.pop_back();
  return lines;
}

std::uint16_t port_in(std::string_view log, std::string_view text) {
  for (const std::string_view line : whole_lines(log)) {
    const std::size_t start = line.find(text);
    if (start == std::string_view::npos) continue;
    std::string_view address = line.substr(line.find("http://", start));
    address = address.substr(0, address.find(' '));
    return static_cast<std::uint16_t>(
        std::strtoul(std::string(address.substr(address.rfind(':') + 1)).c_str(), nullptr, 10));
  }
  return 0;
}

}  // namespace

Daemon::Daemon(const DaemonOptions& options)
    : data_(data_folder_for(options, scratch_)),
      process_(daemon_arguments(options, data_),
               {.variables = options.variables, .user = options.user, .descriptor_limit = options.descriptor_limit}),
      port_(logged_port("listening on http://")) {
  if (!options.wait_until_ready) return;
  if (!eventually([&] { return process_.status() || ready(); }) || process_.status()) {
    throw std::runtime_error("pagewarmd did not become ready:\n" + log());
  }
}

Daemon::~Daemon() {
  if (!stopped_) {
    EXPECT_EQ(process_.status(), std::nullopt) << "pagewarmd ended by itself";
    EXPECT_EQ(stop(), 0) << "pagewarmd did not stop cleanly";
  }
  if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0) std::cerr << "pagewarmd's log:\n" << log();
}

std::string Daemon::url() const { return fmt::format("http://127.0.0.1:{}", port_); }

bool Daemon::ready() const {
  try {
    return get("/readyz").status == 200;
  } catch (const std::system_error&) {
    return false;
  }
}

Reply Daemon::fetch(const Request& request) const { return HttpClient(port_).fetch(request); }

Reply Daemon::get(std::string target, Headers headers) const {
  return HttpClient(port_).get(std::move(target), std::move(headers));
}

Reply Daemon::post(std::string target, std::string json) const {
  return fetch({"POST", std::move(target), {{"Content-Type", "application/json"}}, std::move(json)});
}

Reply Daemon::put(std::string target, std::string json) const {
  return fetch({"PUT", std::move(target), {{"Content-Type", "application/json"}}, std::move(json)});
}

Outcome Daemon::command(Arguments arguments, Launch launch) const {
  arguments.insert(arguments.begin(), program("pagewarm"));
  launch.variables.emplace("DATA", data_);
  return run(arguments, launch);
}

bool Daemon::logs(std::string_view text) const {
  return eventually([&] { return log().find(text) != std::string::npos; });
}

std::uint16_t Daemon::logged_port(std::string_view text) {
  if (!eventually([&] { return port_in(log(), text) != 0 || process_.status(); }) || process_.status()) {
    throw std::runtime_error(
        fmt::format("pagewarmd (exit status {}) did not log \"{}\":\n{}", process_.status().value_or(-1), text, log()));
  }
  return port_in(log(), text);
}

std::vector<std::string> Daemon::trace_lines(std::string_view kind) const {
  std::set<std::filesystem::path> days;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(data_ / "perf", no_folder)) {
    if (entry.path().extension() == ".jsonl") days.insert(entry.path());
  }
  const std::string mark = fmt::format(R"("k":"{}")", kind);
  std::vector<std::string> lines;
  for (const std::filesystem::path& day : days) {
    const std::string text = read_file(day);
    for (const std::string_view line : whole_lines(text)) {
      if (kind.empty() || line.find(mark) != std::string_view::npos) lines.emplace_back(line);
    }
  }
  return lines;
}

int Daemon::stop(int signal) {
  stopped_ = true;
  process_.signal(signal);
  return process_.wait().value_or(-1);
}

}  // namespace pagewarm::support
