#include "daemon/warm/warmer.h"

#include <algorithm>
#include <set>

#include "daemon/loop/handles.h"
#include "daemon/warm/readers.h"
#include "daemon/warm/runner.h"
#include "daemon/warm/waits.h"
#include "readahead/library/index.h"
#include "readahead/library/series.h"
#include "readahead/storage/memory_room.h"

namespace pagewarm::warm {

namespace {

/// An image in such a folder is artwork, which moves no reader.
bool holds_chapters(const library::Index& index, const storage::Path& path) {
  using Kind = library::Index::Kind;
  const Kind kind = index.find(path).value_or(library::Index::Folder{}).kind;
  return kind == Kind::volume || kind == Kind::series || kind == Kind::shelf;
}

}  // namespace

class Warmer::Parts {
 public:
  Parts(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& library_storage, library::Library& library,
        trace::Tracer& tracer, Options chosen)
      : options(chosen),
        storage(library_storage),
        index(library.index()),
        scheduler({storage::warming_budget(storage::read_memory_room(), options.budget_bytes), options.fixed_width}),
        mounts(library_storage),
        chapters(pools, library_storage, library, scheduler, mounts, [this] { found_more(); }),
        readers(scheduler, chapters, mounts),
        waits(pools, library_storage, scheduler, chapters, mounts),
        runner_(pools, library_storage, scheduler, chapters, tracer, [this] { run(); }),
        soon_(loop, [this] { run(); }),
        tick_(loop, [this] { run(); }),
        memory_worker_(loop, "memory", {.threads = 1, .queue = 1}) {}

  /// Many requests in a millisecond share one decision.
  void run_soon() {
    if (!soon_.is_set()) soon_.after(1ms);
  }

  /// Keeps the budget in step with free memory, while anybody reads.
  void review_budget(TimePoint now) {
    if (now < next_review_) return;
    next_review_ = now + 5s;
    const auto work = [wanted = options.budget_bytes] {
      return storage::warming_budget(storage::read_memory_room(), wanted);
    };
    std::ignore = memory_worker_.run(work, [this](std::uint64_t bytes) { scheduler.set_budget(bytes); });
  }

  void remember_visit(const storage::Path& chapter, TimePoint now) {
    if (visits.size() >= Readers::most && !visits.contains(chapter)) {
      visits.erase(std::ranges::min_element(visits, {}, [](const auto& each) { return each.second; }));
    }
    visits[chapter] = now;
  }

  const Options options;
  const storage::Storage& storage;
  const library::Index& index;
  plan::Scheduler scheduler;
  Mounts mounts;
  Chapters chapters;
  Readers readers;
  Waits waits;
  std::unordered_map<storage::Path, TimePoint> visits;  ///< When each chapter was last read in.

 private:
  void found_more() {
    waits.catch_up();
    readers.catch_up(Clock::now());
    run();
  }

  void run() {
    const TimePoint now = Clock::now();
    const bool is_settling = readers.age(now);
    runner_.run(now);
    if (is_settling || scheduler.is_busy()) {
      tick_.after(25ms);
    } else if (!readers.empty()) {
      tick_.after(1min);
    }
  }

  Runner runner_;
  loop::Timer soon_, tick_;
  loop::WorkerPool memory_worker_;
  TimePoint next_review_;
};

Warmer::Warmer(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
               trace::Tracer& tracer, Options options)
    : parts_(std::make_unique<Parts>(loop, pools, storage, library, tracer, options)) {}

Warmer::~Warmer() = default;

void Warmer::moved(Sighting sighting) {
  const TimePoint now = Clock::now();
  const storage::Path chapter = likely_chapter(sighting.path);
  if (!parts_->visits.contains(chapter) && holds_chapters(parts_->index, chapter)) return;
  parts_->remember_visit(chapter, now);
  if (!parts_->options.on) return;
  parts_->readers.saw(std::move(sighting), now);
  parts_->review_budget(now);
  parts_->run_soon();
}

void Warmer::forget(const std::string& reader) {
  parts_->readers.forget(reader);
  parts_->run_soon();
}

std::shared_ptr<void> Warmer::give_way(const storage::Path& path) {
  if (!parts_->options.on) return nullptr;
  return {parts_.get(), [wait = parts_->waits.begin(path, Clock::now())](Parts* parts) {
            parts->readers.received(wait->path, Clock::now());
            parts->waits.end(wait);
            parts->run_soon();
          }};
}

bool Warmer::has_warmed(const storage::Path& path) const {
  const std::optional<Chapters::Place> place = parts_->chapters.place_of(path);
  return place && parts_->scheduler.ledger().page({place->entry->id, place->page.value_or(0)}).state ==
                      plan::Ledger::Page::State::warm;
}

bool Warmer::is_near_a_reader(const storage::Path& path) const {
  const storage::Path chapter = likely_chapter(path);
  const auto visit = parts_->visits.find(chapter);
  if (visit != parts_->visits.end() && Clock::now() - visit->second < Readers::forgotten_after) return true;
  return parts_->chapters.place_of(chapter).has_value();
}

std::vector<storage::Path> Warmer::series_read_within(Duration window) const {
  const TimePoint since = Clock::now() - window;
  std::set<storage::Path> series;
  for (const auto& [chapter, at] : parts_->visits) {
    if (at >= since) series.insert(library::series_of(parts_->storage, chapter));
  }
  return {series.begin(), series.end()};
}

void Warmer::mounts_changed() {
  parts_->readers.forget_all();
  parts_->chapters.distrust();
  parts_->run_soon();
}

api::ReadAheadStatus Warmer::status() const {
  const plan::Scheduler& scheduler = parts_->scheduler;
  const plan::Totals& totals = scheduler.ledger().totals();
  api::ReadAheadStatus status{.on = parts_->options.on,
                              .queue = scheduler.queued(),
                              .in_flight = scheduler.in_flight(),
                              .width = scheduler.width(),
                              .hits = totals.hits,
                              .misses = totals.misses,
                              .warmed_bytes = totals.warmed_bytes,
                              .wasted_bytes = totals.wasted_bytes,
                              .budget_bytes = scheduler.budget_bytes(),
                              .unread_bytes = totals.unread_bytes};
  if (const std::uint64_t visits = totals.hits + totals.misses; visits > 0) {
    status.hit_rate = static_cast<double>(totals.hits) / static_cast<double>(visits);
  }
  for (const auto& [id, entry] : parts_->chapters.all()) status.held_files += entry.files.size();
  return status;
}

std::vector<api::ReaderStatus> Warmer::readers() const { return parts_->readers.status(Clock::now()); }

}  // namespace pagewarm::warm
