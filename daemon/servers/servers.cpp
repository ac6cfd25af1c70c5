#include "daemon/servers/servers.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/escape.h"
#include "base/numbers.h"
#include "daemon/loop/worker_pool.h"
#include "daemon/servers/poller.h"

namespace pagewarm::servers {
namespace {

/// What a worker hands to the loop after each step.
struct Report {
  api::ServerStatus status;
  std::optional<std::vector<Title>> titles;  ///< If they have changed.
  bool wants_disks_awake = false;
  std::optional<TimePoint> last_answer;
  TimePoint next_due;
};

/// One server's answers as titles in our library. Only its worker uses it.
class Translator {
 public:
  Translator(const Server& server, const library::Index& index, const Servers::Options& options)
      : poller_(server),
        paths_(index, options.library, options.path_rules),
        status_{std::string(server.kind->name), server.url} {}

  Report step(bool is_index_ready, bool has_index_changed) {
    poller_.step();
    if (has_index_changed) paths_.index_changed();
    must_map_again_ |= has_index_changed && reported_;
    Report report{.wants_disks_awake = poller_.take_wake_up(),
                  .last_answer = poller_.last_answer(),
                  .next_due = poller_.next_due()};
    if (is_index_ready && (poller_.has_news() || must_map_again_)) {
      if (Clock::now() >= next_list_) {
        report.titles = changed_titles();
      } else {
        report.next_due = std::min(report.next_due, next_list_);
      }
    }
    status_.users = poller_.users();
    status_.problem = poller_.problem();
    report.status = status_;
    return report;
  }

 private:
  std::optional<std::vector<Title>> changed_titles() {
    next_list_ = Clock::now() + 1s;  // A round of users' answers makes a list or two, and not one for each.
    must_map_again_ = false;
    std::vector<Entry> entries = poller_.take_entries();
    std::vector<std::string> paths;
    paths.reserve(entries.size());
    for (Entry& entry : entries) paths.push_back(std::move(entry.path));
    const std::vector<std::optional<storage::Path>> files = paths_.find(paths);

    std::vector<Title> titles;
    std::set<std::string_view> unmapped;
    for (std::size_t each = 0; each < entries.size(); ++each) {
      if (files[each]) {
        titles.emplace_back(std::move(entries[each].title)).file = *files[each];
      } else {
        unmapped.insert(paths[each]);
      }
    }
    status_.places = titles.size();
    status_.unmapped = unmapped.size();
    status_.unmapped_example = unmapped.empty() ? std::nullopt : std::optional<std::string>(*unmapped.begin());

    if (titles == reported_) return std::nullopt;
    for (Title& title : reported_.emplace(titles)) title.has_just_stopped = false;
    return titles;
  }

  Poller poller_;
  PathMap paths_;
  api::ServerStatus status_;
  std::optional<std::vector<Title>> reported_;
  TimePoint next_list_;
  bool must_map_again_ = false;
};

}  // namespace

/// Runs one server's steps on its worker, and tells the listeners and the log what they found.
class Servers::Feed {
 public:
  Feed(Servers& owner, loop::Loop& loop, const library::Index& index, const Server& server)
      : owner_(owner),
        kind_(*server.kind),
        translator_(std::make_shared<Translator>(server, index, owner.options_)),
        worker_(loop, "servers", {.threads = 1, .queue = 1, .idle = 2 * Poller::lists_interval}),
        timer_(loop, [this] { step(); }),
        status_{std::string(kind_.name), server.url} {
    timer_.after({});
  }

  void index_changed() {
    has_index_changed_ = true;
    if (timer_.is_set()) timer_.after({});
  }

  [[nodiscard]] api::ServerStatus status() const {
    api::ServerStatus status = status_;
    if (last_answer_) status.asked_s = to_seconds(Clock::now() - *last_answer_);
    return status;
  }

 private:
  void step() {
    const bool is_ready = owner_.options_.is_index_ready();
    const bool has_changed = is_ready && std::exchange(has_index_changed_, false);
    // The queue has room, since the next step is only timed once this one is done.
    std::ignore = worker_.run([=, translator = translator_] { return translator->step(is_ready, has_changed); },
                              [this](Report report) { take(std::move(report)); });
  }

  void take(Report report) {
    status_ = std::move(report.status);
    last_answer_ = report.last_answer;
    const TimePoint now = Clock::now();
    const bool must_map = has_index_changed_ && owner_.options_.is_index_ready();
    timer_.after(must_map ? Duration() : std::max(report.next_due, now) - now);
    log_problem(now);
    if (report.wants_disks_awake) owner_.wake_disks();
    if (!report.titles) return;
    log_titles();
    owner_.listeners_.titles(kind_.name, std::move(*report.titles));
  }

  /// A cause is logged again only after an hour without it, so a server that comes and goes fills no log.
  void log_problem(TimePoint now) {
    if (!status_.problem) {
      if (std::exchange(has_warned_, false)) spdlog::info("{} answers again", kind_.product);
      return;
    }
    const auto [cause, is_new] = causes_.try_emplace(*status_.problem, now);
    if (now - std::exchange(cause->second, now) < 1h && !is_new) return;
    spdlog::warn("{}", *status_.problem);
    has_warned_ = true;
  }

  void log_titles() {
    if (!std::exchange(has_listed_, true)) {
      spdlog::info("{} at {} lists {} for {}", kind_.product, printable(status_.url), counted(status_.places, "title"),
                   counted(status_.users, "user"));
    }
    if (status_.unmapped_example && !std::exchange(has_shown_unmapped_, true)) {
      spdlog::warn("{}", printable(api::unmapped_text(status_)));
    }
  }

  Servers& owner_;
  const Kind& kind_;
  const std::shared_ptr<Translator> translator_;
  loop::WorkerPool worker_;
  loop::Timer timer_;  ///< Set unless a step is under way.
  api::ServerStatus status_;
  std::optional<TimePoint> last_answer_;
  std::map<std::string, TimePoint> causes_;  ///< When each problem was last seen.
  bool has_index_changed_ = true, has_warned_ = false, has_listed_ = false, has_shown_unmapped_ = false;
};

Servers::Servers(loop::Loop& loop, const library::Index& index, Options options, Listeners listeners)
    : options_(std::move(options)), listeners_(std::move(listeners)) {
  for (const Server& server : options_.servers) feeds_.push_back(std::make_unique<Feed>(*this, loop, index, server));
}

Servers::~Servers() = default;

std::vector<api::ServerStatus> Servers::status() const {
  std::vector<api::ServerStatus> statuses;
  statuses.reserve(feeds_.size());
  for (const auto& feed : feeds_) statuses.push_back(feed->status());
  return statuses;
}

void Servers::index_changed() {
  for (const auto& feed : feeds_) feed->index_changed();
}

void Servers::wake_disks() {
  const TimePoint now = Clock::now();
  if (!options_.wake_disks || (disks_woken_ && now - *disks_woken_ < Apps::wake_interval)) return;
  disks_woken_ = now;
  listeners_.wake_disks();
}

}  // namespace pagewarm::servers
