#include "daemon/warm/workers.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "base/escape.h"
#include "readahead/library/index.h"
#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::warm {
namespace {

using Found = plan::ReadResult::Found;

tl::unexpected<Error> too_busy() { return fail(Fault::overloaded, "too much is waiting for this storage"); }

long times_this_thread_slept() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

plan::ReadResult failed(const Error& error) {
  spdlog::debug("read-ahead: {}", printable(error.message));
  return {};
}

/// Blocks.
plan::ReadResult warm_extents(const plan::FilePtr& file, const plan::ReadJob& job, Duration open_time) {
  const TimePoint began = Clock::now();
  if (job.rest.length > 0 && file->residency(job.rest) == storage::Residency::warm)
    return {Found::cached, file, open_time};

  const trace::Interval interval =
      job.is_head ? trace::Interval{trace::Category::warm, "touch"} : trace::Interval{trace::Category::warm, "fill"};
  const long slept = times_this_thread_slept();
  std::uint64_t bytes = 0;
  bool was_cold = false;
  for (const storage::Extent& extent : job.extents) {
    const storage::Residency residency = file->residency(extent);
    if (residency == storage::Residency::warm) continue;
    was_cold = was_cold || residency == storage::Residency::cold;
    if (const Result<> warmed = file->warm(extent); !warmed) return failed(warmed.error());
    bytes += std::min(extent.length, file->attributes().size - std::min(file->attributes().size, extent.offset));
  }
  interval.end(bytes);
  // A read that never slept came from memory, however long a busy machine kept it from a core.
  const Duration took = Clock::now() - began;
  const bool has_waited = times_this_thread_slept() > slept && took >= 1ms;
  return {was_cold || has_waited ? Found::fetched : Found::quick, file, open_time, took};
}

/// Blocks.
plan::ReadResult run_read_job(storage::Storage& storage, const plan::ReadJob& job) {
  const TimePoint began = Clock::now();
  const Result<plan::FilePtr> file = job.file ? job.file : storage.open(job.path);
  if (!file) return failed(file.error());
  const Duration open_time = Clock::now() - began;

  // Where FUSE knows files by path, one that has been replaced shares its cache with its successor. So it is read no
  // further, and what it has put there goes.
  const bool is_fuse = storage.mount_of(job.path)->is_fuse();
  const auto is_replaced = [&] { return is_fuse && (*file)->was_rewritten(); };
  if (!is_replaced()) {
    plan::ReadResult result = warm_extents(*file, job, open_time);
    if (!is_replaced()) return result;
  }
  (*file)->evict({0, (*file)->attributes().size});
  return {};
}

/// Blocks.
Result<plan::Lookup> look_up_chapter(storage::Storage& storage, library::Library& library, const storage::Path& path) {
  const trace::Scope measured{trace::Category::warm, "look up"};
  // Opened first, so that reading its directory and warming it share one descriptor, and one first seek.
  const TimePoint began = Clock::now();
  plan::FilePtr file = naming::is_chapter_file_name(path.name()) ? storage.open(path).value_or(nullptr) : nullptr;
  const Duration open_time = Clock::now() - began;
  Result<plan::ShapePtr> shape = library.chapter_at(path);
  if (shape) return plan::Lookup{std::move(*shape), std::move(file), open_time};
  // Until a scan has found something there, a root may be a share that is yet to be mounted.
  const auto is_known = [&](const storage::Path& root) {
    return root.contains(path) && library.index().has_content(root);
  };
  if (shape.error().fault == Fault::missing && std::ranges::none_of(storage.roots(), is_known)) {
    return fail(Fault::system, "its library folder is empty, or not mounted yet");
  }
  return fail(shape.error());
}

}  // namespace

Workers::Helper::Helper(loop::Loop& loop, std::function<void()> idled)
    : worker(loop, "cache", {.threads = 1, .queue = 8192}), idle(loop, std::move(idled)) {}

Workers::Workers(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage,
                 library::Library& library, Listeners listeners)
    : loop_(loop),
      pools_(pools),
      storage_(storage),
      library_(library),
      listeners_(std::move(listeners)),
      timer_(loop, [this] {
        due_ = TimePoint::max();
        listeners_.run();
      }) {}

void Workers::run_by(TimePoint when) {
  if (when < due_) timer_.after((due_ = when) - now());
}

template <class Work, class Value>
void Workers::run(loop::WorkerPool& pool, Work work, const Done<Value>& done, const Value& refused) {
  if (!pool.run(std::move(work), done)) loop_.mailbox()->post([done, refused] { done(refused); });
}

void Workers::look_up(const storage::Path& chapter, Done<Result<plan::Lookup>> done) {
  listeners_.looking_up(chapter);
  const auto work = [&storage = storage_, &library = library_, chapter] {
    return look_up_chapter(storage, library, chapter);
  };
  run(pools_.at(chapter, loop::Lane::warming), work, done, Result<plan::Lookup>(too_busy()));
}

void Workers::find_next(plan::ShapePtr chapter, Done<Result<std::optional<storage::Path>>> done) {
  loop::WorkerPool& pool = pools_.at(chapter->path, loop::Lane::warming);
  const auto work = [&library = library_, chapter = std::move(chapter)] { return library.chapter_after(*chapter); };
  run(pool, work, done, Result<std::optional<storage::Path>>(too_busy()));
}

void Workers::read(plan::ReadJob job, Done<plan::ReadResult> done) {
  loop::WorkerPool& pool = pools_.at(job.path, loop::Lane::warming);
  run(
      pool, [&storage = storage_, job = std::move(job)] { return run_read_job(storage, job); }, done,
      plan::ReadResult{});
}

Workers::Helper& Workers::helper_for(const std::string& point) {
  const auto end_process = [this, point] {
    Helper& helper = helpers_.at(point);
    std::ignore = helper.worker.run([process = std::move(helper.process)] {}, [] {});
  };
  Helper& helper = helpers_.try_emplace(point, loop_, end_process).first->second;
  if (!helper.process) helper.process = std::make_shared<storage::CacheHelper>(storage_);
  helper.idle.after(55s);
  return helper;
}

void Workers::inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
                      Done<Result<std::vector<storage::CacheReport>>> done) {
  Helper& helper = helper_for(mount.point);
  auto work = [process = helper.process, watches = std::move(watches)] {
    const trace::Scope measured{trace::Category::watch, "inspect"};
    return process->inspect(watches);
  };
  run(helper.worker, std::move(work), done, Result<std::vector<storage::CacheReport>>(too_busy()));
}

void Workers::hold(const storage::Path& path, plan::FilePtr file, std::vector<storage::Extent> extents,
                   Done<Result<plan::HoldPtr>> done) {
  struct Held {
    Descriptor socket;
    std::shared_ptr<void> pin;
  };
  const std::shared_ptr<const storage::Mount> mount = storage_.mount_of(path);
  Helper& helper = helper_for(mount->point);
  auto work = [this, process = helper.process, &pins = helper.pins, path, mount, file = std::move(file),
               extents = std::move(extents)]() -> Result<Held> {
    const trace::Scope measured{trace::Category::warm, "hold"};
    std::optional<storage::OwnCalls::Scope> reading;
    if (!storage::CacheHelper::holds_quietly()) {
      reading.emplace(storage_.own_calls(), storage_.location_of(path).value_or(""), storage::OwnCalls::Call::read);
    }
    Result<Descriptor> socket = process->hold(*file, extents);
    if (!socket) return fail(socket.error());
    return Held{std::move(*socket), pins.pin(file->descriptor(), *mount)};
  };
  const auto let_go = [this, path](Held* held) {
    if (held->pin) std::ignore = pools_.at(path, loop::Lane::closing).run([pin = std::move(held->pin)] {}, [] {});
    delete held;
  };
  const auto hand_over = [done, let_go](Result<Held> held) {
    held ? done(plan::HoldPtr(new Held(std::move(*held)), let_go)) : done(fail(held.error()));
  };
  if (!helper.worker.run(std::move(work), hand_over)) loop_.mailbox()->post([done] { done(too_busy()); });
}

void Workers::advise(const std::string& advice) { spdlog::warn("{}", printable(advice)); }

void Workers::stop() {
  for (const auto& [point, helper] : helpers_) {
    if (helper.process) helper.process->stop();
  }
}

}  // namespace pagewarm::warm
