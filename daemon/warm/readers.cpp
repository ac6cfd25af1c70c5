#include "daemon/warm/readers.h"

#include <algorithm>

#include "trace/measure.h"

namespace pagewarm::warm {
namespace {

constexpr std::size_t most_unplaced = 16;
/// A chapter that is being read is looked at again this often, in case it has been replaced.
constexpr Duration refresh_after = 1min;

plan::Position position_of(const Sighting& sighting, const Chapters::Place& place) {
  using Kind = plan::Position::Kind;
  const Chapters::Entry& entry = *place.entry;
  const bool is_announced = sighting.source == "api";
  if (place.page) return {{entry.id, *place.page}, is_announced ? Kind::opening : Kind::reading};

  const std::vector<formats::Page>& pages = entry.chapter->pages;
  std::size_t page = sighting.page;
  if (sighting.offset) {
    const auto reaches_past = [&](const formats::Page& each) { return each.stored.end() > *sighting.offset; };
    page = std::ranges::find_if(pages, reaches_past) - pages.begin();
  }
  const bool is_rough = entry.is_one_file() && !is_announced;
  return {{entry.id, std::min(page, pages.size() - 1)}, is_rough ? Kind::roughly : Kind::opening};
}

}  // namespace

void Readers::saw(Sighting sighting, TimePoint now) {
  Reader& reader = find_or_add(sighting.reader);
  const std::optional<Chapters::Place> found = chapters_.place_of(sighting.path);
  const storage::Path chapter = found ? found->entry->chapter->path : likely_chapter(sighting.path);
  const std::string page = sighting.offset ? std::to_string(*sighting.offset) : sighting.path.text();
  reader.intent.asked_for(chapter.text(), page, is_next_door(reader, found), now);
  if (sighting.reach == plan::Reach::onward) reader.intent.confirm();
  reader.latest = sighting;
  reader.seen_at = now;

  if (found) {
    reader.unplaced.clear();
    place(reader, sighting, *found, now);
    if (now - found->entry->looked_up >= refresh_after) chapters_.look_up(sighting.path);
    return;
  }
  std::erase_if(reader.unplaced, [&](const Sighting& earlier) { return likely_chapter(earlier.path) != chapter; });
  if (reader.unplaced.size() >= most_unplaced) reader.unplaced.erase(reader.unplaced.begin());
  reader.unplaced.push_back(std::move(sighting));
  if (reach_of(reader, now) == plan::Reach::none) {
    scheduler_.left(reader.id);
  } else {
    chapters_.look_up(reader.latest.path);
  }
}

void Readers::catch_up(TimePoint now) {
  for (auto& [key, reader] : readers_) {
    std::erase_if(reader.unplaced, [&, &reader = reader](const Sighting& sighting) {
      const std::optional<Chapters::Place> found = chapters_.place_of(sighting.path);
      if (found) place(reader, sighting, *found, now);
      return found.has_value();
    });
    // Somebody else's lookup is no reason to wake the disks for a reader who has gone.
    if (now - reader.seen_at < refresh_after) aim(reader, now);
  }
}

void Readers::place(Reader& reader, const Sighting& sighting, const Chapters::Place& place, TimePoint now) {
  if (chapter_of(reader) != place.entry) trace::mark(trace::Category::warm, "chapter opened");
  scheduler_.moved(reader.id, position_of(sighting, place), now);
  aim(reader, now);
}

void Readers::aim(Reader& reader, TimePoint now) {
  Chapters::Entry* entry = chapter_of(reader);
  // What was said of a chapter that is still being looked up must not widen the reach in the one before.
  if (entry == nullptr || !entry->chapter->path.contains(reader.latest.path)) return;
  reader.aimed = reach_of(reader, now);
  const bool goes_on = reader.aimed == plan::Reach::onward;
  scheduler_.aim(reader.id, reader.aimed, goes_on ? chapters_.next_after(*entry) : std::nullopt);
}

plan::Reach Readers::reach_of(const Reader& reader, TimePoint now) const {
  const Helps helps = mounts_.at(reader.latest.path).helps;
  if (helps == Helps::nobody || (helps == Helps::own_readers && reader.latest.source == "watch")) {
    return plan::Reach::none;
  }
  return reader.latest.reach.value_or(reader.intent.reach(now));
}

void Readers::received(const storage::Path& path, TimePoint now) {
  for (auto& [key, reader] : readers_) {
    if (reader.latest.path == path) reader.intent.received(now);
  }
}

bool Readers::age(TimePoint now) {
  std::erase_if(readers_, [&](const auto& each) {
    const bool is_gone = now - each.second.seen_at >= forgotten_after;
    if (is_gone) scheduler_.left(each.second.id);
    return is_gone;
  });
  bool is_settling = false;
  for (auto& [key, reader] : readers_) {
    if (reader.latest.reach) continue;
    if (reader.aimed == plan::Reach::glance && reader.intent.reach(now) != reader.aimed) aim(reader, now);
    is_settling = is_settling || reader.intent.is_settling(now);
  }
  return is_settling;
}

void Readers::forget(const std::string& key) {
  if (const auto gone = readers_.extract(key)) scheduler_.left(gone.mapped().id);
}

void Readers::forget_all() {
  for (const auto& [key, reader] : readers_) scheduler_.left(reader.id);
  readers_.clear();
}

Readers::Reader& Readers::find_or_add(const std::string& key) {
  if (const auto found = readers_.find(key); found != readers_.end()) return found->second;
  if (readers_.size() >= most) {
    forget(std::string(std::ranges::min_element(readers_, {}, [](auto& each) { return each.second.seen_at; })->first));
  }
  return readers_[key] = {.id = ++last_id_};
}

Chapters::Entry* Readers::chapter_of(const Reader& reader) const {
  const auto route = scheduler_.routes().find(reader.id);
  return route == scheduler_.routes().end() ? nullptr : &chapters_.all().at(route->second.position().page.chapter);
}

bool Readers::is_next_door(const Reader& reader, const std::optional<Chapters::Place>& place) const {
  const Chapters::Entry* from = chapter_of(reader);
  if (from == nullptr || !place) return false;
  return from->next == place->entry->chapter->path || place->entry->next == from->chapter->path;
}

std::vector<api::ReaderStatus> Readers::status(TimePoint now) const {
  std::vector<api::ReaderStatus> all;
  for (const auto& [key, reader] : readers_) {
    const Chapters::Entry* entry = chapter_of(reader);
    if (entry == nullptr) continue;
    const plan::Route& route = scheduler_.routes().at(reader.id);
    const plan::Route::Lead lead = route.lead(scheduler_.ledger());
    all.push_back({.id = reader.id,
                   .user = reader.latest.user,
                   .source = std::string(reader.latest.source),
                   .chapter = entry->chapter->path.text(),
                   .page = route.position().page.page + 1,
                   .pages = entry->chapter->pages.size(),
                   .lead_pages = lead.pages,
                   .lead_bytes = lead.bytes,
                   .idle_s = to_seconds(now - reader.seen_at)});
  }
  std::ranges::sort(all, {}, &api::ReaderStatus::id);
  return all;
}

}  // namespace pagewarm::warm
