#include "tools/bench/file_fetcher.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <span>
#include <system_error>
#include <thread>
#include <utility>

#include "base/descriptor.h"

namespace pagewarm::bench {
namespace {

constexpr storage::Extent whole_file{0, std::numeric_limits<std::int64_t>::max()};

/// Returns the bytes read, and sets `first_byte` if there were any.
Result<std::uint64_t> read_extent(int file, storage::Extent extent, std::span<char> buffer, TimePoint& first_byte) {
  std::uint64_t done = 0;
  while (done < extent.length) {
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(buffer.size(), extent.length - done));
    const ssize_t got = ::pread(file, buffer.data(), wanted, static_cast<off_t>(extent.offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return fail_errno(errno, "read the file");
    if (got == 0) break;
    if (done == 0) first_byte = Clock::now();
    done += got;
  }
  return done;
}

Result<> read_page(const Page& page, Fetched& result) {
  const Descriptor file(::open(page.address.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return fail_errno(errno, "open the file");
  std::vector<char> buffer(64 << 10);
  for (const storage::Extent& extent : page.extents.empty() ? std::span(&whole_file, 1) : std::span(page.extents)) {
    const Result<std::uint64_t> bytes = read_extent(file.get(), extent, buffer, result.first_byte);
    if (!bytes) return fail(bytes.error());
    result.bytes = *bytes;  // The last extent is the page.
  }
  if (result.bytes == 0) return fail(Fault::broken, "the file is empty, or ends before the page");
  return {};
}

}  // namespace

struct FileFetcher::Inbox {
  void put(std::uint64_t ticket, Fetched result) {
    result.ended = Clock::now();
    const std::scoped_lock lock(mutex);
    ended.emplace(ticket, std::move(result));
    changed.notify_one();
  }

  std::map<std::uint64_t, Fetched> take(TimePoint until) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, until, [&] { return !ended.empty(); });
    return std::exchange(ended, {});
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::uint64_t, Fetched> ended;
};

FileFetcher::FileFetcher(Duration timeout) : timeout_(timeout), inbox_(std::make_shared<Inbox>()) {}

void FileFetcher::start(const Fetch& fetch) {
  const std::uint64_t ticket = ++tickets_;
  Fetched result{.fetch = fetch, .started = Clock::now()};
  in_flight_.emplace(ticket, result);
  try {
    std::thread([inbox = inbox_, ticket, result, page = *fetch.page]() mutable {
      if (const Result<> read = read_page(page, result); !read) result.failure = {read.error().message};
      inbox->put(ticket, std::move(result));
    }).detach();
  } catch (const std::system_error&) {
    result.failure = {"no more threads can be started: lower --readers or --ahead"};
    inbox_->put(ticket, std::move(result));
  }
}

std::vector<Fetched> FileFetcher::wait(TimePoint until) {
  std::vector<Fetched> ended;
  for (auto& [ticket, result] : inbox_->take(until)) {
    if (in_flight_.erase(ticket) > 0) ended.push_back(std::move(result));
  }
  while (!in_flight_.empty() && now() - in_flight_.begin()->second.started > timeout_) {
    Fetched& overdue = ended.emplace_back(std::move(in_flight_.extract(in_flight_.begin()).mapped()));
    overdue.ended = now();
    overdue.failure = {"the storage did not answer within --timeout"};
  }
  return ended;
}

}  // namespace pagewarm::bench
