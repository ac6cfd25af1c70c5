#include "tools/cli/warm/fetch.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <thread>

#include "base/escape.h"

namespace pagewarm::cli::warm {
namespace {

/// Files of unknown size count as the average of the rest. Zero if no size is known.
double expected_bytes(std::span<const File> files) {
  double known = 0, bytes = 0;
  for (const File& file : files) {
    known += file.size ? 1 : 0;
    bytes += static_cast<double>(file.size.value_or(0));
  }
  return bytes / std::max(known, 1.0) * static_cast<double>(files.size());
}

class Run {
 public:
  Run(std::span<const File> files, const std::function<void(double, const Fetched&)>& progress)
      : files_(files), progress_(progress), expected_bytes_(expected_bytes(files)) {}

  void work(client::Client& daemon) {
    while (const File* file = take()) {
      // Sending it leaves it in the daemon's page cache.
      client::Call call{.route = "/files/" + url_encoded(file->path), .headers = {"X-Read-Ahead: 0"}, .timeout = {}};
      call.on_body = [&](std::string_view bytes) { return received(bytes.size()); };
      const Result<std::string> reply = daemon.call(call);
      finished(reply);
    }
  }

  [[nodiscard]] const Fetched& fetched() const { return fetched_; }

 private:
  const File* take() {
    const std::lock_guard lock(mutex_);
    return next_ < files_.size() ? &files_[next_++] : nullptr;
  }

  bool received(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    fetched_.bytes += bytes;
    progress_(expected_bytes_ > 0 ? static_cast<double>(fetched_.bytes) / expected_bytes_
                                  : static_cast<double>(fetched_.files) / static_cast<double>(files_.size()),
              fetched_);
    return true;
  }

  void finished(const Result<std::string>& reply) {
    const std::lock_guard lock(mutex_);
    if (reply) {
      ++fetched_.files;
      return;
    }
    fetched_.problems.push_back(reply.error());
    if (ends_the_run(reply.error())) next_ = files_.size();
  }

  std::span<const File> files_;
  const std::function<void(double, const Fetched&)>& progress_;
  double expected_bytes_;
  std::mutex mutex_;
  std::size_t next_ = 0;
  Fetched fetched_;
};

}  // namespace

Fetched fetch_all(std::span<client::Client> connections, std::span<const File> files,
                  const std::function<void(double, const Fetched&)>& progress) {
  Run run(files, progress);
  std::vector<std::jthread> threads;
  for (client::Client& daemon : connections) threads.emplace_back([&] { run.work(daemon); });
  threads.clear();
  return run.fetched();
}

}  // namespace pagewarm::cli::warm
