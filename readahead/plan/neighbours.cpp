#include "readahead/plan/neighbours.h"

#include <algorithm>
#include <utility>

namespace pagewarm::plan {
namespace {

constexpr std::size_t most_visits = 4096;
constexpr Duration visit_lifetime = 1h;
constexpr Duration quiet_moment = 1s;
/// Nobody reads a chapter in less, and few sweeps take as long over one.
constexpr Duration time_to_read_a_chapter = 20s;
constexpr Duration between_interruptions = 10s;
/// More pages at once than a reader preloads.
constexpr std::size_t pages_in_a_rush = 12;

/// A scan comes back to each archive several times, to analyse it, hash it and make a thumbnail.
int bursts_to_confirm(bool one_file) { return one_file ? 6 : 3; }

}  // namespace

Neighbours::Verdict Neighbours::read(const Touch& touch, TimePoint now) {
  Visit& visit = visit_for(touch, now);
  const bool step = visit.bursts.note(touch.page, touch.opened, now);
  if (visit.bursts.steps() == 1 && step) relate(visit, now);
  const Standing before = visit.standing;
  update_standing(visit, touch.opened.value_or(now), now);
  visit.settled = false;
  any_unsettled_ = true;

  Verdict verdict;
  if (visit.standing == Standing::confirmed && before == Standing::stranger) drop_left_behind(visit, verdict);
  const Reach reach = earned(visit);
  if (step && reach != Reach::none) verdict.moves.push_back(move(visit, reach));
  const bool first_of_its_file = step && (!visit.one_file || visit.bursts.steps() == 1);
  verdict.began = first_of_its_file && (reach != Reach::none || !crowd_.is_large());
  return verdict;
}

// Some services list a chapter again for every page.
void Neighbours::listed(std::string_view folder, TimePoint now) {
  const auto visit = visits_.find(folder);
  if (folder == last_listed_ || (visit != visits_.end() && visit->second.reader != 0)) return;
  last_listed_ = folder;
  crowd_.listed_folder(now);
}

Neighbours::Verdict Neighbours::advance(TimePoint now) {
  Verdict verdict{.sweep = crowd_.take_sweep(now)};
  any_unsettled_ = false;
  for (auto& [chapter, visit] : visits_) {
    if (!visit.settled) settle(visit, now, verdict);
    any_unsettled_ |= !visit.settled;
  }
  const std::uint64_t swept = crowd_.is_large() ? crowd_.generation() : 0;
  if (crowd_.disperse(now) && swept != 0) {
    std::erase_if(visits_, [&](const auto& each) { return each.second.crowd == swept && each.second.reader == 0; });
  }
  return verdict;
}

bool Neighbours::may_be_awaited(std::string_view chapter) const {
  const auto found = visits_.find(chapter);
  if (found == visits_.end()) return !crowd_.is_large();
  const Visit& visit = found->second;
  if (visit.bursts.count() > 1 && visit.reader != 0) return true;
  return visit.bursts.steps() < pages_in_a_rush && (!crowd_.is_large() || !in_crowd(visit));
}

Neighbours::Visit& Neighbours::visit_for(const Touch& touch, TimePoint now) {
  if (const auto found = visits_.find(touch.chapter); found != visits_.end()) {
    if (now - found->second.bursts.last() < visit_lifetime) return found->second;
    if (in_crowd(found->second)) crowd_.leave();
    visits_.erase(found);
  }
  if (visits_.size() >= most_visits) make_room();
  return visits_.try_emplace(std::string(touch.chapter), touch.chapter, touch.page.empty()).first->second;
}

std::vector<Neighbours::Visit*> Neighbours::kin_of(const Visit& visit) {
  const std::string& series = visit.place.series();
  std::vector<Visit*> kin;
  for (auto at = visits_.lower_bound(series); at != visits_.end() && at->first.starts_with(series); ++at) {
    if (&at->second != &visit && at->second.place.series() == series) kin.push_back(&at->second);
  }
  return kin;
}

// A new visit may be a reader moving on, or their service loading the chapter before theirs.
void Neighbours::relate(Visit& visit, TimePoint now) {
  visit.began = now;
  Visit* previous = nullptr;
  bool precedes_one = false;
  int strangers = 0;
  for (Visit* other : kin_of(visit)) {
    if (other->reader != 0 && other->place.comes_just_before(visit.place)) previous = other;
    const bool is_being_read = other->reader != 0 || in_crowd(*other);
    precedes_one |= is_being_read && visit.place.comes_just_before(other->place);
    strangers += in_crowd(*other) ? 1 : 0;
  }
  if (previous != nullptr) {
    take_over(visit, *previous, now);
  } else if (precedes_one && strangers <= 1) {
    visit.standing = Standing::look_back;
  }
}

// A backup also goes from one chapter to the next, so trust is never passed on without time spent in between.
void Neighbours::take_over(Visit& visit, Visit& previous, TimePoint now) {
  const bool dwelt = now - previous.bursts.last() >= time_to_read_a_chapter;
  if (crowd_.is_large() && !dwelt) return;
  if (dwelt || previous.standing == Standing::confirmed) visit.standing = Standing::trusted;
  visit.reader = std::exchange(previous.reader, 0);
  visit.reach = Reach::chapter;
  previous.reach = Reach::none;
  if (previous.standing == Standing::confirmed) return;
  previous.standing = Standing::look_back;
  previous.bursts.start_over();
}

// During a sweep, a reader who moves on is taken for a new one at first.
void Neighbours::drop_left_behind(const Visit& visit, Verdict& verdict) {
  for (Visit* other : kin_of(visit)) {
    if (other->reader == 0 || other->bursts.last() > visit.began || !other->place.comes_just_before(visit.place))
      continue;
    verdict.dropped.push_back(std::exchange(other->reader, 0));
    other->reach = Reach::none;
  }
}

void Neighbours::update_standing(Visit& visit, TimePoint asked, TimePoint now) {
  const int bursts = visit.bursts.count();
  if (bursts >= bursts_to_confirm(visit.one_file)) {
    if (in_crowd(visit)) crowd_.leave();
    visit.crowd = 0;
    visit.standing = Standing::confirmed;
  }
  // Kavita opens an archive twice.
  if (visit.standing == Standing::look_back && bursts >= (visit.one_file ? 3 : 2)) visit.standing = Standing::stranger;
  if (visit.standing != Standing::stranger) return;

  if (!in_crowd(visit)) {
    visit.crowd = crowd_.generation();
    visit.stands_out = crowd_.join(asked);
    note_interruption(visit, now);
  }
  crowd_.stir(now);
}

// A sweep finishes one series before the next, so a chapter from elsewhere in the middle of one is someone else's.
void Neighbours::note_interruption(const Visit& visit, TimePoint now) {
  const auto found = visits_.find(std::exchange(latest_stranger_, visit.chapter));
  if (found == visits_.end()) return;
  Visit& latest = found->second;
  const std::string& series = visit.place.series();
  const bool resumed = std::exchange(series_before_it_, latest.place.series()) == series;
  if (!resumed || latest.place.series() == series || now - last_interruption_ < between_interruptions) return;
  last_interruption_ = now;
  latest.stands_out = true;
  latest.settled = false;
}

Reach Neighbours::earned(const Visit& visit) const {
  if (visit.standing == Standing::look_back) return Reach::none;
  if (visit.standing != Standing::stranger) return Reach::onward;
  const int bursts = visit.bursts.count();
  Reach reach = Reach::glance;
  if (crowd_.is_large()) {
    if (!visit.stands_out && 3 * bursts < 2 * bursts_to_confirm(visit.one_file)) reach = Reach::none;
  } else if (bursts >= 3) {
    reach = Reach::onward;
  } else if (visit.bursts.steps() >= 2 || crowd_.chapters() == 1) {
    reach = Reach::chapter;
  }
  return std::max(reach, visit.reach);
}

// One burst and then silence is all that Kavita ever shows, and also all that a sweep shows of each chapter.
void Neighbours::settle(Visit& visit, TimePoint now, Verdict& verdict) {
  const bool stranger = visit.standing == Standing::stranger;
  const bool swept = stranger && crowd_.is_large() && !visit.stands_out;
  // The more strangers there are, the longer it takes to be sure that no more are coming.
  const int strangers = stranger && !crowd_.is_large() ? static_cast<int>(crowd_.chapters()) : 1;
  const Duration quiet = std::max(quiet_moment, quiet_moment * strangers * 3 / 4);
  if (now - visit.bursts.last() < quiet) return;

  bool alone = true;
  if (stranger && !swept) {
    for (const Visit* other : kin_of(visit)) {
      if (!in_crowd(*other)) continue;
      if (!crowd_.is_large() && now - other->bursts.last() < quiet) return;
      alone = false;
    }
  }
  visit.settled = true;
  if (visit.standing == Standing::look_back) return;
  if (swept || (crowd_.is_large() && !alone)) {
    if (visit.reader == 0 || visit.bursts.count() > 1) return;
    verdict.dropped.push_back(std::exchange(visit.reader, 0));
    visit.reach = Reach::none;
    return;
  }
  const bool finished = visit.bursts.streamed();
  if (!finished && (visit.reach == Reach::onward || !stranger)) return;
  verdict.moves.push_back(move(visit, Reach::onward));
  if (finished) verdict.moves.back().pages_in = Move::at_the_end;
}

Neighbours::Move Neighbours::move(Visit& visit, Reach reach) {
  if (visit.reader == 0) visit.reader = ++readers_;
  const bool further = reach > std::exchange(visit.reach, reach);
  return {visit.reader, visit.chapter, visit.bursts.page(), visit.one_file ? visit.bursts.steps() - 1 : 0,
          reach,        further};
}

// Drops half: those without a reader first, and the oldest first.
void Neighbours::make_room() {
  const auto worth = [](const Visit& visit) { return std::pair(visit.reader != 0, visit.bursts.last()); };
  std::vector<std::pair<bool, TimePoint>> all;
  all.reserve(visits_.size());
  for (const auto& [chapter, visit] : visits_) all.push_back(worth(visit));
  const auto middle = all.begin() + static_cast<std::ptrdiff_t>(all.size() / 2);
  std::ranges::nth_element(all, middle);
  std::erase_if(visits_, [&](const auto& each) { return worth(each.second) <= *middle; });
}

}  // namespace pagewarm::plan
