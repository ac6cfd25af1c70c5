#include "daemon/warm/warmer.h"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "daemon/warm/engine_status.h"
#include "daemon/warm/jobs.h"

namespace pagewarm::warm {

std::optional<engine::Client> client_of(const http::Request& request) {
  if (request.header("X-Read-Ahead") == "0") return std::nullopt;
  const std::string_view agent = request.header("User-Agent").value_or("").substr(0, 256);
  return engine::Client{fmt::format("{}\n{}\n{}", request.user, request.address, agent), request.user};
}

Warmer::Warmer(loop::Loop& loop, data::Folder& data, loop::StoragePools& pools, storage::SystemStorage& storage,
               library::Library& library, trace::Tracer& tracer, Options options)
    : options_(options),
      pools_(pools),
      storage_(storage),
      library_(library),
      workers_(loop, pools, storage, library, tracer,
               {.run = [this] { run(); },
                .totals_changed = [this] { store_.save_soon(); },
                .place_changed = [this](engine::PlaceId id) { store_.place_changed(id); },
                .looking_up =
                    [this](const storage::Path& chapter) {
                      if (on_chapter_) on_chapter_(chapter);
                    },
                .read_when_idle =
                    [this](engine::ReadJob job, engine::Env::Done<engine::ReadResult> done) {
                      engine_.scheduler.read_when_idle(std::move(job), std::move(done));
                    }}),
      engine_(workers_),
      store_(loop, data, storage, engine_),
      memory_worker_(loop, "memory", {.threads = 1, .queue = 2}),
      memory_timer_(loop, [this] { review_memory(); }),
      lookups_timer_(loop, [this] { keep_lookups(); }) {
  apply(storage::read_memory_room());
  store_.load(has_deck());
  mounts_changed();
}

// A new mount is scanned, so its disks count as awake from the moment that the engine learns of it.
void Warmer::mounts_changed() {
  for (const storage::Mount& mount : storage_.mounts()) engine_.chapters.disks.of(mount);
  engine_.mounts_changed();
}

void Warmer::wake_disks() {
  for (const auto& [point, disk] : engine_.chapters.disks.all()) {
    if (Clock::now() - disk->last_io < 10s || disk->slots.in_flight() > 0) continue;
    const auto read = [this](Result<engine::ReadJob> job) {
      if (job) engine_.scheduler.read_when_idle(std::move(*job), [](const Result<engine::ReadResult>&) {});
    };
    std::ignore = pools_.at(disk->mount, loop::Lane::warming)
                      .run([this, disk = disk->mount] { return read_to_wake(storage_, library_, disk); }, read);
  }
}

void Warmer::run() {
  engine_.run();
  if (!memory_timer_.is_set()) memory_timer_.after(2s);
  if (!lookups_timer_.is_set()) lookups_timer_.after(10s);
}

void Warmer::apply(const storage::MemoryRoom& room) {
  const std::size_t descriptors = descriptor_limit();
  const bool wants_deck = options_.on && options_.deck_bytes != 0;
  // A hold that raises events would hide a reader's own.
  const bool holds_unread = wants_deck && storage::CacheHelper::holds_quietly();
  engine_.set_limits({.budget_bytes = options_.on ? storage::warming_budget(room, options_.budget_bytes) : 0,
                      .deck_bytes = storage::deck_budget(room, options_.deck_bytes),
                      .has_deck = wants_deck,
                      .open_files = std::min<std::size_t>(descriptors / 8, 512),
                      .deck_descriptors = api::deck_descriptors(descriptors),
                      .unread_holds = holds_unread ? std::min<std::size_t>(descriptors / 32, 512) : 0,
                      .reads_at_once = options_.fixed_limit,
                      .bytes_per_second = options_.bytes_per_second,
                      .memory_page_bytes = static_cast<std::uint64_t>(getpagesize())});
}

void Warmer::review_memory() {
  std::ignore = memory_worker_.run([] { return storage::read_memory_room(); }, std::bind_front(&Warmer::apply, this));
  if (!engine_.deck.ranked().empty()) memory_timer_.after(4s);
}

// A held page is no use if finding its file wakes the disk.
void Warmer::keep_lookups() {
  std::vector<storage::Path> files;
  for (const engine::EntryPtr& entry : engine_.deck.ranked()) {
    for (std::size_t tier = 0; tier < engine::tier_count && entry->holds[tier]; ++tier) {
      for (const formats::Range& range : entry->start->tiers[tier]) {
        if (files.empty() || files.back() != range.file) files.push_back(range.file);
      }
    }
  }
  if (files.empty()) return;
  std::ignore = memory_worker_.run([this, files = std::move(files)] { storage_.keep_lookups(files); }, [] {});
  lookups_timer_.after(30s);
}

bool Warmer::is_near_a_reader(const storage::Path& path) const {
  return engine_.chapters.find(engine::likely_chapter(path)) != nullptr;
}

Duration Warmer::note_io(const storage::Path& path) {
  const TimePoint now = Clock::now();
  return now - std::exchange(engine_.chapters.disks.of(path)->last_io, now);
}

std::vector<storage::Path> Warmer::series_read_within(Duration window) const {
  std::set<storage::Path> series;
  for (const engine::Stream& stream : engine_.streams.all()) {
    const bool goes_on = stream.used > 0 || stream.is_resumed;
    if (goes_on && Clock::now() - stream.window.moved <= window) series.insert(stream.window.chapter->shape->series);
  }
  return {series.begin(), series.end()};
}

void Warmer::describe(api::Status& status) const {
  warm::describe(engine_, workers_.limits, status);
  status.read_ahead.on = options_.on;
  status.read_ahead.deck_problem = store_.problem();
  status.read_ahead.descriptor_limit = descriptor_limit();
  status.totals = store_.totals();
}

void Warmer::stop(Duration limit) {
  store_.flush(Clock::now() + limit);
  workers_.stop();
}

}  // namespace pagewarm::warm
