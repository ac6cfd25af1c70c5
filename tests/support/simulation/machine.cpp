#include "tests/support/simulation/machine.h"

#include <algorithm>
#include <ranges>

#include "readahead/storage/extents.h"

namespace pagewarm::simulation {

using engine::ReadJob;
using engine::ReadResult;

/// The engine never reads through one.
class Machine::OpenFile final : public storage::File {
 public:
  OpenFile(Machine& machine, const std::string& file)
      : cursor(machine.nas.open(file, true)),
        count_(++machine.open_files_),
        attributes_{.size = machine.nas.size_of(file)} {}
  ~OpenFile() override { --count_; }

  [[nodiscard]] const storage::Attributes& attributes() const override { return attributes_; }
  Result<std::size_t> read(std::uint64_t, std::span<char>) override { std::abort(); }
  Result<> warm(Extent) override { std::abort(); }
  [[nodiscard]] storage::Residency residency(Extent) override { std::abort(); }
  void evict(Extent) override { std::abort(); }

  Nas::Cursor cursor;

 private:
  std::size_t& count_;
  storage::Attributes attributes_;
};

struct Machine::BlockHold : engine::Hold {
  BlockHold(Nas& of, std::size_t sockets) : Hold{sockets}, nas(of) {}
  ~BlockHold() {
    for (const auto& [file, extent] : ranges) {
      for (Nas::Block& block : nas.blocks_of(file, extent)) --block.holds;
    }
  }
  void add(const std::string& file, Extent extent) {
    ranges.emplace_back(file, extent);
    for (Nas::Block& block : nas.blocks_of(file, extent)) ++block.holds;
  }

  Nas& nas;
  std::vector<std::pair<std::string, Extent>> ranges;
};

Machine::Machine(const Knobs& chosen) : Env(static_cast<trace::Tracer&>(*this)), knobs(chosen), nas(chosen.nas) {
  policy = knobs.policy;
  start_engine();
}

Machine::~Machine() { events_.clear(); }

void Machine::start_engine() {
  engine.emplace(*this);
  limits = {};
  engine->set_limits({.budget_bytes = knobs.budget_mb << 20,
                      .deck_bytes = knobs.deck_mb << 20,
                      .has_deck = knobs.deck_mb > 0,
                      .unread_holds = knobs.deck_mb > 0 ? 512U : 0U,
                      .bytes_per_second = knobs.bytes_per_second,
                      .memory_page_bytes = knobs.nas.memory_page_bytes});
  std::ignore = engine->chapters.disks.of(storage::Path());
  for (const auto& [start, point] : shelf.disks) std::ignore = engine->chapters.disks.of(path_of(start));
}

void Machine::reboot() {
  std::vector<engine::Place> places;
  for (const engine::EntryPtr& entry : engine->deck.places.all() | std::views::values) places.push_back(entry->place);
  const auto disks = engine->chapters.disks.all();
  events_.clear();
  inotify_.clear();
  is_delivery_due_ = false;
  watched_.clear();
  start_engine();
  nas.evict();
  for (const auto& [point, disk] : engine->chapters.disks.all()) disk->wake_time = disks.at(point)->wake_time;
  for (engine::Place& place : places) engine->deck.places.restore(std::move(place));
}

void Machine::remount(const std::string& point) {
  ++mount_ids_[point];
  engine->chapters.disks.of({.id = mount_ids_[point], .point = point, .type = knobs.type});
  engine->mounts_changed();
}

std::shared_ptr<const storage::Mount> Machine::mount_of(const storage::Path& path) const {
  const std::string point = shelf.disk_of(path.text());
  return std::make_shared<const storage::Mount>(
      storage::Mount{.id = mount_ids_.contains(point) ? mount_ids_.at(point) : 0, .point = point, .type = knobs.type});
}

void Machine::run_until(const std::function<bool()>& is_done, TimePoint limit) {
  while (!is_done()) {
    const TimePoint event = events_.empty() ? TimePoint::max() : events_.begin()->first;
    if (std::min(event, run_due_) > limit || std::min(event, run_due_) == TimePoint::max()) break;
    now_ = std::max(now_, std::min(event, run_due_));
    if (event <= run_due_) {
      events_.extract(events_.begin()).mapped()();
    } else {
      run_due_ = TimePoint::max();
      ++engine_runs;
      engine->run();
    }
  }
}

void Machine::pass(Duration time) {
  const TimePoint end = now_ + time;
  run_until([] { return false; }, end);
  now_ = end;
}

void Machine::raise(Event event, const std::string& path) {
  if (inotify_.empty() || inotify_.back() != std::pair(event, path)) inotify_.emplace_back(event, path);
  if (!std::exchange(is_delivery_due_, true)) at(now_, [this] { deliver_events(); });
}

void Machine::deliver_events() {
  is_delivery_due_ = !inotify_.empty();
  for (const auto& [event, path] : std::exchange(inotify_, {})) {
    if (event == Event::opened) engine->accesses.opened(path_of(path));
    if (event == Event::read) engine->accesses.was_read(path_of(path));
    if (event == Event::closed) engine->accesses.closed(path_of(path));
    if (event == Event::listed) engine->accesses.listed(path_of(path));
  }
  if (is_delivery_due_) at(now_ + 3ms, [this] { deliver_events(); });
}

std::shared_ptr<Machine::OpenFile> Machine::open(const std::string& file) {
  std::shared_ptr<OpenFile> shared = our_files_[file].lock();
  if (!shared) our_files_[file] = shared = std::make_shared<OpenFile>(*this, file);
  return shared;
}

Nas::Cursor* Machine::cursor_of(const std::string& file) {
  const std::shared_ptr<OpenFile> shared = our_files_[file].lock();
  return shared ? &shared->cursor : nullptr;
}

void Machine::look_up(const storage::Path& chapter, bool rehearses, Done<engine::Lookup> done) {
  ++nas.operations;
  ++lookups;
  const Shelf::Item* item = shelf.find(chapter.text());
  if (item == nullptr) return at(now_ + 2ms, [done] { done(fail(Fault::missing, "it has gone")); });
  if (item->shape->kind == formats::Chapter::Kind::folder)
    return at(now_ + 2ms, [done, shape = item->shape] { done(engine::Lookup{shape}); });

  engine::ShapePtr shape = item->shape;
  if (rehearses && item->timeline.duration > 0) {
    formats::Chapter rehearsed = *shape;
    for (const Extent& extent : item->timeline.opening) rehearsed.opening.push_back({chapter, extent});
    shape = std::make_shared<const formats::Chapter>(std::move(rehearsed));
  }
  // The library keeps an archive's directory once it has read it.
  const engine::ChapterPtr known = engine->chapters.find(chapter);
  ReadJob job{.path = chapter};
  for (const formats::Range& range : shape->opening) {
    if (range.file == chapter && !(known && known->shape)) job.extents.push_back(range.extent);
  }
  read(job, [done, shape](const Result<ReadResult>& result) { done(engine::Lookup{shape, result->file}); });
}

void Machine::find_next(engine::ShapePtr chapter, Done<std::optional<storage::Path>> done) {
  ++nas.operations;
  const std::string next = shelf.items.at(chapter->path.text()).next;
  at(now_ + 2ms, [done, next] { done(next.empty() ? std::nullopt : std::optional(path_of(next))); });
}

void Machine::read(ReadJob job, Done<ReadResult> done) {
  const std::string& name = job.path.text();
  const std::shared_ptr<OpenFile> file = open(name);
  if (knobs.kernel == Kernel::tells_all && job.rest.length > 0 && nas.is_cached(name, job.rest, now_)) {
    return at(now_ + 100us, [done, file] { done(ReadResult{ReadResult::Found::cached, file}); });
  }
  TimePoint end = now_;
  for (const Extent& extent : job.extents) end = nas.read(file->cursor, extent, end);
  ReadResult result{end > now_ ? ReadResult::Found::fetched : ReadResult::Found::quick, file, {}, end - now_};
  if (job.hold && helper_is_stuck) return at(end + 5s, [done] { done(fail(Fault::timeout, "no answer")); });
  for (const Extent& extent : job.hold ? std::span(job.extents) : std::span<Extent>())
    static_cast<BlockHold&>(*job.hold).add(name, extent);
  result.has_held = !job.tests_hold || !nas.knobs.open_drops_cache;
  at(end + 100us, [done, result] { done(result); });
}

std::shared_ptr<engine::Hold> Machine::new_hold(const storage::Path& /*path*/) {
  return std::make_shared<BlockHold>(nas, descriptors_for_a_hold);
}

std::shared_ptr<engine::Hold> Machine::hold_soon(const storage::Path& path, engine::FilePtr /*file*/, Extent extent,
                                                 std::function<void()> tried) {
  auto hold = std::make_shared<BlockHold>(nas, 1);
  if (!helper_is_stuck) hold->add(path.text(), extent);
  hold->is_pending = true;
  at(now_ + 1ms, [wanted = std::weak_ptr(hold), tried = std::move(tried)] {
    if (const auto alive = wanted.lock()) alive->is_pending = false;
    tried();
  });
  return hold;
}

void Machine::inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
                      Done<std::vector<storage::CacheReport>> done) {
  std::erase_if(watched_, [&](const auto& each) { return shelf.disk_of(each.second) == mount.point; });
  std::vector<storage::CacheReport> reports(watches.size());
  for (std::size_t index = 0; index < watches.size() && knobs.kernel != Kernel::tells_nothing; ++index) {
    const storage::CacheWatch& watch = watches[index];
    watched_[watch.key] = watch.path.text();
    const std::span<Nas::Block> blocks = nas.blocks_of(watch.path.text(), {0, nas.size_of(watch.path.text())});
    const auto block_at = [&](std::uint64_t offset) -> Nas::Block& {
      return blocks[offset / nas.knobs.memory_page_bytes];
    };
    storage::CacheReport& report = reports[index];
    report.knows_residency = watch.wants_residency && knobs.kernel == Kernel::tells_all;
    for (const std::uint64_t offset : *watch.sentinels) {
      Nas::Block& block = block_at(offset);
      const bool is_referenced = block.referenced_from <= now_;
      report.sentinels.push_back(
          {report.knows_residency && block.cached_from <= now_, block.is_mapped, block.is_mapped && is_referenced});
      block.is_mapped = false;
      if (is_referenced) block.referenced_from = TimePoint::max();
    }
    for (const auto& [sentinel, is_believed_cached] : watch.arms) {
      Nas::Block& block = block_at((*watch.sentinels)[sentinel]);
      const bool may_arm =
          is_believed_cached || report.sentinels[sentinel].was_mapped || knobs.kernel == Kernel::tells_all;
      block.is_mapped = report.sentinels[sentinel].is_mapped = block.cached_from <= now_ && may_arm;
    }
  }
  at(now_ + 2ms, [done, reports = std::move(reports)] { done(reports); });
}

// The work is done at once, and what it would have read is read afterwards.
void Machine::with_files(const storage::Path& /*path*/, storage::Storage::IsAwake is_awake,
                         std::function<Result<>(engine::Files&)> work, Done<void> done) {
  if (planning_hangs) return at(now_ + 1000h, [done] { done(fail(Fault::timeout, "no answer")); });
  std::map<storage::Path, std::vector<Extent>> played;
  const Result<> outcome =
      work(*shelf.files(is_awake, [&](const storage::Path& file, Extent extent) { played[file].push_back(extent); }));
  const bool has_looked = outcome || outcome.error().code != EWOULDBLOCK;
  nas.operations += has_looked ? 1 : 0;
  plans += has_looked ? 1 : 0;
  std::deque<ReadJob> jobs;
  for (const auto& [file, extents] : played) {
    for (const Extent& extent : storage::merged(extents)) {
      constexpr std::uint64_t step = 1 << 20;
      for (std::uint64_t offset = extent.offset; offset < extent.end(); offset += step) {
        const Extent part{offset, std::min(step, extent.end() - offset)};
        if (!nas.is_cached(file.text(), part, now_)) jobs.push_back({file, open(file.text()), {part}});
      }
      for (Nas::Block& block : nas.blocks_of(file.text(), extent))
        block.referenced_from = std::min(block.referenced_from, now_);
    }
  }
  at(now_ + (played.empty() ? 2ms : 150ms), [=, this] { read_each(jobs, [=] { done(outcome); }); });
}

void Machine::read_each(std::deque<ReadJob> jobs, const Then& then) {
  if (jobs.empty()) return then();
  ReadJob first = std::move(jobs.front());
  jobs.pop_front();
  engine->scheduler.read_when_idle(
      std::move(first),
      [this, jobs = std::move(jobs), then](const Result<ReadResult>&) mutable { read_each(std::move(jobs), then); });
}

}  // namespace pagewarm::simulation
