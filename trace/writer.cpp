#include "trace/writer.h"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/escape.h"

namespace pagewarm::trace {
namespace {

// The flag file is polled, because inotify misses one made from another machine, and loses a folder that is replaced.
constexpr Duration pause_while_off = 500ms;
constexpr Duration pause_while_on = 100ms;

}  // namespace

Writer::Writer(Tracer& tracer, Options options)
    : tracer_(tracer), options_(std::move(options)), folder_(options_.folder, options_.day_bytes) {
  if (const Result<> created = folder_.create(); !created) spdlog::warn("{}", printable(created.error().message));
  follow_flag();
  thread_ = std::thread([this] { run(); });
}

Writer::~Writer() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

Result<> Writer::set_flag(bool present) {
  Result<> result = folder_.set_flag(present);
  follow_flag();
  return result;
}

bool Writer::flush(Duration limit) {
  std::unique_lock lock(mutex_);
  const std::uint64_t mine = ++flushes_asked_;
  changed_.notify_all();
  return changed_.wait_for(lock, limit, [&] { return flushes_done_ >= mine; });
}

void Writer::run() {
  pthread_setname_np(pthread_self(), "trace");
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    is_last = is_stopping_;
    const std::uint64_t asked = flushes_asked_;
    lock.unlock();
    remove_old_files();
    follow_flag();
    write_queue();
    lock.lock();
    flushes_done_ = asked;
    changed_.notify_all();
    changed_.wait_for(lock, tracer_.on() ? pause_while_on : pause_while_off,
                      [&] { return is_stopping_ || flushes_asked_ > asked; });
  }
}

void Writer::remove_old_files() {
  const auto today = std::chrono::floor<std::chrono::days>(tracer_.now());
  if (std::exchange(tidied_day_, today) != today) folder_.remove_before(today - std::chrono::days(options_.days));
}

void Writer::follow_flag() {
  const std::scoped_lock lock(flag_mutex_);
  // A disk that fails to answer leaves the trace as it is.
  const bool on = options_.forced || folder_.has_flag().value_or(tracer_.on());
  if (on == tracer_.on()) return;
  tracer_.set_on(on);
  spdlog::info("the trace is {}", on ? "on, writing to " + printable(folder_.path()) : "off");
  options_.switched();
}

void Writer::write_queue() {
  Tracer::Taken taken = tracer_.take();
  lost_to_queue_ += taken.dropped;
  for (auto first = taken.batches.begin(); first != taken.batches.end();) {
    const auto end = std::find_if(first, taken.batches.end(), [&](const Batch& one) { return one.day != first->day; });
    write_day({first, end});
    first = end;
  }
  tracer_.recycle(std::move(taken.batches));
  write_drop_line(lost_to_queue_, "queue");
  write_drop_line(lost_to_errors_, "error");
}

void Writer::write_day(std::span<const Batch> batches) {
  const Folder::Appended appended = folder_.append(batches, tracer_.now());
  written_ += appended.written;
  refused_ += appended.over_cap + appended.failed;
  lost_to_errors_ += appended.failed;

  report_health(appended);
  is_failing_ = appended.error.has_value();

  const std::chrono::sys_days day = batches.front().day;
  if (!appended.error) notice_rotation(day, appended);
  if (appended.over_cap > 0 && full_day_ != day) {
    full_day_ = day;
    spdlog::warn("{} is full. Trace lines are dropped and counted until the next UTC day; --trace-max-mb allows more.",
                 printable(folder_.file_for(day)));
  }
}

// Short lines still fit in the last block of a file on a full disk, so one write that works does not end the trouble.
void Writer::report_health(const Folder::Appended& appended) {
  constexpr std::uint64_t largest_block_bytes = 64 << 10;
  if (appended.error) {
    bytes_since_failure_ = 0;
    if (std::exchange(last_failure_, Clock::now())) return;
    spdlog::warn("{}. Trace lines are dropped and counted until it works again.", printable(appended.error->message));
  } else if (last_failure_) {
    bytes_since_failure_ += appended.size_after - appended.size_before;
    if (bytes_since_failure_ <= largest_block_bytes && Clock::now() - *last_failure_ < 1min) return;
    last_failure_.reset();
    spdlog::info("the trace is being written again");
  }
}

void Writer::notice_rotation(std::chrono::sys_days day, const Folder::Appended& appended) {
  if (last_day_ == day && appended.size_before < last_size_) {
    spdlog::info("{} was rotated or removed, and starts afresh", printable(folder_.file_for(day)));
    full_day_.reset();
  }
  last_day_ = day;
  last_size_ = appended.size_after;
}

void Writer::write_drop_line(std::uint64_t& lines, Text why) {
  if (lines == 0) return;
  const WallTime now = tracer_.now();
  Batch batch{std::chrono::floor<std::chrono::days>(now), {}};
  append_line(batch.text, now, Drop{static_cast<std::int64_t>(lines), why});
  // On a disk that is nearly full, this short line might fit where no others do: it would then fill the rest.
  if (!(is_failing_ && tracer_.on()) && !folder_.append({&batch, 1}, now).error) lines = 0;
}

}  // namespace pagewarm::trace
