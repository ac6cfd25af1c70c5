#include "trace/verdict/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/numbers.h"

namespace pagewarm::verdict {
namespace {

/// "36 of 240 loads".
std::string rate_text(const Rate& rate, std::string_view singular, std::string_view plural = "") {
  return fmt::format("{} of {}", count_text(rate.hit), counted(rate.all, singular, plural));
}

/// Ends the sentence "Most of the slow time went to ...".
std::string_view went_to(Cause cause) {
  constexpr std::array<std::string_view, real_causes.size()> phrases{
      "reading from the storage",
      "disks waking from standby",
      "looking files up and opening them",
      "storage kept busy by a scan",
      "the network between the server and the reader",
      "waiting for one of the browser's connections",
      "the server's event loop being blocked",
      "the service itself",
  };
  return phrases[static_cast<std::size_t>(cause)];
}

/// Ends the sentence "Most of that was spent ...".
std::string_view spent(Phase phase) {
  constexpr std::array<std::string_view, phase_count> phrases{
      "checking permissions",
      "looking files up",
      "opening files",
      "waiting for the first bytes of a file",
      "reading the rest of a file",
      "waiting for the client to take data",
      "waiting for the service",
      "in the browser's queue",
      "connecting",
      "before the browser had its first byte",
      "downloading",
      "waiting for the service, which was waiting for the storage",
  };
  return phrases[static_cast<std::size_t>(phase)];
}

bool is_named(const Judgement& judgement, Cause cause) { return judgement.cause == cause || judgement.second == cause; }

/// Collects the sentences. Each method adds one, if it has something to say.
class Evidence {
 public:
  Evidence(const Judgement& judgement, const Analysis& analysis)
      : judgement_(judgement),
        found_(judgement.findings),
        figures_(analysis.figures),
        unit_(judgement.from_samples ? "read" : "load") {}

  std::vector<std::string> sentences() && {
    if (is_real(judgement_.cause)) cause(judgement_.cause);
    if (judgement_.second) cause(*judgement_.second);
    if (judgement_.cause != Cause::insufficient_data && judgement_.cause != Cause::failing) {
      storage_samples();
      read_ahead();
      if (!is_named(judgement_, Cause::scan)) scans();
      if (!is_named(judgement_, Cause::event_loop)) lag();
      standby_hints();
      browser_waits();
    } else if (judgement_.cause == Cause::insufficient_data) {
      standby_hints();
    }
    losses();
    return std::move(sentences_);
  }

 private:
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    sentences_.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void cause(Cause cause) {
    const Blame& blame = judgement_.blame;
    const Cost cost = blame.cost(cause);
    if (cost.ms == 0) return;
    say("{} went to {}. Most of that was spent {}.", time_text(cost.ms), went_to(cause), spent(blame.phase(cause)));
    if (cause == Cause::upstream && neighbour_is_slow_by_itself(found_)) {
      return say("The service is slow between opening a file and reading it, while read-ahead got a page in {}.",
                 time_text(found_.quickest_page_ms));
    }
    if (cause == Cause::metadata && found_.inferred_lookups > 0) {
      say("A service's lookups cannot be seen, but pagewarm's own were slow at the same times.");
    }
    if (cause == Cause::standby) wakes();
    if (cause == Cause::scan) scans();
    if (cause == Cause::event_loop) lag();
    if (name_of(blame.phase(cause)) == name_of(Phase::upstream) && !std::exchange(told_of_proxy_, true)) proxy(cause);
    if (cause == Cause::network && blame.phase(cause) != Phase::net_wait) {
      say("Only the browser saw that: the server's own median was {}.", median(Series::server_total));
    }
    if (cause == Cause::browser_queue && judgement_.second) {
      say("Slow loads hold the browser's connections, so the other cause may be what makes the queue.");
    }
  }

  void wakes() {
    const auto& [after_idle, other] = judgement_.blame.wakes();
    say("{} after an idle period waited, {}{}.", rate_text(after_idle, "first read"),
        after_idle.hit == 1 ? "for " : "on average for ", time_text(after_idle.mean_hit_ms()));
    if (other.all > 0) say("At other times {} waited a second or more.", rate_text(other, unit_));
    if (const float seconds = judgement_.tally.min_sleep_s; std::isfinite(seconds)) {
      say("The shortest idle period before such a wait was {}.", time_text(seconds * 1000.0));
    }
    if (after_idle.hit == 1) say("A stall just after a pause would look the same. A second such wait makes it sure.");
  }

  void proxy(Cause cause) {
    say("A wait for the service counts as the storage's only if its file was cold and the storage slow just then. "
        "That is settled for {}{}",
        rate_text(found_.proxied, "slow load"),
        cause == Cause::upstream && found_.proxied.share() < 0.9 ? "; the rest are put down to the service." : ".");
  }

  void storage_samples() {
    const auto tell = [&](const Rate& rate, std::string_view singular, std::string_view plural) {
      if (rate.hit > 0) {
        say("{} {} slow.", rate_text(rate, singular, plural), rate.hit == 1 ? "was" : "were");
      } else if (rate.all > 1) {
        say("None of {} was slow.", counted(rate.all, singular, plural));
      }
    };
    tell(found_.probes, "storage probe", "");
    tell(found_.batches, "read-ahead batch", "read-ahead batches");
    tell(found_.neighbours, "read by another program", "reads by other programs");
  }

  void read_ahead() {
    if (const auto rate = figures_.hit_rate()) {
      const std::string pages =
          fmt::format("{} ({})", rate_text({rate->pages, rate->hits}, "page"), percent_text(rate->share()));
      if (rate->is_estimate) {
        say("{} were in the cache. This trace does not say how many of those read-ahead put there.", pages);
      } else {
        say("Read-ahead had {} ready in time.", pages);
      }
    }
    if (found_.cold_loads.hit > 0 && found_.neighbours.all == 0) {
      say("{} that had to come from the storage {} slow.", rate_text(found_.cold_loads, "page"),
          found_.cold_loads.hit == 1 ? "was" : "were");
    }
    if (const std::uint64_t hidden = figures_[Total::hidden_wake_ups]; hidden > 0) {
      say("The disks woke from standby {} while nobody was waiting.", counted(hidden, "time"));
    }
  }

  void scans() {
    const auto& [during, other] = judgement_.tally.scan;
    if (during.all == 0 || during.hit + other.hit < 3) return;
    const std::string counts = fmt::format("{} were slow on the storage during a scan, and {} at other times",
                                           rate_text(during, unit_), rate_text(other, unit_));
    if (judgement_.blame.cost(Cause::scan).ms > 0) {
      say("{}.", counts);
    } else if (other.all < 5) {
      say("A scan ran nearly all the time, so its part cannot be told from the storage's.");
    } else if (is_real(judgement_.cause)) {
      say("Scans are not to blame: {}.", counts);
    }
  }

  void lag() {
    const auto& [during, other] = judgement_.tally.lag;
    if (is_named(judgement_, Cause::event_loop)) {
      say("The loop was blocked for up to {}. {} were slow while it lagged, and {} at other times.",
          time_text(found_.worst_lag_ms), rate_text(during, unit_), rate_text(other, unit_));
    } else if (found_.worst_lag_ms > 0 && is_real(judgement_.cause)) {
      say("The event loop lagged by up to {}, which explains {} of the slow time.", time_text(found_.worst_lag_ms),
          percent_text(judgement_.blame.share(Cause::event_loop)));
    }
  }

  void standby_hints() {
    if (is_named(judgement_, Cause::standby)) return;
    const bool is_open = judgement_.cause == Cause::none || judgement_.cause == Cause::insufficient_data;
    const Rate first = found_.loads.waits.back() + found_.samples.waits.back();
    if (standby_was_invisible(judgement_)) say("Probes kept the disks awake, so standby could not be seen.");
    if (Blame(found_.samples).cost(Cause::standby).ms > 0) {
      say("The disks do go into standby: probes or read-ahead met it, after an idle period.");
    } else if (first.hit > 0 && is_open) {
      say("{} after a long idle period waited {} on average. If that happens again, it is standby.",
          rate_text(first, "first read"), time_text(first.mean_hit_ms()));
    } else if (found_.waking_calls.hit > 0) {
      say("{} after a long idle period took {} on average, which may be disks waking from standby.",
          counted(found_.waking_calls.hit, "API call"), time_text(found_.waking_calls.mean_hit_ms()));
    }
  }

  void browser_waits() {
    const Distribution& turns = figures_[Series::turn_preloaded];
    if (judgement_.cause != Cause::none || turns.count() < enough_observations || turns.percentile(0.5) < 150) return;
    say("Turning to a page that had already arrived took {} at the median: the device is slow to decode it.",
        median(Series::turn_preloaded));
  }

  void losses() {
    if (found_.failed_loads > 0) say("{} failed with a server error.", counted(found_.failed_loads, "load"));
    if (found_.refused_loads > 0)
      say("{} not found, or refused.", counted(found_.refused_loads, "page was", "pages were"));
    if (found_.failed_calls > 0)
      say("{} through the proxy failed with a server error.", counted(found_.failed_calls, "request"));
    if (found_.failed_batches > 0) say("Read-ahead met a read error {}.", counted(found_.failed_batches, "time"));
    if (found_.failed_probes > 0) say("{} could not read the storage.", counted(found_.failed_probes, "probe"));
    if (const std::uint64_t incomplete = figures_[Total::incomplete_lines]; incomplete > 0) {
      say("{} left out, for a main field such as `ms` that is missing or of the wrong type.",
          counted(incomplete, "line was", "lines were"));
    }
    if (figures_[Total::dropped_lines] > 0) {
      say("The daemon dropped {}, so the trace has gaps.", counted(figures_[Total::dropped_lines], "line"));
    }
  }

  [[nodiscard]] std::string median(Series series) const { return time_text(figures_[series].percentile(0.5)); }

  const Judgement& judgement_;
  const Findings& found_;
  const Figures& figures_;
  std::string_view unit_;
  bool told_of_proxy_ = false;
  std::vector<std::string> sentences_;
};

std::string finding_of(const Judgement& judgement, const Analysis& analysis) {
  const Blame& blame = judgement.blame;
  const std::string counts =
      fmt::format("{} took {} or more",
                  judgement.from_samples ? rate_text(blame.slow(), "read of the storage", "reads of the storage")
                                         : rate_text(blame.slow(), "page load"),
                  time_text(analysis.slow_ms));
  if (judgement.cause == Cause::none) {
    if (blame.slow().all == 0) return "Every page that was read was in the cache.";
    const bool of_storage = judgement.from_samples && !read_ahead_hides_storage(judgement, analysis);
    const std::string_view what = of_storage ? "The storage is fast" : "Pages are fast";
    return fmt::format("{}{}: {}.", what, blame.slow().hit > 0 ? ", but for a few outliers" : "", counts);
  }
  if (blame.cost(judgement.cause).ms == 0) return "The storage is failing: most probes could not read it.";
  std::string text = fmt::format("{}, and {} of that time went to {}.", counts,
                                 percent_text(blame.share(judgement.cause)), went_to(judgement.cause));
  if (judgement.second) {
    text += fmt::format(" A second cause is {}: {} went to {}.", name_of(*judgement.second),
                        percent_text(blame.share(*judgement.second)), went_to(*judgement.second));
  }
  return text;
}

}  // namespace

bool read_ahead_keeps_up(const Judgement& judgement, const Analysis& analysis) {
  // Read-ahead cannot come before a reader's first requests, and a browser makes six at once.
  constexpr std::uint64_t first_requests = 6;
  const auto rate = analysis.figures.hit_rate();
  if (rate && !rate->is_estimate && analysis.origins.size() == 1) {
    const std::uint64_t misses = rate->pages - rate->hits;
    return rate->hits > 0 && rate->hits >= 4 * (misses - std::min(misses, first_requests));
  }
  const Findings& found = judgement.findings;
  if (found.batches.all + found.idle_batches == 0) return false;
  if (found.warmed.all > 0) return found.warmed.all >= 5 && found.warmed.share() >= 0.8;
  return judgement.cause == Cause::none && !judgement.from_samples && found.batches.all > 0;
}

bool read_ahead_hides_storage(const Judgement& judgement, const Analysis& analysis) {
  const Findings& found = judgement.findings;
  const Rate reads = found.probes + found.batches + found.cold_loads;
  const bool is_slow = judgement.cause == Cause::none
                           ? reads.hit >= 3 && reads.share() >= 0.1
                           : (judgement.cause == Cause::storage || judgement.cause == Cause::scan) && reads.hit > 0;
  const bool most_are_quick = found.loads.slow.share() <= 0.5 && found.neighbours.share() <= 0.5;
  return is_slow && most_are_quick && !judgement.second && read_ahead_keeps_up(judgement, analysis);
}

bool standby_was_invisible(const Judgement& judgement) {
  return judgement.findings.kept_awake && judgement.blame.cost(Cause::standby).ms == 0;
}

std::string_view headline_of(const Judgement& judgement, const Analysis& analysis) {
  struct Tenses {
    std::string_view present, past = present;
  };
  constexpr std::array<Tenses, cause_count> headlines{{
      {"The storage is slow", "The storage was slow for a while"},
      {"Readers wait for the disks to wake"},
      {"Finding files is slow", "Finding files was slow for a while"},
      {"A scan keeps the storage busy", "A scan kept the storage busy"},
      {"The network is slow", "The network was slow for a while"},
      {"Pages queue in the browser", "Pages queued in the browser for a while"},
      {"The server itself is held up", "The server itself was held up for a while"},
      {"The service is slow", "The service was slow for a while"},
      {"Nothing is slow"},
      {"No verdict yet"},
      {"Pages are failing", "Pages failed for a while"},
  }};
  const Tenses& headline = headlines[static_cast<std::size_t>(judgement.cause)];
  if (judgement.cause != Cause::none && past_trouble(judgement)) return headline.past;
  if (judgement.cause != Cause::scan && read_ahead_hides_storage(judgement, analysis))
    return "The storage is slow, but read-ahead hides it";
  // Beside a service, nothing is known of the rest of a page's way.
  return judgement.cause == Cause::none && judgement.from_samples ? "The storage is not slow" : headline.present;
}

std::string summary_of(const Judgement& judgement, const Analysis& analysis) {
  const Findings& found = judgement.findings;
  const std::uint64_t failed = found.failed_loads + found.failed_calls;
  if (judgement.cause == Cause::failing) {
    const Rate loads{found.all_loads(), found.failed_loads + found.refused_loads};
    if (loads.hit + found.failed_calls == 0)
      return "Most of read-ahead's reads failed, so the service's own are likely to.";
    if (loads.hit >= found.failed_calls) return fmt::format("{} failed.", rate_text(loads, "page load"));
    return fmt::format("{} through the proxy failed, and {} arrived.", counted(found.failed_calls, "request"),
                       counted(loads.all - loads.hit, "page"));
  }
  std::string text;
  if (judgement.cause != Cause::insufficient_data) {
    text = finding_of(judgement, analysis);
  } else if (found.neighbours.all > 0) {
    text = fmt::format("Too little to say: only {} by other programs.", counted(found.neighbours.all, "read"));
  } else if (found.is_empty() && analysis.is_recent) {
    text = "No page was read in this time.";
  } else {
    text = fmt::format("Too little to say: {}, {} and {}, where a verdict needs {} in all.",
                       counted(found.loads.slow.all, "page load"),
                       counted(found.probes.all + found.failed_probes, "probe"),
                       counted(found.batches.all + found.idle_batches, "read-ahead batch", "read-ahead batches"),
                       analysis.is_recent ? enough_recent_observations : enough_observations);
  }
  if (read_ahead_hides_storage(judgement, analysis)) text += " Read-ahead already hides the slow storage from readers.";
  if (failed > 0) text += fmt::format(" {} failed.", counted(failed, found.failed_calls > 0 ? "request" : "load"));
  return text;
}

std::vector<std::string> evidence_for(const Judgement& judgement, const Analysis& analysis) {
  return Evidence(judgement, analysis).sentences();
}

}  // namespace pagewarm::verdict
