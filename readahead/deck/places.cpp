#include "readahead/deck/places.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "readahead/naming/file_names.h"
#include "readahead/storage/extents.h"

namespace pagewarm::engine {
namespace {

/// The part of the entry's start that lies in this chapter, if this user may have stopped there.
const Start::Span* span_in(const Entry& entry, const std::string& user, const Path& chapter) {
  if (!entry.start || (entry.place.user != user && entry.place.source == source_read)) return nullptr;
  if (entry.start->here.chapter == chapter) return &entry.start->here;
  return entry.start->next && entry.start->next->chapter == chapter ? &*entry.start->next : nullptr;
}

/// Whether a server knows where someone is in its chapter, which is better than what reads can tell.
bool overrides_reads(const Place& place) { return place.is_a_servers() && place.reason == Reason::resume; }

}  // namespace

bool Places::is_established(const Place& place) const {
  return place.attention + place.unchecked >= env_.policy.glance;
}

void Places::index() {
  by_chapter_.clear();
  for (const EntryPtr& entry : entries_ | std::views::values) {
    by_chapter_[entry->place.chapter.text()].push_back(entry);
    if (entry->chapter() != entry->place.chapter) by_chapter_[entry->chapter().text()].push_back(entry);
    if (entry->start && entry->start->next) by_chapter_[entry->start->next->chapter.text()].push_back(entry);
  }
}

std::span<const EntryPtr> Places::in(const Path& chapter) const {
  const auto found = by_chapter_.find(chapter.text());
  return found != by_chapter_.end() ? found->second : std::span<const EntryPtr>();
}

Entry& Places::make(Place place) {
  place.id = ++last_id;
  return *(entries_[last_id] = std::make_shared<Entry>(Entry{std::move(place)}));
}

void Places::touch(Entry& entry, bool has_moved) {
  has_changed = true;
  if (has_moved) std::tie(entry.is_stale, entry.moved) = std::pair(true, env_.now());
  env_.place_changed(entry.place.id);
  env_.run_by(env_.now() + 1s);
}

void Places::restore(Place place) {
  const PlaceId id = place.id;
  last_id = std::max(last_id, id);
  entries_[id] = std::make_shared<Entry>(Entry{std::move(place)});
  has_changed = true;
  env_.run_by(env_.now());
}

void Places::keep(const Stop& stop) {
  const Position& position = stop.position;
  const std::size_t read = position.page - position.began;
  const bool is_outrun = position.took < env_.policy.glance &&
                         (position.is_at_the_end() ? read >= std::min<std::size_t>(position.pages / 2, 8)
                                                   : stop.chapter.is_media() && read >= stop.chapter.pages_near());
  const auto known = by_stream_.find(stop.stream);
  Entry* entry = known != by_stream_.end() ? known->second : nullptr;
  if (!env_.limits.has_deck || (entry == nullptr && stop.active == Duration{} && !is_outrun)) return;
  // The jump may be a chore's, so a place that counts for something stays until the one after it does too.
  PlaceId origin = 0;
  if (entry != nullptr && stop.has_jumped && is_established(entry->place)) {
    origin = entry->place.id;
    std::exchange(entry, nullptr)->stream = 0;
  }
  if (entry == nullptr || entry->place.chapter != stop.chapter.path) {
    const auto is_better = [&](const EntryPtr& each) {
      return each->place.chapter == stop.chapter.path && overrides_reads(each->place);
    };
    if (stop.client.is_neighbour() && std::ranges::any_of(in(stop.chapter.path), is_better)) {
      by_stream_.erase(stop.stream);
      if (entry != nullptr) remove([&](const Entry& each) { return &each == entry; });
      return;
    }
  }
  if (entry == nullptr) {
    entry = by_stream_[stop.stream] =
        &make({.user = stop.client.user, .is_neighbours = stop.client.is_neighbour(), .origin = origin});
    entry->stream = stop.stream;
  }

  Place& place = entry->place;
  if (!stop.has_jumped && stop.active == Duration{} && position.page == place.position.page) return;
  if (stop.has_jumped) entry->has_sought_origin = place.origin != 0;
  place.chapter = stop.chapter.path;
  place.size = stop.chapter.is_one_file() ? stop.chapter.shape->attributes.size : 0;
  place.position = position;
  place.when = env_.now();
  place.is_outrun = is_outrun;
  place.unchecked += stop.active;
  // Until it has read on, a stream's position may be only a guess that it is back at a place.
  if (position.page > position.began && !std::exchange(entry->has_sought_origin, true)) seek_origin(*entry);
  touch(*entry, true);
}

void Places::seek_origin(Entry& entry) {
  Place& place = entry.place;
  const std::size_t began = place.position.began, around = env_.policy.pages_around;
  const Entry* origin = nullptr;
  for (const EntryPtr& each : in(place.chapter)) {
    const Start::Span* span = span_in(*each, place.user, place.chapter);
    const std::size_t page = each->place.position.page;
    const bool has_it = span != nullptr ? span->first <= began + around && began <= span->end
                                        : each->place.chapter == place.chapter && each->place.user == place.user &&
                                              page <= began + around && began <= page + around;
    const bool is_anothers = !place.user.empty() && !each->place.user.empty() && each->place.user != place.user;
    if (has_it && each.get() != &entry && !each->place.is_a_servers() && !is_anothers &&
        (origin == nullptr || each->chance > origin->chance))
      origin = each.get();
  }
  if (origin != nullptr) place.origin = origin->place.id;
}

void Places::planned(Entry& entry) {
  Place& place = entry.place;
  const Start& start = *entry.start;
  if (!start.has_moved_on && !place.is_a_servers()) place.chapter = start.here.chapter;
  if (!start.has_moved_on) place.size = start.size;
  place.is_outrun = start.is_outrun;
  if (!place.is_outrun) place.attention += std::exchange(place.unchecked, {});
  touch(entry, false);
}

void Places::forget_old() {
  const TimePoint now = env_.now();
  std::set<PlaceId> replaced;
  for (const EntryPtr& entry : entries_ | std::views::values) {
    // Until then, it may yet turn out to be part of a sweep.
    if (entry->inherited == Duration{} || now - entry->place.when < 30min) continue;
    entry->place.attention += std::exchange(entry->inherited, {});
    replaced.insert(std::exchange(entry->place.origin, 0));
    touch(*entry, false);
  }
  remove([&](const Entry& each) {
    const Place& place = each.place;
    return replaced.contains(place.id) || (place.is_inferred() && now - place.when >= env_.policy.forget_after);
  });
}

std::optional<Resume> Places::find(const Client& client, const Chapter& chapter,
                                   std::optional<std::size_t> page) const {
  const Entry* best = nullptr;
  for (const EntryPtr& entry : in(chapter.path)) {
    const Start::Span* span = entry->holds[core_tier] ? span_in(*entry, client.user, chapter.path) : nullptr;
    const bool has_it =
        span != nullptr && span->pages == chapter.pages() && (!page || (span->first <= *page && *page < span->end));
    if (has_it && (best == nullptr || entry->chance > best->chance)) best = entry.get();
  }
  if (best == nullptr) return std::nullopt;
  const auto end_of = [&](const Start::Span& span) { return best->holds[ahead_tier] ? span.end : span.core_end; };
  const Start::Span& span = *span_in(*best, client.user, chapter.path);
  const bool runs_on = &span == &best->start->here && best->start->next && end_of(span) == span.pages;
  return Resume{
      span.page, end_of(span) + (runs_on ? end_of(*best->start->next) : 0), best->place.position.pace,
      best->start->is_outrun && !best->start->seconds && &span != &best->start->here && span.end == span.pages};
}

// A tier that is not held was rehearsed all the same, and may still be cached.
std::vector<Extent> Places::bytes_in(const Chapter& chapter) const {
  std::vector<Extent> extents;
  for (const EntryPtr& entry : in(chapter.path)) {
    if (!entry->holds[core_tier]) continue;
    for (const auto& [file, extent] : entry->start->tiers | std::views::join) {
      if (file == chapter.path) extents.push_back(extent);
    }
  }
  return storage::merged(std::move(extents));
}

void Places::arrived(const Path& chapter) {
  if (!env_.limits.has_deck) return;
  const auto known = std::ranges::find_if(entries_.rbegin(), entries_.rend(), [&](const auto& each) {
    return each.second->place.source == source_arrived && each.second->place.chapter == chapter;
  });
  Entry& entry = known != entries_.rend() ? *known->second
                                          : make({.chapter = chapter,
                                                  .source = std::string(source_arrived),
                                                  .reason = Reason::is_new,
                                                  .is_neighbours = true});
  entry.place.when = env_.now();
  touch(entry, true);
}

void Places::list(std::string_view server, std::vector<Listed> listed) {
  if (!env_.limits.has_deck) return;
  std::map<std::pair<std::string, Path>, Entry*> known;
  for (const EntryPtr& entry : entries_ | std::views::values) {
    if (entry->place.source == server) known[{entry->place.viewer, entry->place.chapter}] = entry.get();
  }
  std::set<const Entry*> kept;
  std::set<Path> overridden;
  for (auto& [place, is_playing, has_just_stopped] : listed) {
    Entry*& entry = known[{place.viewer, place.chapter}];
    const bool is_new = entry == nullptr;
    if (is_new) entry = &make(place);
    if (!kept.insert(entry).second) continue;
    if (overrides_reads(place)) overridden.insert(place.chapter);
    const bool has_moved = is_new || entry->place.position != place.position;
    entry->is_playing = is_playing;
    if (has_just_stopped) entry->may_wake_until = env_.now() + env_.policy.awake_for;
    entry->is_stale |= has_moved;
    const bool differs = has_moved || entry->place.reason != place.reason || entry->place.when != place.when;
    std::tie(entry->place.position, entry->place.reason, entry->place.when) =
        std::tie(place.position, place.reason, place.when);
    if (differs) touch(*entry, false);
  }
  remove([&](const Entry& each) {
    const Place& place = each.place;
    if (place.source == server) return !kept.contains(&each);
    return place.is_inferred() && place.is_neighbours && overridden.contains(place.chapter);
  });
  index();
  has_changed = true;
  env_.run_by(env_.now());
}

void Places::add(Place place) {
  remove([&](const Entry& each) {
    return each.place.source == source_added && each.place.user == place.user && each.place.chapter == place.chapter;
  });
  std::tie(place.source, place.when, place.is_neighbours) = std::tuple(source_added, env_.now(), true);
  Entry& entry = make(std::move(place));
  entry.may_wake_until = env_.now() + env_.policy.awake_for;
  touch(entry, false);
}

bool Places::pin(const Filter& accepts) {
  const Entry* best = nullptr;
  for (const EntryPtr& entry : entries_ | std::views::values) {
    const bool is_begun = entry->place.reason != Reason::is_new && entry->worthwhile[core_tier];
    if (is_begun && accepts(*entry) && (best == nullptr || entry->chance > best->chance)) best = entry.get();
  }
  if (best == nullptr) return false;
  Place place = best->place;
  if (place.is_inferred()) remove([&](const Entry& each) { return &each == best; });
  add(std::move(place));
  return true;
}

std::size_t Places::remove(const Filter& accepts) {
  return std::erase_if(entries_, [&](const auto& each) {
    Entry& entry = *each.second;
    if (!accepts(entry)) return false;
    by_stream_.erase(entry.stream);
    entry.wanted = entry.worthwhile = {};
    entry.holds = {};
    touch(entry, false);
    return true;
  });
}

void Places::renamed(const Path& from, const Path& to) {
  for (const EntryPtr& entry : entries_ | std::views::values) {
    Path& chapter = entry->place.chapter;
    if (!from.contains(chapter) || entry->place.is_a_servers()) continue;
    chapter = chapter == from ? to : to.child(from.rest_of(chapter));
    touch(*entry, true);
  }
}

}  // namespace pagewarm::engine
