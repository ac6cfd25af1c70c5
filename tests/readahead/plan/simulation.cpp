#include "tests/readahead/plan/simulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace pagewarm::plan {
namespace {

using Kind = formats::Chapter::Kind;
using storage::Extent;
using storage::Residency;

constexpr std::uint64_t directory_bytes = 16 << 10, neighbour_reads_bytes = 128 << 10;

storage::Path path_of(const std::string& text) { return storage::Path::parse(text).value(); }

std::deque<Extent> in_pieces(Extent extent) {
  std::deque<Extent> pieces;
  for (std::uint64_t at = extent.offset; at < extent.end(); at += neighbour_reads_bytes) {
    pieces.push_back({at, std::min(neighbour_reads_bytes, extent.end() - at)});
  }
  return pieces;
}

}  // namespace

/// An open file. The engine never reads through one.
class Simulation::Handle final : public storage::File {
 public:
  Handle(std::string file, std::uint64_t size) : name(std::move(file)), attributes_{.size = size} {}

  [[nodiscard]] const storage::Attributes& attributes() const override { return attributes_; }
  Result<std::size_t> read(std::uint64_t, std::span<char>) override { std::abort(); }
  Result<> warm(Extent) override { std::abort(); }
  [[nodiscard]] Residency residency(Extent) override { std::abort(); }
  void evict(Extent) override { std::abort(); }

  const std::string name;
  std::optional<std::uint64_t> head;
  TimePoint sought;
  std::shared_ptr<void> counted;

 private:
  storage::Attributes attributes_;
};

Simulation::Simulation(const Knobs& chosen) : knobs(chosen) {
  for (int spindle = 0; spindle < knobs.spindles; ++spindle) spindles_free_.insert(now_);
  engine.set_limits({.budget_bytes = knobs.budget_mb << 20,
                     .deck_bytes = knobs.deck_mb << 20,
                     .has_deck = knobs.deck_mb > 0,
                     .bytes_per_second = knobs.bytes_per_second,
                     .memory_page_bytes = knobs.memory_page_bytes});
}

void Simulation::add_series(const std::string& series, int chapters, std::size_t pages, const std::string& extension,
                            std::uint64_t page_kb) {
  const auto add_file = [&](const std::string& name, std::uint64_t size) {
    files_.try_emplace(name, File{size, std::vector<Block>(size / knobs.memory_page_bytes + 1)});
  };
  const std::uint64_t bytes = page_kb << 10;
  for (int number = 1; number <= chapters; ++number) {
    const std::string name = fmt::format("{}/{}{}", series, number, extension);
    const Kind kind = extension.empty() ? Kind::folder : extension.starts_with(".cb") ? Kind::archive : Kind::sliced;
    formats::Chapter chapter{path_of(name), path_of(series), kind, {.size = pages * bytes + directory_bytes}};
    for (std::size_t page = 0; page < pages; ++page) {
      chapter.pages.push_back({kind == Kind::sliced ? "" : std::to_string(page) + ".jpg", {page * bytes, bytes}});
      if (kind == Kind::folder) add_file(name + '/' + chapter.pages.back().name, bytes);
    }
    if (kind != Kind::folder) {
      chapter.opening.push_back({chapter.path, {pages * bytes, directory_bytes}});
      if (extension == ".mkv") chapter.opening.push_back({chapter.path, {0, 6 << 20}});
      add_file(name, chapter.attributes.size);
    }
    chapters_.try_emplace(name, std::make_shared<const formats::Chapter>(std::move(chapter)));
  }
}

void Simulation::remove_chapter(const std::string& chapter) {
  removed_.insert(chapter);
  engine.changed(path_of(chapter));
}

std::span<Simulation::Block> Simulation::blocks_of(const std::string& name, Extent extent) {
  File& file = files_.at(name);
  const std::uint64_t end = std::min(file.size, extent.end());
  if (extent.offset >= end) return {};
  return std::span(file.blocks)
      .subspan(extent.offset / knobs.memory_page_bytes,
               (end - 1) / knobs.memory_page_bytes - extent.offset / knobs.memory_page_bytes + 1);
}

bool Simulation::is_cached(const std::string& file, Extent extent) const {
  return std::ranges::all_of(const_cast<Simulation*>(this)->blocks_of(file, extent),
                             [&](const Block& block) { return block.cached_from <= now_; });
}

bool Simulation::is_cached(const std::string& chapter, std::size_t page) const {
  const auto [file, extent] = page_at(chapter, page);
  return is_cached(file, extent);
}

bool Simulation::is_cached(const std::string& chapter) const {
  for (std::size_t page = 0; page < chapters_.at(chapter)->pages.size(); ++page) {
    if (!is_cached(chapter, page)) return false;
  }
  return true;
}

std::pair<std::string, Extent> Simulation::page_at(const std::string& chapter, std::size_t page) const {
  const formats::Chapter& shape = *chapters_.at(chapter);
  if (shape.kind != Kind::folder) return {chapter, shape.pages[page].stored};
  return {chapter + '/' + shape.pages[page].name, {0, shape.pages[page].stored.length}};
}

std::optional<std::string> Simulation::chapter_after(const std::string& chapter) const {
  const std::size_t number = chapter.rfind('/') + 1, extension = std::min(chapter.rfind('.'), chapter.size());
  const std::string next =
      chapter.substr(0, number) + std::to_string(std::stoi(chapter.substr(number)) + 1) + chapter.substr(extension);
  return chapters_.contains(next) ? std::optional(next) : std::nullopt;
}

std::uint64_t Simulation::bytes_ahead(const std::string& below) const {
  std::uint64_t total = 0;
  for (const auto& [file, bytes] : bytes_ahead_) total += file.starts_with(below) ? bytes : 0;
  return total;
}

std::vector<const Reader*> Simulation::readers() {
  std::vector<const Reader*> present;
  for (const Reader& reader : engine.readers().all()) {
    if (engine.readers().is_present(reader)) present.push_back(&reader);
  }
  return present;
}

void Simulation::evict() {
  for (auto& [name, file] : files_) {
    for (Block& block : file.blocks) {
      if (block.holds == 0) block = {};
    }
  }
}

std::shared_ptr<Simulation::Handle> Simulation::open(const std::string& file) {
  ++operations;
  if (knobs.open_drops_cache) {
    for (Block& block : files_.at(file).blocks) block = {.holds = block.holds};
  }
  return std::make_shared<Handle>(file, files_.at(file).size);
}

TimePoint Simulation::fetch(Handle& handle, Extent extent, TimePoint from, std::uint64_t* fetched) {
  const std::span<Block> blocks = blocks_of(handle.name, extent);
  const std::uint64_t missing =
      knobs.memory_page_bytes * std::ranges::count(blocks, TimePoint::max(), &Block::cached_from);
  TimePoint done = from;
  if (missing > 0) {
    ++operations;
    if (knobs.standby > 0s && from - last_read_ > knobs.standby) awake_from_ = from + knobs.spin_up;
    last_read_ = done = std::max({from, awake_from_, handle.sought});
    if (!handle.head && stalls_.contains(handle.name)) done += stalls_[handle.name];
    if (!handle.head || std::max(*handle.head, extent.offset) - std::min(*handle.head, extent.offset) > 2 << 20) {
      const bool is_stalled = done > last_read_;
      done = std::max(done, *spindles_free_.begin()) + knobs.seek;
      if (!is_stalled) spindles_free_.erase(spindles_free_.begin()), spindles_free_.insert(done);
      handle.sought = done;
    }
    handle.head = extent.end();
    // The link is booked in order of asking, and is free for others during a seek.
    const Duration transfer = from_seconds(static_cast<double>(missing) / (knobs.mb_per_s * 1e6));
    link_free_ = std::max(link_free_, now_) + transfer;
    done = std::max(done + transfer, link_free_);
    if (fetched != nullptr) *fetched += missing;
  }
  for (Block& block : blocks) {
    if (block.cached_from == TimePoint::max()) block.cached_from = done;
    done = std::max(done, block.cached_from);
  }
  at(done, [blocks] { std::ranges::for_each(blocks, [](Block& block) { block.is_referenced = true; }); });
  return done;
}

std::shared_ptr<const storage::Mount> Simulation::mount_of(const storage::Path& path) const {
  const auto own = mounts.find(path.text().substr(0, path.text().find('/')));
  return std::make_shared<const storage::Mount>(
      own != mounts.end() ? own->second : storage::Mount{.point = "/nas", .type = knobs.type});
}

void Simulation::look_up(const storage::Path& chapter, Done<Result<Lookup>> done) {
  ++operations;
  ++lookups;
  const auto found = chapters_.find(chapter.text());
  if (found == chapters_.end() || removed_.contains(chapter.text()))
    return at(now_ + 2ms, [done] { done(fail(Fault::missing, "it has gone")); });
  const ShapePtr shape = found->second;
  if (shape->kind == Kind::folder) return at(now_ + 2ms, [done, shape] { done(Lookup{shape}); });
  read({.path = chapter, .extents = {shape->opening[0].extent}},
       [done, shape](const ReadResult& result) { done(Lookup{shape, result.file}); });
}

void Simulation::find_next(ShapePtr chapter, Done<Result<std::optional<storage::Path>>> done) {
  ++operations;
  const std::optional<std::string> next = chapter_after(chapter->path.text());
  at(now_ + 2ms, [done, next] { done(next ? std::optional(path_of(*next)) : std::nullopt); });
}

void Simulation::read(ReadJob job, Done<ReadResult> done) {
  const std::string name = job.path.text();
  std::shared_ptr<Handle> handle = our_handles_[name].lock();
  if (!handle) {
    our_handles_[name] = handle = open(name);
    handle->counted = {&++*open_files_, [count = open_files_](void*) { --*count; }};
  }
  if (knobs.kernel == Kernel::tells_all && job.rest.length > 0 && is_cached(name, job.rest)) {
    return at(now_ + 100us, [done, handle] { done({ReadResult::Found::cached, handle}); });
  }
  TimePoint end = now_;
  for (const Extent& extent : job.extents) end = fetch(*handle, extent, end, &bytes_ahead_[name]);
  const ReadResult result{end > now_ ? ReadResult::Found::fetched : ReadResult::Found::quick, handle, {}, end - now_};
  at(end + 100us, [done, result] { done(result); });
}

void Simulation::inspect(const storage::Mount& mount, std::vector<storage::CacheWatch> watches,
                         Done<Result<std::vector<storage::CacheReport>>> done) {
  std::erase_if(watched_, [&](const auto& each) { return mount_of(path_of(each.second))->point == mount.point; });
  std::vector<storage::CacheReport> reports(watches.size());
  for (std::size_t index = 0; index < watches.size() && knobs.kernel != Kernel::tells_nothing; ++index) {
    const storage::CacheWatch& watch = watches[index];
    watched_[watch.key] = watch.path.text();
    File& file = files_.at(watch.path.text());
    storage::CacheReport& report = reports[index];
    report.knows_residency = watch.wants_residency && knobs.kernel == Kernel::tells_all;
    for (const std::uint64_t offset : *watch.sentinels) {
      Block& block = file.blocks[offset / knobs.memory_page_bytes];
      report.sentinels.push_back({report.knows_residency && block.cached_from <= now_, block.is_mapped,
                                  block.is_mapped && block.is_referenced});
      block.is_mapped = block.is_referenced = false;
    }
    for (const auto& [sentinel, is_believed_cached] : watch.arms) {
      Block& block = file.blocks[(*watch.sentinels)[sentinel] / knobs.memory_page_bytes];
      const bool is_resident = block.cached_from <= now_;
      block.is_mapped = report.sentinels[sentinel].is_mapped =
          is_resident && (is_believed_cached || knobs.kernel == Kernel::tells_all);
    }
  }
  at(now_ + 2ms, [done, reports] { done(reports); });
}

void Simulation::hold(const storage::Path& path, FilePtr, std::vector<Extent> extents, Done<Result<HoldPtr>> done) {
  if (knobs.helper_is_stuck) return at(now_ + 1ms, [done] { done(fail(Fault::timeout, "no answer")); });
  const auto count = [this, name = path.text(), extents](int change) {
    for (const Extent& extent : extents) {
      for (Block& block : blocks_of(name, extent)) block.holds += change, block.is_referenced |= change > 0;
    }
  };
  count(1);
  at(now_ + 1ms, [done, held = HoldPtr(this, [count](void*) { count(-1); })] { done(held); });
}

void Simulation::run_until(const std::function<bool()>& is_done, TimePoint limit) {
  while (!is_done()) {
    const TimePoint event = events_.empty() ? TimePoint::max() : events_.begin()->first;
    if (std::min(event, run_due_) > limit || std::min(event, run_due_) == TimePoint::max()) break;
    now_ = std::max(now_, std::min(event, run_due_));
    if (event <= run_due_) {
      events_.extract(events_.begin()).mapped()();
    } else {
      run_due_ = TimePoint::max();
      ++engine_runs;
      engine.run();
    }
  }
}

void Simulation::pass(Duration time) {
  const TimePoint end = now_ + time;
  run_until([] { return false; }, end);
  now_ = end;
}

void Simulation::read_as_neighbour(const std::shared_ptr<Handle>& handle, std::deque<Extent> extents,
                                   const Then& then) {
  if (extents.empty()) return then();
  const TimePoint done = fetch(*handle, extents.front(), now_) + 20us;
  extents.pop_front();
  at(done, [=, this] {
    if (knobs.reads_raise_events) engine.was_read(path_of(handle->name));
    read_as_neighbour(handle, extents, then);
  });
}

void Simulation::open_and_read(const std::string& file, std::deque<Extent> extents, const Then& then) {
  engine.opened(path_of(file));
  read_as_neighbour(open(file), std::move(extents), [=, this] {
    engine.closed(path_of(file));
    then();
  });
}

void Simulation::turn(const Sitting& sitting, const std::shared_ptr<Handle>& held, const Waits& waits) {
  const formats::Chapter& shape = *chapters_.at(sitting.chapter);
  const auto [file, extent] = page_at(sitting.chapter, sitting.first);
  std::deque<Extent> extents = in_pieces(extent);
  std::shared_ptr<Handle> handle = held && held->name == file ? held : nullptr;
  if (shape.kind != Kind::folder && !handle) extents.push_front(shape.opening[0].extent);
  if (shape.kind == Kind::sliced && !handle) {
    handle = open(file);
    engine.opened(path_of(file));
  }

  Sitting rest = sitting;
  if (++rest.first == shape.pages.size())
    std::tie(rest.chapter, rest.first) = std::pair(chapter_after(rest.chapter).value_or(""), 0);
  const auto then = [=, this, began = now_] {
    waits->push_back(now_ - began);
    if (waits->size() < rest.count) at(now_ + rest.pace, [=, this] { turn(rest, handle, waits); });
  };
  if (handle) return read_as_neighbour(handle, extents, then);
  if (sitting.client.empty()) return open_and_read(file, extents, then);

  const auto request = engine.begin_request(shape.path.child(shape.pages[sitting.first].name), Client{sitting.client});
  const Residency residency = is_cached(file, extent) ? Residency::warm : Residency::cold;
  const std::shared_ptr<Handle> shared = our_handles_[file].lock();
  const Duration took = fetch(*(shared ? shared : open(file)), extent, now_) - now_;
  at(now_ + took + 20us, [=, this, length = extent.length] {
    engine.request_got(request, {0, length}, {residency, took, took});
    engine.end_request(request);
    then();
  });
}

Simulation::Waits Simulation::start(const Sitting& sitting) {
  const Waits waits = std::make_shared<std::vector<Duration>>();
  turn(sitting, nullptr, waits);
  return waits;
}

std::vector<Duration> Simulation::sit(const Sitting& sitting) {
  const Waits waits = start(sitting);
  run_until([&] { return waits->size() == sitting.count; });
  pass(sitting.pace);
  return *waits;
}

Duration Simulation::swallow(const std::vector<std::string>& chapters) {
  const TimePoint began = now_;
  for (const std::string& chapter : chapters) {
    const formats::Chapter& shape = *chapters_.at(chapter);
    for (std::size_t page = 0; page < (shape.kind == Kind::folder ? shape.pages.size() : 1); ++page) {
      const std::string file = page_at(chapter, page).first;
      bool is_done = false;
      open_and_read(file, in_pieces({0, files_.at(file).size}), [&] { is_done = true; });
      run_until([&] { return is_done; });
    }
  }
  return now_ - began;
}

Duration Simulation::walk_headers(const std::string& chapter) {
  const TimePoint began = now_;
  std::deque<Extent> extents{chapters_.at(chapter)->opening[0].extent};
  for (const formats::Page& page : chapters_.at(chapter)->pages) extents.push_back({page.stored.offset, 4096});
  bool is_done = false;
  open_and_read(chapter, extents, [&] { is_done = true; });
  run_until([&] { return is_done; });
  return now_ - began;
}

Duration sum(std::span<const Duration> waits) { return std::accumulate(waits.begin(), waits.end(), Duration{}); }

Duration longest(std::span<const Duration> waits) { return *std::ranges::max_element(waits); }

}  // namespace pagewarm::plan
