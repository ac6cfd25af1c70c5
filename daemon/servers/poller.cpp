#include "daemon/servers/poller.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace pagewarm::servers {
namespace {

constexpr Duration first_retry = 5s, positions_interval = 30s;
/// A server ends a session before it stores the position.
constexpr Duration time_to_store = 500ms;
/// After this long without sessions, nobody can be said to be playing.
constexpr Duration sessions_lifetime = 2min;

}  // namespace

void Poller::Question::hurry(TimePoint to, Duration gap) {
  if (answered && failures == 0) due = std::min(due, std::max(to, *answered + gap));
}

Poller::Poller(Server server, std::function<TimePoint()> now) : server_(std::move(server)), now_(std::move(now)) {
  for (std::size_t index = 0; index < server_.keys.size(); ++index) keys_.emplace_back(server_, index);
}

template <class Visit>
void Poller::for_each_question(Visit visit) {
  const auto visit_lists = [&](bool after_a_stop) {
    for (Viewer& viewer : viewers_ | std::views::values) {
      if (!viewer.key->works() || viewer.screen.awaits_lists() != after_a_stop) continue;
      visit(viewer.lists, [&] { ask_lists(viewer); });
    }
  };
  visit_lists(true);
  for (Key& key : keys_) {
    visit(key.users, [&] { ask_users(key); });
    if (!key.works()) continue;
    visit(key.sessions, [&] { ask_sessions(key); });
    visit(key.added, [&] { ask_added(key); });
  }
  visit_lists(false);
}

void Poller::step() {
  const TimePoint now = now_();
  std::function<void()> most_urgent;
  for_each_question([&](const Question& question, const auto& ask) {
    if (!most_urgent && question.due <= now) most_urgent = ask;
  });
  if (most_urgent) most_urgent();
}

TimePoint Poller::next_due() {
  TimePoint due = TimePoint::max();
  for_each_question([&](const Question& question, const auto& /*ask*/) { due = std::min(due, question.due); });
  return due;
}

bool Poller::conclude(Question& question, Key& key, Duration interval) {
  // Intervals count from the answer, so that a slow server is asked less.
  const TimePoint now = now_();
  question.problem = key.client.take_problem();
  if (question.problem) {
    question.due = now + std::min(first_retry * (1 << std::min(question.failures++, 8)), lists_interval);
    key.users.hurry(now, first_retry);  // Finds out whether the whole server is in trouble.
    return false;
  }
  question = {.due = now + interval, .answered = now};
  return true;
}

void Poller::ask_users(Key& key) {
  std::vector<User> users = key.source->users();
  std::erase_if(users, [](const User& user) { return user.id.empty(); });
  users.resize(std::min(users.size(), max_users));
  key.client.expect(!users.empty());
  if (!conclude(key.users, key, lists_interval)) return expire_playbacks(key);

  const auto has_left = [&](const auto& each) {
    return each.second.key == &key && std::ranges::count(users, each.first, &User::id) == 0;
  };
  has_changed_ |= std::erase_if(viewers_, has_left) > 0;
  for (User& user : users) {
    if (user.name.empty()) user.name = user.id;
    Viewer& viewer = viewers_[user.id];
    if (!user.activity || user.activity != viewer.user.activity) viewer.lists.hurry(now_(), lists_interval);
    viewer.user = std::move(user);
    viewer.key = &key;
  }
}

void Poller::ask_sessions(Key& key) {
  const std::optional<std::vector<Session>> sessions = key.source->sessions();
  if (!conclude(key.sessions, key, sessions ? sessions_interval : lists_interval)) {
    return expire_playbacks(key);
  }
  if (!sessions) return;

  const TimePoint now = now_();
  std::set<std::string> strangers;
  std::map<std::string, std::vector<Entry>> playing;
  for (const Session& session : *sessions | std::views::take(max_sessions)) {
    if (!session.user_id.empty() && !viewers_.contains(session.user_id)) strangers.insert(session.user_id);
    if (session.playing) playing[session.user_id].emplace_back(*session.playing).title.is_playing = !session.is_paused;
  }
  if (!std::ranges::includes(key.strangers, strangers)) {
    key.users.hurry(now);
    key.sessions.hurry(now + time_to_store);
  }
  key.strangers = std::move(strangers);

  const Apps::Use use = key.apps.observe(*sessions, now);
  wants_disks_awake_ |= use.earns_a_wake_up;
  const bool takes_positions = now >= positions_due_;
  if (takes_positions) positions_due_ = now + positions_interval;
  for (auto& [id, viewer] : viewers_) {
    viewer.screen.set_playing(std::move(playing[id]), takes_positions, epoch_ms_now());
    if (use.user_ids.contains(id)) viewer.lists.hurry(now + time_to_store, lists_interval);
    if (viewer.screen.awaits_lists()) viewer.lists.hurry(now + time_to_store);
  }
}

void Poller::expire_playbacks(const Key& key) {
  if (!key.sessions.answered || now_() - *key.sessions.answered < sessions_lifetime) return;
  for (Viewer& viewer : viewers_ | std::views::values) viewer.screen.do_without_sessions();
}

void Poller::ask_added(Key& key) {
  std::vector<Entry> arrivals = newest_arrivals(key.source->added());
  if (!conclude(key.added, key, lists_interval) || arrivals == key.arrivals) return;
  key.arrivals = std::move(arrivals);
  has_changed_ = true;
  // A new episode can be anyone's next.
  for (Viewer& viewer : viewers_ | std::views::values) viewer.lists.hurry(now_(), lists_interval);
}

void Poller::ask_lists(Viewer& viewer) {
  std::vector<Entry> entries = viewer.key->source->lists_of(viewer.user);
  const Duration sweep = viewer.user.activity ? sweep_for_each_user * std::ssize(viewers_) : Duration();
  if (conclude(viewer.lists, *viewer.key, std::max(sweep, lists_interval))) {
    viewer.screen.set_lists(std::move(entries));
  } else {
    viewer.screen.do_without_lists();
  }
}

bool Poller::has_news() const {
  const auto viewers = viewers_ | std::views::values;
  if (has_reported_) {
    return has_changed_ || std::ranges::any_of(viewers, [](const Viewer& each) { return each.screen.has_changed(); });
  }
  const auto is_settled = [](const Key& key) {
    return key.works() ? key.added.is_settled() : key.users.keeps_failing();
  };
  return std::ranges::all_of(keys_, is_settled) &&
         std::ranges::all_of(viewers, [](const Viewer& each) { return each.lists.is_settled(); }) &&
         std::ranges::any_of(viewers, [](const Viewer& each) { return each.lists.answered.has_value(); });
}

std::vector<Entry> Poller::take_entries() {
  has_changed_ = false;
  has_reported_ = true;
  std::vector<Entry> entries;
  std::set<std::string> paths;
  for (Viewer& viewer : viewers_ | std::views::values) {
    for (Entry& entry : viewer.screen.take()) {
      entry.title.viewer = viewer.user.name;
      paths.insert(entry.path);
      entries.push_back(std::move(entry));
    }
  }
  for (const Key& key : keys_) {
    std::ranges::copy_if(key.arrivals, std::back_inserter(entries),
                         [&](const Entry& entry) { return paths.insert(entry.path).second; });
  }
  return entries;
}

std::optional<TimePoint> Poller::last_answer() const {
  return std::ranges::max(keys_ | std::views::transform([](const Key& key) { return key.client.last_answer(); }));
}

std::optional<std::string> Poller::problem() const {
  for (const Key& key : keys_) {
    for (const Question* question : {&key.users, &key.sessions, &key.added}) {
      if (question->problem) return question->problem;
    }
  }
  for (const Viewer& viewer : viewers_ | std::views::values) {
    if (viewer.lists.problem) return viewer.lists.problem;
  }
  return std::nullopt;
}

}  // namespace pagewarm::servers
