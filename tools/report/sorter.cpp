#include "tools/report/sorter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/escape.h"

namespace pagewarm::report {
namespace {

constexpr std::string_view way_out = "Set TMPDIR to a folder with room, or read less with --since.";

/// Lines are written in the order of their ends, so most records are within a few places of where they belong.
void sort_nearly_sorted(std::vector<Record>& run) {
  std::size_t moves_left = 16 * run.size();
  for (auto next = run.begin(); next != run.end(); ++next) {
    if (next == run.begin() || !(*next < next[-1])) continue;
    const Record early = *next;
    auto place = next;
    for (; place != run.begin() && early < place[-1] && moves_left > 0; --place, --moves_left) *place = place[-1];
    *place = early;
    if (moves_left == 0) return std::sort(run.begin(), run.end());
  }
}

}  // namespace

Sorter::Sorter(std::size_t memory_bytes, std::vector<std::string> folders)
    : memory_bytes_(memory_bytes), folders_(std::move(folders)) {}

Result<> Sorter::add(std::vector<Record>& run) {
  if (run.empty()) return {};
  sort_nearly_sorted(run);
  const std::scoped_lock lock(mutex_);
  size_ += run.size();
  if ((size_ - spilled_) * sizeof(Record) <= memory_bytes_) {
    runs_.push_back({.records = std::exchange(run, {})});
    return {};
  }
  auto spilled = spill(run);
  run.clear();
  return spilled;
}

Result<> Sorter::open_file() {
  for (const std::string& folder : folders_) {
    std::string name = folder + "/.perf-report-XXXXXX";
    file_.reset(::mkostemp(name.data(), O_CLOEXEC));
    if (!file_) continue;
    ::unlink(name.c_str());
    file_folder_ = printable(folder);
    return {};
  }
  return fail(Fault::system, fmt::format("a trace this large is sorted in a temporary file, and none can be made in "
                                         "{}.\n{}",
                                         printable(fmt::format("{}", fmt::join(folders_, " or "))), way_out));
}

Result<> Sorter::spill(const std::vector<Record>& run) {
  if (!file_) {
    if (auto opened = open_file(); !opened) return opened;
  }
  std::string_view bytes(reinterpret_cast<const char*>(run.data()), run.size() * sizeof(Record));
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) {
      const Error error = fail_errno(errno, "write a temporary file in " + file_folder_).value();
      return fail(Fault::system, fmt::format("{}.\n{}", error.message, way_out));
    }
    bytes.remove_prefix(written);
  }
  runs_.push_back({.offset = spilled_, .on_disk = run.size()});
  spilled_ += run.size();
  return {};
}

Result<> Sorter::refill(Run& run) const {
  const std::size_t share = std::clamp<std::size_t>(memory_bytes_ / 4 / sizeof(Record) / runs_.size(), 4, 1024);
  const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(run.on_disk, share));
  run.next = 0;
  run.records.resize(count);
  if (count == 0) return {};
  const std::size_t bytes = count * sizeof(Record);
  const ssize_t got = ::pread(file_.get(), run.records.data(), bytes, static_cast<off_t>(run.offset * sizeof(Record)));
  if (std::cmp_not_equal(got, bytes))
    return fail_errno(got < 0 ? errno : EIO, "read a temporary file in " + file_folder_);
  run.offset += count;
  run.on_disk -= count;
  return {};
}

Result<> Sorter::drain(const std::function<void(const Record&)>& visit) {
  const auto later = [](const Run* a, const Run* b) { return b->records[b->next] < a->records[a->next]; };
  std::vector<Run*> heap;
  for (Run& run : runs_) {
    if (run.records.empty()) {
      if (auto filled = refill(run); !filled) return filled;
    }
    heap.push_back(&run);
  }
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Run& run = *heap.back();
    do {
      visit(run.records[run.next++]);
    } while (run.next < run.records.size() && !later(&run, heap.front()));
    if (run.next == run.records.size()) {
      if (auto filled = refill(run); !filled) return filled;
    }
    if (run.records.empty()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, later);
    }
  }
  return {};
}

}  // namespace pagewarm::report
