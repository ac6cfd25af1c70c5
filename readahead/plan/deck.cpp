#include "readahead/plan/deck.h"

#include <algorithm>

namespace pagewarm::plan {
namespace {

/// A position includes what the service has preloaded, and on coming back it preloads behind the person too.
constexpr std::size_t pages_behind = 8, min_pages_ahead = 8, max_pages = 512;
/// Players buffer ahead, and step back when they resume.
constexpr Duration playback_behind = 45s;
constexpr std::size_t max_places_in_a_series = 6;
constexpr Duration lapses_after = 30 * 24h, between_checks = 10min;
/// What is larger than this is no chapter to have again in one piece: its service has made a copy of its own.
constexpr std::uint64_t max_swallowed_bytes = 128 << 20;
/// A place that needs more than this leaves older ones up to half of what there is.
constexpr std::uint64_t modest_bytes = 32 << 20;

bool is_in_series_of(const Place& place, const Chapter& chapter) {
  const ShapePtr& shape = place.window.chapter->shape;
  return shape && chapter.shape && shape->series == chapter.shape->series;
}

}  // namespace

Place::Rank Place::rank() const {
  if (is_pinned) return Rank::pinned;
  const Chapter& chapter = *window.chapter;
  const bool has_ended =
      chapter.shape && chapter.is_media() && !chapter.next && chapter.is_all_but_finished_at(window.page);
  return swallows_ahead || has_ended ? Rank::doubtful : Rank::paced;
}

PlaceId Deck::keep(PlaceId id, const Client& client, const ChapterPtr& chapter, std::size_t page, Duration pace,
                   std::optional<std::size_t> swallows_ahead) {
  const TimePoint now = env_.now();
  const Rank rank = swallows_ahead ? Rank::doubtful : Rank::paced;
  const auto find = [&](const auto& matches) {
    return std::ranges::find_if(places_, [&](const Place& each) {
      return matches(each) && (each.is_pinned || each.swallows_ahead || !swallows_ahead);
    });
  };
  auto place = find([&](const Place& each) { return each.id == id; });
  // A client that can be told from others has one place in a series.
  if (place == places_.end() && !client.is_neighbour()) {
    place = find([&](const Place& each) { return each.client.key == client.key && is_in_series_of(each, *chapter); });
  }
  if (place == places_.end()) {
    if (!make_room(client, *chapter, rank)) return 0;
    place = places_.insert(places_.begin(), {.id = ++last_id_, .made = now});
  }
  if (place->window.chapter != chapter || now - place->last_read >= Scheduler::linger) {
    tracer_.write(
        trace::Deck{.action = "kept", .chapter = chapter->path.text(), .page = static_cast<std::int64_t>(page + 1)});
  }
  places_.splice(places_.begin(), places_, place);
  place->client = client;
  place->swallows_ahead = swallows_ahead;
  place->is_pinned = false;
  place->window.chapter = chapter;
  place->window.page = page;
  place->window.pace = pace;
  place->window.was_just_left = !swallows_ahead;
  place->last_read = place->last_checked = place->window.moved = now;
  aim(*place);
  env_.state_changed();
  return place->id;
}

bool Deck::make_room(const Client& client, const Chapter& chapter, Rank rank) {
  if (!scheduler_.limits.has_deck) return false;
  const auto is_alike = [&](const Place& place) {
    return place.client.user == client.user && is_in_series_of(place, chapter);
  };
  const bool is_series_full = std::ranges::count_if(places_, is_alike) >= std::ptrdiff_t{max_places_in_a_series};
  if (!is_series_full && places_.size() < max_places) return true;
  for (const Rank giving_way : {Rank::doubtful, std::max(rank, Rank::paced)}) {
    const auto oldest = std::find_if(places_.rbegin(), places_.rend(), [&](const Place& place) {
      return place.rank() == giving_way && env_.now() - place.last_read >= Scheduler::linger &&
             (!is_series_full || is_alike(place));
    });
    if (oldest == places_.rend()) continue;
    erase(std::prev(oldest.base()));
    return true;
  }
  return false;
}

void Deck::withdraw(PlaceId id) {
  const auto place = std::ranges::find(places_, id, &Place::id);
  if (place != places_.end() && env_.now() - place->made < 10s) erase(place);
}

Deck::Iterator Deck::erase(Iterator place) {
  scheduler_.remove(place->window);
  env_.state_changed();
  return places_.erase(place);
}

const Place* Deck::place_near(const Client& client, const Chapter& chapter, std::optional<std::size_t> page) const {
  const auto holds_it = [&](const Place& place) {
    const Window& window = place.window;
    if (!place.is_pinned && place.client.user != client.user) return false;
    const std::size_t ahead = std::max(window.ahead, min_pages_ahead), behind = std::max(window.behind, pages_behind);
    if (window.chapter.get() == &chapter)
      return !page || (*page + behind >= window.page && *page <= window.page + ahead);
    if (window.chapter->next != chapter.path || !window.chapter->shape || page.value_or(0) > min_pages_ahead)
      return false;
    return place.swallows_ahead || window.chapter->is_all_but_finished_at(window.page);
  };
  const auto found = std::ranges::find_if(places_, holds_it);
  return found == places_.end() ? nullptr : &*found;
}

bool Deck::add(const SavedPlace& saved) {
  const TimePoint now = env_.now();
  const ChapterPtr chapter = chapters_.at(saved.chapter);
  remove(saved.chapter, [&](const Place& place) {
    return place.is_pinned && saved.is_pinned && place.client.user == saved.client.user;
  });
  if (!make_room(saved.client, *chapter, saved.swallows_ahead ? Rank::doubtful : Rank::paced)) return false;
  const auto later =
      std::ranges::find_if(places_, [&](const Place& place) { return place.last_read < now - saved.idle; });
  Place& place = *places_.insert(later, {.id = ++last_id_,
                                         .client = saved.client,
                                         .window = {.chapter = chapter, .page = saved.page, .pace = saved.pace},
                                         .swallows_ahead = saved.swallows_ahead,
                                         .is_pinned = saved.is_pinned,
                                         .made = now - lapses_after,
                                         .last_read = now - saved.idle});
  renew(place);
  env_.state_changed();
  return true;
}

bool Deck::pin(const storage::Path& path, const std::function<bool(const Place&)>& may_pin) {
  const auto place = std::ranges::find_if(
      places_, [&](const Place& each) { return path.contains(each.window.chapter->path) && may_pin(each); });
  if (place == places_.end()) return false;
  place->is_pinned = true;
  renew(*place);
  env_.state_changed();
  return true;
}

std::size_t Deck::remove(const storage::Path& path, const std::function<bool(const Place&)>& may_remove) {
  const std::size_t before = places_.size();
  for (auto place = places_.begin(); place != places_.end();) {
    place = path.contains(place->window.chapter->path) && may_remove(*place) ? erase(place) : std::next(place);
  }
  return before - places_.size();
}

std::vector<SavedPlace> Deck::saved() const {
  std::vector<SavedPlace> all;
  all.reserve(places_.size());
  for (const Place& place : places_) {
    all.push_back({place.window.chapter->path, place.window.page, place.client, place.window.pace, place.swallows_ahead,
                   place.is_pinned, env_.now() - place.last_read});
  }
  return all;
}

void Deck::aim(Place& place) {
  Window& window = place.window;
  const Chapter& chapter = *window.chapter;
  const auto pages_in = [&](Duration time, std::size_t least) {
    return std::clamp<std::size_t>(time / std::max<Duration>(window.pace, 1ms) + 1, least, max_pages);
  };
  window.credit = Window::Credit::deck;
  window.wants_headers = place.client.is_neighbour();
  window.ahead = pages_in(chapter.mount->horizon(), min_pages_ahead);
  window.behind = chapter.shape && chapter.is_sliced() ? pages_in(playback_behind, pages_behind) : pages_behind;
  window.chapters = Window::unbounded;
  if (place.swallows_ahead && chapter.shape) {
    const bool is_too_large = chapter.shape->attributes.size > max_swallowed_bytes;
    window.page = is_too_large ? chapter.pages() - 1 : 0;
    if (!is_too_large) std::tie(window.ahead, window.chapters) = std::pair(Window::unbounded, 1);
  }
  if (chapter.mount->obstacle_to_holding()) window.ahead = 0;
  window.max_bytes = std::min(window.max_bytes, scheduler_.limits.deck_bytes);
  scheduler_.update(window);
}

// The disks are awake, so it may look at its files again and fetch what it lacks.
void Deck::renew(Place& place) {
  Chapter& chapter = *place.window.chapter;
  place.last_checked = place.window.moved = env_.now();
  place.window.was_just_left = false;
  Chapters::distrust(chapter);
  if (const ChapterPtr next = chapters_.find(chapter.next)) Chapters::distrust(*next);
  for (const ChapterPtr& each : {place.window.chapter, chapters_.find(chapter.next)}) {
    for (Part& part : each ? std::span(each->parts) : std::span<Part>()) {
      if (part.holding == Part::Holding::refused) part.holding = Part::Holding::no;
    }
  }
  chapters_.look_up(place.window.chapter, 0s);
  aim(place);
}

void Deck::chapter_changed(const ChapterPtr& chapter) {
  const bool has_gone = chapter->failure && chapter->failure->fault == Fault::missing;
  for (auto place = places_.begin(); place != places_.end();) {
    const bool is_here = place->window.chapter == chapter;
    if (is_here && has_gone && !chapter->next) {
      place = erase(place);
      continue;
    }
    // Downloaders delete what has been read.
    if (is_here && has_gone) {
      place->window.chapter = chapters_.at(*chapter->next);
      place->window.page = 0;
      renew(*place);
      env_.state_changed();
    } else if (is_here) {
      aim(*place);
    }
    ++place;
  }
}

void Deck::folder_was_read(const storage::Path& folder, bool has_changed) {
  for (Place& place : places_) {
    const Chapter& chapter = *place.window.chapter;
    const storage::Path series = chapter.shape ? chapter.shape->series : chapter.path.parent();
    if ((has_changed || !chapter.shape) && (series.contains(folder) || folder.contains(series))) renew(place);
  }
}

void Deck::tick() {
  const TimePoint now = env_.now();
  for (auto place = places_.begin(); place != places_.end();) {
    place = !place->is_pinned && now - place->last_read >= lapses_after ? erase(place) : std::next(place);
  }
  share_out();
  // One at a time, since each costs lookups that take no slot.
  const auto due = std::ranges::find_if(places_, [this](const Place& place) { return is_due_a_check(place); });
  if (due != places_.end()) renew(*due);
}

bool Deck::is_due_a_check(const Place& place) const {
  const Mount& mount = *place.window.chapter->mount;
  const Duration unchecked = env_.now() - place.last_checked;
  if (env_.now() - mount.last_demand >= 5s || mount.slots.demands() > 0 || unchecked < Scheduler::linger) return false;
  const Scheduler::Extent allowed = scheduler_.extent_of(place.window);
  return unchecked >= between_checks || allowed.held_bytes < allowed.bytes;
}

// By rank, and then the latest first.
void Deck::share_out() {
  std::uint64_t left = scheduler_.limits.deck_bytes;
  std::size_t parts_left = scheduler_.limits.held_parts;
  const auto claim_of = [this](const Place& place) {
    return place.rank() == Rank::paced ? std::min(extent_of(place).bytes, modest_bytes) : 0;
  };
  std::uint64_t claims = 0;
  for (const Place& place : places_) claims += claim_of(place);
  for (const Rank rank : {Rank::pinned, Rank::paced, Rank::doubtful}) {
    for (Place& place : places_) {
      if (place.rank() != rank) continue;
      claims -= claim_of(place);
      const std::uint64_t fair =
          rank == Rank::pinned ? left : std::max(modest_bytes, left - std::min(claims, left / 2));
      const std::uint64_t share =
          std::min({left, fair, place.swallows_ahead ? scheduler_.limits.deck_bytes / 2 : left});
      const bool has_shrunk = std::exchange(place.window.max_bytes, share) > share;
      place.window.max_parts = parts_left;
      const Scheduler::Extent taken = scheduler_.extent_of(place.window);
      left -= taken.bytes;
      parts_left -= taken.parts;
      if (has_shrunk) scheduler_.update(place.window);
    }
  }
}

Scheduler::Extent Deck::extent_of(const Place& place) const {
  Window unlimited = place.window;
  unlimited.max_bytes = std::numeric_limits<std::uint64_t>::max();
  unlimited.max_parts = Window::unbounded;
  return scheduler_.extent_of(unlimited);
}

std::optional<std::string> Deck::problem_of(const Place& place, std::string_view on_its_way) const {
  const Chapter& chapter = *place.window.chapter;
  if (auto obstacle = chapter.mount->obstacle_to_holding()) return obstacle;
  if (!chapter.shape) return chapter.failure ? chapter.failure->message : std::string(on_its_way);
  const Scheduler::Extent wanted = extent_of(place), allowed = scheduler_.extent_of(place.window);
  if (wanted.held_bytes == wanted.bytes) return std::nullopt;
  if (allowed.held_bytes == allowed.bytes) {
    return allowed.parts == place.window.max_parts
               ? "the deck has no descriptors left: raise the daemon's limit (ulimit -n)"
               : "the deck is full: raise --deck-mb, or free some memory";
  }
  if (chapter.mount->refusal_to_hold) return chapter.mount->refusal_to_hold;
  if (env_.now() - place.window.moved < Scheduler::linger) return std::string(on_its_way);
  return "the rest is warmed when the disks are next awake";
}

}  // namespace pagewarm::plan
