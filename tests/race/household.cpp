#include "tests/race/household.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <deque>
#include <set>
#include <stdexcept>

#include "tests/race/media.h"
#include "tests/race/media_server.h"
#include "tests/race/preloader.h"
#include "tests/race/server.h"
#include "tests/race/waiting.h"
#include "tests/support/slow_nas.h"
#include "tools/bench/rounds.h"

namespace pagewarm::race {
namespace {

namespace fs = std::filesystem;

/// One set-up's library, its disks, and what helps it.
class Home {
 public:
  Home(Setup setup, const Household& household, fs::path originals) : setup_(setup), originals_(std::move(originals)) {
    const std::size_t people = household.evenings.front().size();
    for (std::size_t person = 0; person < people; ++person) {
      if (setup != in_memory) disks_.emplace_back(knobs(false), library_ / disk_name(person));
    }
    // One server has every home, and lists only its newest titles. So those are newest whose home asks for that list.
    const fs::path arrival = originals_ / (asks_the_server() ? tag() : "title.mkv");
    if (asks_the_server()) {
      fs::copy(originals_ / "title.mkv", arrival);
      last_write_time(arrival, fs::file_time_type::clock::now() - (setup == with_a_key ? 1h : 2h));
    }
    for (std::size_t n = 0; n < household.arrivals; ++n)
      add_file(n % people, fmt::format("Arrival {}.mkv", n), arrival);
    for (const Evening& evening : household.evenings) {
      for (std::size_t person = 0; person < people; ++person) {
        for (const Sitting& sitting : evening[person]) add_title(person, sitting.title);
      }
    }
  }

  void add_to(Catalogue& catalogue, std::size_t people) const {
    for (std::size_t person = 0; person < people; ++person) catalogue.users.push_back(user(person));
    std::ranges::remove_copy_if(files_, std::back_inserter(catalogue.files), is_comic);
  }

  /// What the server read for its scan is not counted.
  void start(MediaServer& server, const Settings& settings) {
    server_ = &server;
    empty_cache();
    for (support::SlowNas& disk : disks_) disk.forget_operations();
    const support::Variables key{{"JELLYFIN_URL", server.address().url},
                                 {"JELLYFIN_KEY", server.address().keys.front()}};
    if (setup_ == with_a_key) daemon_.emplace(settings.pagewarmd, library_.path(), key);
    if (setup_ == with_no_key) daemon_.emplace(settings.pagewarmd, library_.path());
  }

  /// Different people may sit at the same time.
  [[nodiscard]] Waits sit(std::size_t person, const Sitting& sitting) const {
    const Playback playback{user(person), file_of(person, sitting.title), sitting.is_remux};
    if (is_comic(playback.file))
      return read_comic(playback.file, originals_ / "title.cbz", sitting.from, sitting.length);
    Player player = server_->player_for(playback);
    if (is_audiobook(playback.file)) player.buffer = 5min;
    std::optional<Duration> reported;
    const Waits waits = player.play(sitting.from, sitting.length, [&](Duration played) {
      if (played == 0s || (reported && played < *reported + 10s)) return;
      server_->report(playback, reported ? MediaServer::Event::progressed : MediaServer::Event::started,
                      sitting.from + played);
      reported = played;
    });
    server_->report(playback, MediaServer::Event::stopped, sitting.from + sitting.length);
    return waits;
  }

  /// The baseline's timer fires after the evening, and again after the backup. Its other sweeps would find all cached.
  void sweep() {
    if (asks_the_server()) listed_ = server_->listed_titles(library_.path());
    if (setup_ != on_a_timer) return;
    preloaded_.resize(disks_.size());
    side_by_side(disks_.size(), [&](std::size_t disk) {
      std::vector<servers::Entry> titles = listed_;
      std::erase_if(titles, [&](const auto& title) { return !title.path.starts_with(disks_[disk].path().string()); });
      preloaded_[disk] = preload(titles);
    });
  }

  /// As a backup of other disks does.
  void empty_cache() {
    if (setup_ == in_memory) return;
    preloaded_.clear();
    for (const fs::path& file : files_) {
      posix_fadvise(Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC)).get(), 0, 0, POSIX_FADV_DONTNEED);
    }
  }

  /// Adds what has happened since the last call to `outcome`, and sends the disks to sleep.
  void fall_asleep(bool was_anyone_there) {
    for (support::SlowNas& disk : disks_) {
      const std::size_t wake_ups = were_asleep_ && !disk.operations("read").empty() ? 1 : 0;
      outcome.wake_ups += wake_ups;
      outcome.idle_wake_ups += was_anyone_there ? 0 : wake_ups;
      outcome.read_bytes += disk.bytes_read();
      disk.forget_operations();
      disk.set(knobs(true));
    }
    were_asleep_ = true;
    if (!daemon_) return;
    daemon_->check_alive();
    const api::Status status = daemon_->status();
    outcome.held_bytes = std::max(outcome.held_bytes, status.read_ahead.deck_held_bytes);
    for (const api::ServerStatus& server : status.servers) {
      if (server.problem) throw std::runtime_error("pagewarmd says: " + *server.problem);
    }
  }

  /// Before `sitting` begins. A start has to be what its kind says, by the server's own lists.
  void prepare(std::size_t person, const Sitting& sitting, bool is_first) {
    const fs::path file = file_of(person, sitting.title);
    if (is_comic(file)) return;
    outcome.played_bytes += static_cast<double>(file_size(originals_ / ("title" + file.extension().string()))) *
                            to_seconds(sitting.length) / to_seconds(length_of(file));
    if (!is_first || !asks_the_server() || sitting.kind == Sitting::history) return;
    constexpr std::array kinds{Sitting::resume, Sitting::next_up, Sitting::arrival};
    const auto found = std::ranges::find(listed_, file.string(), &servers::Entry::path);
    if (sitting.kind != (found == listed_.end() ? Sitting::unforeseen : kinds[static_cast<int>(found->title.reason)])) {
      throw std::runtime_error(
          fmt::format("the server's lists do not have {} as the household expects", file.string()));
    }
  }

  /// A disk that is awake before its person comes was woken for nobody.
  [[nodiscard]] bool is_awake_early(std::size_t person) const {
    return were_asleep_ && setup_ != in_memory && !disks_[person].operations("read").empty();
  }

  Outcome outcome;

 private:
  static support::Knobs knobs(bool asleep) {
    return {.round_trip = 2ms, .seek = 30ms, .spindles = 1, .mb_per_second = 80, .spin_up = 8s, .asleep = asleep};
  }
  static std::string disk_name(std::size_t person) { return fmt::format("disk{}", person + 1); }

  [[nodiscard]] bool asks_the_server() const { return setup_ == on_a_timer || setup_ == with_a_key; }
  /// In every name, so that neither the server nor pagewarmd takes another home's title for one of this home's.
  [[nodiscard]] std::string tag() const { return std::array{"Amber", "Birch", "Cedar", "Delta", "Ember"}[setup_]; }
  [[nodiscard]] std::string user(std::size_t person) const { return fmt::format("race{}{}", tag(), person + 1); }

  [[nodiscard]] fs::path path_on_disk(const std::string& title) const {
    const std::string name = tag() + " " + title;
    const std::size_t episode = name.find(" S01E");
    if (episode != std::string::npos) return fs::path("Shows") / name.substr(0, episode) / "Season 01" / name;
    return fs::path(is_comic(name) ? "Comics" : is_audiobook(name) ? "Books" : "Films") / fs::path(name).stem() / name;
  }
  [[nodiscard]] fs::path file_of(std::size_t person, const std::string& title) const {
    return library_ / disk_name(person) / path_on_disk(title);
  }

  /// An episode comes with the other two of its show.
  void add_title(std::size_t person, std::string title) {
    const std::size_t episode = title.find(" S01E0");
    for (const char number : {'1', '2', '3'}) {
      if (episode != std::string::npos) title[episode + 6] = number;
      add_file(person, title, originals_ / ("title" + fs::path(title).extension().string()));
    }
  }

  void add_file(std::size_t person, const std::string& title, const fs::path& original) {
    if (!files_.insert(file_of(person, title)).second) return;
    const fs::path link = setup_ == in_memory ? file_of(person, title) : disks_[person].source() / path_on_disk(title);
    create_directories(link.parent_path());
    create_hard_link(original, link);
  }

  const Setup setup_;
  const fs::path originals_;
  support::Scratch library_;
  std::deque<support::SlowNas> disks_;
  std::set<fs::path> files_;
  std::optional<Server> daemon_;
  MediaServer* server_ = nullptr;
  std::vector<servers::Entry> listed_;
  std::vector<Preloaded> preloaded_;  ///< For each disk.
  bool were_asleep_ = false;
};

/// The starts are spread out, so that they do not compete for the processor, and the homes take turns to go first.
void spend_evening(std::deque<Home>& homes, const std::vector<Setup>& setups, const Evening& evening,
                   std::size_t number) {
  const std::vector<std::size_t> order = bench::running_order(homes.size(), number);
  std::vector<std::vector<Waits>> waits(evening.size() * homes.size());
  std::vector<char> was_awake(waits.size());
  for (Home& home : homes) {
    for (std::size_t person = 0; person < evening.size(); ++person) {
      for (const Sitting& each : evening[person]) home.prepare(person, each, &each == evening[person].data());
    }
  }
  side_by_side(waits.size(), [&](std::size_t at) {
    const std::size_t person = at / homes.size();
    const Home& home = homes[order[at % homes.size()]];
    was_awake[at] = home.is_awake_early(person) ? 1 : 0;
    for (const Sitting& sitting : evening[person]) waits[at].push_back(home.sit(person, sitting));
  });
  for (std::size_t at = 0; at < waits.size(); ++at) {
    const std::size_t home = order[at % homes.size()];
    homes[home].outcome.idle_wake_ups += was_awake[at];
    for (auto waited = waits[at].begin(); const Sitting& sitting : evening[at / homes.size()]) {
      fmt::print(stderr, "evening {}, {}, {}: began after {:.0f} ms, waited {:.2f} s in all\n", number + 1,
                 sitting.title, name_of(setups[home]), waited->first_ms, waited->total_s);
      if (sitting.kind != Sitting::history) homes[home].outcome.starts.emplace_back(sitting.kind, *waited);
      ++waited;
    }
  }
}

/// Hours in which nothing happens are left out, but not the first minute: pagewarmd counts on no disk sleeping sooner.
void pass_night(std::deque<Home>& homes) {
  const TimePoint standby = Clock::now() + 65s;
  for (Home& home : homes) home.sweep();
  rest(standby - Clock::now());
  for (Home& home : homes) home.fall_asleep(true);
  for (Home& home : homes) home.empty_cache();
  for (Home& home : homes) home.sweep();
  for (Home& home : homes) home.fall_asleep(false);
}

}  // namespace

const char* name_of(Setup setup) {
  return std::array{"the NAS alone", "a preloader on a timer", "pagewarm, no key", "pagewarm with a key",
                    "all in memory"}[setup];
}

std::vector<Outcome> live_through(const Household& household, const std::vector<Setup>& setups,
                                  const Settings& settings) {
  const support::Scratch originals;
  write_originals(originals.path());
  std::deque<Home> homes;
  Catalogue catalogue;
  for (const Setup setup : setups) {
    homes.emplace_back(setup, household, originals.path()).add_to(catalogue, household.evenings.front().size());
  }
  const auto server = settings.jellyfin ? set_up_jellyfin(*settings.jellyfin, catalogue) : start_stand_in(catalogue);
  for (Home& home : homes) home.start(*server, settings);
  for (std::size_t number = 0; number < household.evenings.size(); ++number) {
    if (number > 0) pass_night(homes);
    spend_evening(homes, setups, household.evenings[number], number);
  }
  rest(20s);  // What is read after the last stop counts too.
  std::vector<Outcome> outcomes;
  for (Home& home : homes) {
    home.fall_asleep(true);
    outcomes.push_back(home.outcome);
  }
  return outcomes;
}

}  // namespace pagewarm::race
