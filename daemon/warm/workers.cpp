#include "daemon/warm/workers.h"

#include <spdlog/spdlog.h>

#include <future>

#include "base/escape.h"
#include "daemon/warm/jobs.h"
#include "daemon/warm/library_files.h"
#include "trace/measure.h"

namespace pagewarm::warm {

Workers::Helper::Helper(loop::Loop& loop, std::function<void()> idled)
    : worker(loop, "cache", {.threads = 1, .queue = 16}), holder(loop, "hold", {}), idle(loop, std::move(idled)) {}

Workers::Workers(loop::Loop& loop, loop::StoragePools& pools, storage::SystemStorage& storage,
                 library::Library& library, trace::Tracer& shared_tracer, Listeners listeners)
    : Env(shared_tracer),
      loop_(loop),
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
void Workers::run(loop::WorkerPool& pool, Work work, const Done<Value>& done) {
  if (pool.run(std::move(work), done)) return;
  loop_.mailbox()->post([done] { done(fail(Fault::overloaded, "too much is waiting for this storage")); });
}

void Workers::look_up(const storage::Path& chapter, bool rehearses, Done<engine::Lookup> done) {
  listeners_.looking_up(chapter);
  run(
      pools_.at(chapter, loop::Lane::warming),
      [=, this] { return look_up_chapter(storage_, library_, chapter, rehearses); }, done);
}

void Workers::find_next(engine::ShapePtr chapter, Done<std::optional<storage::Path>> done) {
  run(
      pools_.at(chapter->path, loop::Lane::warming), [this, chapter] { return library_.chapter_after(*chapter); },
      done);
}

void Workers::read(engine::ReadJob job, Done<engine::ReadResult> done) {
  loop::WorkerPool& pool = pools_.at(job.path, loop::Lane::warming);
  Helper* helper = job.hold ? &helper_for(*storage_.mount_of(job.path)) : nullptr;
  auto work = [this, helper, process = helper != nullptr ? helper->process : nullptr, job = std::move(job)] {
    Result<engine::ReadResult> read = run_read_job(storage_, job);
    if (!read) spdlog::debug("read-ahead: {}", printable(read.error().message));
    return read && process ? hold_pages(storage_, *process, helper->pins, job, std::move(*read)) : read;
  };
  run(pool, std::move(work), done);
}

// A job's own reference goes on its worker, so the last may too.
std::shared_ptr<engine::Hold> Workers::new_hold(const storage::Path& path) {
  const auto let_go = [this, path, mailbox = loop_.mailbox()](SocketHold* hold) {
    const auto pins = std::make_shared<std::vector<std::shared_ptr<void>>>(std::move(hold->pins));
    delete hold;
    if (pins->empty()) return;
    mailbox->post(
        [=, this] { std::ignore = pools_.at(path, loop::Lane::closing).run([pins] { pins->clear(); }, [] {}); });
  };
  return std::shared_ptr<SocketHold>(new SocketHold, let_go);
}

std::shared_ptr<engine::Hold> Workers::hold_soon(const storage::Path& path, engine::FilePtr file,
                                                 storage::Extent extent, std::function<void()> tried) {
  Helper& helper = helper_for(*storage_.mount_of(path));
  auto hold = std::make_shared<SocketHold>();
  auto work = [this, process = helper.process, wanted = std::weak_ptr(hold), path, file = std::move(file), extent] {
    if (const auto alive = wanted.lock()) alive->pages = try_to_hold(storage_, *process, path, *file, extent);
  };
  hold->is_pending = helper.holder.run(std::move(work), [wanted = std::weak_ptr(hold), tried = std::move(tried)] {
    if (const auto alive = wanted.lock()) alive->is_pending = false;
    tried();
  });
  return hold;
}

Workers::Helper& Workers::helper_for(const storage::Mount& mount) {
  const std::tuple key(mount.point, mount.device, mount.id);
  const auto end_process = [this, key] {
    Helper& helper = helpers_.at(key);
    if (!helper.has_mappings) std::ignore = helper.worker.run([process = std::move(helper.process)] {}, [] {});
  };
  Helper& helper = helpers_.try_emplace(key, loop_, end_process).first->second;
  if (!helper.process) helper.process = std::make_shared<storage::CacheHelper>(storage_);
  helper.idle.after(55s);
  return helper;
}

void Workers::inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
                      Done<std::vector<storage::CacheReport>> done) {
  Helper& helper = helper_for(mount);
  helper.has_mappings = !watches.empty();
  auto work = [process = helper.process, watches = std::move(watches)] {
    const trace::Scope measured{trace::Category::watch, "inspect"};
    return process->inspect(watches);
  };
  run(helper.worker, std::move(work), done);
}

void Workers::with_files(const storage::Path& path, storage::Storage::IsAwake is_awake,
                         std::function<Result<>(engine::Files&)> work, Done<void> done) {
  const auto fetch = [this, mailbox = loop_.mailbox()](const storage::Path& of, const engine::FilePtr& file,
                                                       storage::Extent extent) {
    const auto fetched = std::make_shared<std::promise<Result<>>>();
    std::future<Result<>> fetching = fetched->get_future();
    mailbox->post([=, this] {
      listeners_.read_when_idle({.path = of, .file = file, .extents = {extent}},
                                [fetched](const Result<engine::ReadResult>& read) {
                                  fetched->set_value(read ? Result<>() : fail(read.error()));
                                });
    });
    return fetching.get();
  };
  const auto with_library = [=, this] {
    const trace::Scope measured{trace::Category::warm, "plan"};
    LibraryFiles files(storage_, library_, is_awake, fetch);
    return work(files);
  };
  run(pools_.at(path, loop::Lane::warming), with_library, done);
}

void Workers::advise(const std::string& advice) { spdlog::warn("{}", printable(advice)); }

void Workers::stop() {
  for (const auto& [mount, helper] : helpers_) {
    if (helper.process) helper.process->stop();
  }
}

}  // namespace pagewarm::warm
