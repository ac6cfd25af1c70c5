#include "daemon/warm/warmer.h"

#include <unistd.h>

#include <spdlog/spdlog.h>

#include <set>

#include "base/escape.h"
#include "base/small_file.h"

namespace pagewarm::warm {
namespace {

/// Counts from 1.
std::size_t page_of(const plan::Window& window) {
  return std::min(window.page, window.chapter->shape ? window.chapter->pages() - 1 : plan::Window::unbounded) + 1;
}

/// A slice is no page that anyone knows.
std::optional<std::uint64_t> percent_at(const plan::Chapter& chapter, std::size_t page) {
  if (!chapter.shape || !chapter.is_sliced()) return std::nullopt;
  return 100 * page / chapter.pages();
}

}  // namespace

std::optional<plan::Client> client_of(const http::Request& request) {
  if (request.header("X-Read-Ahead") == "0") return std::nullopt;
  const std::string_view agent = request.header("User-Agent").value_or("").substr(0, 256);
  return plan::Client{fmt::format("{}\n{}\n{}", request.user, request.address, agent), request.user};
}

Warmer::Warmer(loop::Loop& loop, data::Folder& data, loop::StoragePools& pools, storage::SystemStorage& storage,
               library::Library& library, trace::Tracer& tracer, Options options)
    : options_(options),
      data_(data),
      state_file_(data.path + "/deck.json"),
      storage_(storage),
      workers_(loop, pools, storage, library,
               {.run = [this] { run(); },
                .state_changed = [this] { save_soon(); },
                .looking_up =
                    [this](const storage::Path& chapter) {
                      if (on_chapter_) on_chapter_(chapter);
                    }}),
      engine_(workers_, tracer, options_.fixed_limit),
      memory_worker_(loop, "memory", {.threads = 1, .queue = 1}),
      memory_timer_(loop, [this] { review_memory(); }),
      save_timer_(loop, [this] { save(); }) {
  apply(storage::read_memory_room());
  load();
}

void Warmer::run() {
  engine_.run();
  if (!memory_timer_.is_set()) memory_timer_.after(2s);
}

void Warmer::apply(const storage::MemoryRoom& room) {
  // Clients come before any cache.
  const std::size_t descriptors = descriptor_limit();
  engine_.set_limits({.budget_bytes = options_.on ? storage::warming_budget(room, options_.budget_bytes) : 0,
                      .deck_bytes = storage::deck_budget(room, options_.deck_bytes),
                      .has_deck = options_.on && options_.deck_bytes > 0,
                      .open_files = std::min<std::size_t>(descriptors / 8, 512),
                      .held_parts = descriptors / 16,
                      .bytes_per_second = options_.bytes_per_second,
                      .memory_page_bytes = static_cast<std::uint64_t>(getpagesize())});
}

void Warmer::review_memory() {
  std::ignore = memory_worker_.run([] { return storage::read_memory_room(); }, std::bind_front(&Warmer::apply, this));
  if (!engine_.deck().all().empty()) memory_timer_.after(2s);
}

void Warmer::set_users(const api::Users& users) {
  const auto is_gone = [&](const std::string& user) { return !user.empty() && users.has_lost(user, users_); };
  engine_.readers().forget([&](const plan::Reader& reader) { return is_gone(reader.client.user); });
  engine_.deck().remove({}, [&](const plan::Place& place) { return is_gone(place.client.user); });
  if (std::erase_if(loaded_.places, [&](const auto& place) { return is_gone(place.user); }) > 0) save_soon();
  users_ = users;
}

bool Warmer::is_near_a_reader(const storage::Path& path) {
  return engine_.chapters().find(plan::likely_chapter(path)) != nullptr;
}

Duration Warmer::note_io(const storage::Path& path) {
  const TimePoint now = Clock::now();
  return now - std::exchange(engine_.chapters().mount_of(path).last_io, now);
}

std::vector<storage::Path> Warmer::series_read_within(Duration window) {
  std::set<storage::Path> series;
  for (const plan::Reader& reader : engine_.readers().all()) {
    const plan::ShapePtr& shape = reader.window.chapter->shape;
    if (shape && (reader.used > 0 || reader.is_trusted()) && Clock::now() - reader.window.moved <= window)
      series.insert(shape->series);
  }
  return {series.begin(), series.end()};
}

void Warmer::describe(api::Status& status) {
  const plan::Scheduler& scheduler = engine_.scheduler();
  const plan::Totals& now = scheduler.account.totals();
  api::ReadAheadStatus& ahead =
      status.read_ahead = {.on = options_.on,
                           .queue = scheduler.queued(),
                           .hits = now.hits,
                           .misses = now.misses,
                           .warmed_bytes = now.warmed_bytes,
                           .wasted_bytes = now.wasted_bytes,
                           .budget_bytes = scheduler.limits.budget_bytes,
                           .unread_bytes = scheduler.unread_bytes(),
                           .held_files = scheduler.open_files(),
                           .deck_budget_bytes = scheduler.limits.has_deck ? scheduler.limits.deck_bytes : 0};
  if (const std::uint64_t pages = now.hits + now.misses; pages > 0) {
    ahead.hit_rate = static_cast<double>(now.hits) / static_cast<double>(pages);
  }
  for (const auto& [point, mount] : engine_.chapters().mounts()) {
    ahead.in_flight += mount.slots.in_flight();
    ahead.width = std::max<std::uint64_t>(ahead.width, mount.slots.slots(plan::head_lane));
  }
  for (const storage::Mount& info : storage_.mounts()) {
    constexpr std::array names{"everyone", "own-readers", "nobody"};
    const plan::Mount& mount = engine_.chapters().mount_for(info);
    const auto described = std::ranges::find(status.storage, info.point, &api::MountStatus::point);
    if (described == status.storage.end()) continue;
    described->helps = names[static_cast<std::size_t>(mount.helps())];
    described->advice = mount.advice();
    described->sees_cache = mount.shows_residency;
  }
  if (const plan::Engine::Seen& seen = engine_.seen(); seen.count > 0) {
    status.watch.seen = seen.count;
    status.watch.last_seen = seen.last.text();
    status.watch.last_seen_s = to_seconds(Clock::now() - seen.at);
  }
  status.watch.sweeps = engine_.readers().sweeps();
  status.totals = totals();
  describe_readers(status);
  describe_deck(status);
}

void Warmer::describe_readers(api::Status& status) {
  for (const plan::Reader& reader : engine_.readers().all()) {
    if (!engine_.readers().is_present(reader)) continue;
    const plan::Window& window = reader.window;
    const plan::Scheduler::Extent lead = engine_.scheduler().lead_of(window);
    const std::size_t page = reader.swallows_ahead ? 1 : page_of(window);
    status.readers.push_back({.id = reader.id,
                              .user = reader.client.user,
                              .source = std::string(reader.source),
                              .chapter = window.chapter->path.text(),
                              .page = page,
                              .pages = window.chapter->pages(),
                              .percent = percent_at(*window.chapter, page),
                              .exact = reader.is_exact,
                              .lead_pages = lead.parts,
                              .lead_bytes = lead.bytes,
                              .idle_s = to_seconds(Clock::now() - window.moved)});
  }
}

void Warmer::describe_deck(api::Status& status) {
  for (const plan::Place& place : engine_.deck().all()) {
    const plan::Chapter& chapter = *place.window.chapter;
    const plan::Scheduler::Extent wanted = engine_.deck().extent_of(place);
    status.deck.push_back({.user = place.client.user,
                           .series = (chapter.shape ? chapter.shape->series : chapter.path.parent()).text(),
                           .chapter = chapter.path.text(),
                           .page = page_of(place.window),
                           .percent = percent_at(chapter, page_of(place.window)),
                           .bytes = wanted.bytes,
                           .held = wanted.held_bytes,
                           .idle_s = to_seconds(Clock::now() - place.last_read),
                           .added = place.is_pinned,
                           .problem = engine_.deck().problem_of(place, api::place_is_on_its_way)});
  }
}

api::Totals Warmer::totals() {
  const plan::Totals& now = engine_.scheduler().account.totals();
  const api::Totals& before = loaded_.totals;
  return {.since = before.since,
          .hits = before.hits + now.hits,
          .misses = before.misses + now.misses,
          .warmed_bytes = before.warmed_bytes + now.warmed_bytes,
          .wasted_bytes = before.wasted_bytes + now.wasted_bytes,
          .saved_ms = std::round(before.saved_ms + to_ms(now.saved)),
          .wake_ups_hidden = before.wake_ups_hidden + now.wake_ups_hidden};
}

void Warmer::load() {
  loaded_.totals.since = epoch_ms_now();
  const Result<std::string> text = read_small_file(state_file_);
  if (!text && text.error().code == ENOENT) return;
  Result<api::SavedState> state = text ? api::parse_saved_state(*text) : fail(text.error());
  if (state && state->format > api::SavedState::current_format)
    state = fail(Fault::invalid, "a newer pagewarm wrote it");
  if (!state) {
    const std::string aside = state_file_ + ".unreadable";
    may_save_ = std::rename(state_file_.c_str(), aside.c_str()) == 0;
    return spdlog::warn("cannot use {}: {}. The deck and the totals start afresh{}", printable(state_file_),
                        printable(state.error().message), may_save_ ? ", and it is kept as " + printable(aside) : "");
  }
  loaded_ = std::move(*state);

  for (const auto& [point, wake_ms] : loaded_.mounts) {
    engine_.chapters().mount_for({.point = point}).wake_time = from_seconds(std::clamp(wake_ms / 1000, 1.0, 120.0));
  }
  for (const api::SavedState::Place& place : loaded_.places) users_.removals[place.user] = place.user_removed;
  if (!engine_.scheduler().limits.has_deck) return;
  for (const api::SavedState::Place& place : std::exchange(loaded_.places, {})) {
    // The location outlasts another --library, and the path a move of the library.
    std::optional<storage::Path> chapter = storage_.path_given_as(url_decoded(place.location).value_or(""));
    if (!chapter) chapter = storage::Path::parse(url_decoded(place.chapter).value_or("")).value_or(storage::Path());
    const std::int64_t idle_ms =
        std::clamp<std::int64_t>(epoch_ms_now() - std::max<std::int64_t>(place.read_at, 0), 0, (30 * 24h - 1h) / 1ms);
    engine_.deck().add({*chapter,
                        static_cast<std::size_t>(place.page),
                        {url_decoded(place.client).value_or(""), place.user},
                        from_seconds(std::clamp(place.pace_ms / 1000, 0.02, 3600.0)),
                        place.swallows_ahead,
                        place.added,
                        std::chrono::milliseconds(idle_ms)});
  }
  unsaved_since_.reset();
  save_timer_.cancel();
}

// Once a reader has paused, and now and then for one who never does.
void Warmer::save_soon() {
  const TimePoint now = Clock::now();
  if (!unsaved_since_) unsaved_since_ = now;
  save_timer_.after(std::min<Duration>(1500ms, *unsaved_since_ + 8s - now));
}

void Warmer::save() {
  if (!unsaved_since_ || !may_save_) return;
  if (saving_.valid() && saving_.wait_for(0s) != std::future_status::ready) return save_timer_.after(1s);
  // With the deck off, its places wait in the file until it is on again.
  api::SavedState state{.totals = totals(), .places = loaded_.places};
  for (const plan::SavedPlace& place : engine_.deck().saved()) {
    state.places.push_back(
        {url_encoded(place.chapter.text()), url_encoded(storage_.given_location_of(place.chapter).value_or("")),
         url_encoded(place.client.key), place.client.user, place.page, to_ms(place.pace), place.swallows_ahead,
         place.is_pinned, epoch_ms_now() - place.idle / 1ms, users_.removal_of(place.client.user)});
  }
  for (const auto& [point, mount] : engine_.chapters().mounts())
    state.mounts.push_back({point, to_ms(mount.wake_time)});

  std::promise<void> saved;
  std::future<void> saving = saved.get_future();
  auto write = [file = state_file_, text = api::to_json(state), saved = std::move(saved)] {
    return replace_file(file, text);
  };
  const auto done = [this](const Result<>& written) {
    if (!written && !has_failed_to_save_) {
      spdlog::warn("{}; a restart undoes recent changes to the deck", printable(written.error().message));
    }
    has_failed_to_save_ = !written;
    if (!written && !unsaved_since_) unsaved_since_ = Clock::now();
  };
  if (!data_.worker.run(std::move(write), done)) return save_timer_.after(5s);
  saving_ = std::move(saving);
  unsaved_since_.reset();
}

void Warmer::stop(Duration limit) {
  const TimePoint deadline = Clock::now() + limit;
  if (saving_.valid()) saving_.wait_until(deadline);
  save();
  workers_.stop();
  if (saving_.valid()) saving_.wait_until(deadline);
}

}  // namespace pagewarm::warm
