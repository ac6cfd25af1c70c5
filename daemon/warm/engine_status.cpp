#include "daemon/warm/engine_status.h"

#include <array>
#include <set>

namespace pagewarm::warm {
namespace {

using Certainty = engine::Position::Certainty;

api::ReaderStatus status_of(const engine::Stream& stream, const engine::Scheduler& scheduler) {
  const engine::Chapter& chapter = *stream.window.chapter;
  const engine::Scheduler::Lead lead = scheduler.lead_of(stream.window);
  const std::size_t page = std::min(stream.position.page + 1, chapter.pages());
  return {.id = stream.id,
          .user = stream.client.user,
          .source = std::string(stream.source),
          .chapter = chapter.path.text(),
          .page = page,
          .pages = chapter.pages(),
          .percent = chapter.is_sliced() ? std::optional(100 * page / chapter.pages()) : std::nullopt,
          .exact = stream.position.certainty != Certainty::guessed,
          .lead_pages = lead.pages,
          .lead_bytes = lead.bytes,
          .idle_s = to_seconds(Clock::now() - stream.window.moved)};
}

api::PlaceStatus status_of(const engine::Entry& entry, const engine::Deck& deck) {
  constexpr std::array reasons{"resume", "next", "new"};
  const engine::Place& place = entry.place;
  const engine::Start* start = entry.start.get();
  const bool has_moved_on = start != nullptr && start->has_moved_on;
  const std::string& viewer = place.viewer.empty() ? place.user : place.viewer;
  api::PlaceStatus status{
      .user = place.user,
      .series = (start != nullptr ? start->series : place.chapter.parent()).text(),
      .chapter = entry.chapter().text(),
      .page = 1 + (start != nullptr  ? start->here.page
                   : place.is_outrun ? place.position.began
                                     : place.position.page),
      .seconds = start != nullptr && !entry.is_playing ? start->seconds : place.position.seconds,
      .source = place.source,
      .reason = reasons[static_cast<std::size_t>(has_moved_on ? engine::Reason::next : place.reason)],
      .viewer = viewer.empty() ? std::nullopt : std::optional(viewer),
      .idle_s = to_seconds(Clock::now() - place.when),
      .added = place.source == engine::source_added,
      .problem = deck.problem_of(entry, api::place_is_on_its_way)};
  // Reads show where a player's buffer is, and not what it is playing.
  status.exact = has_moved_on || place.position.certainty == Certainty::told ||
                 (place.position.certainty == Certainty::seen && !status.seconds && !place.is_outrun);
  if (start != nullptr && start->is_sliced) status.percent = 100 * start->here.page / start->here.pages;
  for (std::size_t tier = 0; tier < engine::tier_count && start != nullptr; ++tier) {
    if (entry.holds[tier]) status.held += start->bytes[tier];
    if (entry.holds[tier] || entry.wanted[tier] || tier == engine::core_tier) status.bytes += start->bytes[tier];
  }
  return status;
}

void describe_deck(const engine::Deck& deck, api::Status& status) {
  constexpr std::size_t max_left_out = 20;
  std::vector<engine::EntryPtr> entries = deck.ranked();
  std::ranges::sort(entries, std::greater(),
                    [](const engine::EntryPtr& each) { return std::pair(each->chance, each->place.when); });
  for (const engine::EntryPtr& entry : entries) {
    for (const auto& hold : entry->holds) status.read_ahead.deck_descriptors += hold ? hold->descriptors : 0;
    const bool is_added = entry->place.source == engine::source_added;
    const bool has_nothing_to_hold = entry->start && entry->start->bytes[engine::core_tier] == 0;
    // What is still being read is among the readers, and what was only glanced at is worth no word.
    const bool is_unsettled =
        !entry->start && entry->place.is_inferred() && !entry->failure && entry->place.attention == Duration{};
    if (!deck.places.all().contains(entry->place.id) || ((has_nothing_to_hold || is_unsettled) && !is_added)) continue;
    if (is_added || !entry->is_left_out() || entry->holds[engine::core_tier]) {
      status.deck.push_back(status_of(*entry, deck));
    } else if (++status.read_ahead.deck_left_out <= max_left_out) {
      status.left_out.push_back(status_of(*entry, deck));
    }
  }
  status.read_ahead.deck_held_bytes = deck.held_bytes();
  status.read_ahead.deck_wanted_bytes = deck.worthwhile_bytes();
}

/// A server's path is placed by its folders alone, so only the deck finds out that no such file is there.
void count_missing_titles(const engine::Deck& deck, api::ServerStatus& server) {
  std::set<std::string_view> files;
  for (const auto& [id, entry] : deck.places.all()) {
    if (entry->place.source != server.kind || !entry->failure || entry->failure->fault != Fault::missing) continue;
    files.insert(entry->place.chapter.text());
    if (server.places > 0) --server.places;
  }
  server.unmapped += files.size();
  if (!server.unmapped_example && !files.empty()) server.unmapped_example = *files.begin();
}

void describe_disks(const engine::Disks& disks, api::Status& status) {
  constexpr std::array names{"everyone", "own-readers", "nobody"};
  for (const auto& [point, disk] : disks.all()) {
    status.read_ahead.in_flight += disk->slots.in_flight();
    status.read_ahead.width = std::max<std::uint64_t>(status.read_ahead.width, disk->slots.slots(engine::head_lane));
    const auto described = std::ranges::find(status.storage, point, &api::MountStatus::point);
    if (described == status.storage.end()) continue;
    described->helps = names[static_cast<std::size_t>(disk->helps())];
    described->advice = disk->advice();
    described->sees_cache = disk->shows_residency;
    described->holds = disk->obstacle_to_holding() ? false : disk->holds;
  }
}

}  // namespace

void describe(const engine::Engine& engine, const engine::Limits& limits, api::Status& status) {
  const engine::Totals& totals = engine.account.totals;
  status.read_ahead = {.queue = engine.scheduler.queued(),
                       .hits = totals.hits,
                       .misses = totals.misses,
                       .warmed_bytes = totals.warmed_bytes,
                       .wasted_bytes = totals.wasted_bytes,
                       .budget_bytes = limits.budget_bytes,
                       .unread_bytes = engine.fetcher.unread_bytes(),
                       .held_files = engine.fetcher.open_files(),
                       .deck_budget_bytes = limits.has_deck ? limits.deck_bytes : 0};
  if (const std::uint64_t pages = totals.hits + totals.misses; pages > 0) {
    status.read_ahead.hit_rate = static_cast<double>(totals.hits) / static_cast<double>(pages);
  }
  if (const engine::Accesses::Seen& seen = engine.accesses.seen; seen.count > 0) {
    status.watch.seen = seen.count;
    status.watch.last_seen = seen.last.text();
    status.watch.last_seen_s = to_seconds(Clock::now() - seen.at);
  }
  status.watch.sweeps = engine.accesses.sweeps.count();
  for (const engine::Stream& stream : engine.streams.all()) {
    if (engine.streams.is_present(stream)) status.readers.push_back(status_of(stream, engine.scheduler));
  }
  describe_disks(engine.chapters.disks, status);
  describe_deck(engine.deck, status);
  for (api::ServerStatus& server : status.servers) count_missing_titles(engine.deck, server);
}

}  // namespace pagewarm::warm
