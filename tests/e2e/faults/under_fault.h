#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <optional>
#include <string>
#include <thread>

#include "daemon/api/status.h"
#include "tests/support/daemon.h"

namespace pagewarm::support {

using testing::HasSubstr;

[[nodiscard]] std::size_t count_in(std::string_view text, std::string_view part);

/// A daemon on a library of two series. Each test checks that it says what happened once and recovers; that it stayed
/// up, and then stops cleanly, is checked as the test ends.
class UnderFault : public testing::Test {
 protected:
  /// By default on `library_`.
  void start(DaemonOptions options = {});
  void TearDown() override { daemon_.reset(); }

  [[nodiscard]] bool serves(const std::string& page) const;
  [[nodiscard]] api::Status status() const;
  [[nodiscard]] bool answers_commands() const;

  Reply save(const std::string& chapter, const std::string& page) const;
  [[nodiscard]] bool has_saved(const std::string& chapter, const std::string& page) const;

  /// Makes requests until one of them is in the trace on disk.
  [[nodiscard]] bool traces();
  /// Makes requests until the trace has lost one.
  [[nodiscard]] bool drops_lines() const;
  /// The lines of the trace that perf-report cannot read.
  [[nodiscard]] int unreadable_lines() const;

  /// Waits for the text, and counts it in the log.
  [[nodiscard]] std::size_t times_said(std::string_view text) const;

  Scratch scratch_;
  std::filesystem::path library_ = make_library(scratch_ / "library", {.series = 2});
  std::optional<Daemon> daemon_;

 private:
  int marks_ = 0;
};

/// Fetches A/1's pages in turn on one connection until it is stopped. Any but the right bytes fail the test.
class SteadyReader {
 public:
  SteadyReader(const Daemon& daemon, const std::filesystem::path& library);

  /// Waits until it has read some more.
  [[nodiscard]] bool goes_on() const;
  /// Returns how many pages it fetched.
  std::size_t stop();

 private:
  std::atomic<std::size_t> pages_ = 0;
  std::jthread thread_;
};

}  // namespace pagewarm::support
