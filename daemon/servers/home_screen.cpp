#include "daemon/servers/home_screen.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "daemon/servers/path_map.h"
#include "readahead/naming/reading_order.h"

namespace pagewarm::servers {
namespace {

void keep_files(std::vector<Entry>& entries) {
  for (Entry& entry : entries) entry.path = plain_path(entry.path);
  std::erase_if(entries, [](const Entry& entry) { return entry.path.empty(); });
}

/// Those of the same date, or of none, stay in the server's order.
void put_newest_first(std::vector<Entry>& entries) {
  std::multimap<std::int64_t, Entry, std::greater<>> by_date;
  for (Entry& entry : std::exchange(entries, {})) by_date.emplace(std::int64_t{entry.title.at_ms}, std::move(entry));
  for (auto& [date, entry] : by_date) entries.push_back(std::move(entry));
}

}  // namespace

void HomeScreen::set_lists(std::vector<Entry> entries) {
  keep_files(entries);
  put_newest_first(entries);
  for (const Entry& ended : ended_) {
    auto left = std::ranges::find(entries, ended.id, &Entry::id);
    if (left == entries.end() && !ended.series.empty()) left = std::ranges::find(entries, ended.series, &Entry::series);
    if (left != entries.end()) left->title.has_just_stopped = true;
  }
  has_changed_ |= entries != lists_ || !ended_.empty();
  lists_ = std::move(entries);
  ended_.clear();
}

void HomeScreen::set_playing(std::vector<Entry> playing, bool takes_positions, std::int64_t now_ms) {
  keep_files(playing);
  for (Entry& entry : playing) {
    const double seconds = entry.title.seconds.value_or(0);
    const auto before = std::ranges::find(playing_, entry.path, &Entry::path);
    const bool is_playing = entry.title.is_playing;
    const bool stays = before != playing_.end() && before->title.is_playing == is_playing &&
                       (!takes_positions || before->title.seconds == seconds);
    entry.title = stays ? before->title : Title{.seconds = seconds, .at_ms = now_ms, .is_playing = is_playing};
  }
  for (const Entry& before : playing_) {
    if (std::ranges::count(playing, before.id, &Entry::id) == 0) ended_.push_back(before);
  }
  has_changed_ |= playing != playing_;
  playing_ = std::move(playing);
}

void HomeScreen::do_without_lists() { keep_as_resumable(ended_, true); }

void HomeScreen::do_without_sessions() { keep_as_resumable(playing_, false); }

void HomeScreen::keep_as_resumable(std::vector<Entry>& playbacks, bool has_just_stopped) {
  for (Entry& entry : std::exchange(playbacks, {})) {
    entry.title.is_playing = false;
    entry.title.has_just_stopped = has_just_stopped;
    std::erase_if(lists_, [&](const Entry& listed) { return listed.id == entry.id; });
    lists_.insert(lists_.begin(), std::move(entry));
    has_changed_ = true;
  }
}

std::vector<Entry> HomeScreen::take() {
  std::vector<Entry> entries;
  std::set<std::string_view> ids, paths;
  for (const std::vector<Entry>* part : {&playing_, &ended_, &lists_}) {
    for (const Entry& entry : *part) {
      const bool is_new = entry.id.empty() || ids.insert(entry.id).second;
      if (is_new && paths.insert(entry.path).second) entries.push_back(entry);
    }
  }
  for (Entry& entry : lists_) entry.title.has_just_stopped = false;
  has_changed_ = false;
  return entries;
}

std::vector<Entry> newest_arrivals(std::vector<Entry> added) {
  keep_files(added);
  naming::put_in_reading_order(added, naming::Names::pages, &Entry::path);
  std::vector<Entry> firsts;
  std::set<std::string> seasons;
  for (Entry& entry : added) {
    const std::string season = entry.series + entry.path.substr(0, entry.path.rfind('/'));
    if (!entry.series.empty() && !seasons.insert(season).second) continue;
    entry.title = {.reason = Reason::added, .at_ms = entry.title.at_ms};
    firsts.push_back(std::move(entry));
  }
  put_newest_first(firsts);
  firsts.resize(std::min(firsts.size(), Source::max_recent));
  return firsts;
}

}  // namespace pagewarm::servers
