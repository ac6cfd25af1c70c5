#include "trace/verdict/verdict.h"

#include <algorithm>
#include <iterator>

#include "base/escape.h"
#include "base/numbers.h"
#include "trace/verdict/blame.h"
#include "trace/verdict/evidence.h"

namespace pagewarm::verdict {
namespace {

using Advice = std::vector<std::string>;

constexpr const char* check_the_share =
    "Check that the share is mounted and readable: `pagewarm status` and the daemon's log give the error.";

constexpr const char* only_first_pages_wait =
    "Readers wait only for the first pages that they open. To shorten that too, speed up the storage itself: look for "
    "other work on the NAS, a failing disk or a slow link.";

/// The daemon's own words, for each mount where it has found that read-ahead does not help.
Advice for_mounts(const Analysis& analysis) {
  Advice advice;
  for (const auto& [point, state] : analysis.figures.mounts) {
    if (!state.advice.empty()) advice.push_back(state.advice);
  }
  return advice;
}

Advice for_storage(const Judgement& judgement, const Analysis& analysis) {
  const Findings& found = judgement.findings;
  if (judgement.blame.cost(Cause::storage).ms == 0) return {check_the_share};
  const std::string on_the_nas =
      "On the NAS, look for other work at these times (a scrub, backup or download), a disk with SMART errors, and a "
      "link that runs at 100 Mbit/s or over Wi-Fi.";
  if (!for_mounts(analysis).empty()) return {on_the_nas};
  if (read_ahead_keeps_up(judgement, analysis)) return {only_first_pages_wait};
  const bool warming = found.batches.all + found.idle_batches + analysis.figures[Total::hits] > 0;
  const auto rate = analysis.figures.hit_rate();
  const std::string shortfall = rate && !rate->is_estimate && rate->share() < 0.8
                                    ? "Read-ahead had only " + percent_text(rate->share()) + " of the pages ready."
                                    : "Read-ahead has not kept up.";
  return {warming
              ? shortfall +
                    " Run `pagewarm doctor`: it finds mounts that drop what was warmed, and memory limits that leave "
                    "no room for it."
              : "No read-ahead shows here. If it is off, turn it on (READ_AHEAD=1). `pagewarm doctor` says whether it "
                "can help on this mount, and with --wait whether another service's reads are noticed.",
          on_the_nas};
}

/// A start waits only if it was not on deck: there was no room for it, or it was on no list.
Advice for_starts(const Setup& setup) {
  Advice advice;
  if (setup.is_deck_full)
    advice.emplace_back("The deck is full. `pagewarm deck` says what it would take to hold the rest.");
  if (!setup.has_servers) {
    advice.emplace_back(
        "If you run a media server such as Jellyfin, Plex or Komga, give pagewarmd its address and a key "
        "(docs/servers.md). What is on each user's lists can then start at once.");
  } else if (!setup.wakes_disks) {
    advice.emplace_back(
        "For titles that are on none of your server's lists, start pagewarmd with --wake-disks (WAKE_DISKS=1). The "
        "disks then wake while someone is still choosing.");
  }
  return advice;
}

Advice for_standby(const Analysis& analysis) {
  Advice advice = analysis.setup ? for_starts(*analysis.setup) : Advice();
  advice.insert(advice.end(),
                {"Lengthen the disks' standby timer or turn it off, at the price of a few watts a disk.",
                 "Synology: Control Panel > Hardware & Power > HDD Hibernation.", "QNAP calls it disk standby mode.",
                 "TrueNAS: Storage > Disks > Edit Disk > HDD Standby.",
                 "Unraid: Settings > Disk Settings > Default spin down delay.",
                 "Or let them sleep: the deck hides the wait from whoever comes back. See `pagewarm deck`."});
  return advice;
}

Advice for_metadata(const Judgement& judgement) {
  if (judgement.blame.phase(Cause::metadata) == Phase::access) {
    return {
        "The permission check is slow, before any file is touched. Look at the cost of the password hashes in the "
        "users file, or at the database that the service asks."};
  }
  return {
      "Let this machine remember lookups: mount NFS with actimeo=600 and without noac, SMB with actimeo=60, or "
      "rclone with --dir-cache-time 1h. Changes on the NAS then take that long to show.",
      "If chapters are folders of images, pack them as CBZ archives: one lookup a chapter, in place of one a page."};
}

Advice for_scan(const Judgement& judgement) {
  const Rate& foreign = judgement.findings.foreign_scans;
  Advice advice;
  if (foreign.hit > 0) {
    advice.emplace_back(
        "Have the other program sweep the library less often, or when nobody reads. In Komga, lengthen each library's "
        "Scan interval, or disable it. In Kavita, set Library Scan in the Tasks tab.");
  }
  if (foreign.hit < foreign.all) {
    advice.emplace_back(
        "Scan less often: raise SCAN_INTERVAL or set it to 0, or do the like in the service that scans.");
  }
  return advice;
}

Advice for_upstream(const Judgement& judgement) {
  Advice advice{
      "Look at the service: its CPU and memory limits, and whether it converts or resizes pages. Keep its "
      "database and cache folder on a local SSD."};
  if (judgement.findings.proxied.share() < 0.9 && !neighbour_is_slow_by_itself(judgement.findings)) {
    advice.emplace_back(
        "To rule the storage out, trace with watch mode and probes on. `pagewarm doctor --wait` shows "
        "whether the service's reads are noticed.");
  }
  return advice;
}

Advice for_failures(const Judgement& judgement) {
  const Findings& found = judgement.findings;
  if (past_trouble(judgement)) return {"For the cause, look in the daemon's log at that time, or in the service's."};
  if (found.failed_calls > found.failed_loads + found.refused_loads) {
    return {
        "Check that the service is running, and look in its log. `pagewarm status` says whether the library is there."};
  }
  return {
      "Open a page that fails: the reply names the cause. `pagewarm status` and the daemon's log say whether the share "
      "is mounted and answers."};
}

Advice for_none(const Judgement& judgement, const Analysis& analysis) {
  const Findings& found = judgement.findings;
  if (found.failed_loads + found.failed_calls > 0) return for_failures(judgement);
  if (read_ahead_hides_storage(judgement, analysis)) return {only_first_pages_wait};
  if (found.loads.slow.all == 0) {
    return {
        "The storage needs no change. If pages still feel slow, the time goes to the service, the network or the "
        "device. pagewarmd's proxy (--upstream) can tell those apart."};
  }
  if (analysis.is_recent) {
    return {
        "Nothing needs changing on the server. If pages still feel slow, run `pagewarm trace on`: browsers then report "
        "their own waits."};
  }
  return {"Nothing needs changing. If pages still feel slow, lower --slow, or trace while it happens."};
}

Advice for_cause(Cause cause, const Judgement& judgement, const Analysis& analysis) {
  switch (cause) {
    case Cause::storage:
      return for_storage(judgement, analysis);
    case Cause::standby:
      return for_standby(analysis);
    case Cause::metadata:
      return for_metadata(judgement);
    case Cause::scan:
      return for_scan(judgement);
    case Cause::network:
      return {
          "Try the same device by cable, or beside the access point, and without any VPN or tunnel. A faster NAS "
          "would not help with this.",
          "Away from home, the limit is the home line's upload speed: smaller pages or more preloading help."};
    case Cause::browser_queue:
      return {
          "A browser opens six HTTP/1.1 connections to a host. Put a proxy that speaks HTTP/2 in front (Caddy, nginx "
          "or Traefik, over HTTPS), preload fewer pages, or close other tabs on the same host."};
    case Cause::event_loop:
      return {
          "See whether the machine is swapping or short of CPU, and raise the container's limits. In a service's own "
          "trace, look for synchronous work on its loop; for pagewarmd, `pagewarm top` shows where time goes."};
    case Cause::upstream:
      return for_upstream(judgement);
    case Cause::failing:
      return for_failures(judgement);
    case Cause::none:
      return for_none(judgement, analysis);
    case Cause::insufficient_data:
      break;
  }
  if (analysis.is_recent) {
    return {
        "Read a chapter the way that felt slow, and ask again. What happened before the daemon started is not kept.",
        "Beside another service, `pagewarm doctor --wait` shows whether its reads are noticed. Those that fail never "
        "are: look in the service's log."};
  }
  return {"Record more: touch DATA/perf/trace.on, read at least 20 pages the way that felt slow, and run this again.",
          "Beside another service, read a chapter, or leave the trace on for 20 minutes of probes. If you gave "
          "--since or --until, widen them."};
}

/// What to change, the likeliest cure first. Never empty.
Advice advice_on(const Judgement& judgement, const Analysis& analysis) {
  Advice advice = for_mounts(analysis);
  std::ranges::move(for_cause(judgement.cause, judgement, analysis), std::back_inserter(advice));
  if (judgement.second)
    std::ranges::move(for_cause(*judgement.second, judgement, analysis), std::back_inserter(advice));
  if (judgement.cause != Cause::insufficient_data && standby_was_invisible(judgement)) {
    advice.emplace_back(
        "To look for standby, trace with --probe-seconds 0 (PERF_NAS_PROBE_SECONDS=0), and open a "
        "chapter after some hours' pause, two or three times.");
  }
  return advice;
}

enum class Confidence { low, medium, high };

Confidence grade(double value, double medium_from, double high_from) {
  return value >= high_from ? Confidence::high : value >= medium_from ? Confidence::medium : Confidence::low;
}

/// As sure as the weakest link: how many loads show it, how much it explains, and how directly it was seen.
Confidence confidence_in(const Judgement& judgement) {
  const auto& [cause, blame] = std::tie(judgement.cause, judgement.blame);
  if (cause == Cause::failing) return Confidence::high;
  const bool is_inferred =
      judgement.from_samples || (cause == Cause::metadata && judgement.findings.inferred_lookups > 0);
  const Confidence directness = is_inferred ? Confidence::medium : Confidence::high;
  if (!is_real(cause)) return std::min(directness, grade(static_cast<double>(blame.slow().all), 20, 100));
  const Confidence numbers = cause == Cause::standby ? grade(static_cast<double>(blame.wakes().with.hit), 2, 3)
                                                     : grade(blame.cost(cause).loads, 4.5, 9.5);
  const bool behind_proxy = name_of(blame.phase(cause)) == name_of(Phase::upstream);
  const Confidence joined = behind_proxy ? grade(judgement.findings.proxied.share(), 0.5, 0.9) : Confidence::high;
  return std::min({directness, numbers, joined, grade(blame.share(cause), 0.4, 0.6)});
}

std::vector<OriginVerdict> verdicts_by_origin(const Analysis& analysis) {
  std::vector<OriginVerdict> verdicts;
  for (const Origin& origin : analysis.origins) {
    if (origin.findings.is_empty()) continue;
    const Rate& slow = origin.findings.loads.slow;
    verdicts.push_back(
        {name_of(origin, analysis), judge(origin.findings).cause, slow.hit, origin.findings.all_loads()});
  }
  if (verdicts.size() == 1) verdicts.clear();
  return verdicts;
}

// A read that never ends leaves no line, so the lines alone would say that all is well.
void allow_for_a_stuck_mount(Verdict& verdict, const Analysis& analysis) {
  const auto& mounts = analysis.figures.mounts;
  const auto stuck = std::ranges::find_if(mounts, [](const auto& mount) { return mount.second.stuck; });
  if (stuck == mounts.end()) return;
  const std::string news = stuck->first + " has stopped answering.";
  const bool has_a_cause = verdict.mood() == Mood::unwell && !verdict.from_samples;
  verdict.headline = "The storage does not answer";
  verdict.is_hidden = false;
  verdict.over.reset();
  if (has_a_cause) {
    verdict.summary = news + " " + verdict.summary;
    verdict.advice.insert(verdict.advice.begin(), check_the_share);
    return;
  }
  verdict.cause = Cause::failing;
  verdict.phase.reset();
  verdict.second.reset();
  verdict.share = 0;
  verdict.confidence = "high";
  verdict.summary = news;
  verdict.evidence = {"A call to it has gone unanswered for ten seconds or more."};
  verdict.advice = {check_the_share};
}

}  // namespace

Mood Verdict::mood() const {
  if (cause == Cause::insufficient_data || is_hidden) return Mood::mixed;
  if (cause == Cause::none) return failed == 0 ? Mood::well : Mood::mixed;
  return over ? Mood::mixed : Mood::unwell;
}

std::string_view woken_by(const WakeUp& wake_up) {
  if (wake_up.by == Read::Kind::probe) return "a probe";
  if (wake_up.by == Read::Kind::batch) return "read-ahead";
  return wake_up.by == Read::Kind::neighbour ? "another program" : "a reader";
}

std::string name_of(const Origin& origin, const Analysis& analysis) {
  const bool one_machine = analysis.origins.front().machine == analysis.origins.back().machine;
  if (one_machine) return origin.source.empty() ? "pagewarmd" : printable(origin.source);
  return printable(origin.source.empty() ? origin.machine : origin.source + " on " + origin.machine);
}

Verdict verdict_on(const Analysis& analysis) {
  const Judgement judgement = judge(analysis.origins);
  constexpr std::array<std::string_view, 3> confidences{"low", "medium", "high"};
  Verdict verdict{.cause = judgement.cause,
                  .confidence = confidences[static_cast<std::size_t>(confidence_in(judgement))],
                  .from_samples = judgement.from_samples,
                  .is_hidden = read_ahead_hides_storage(judgement, analysis),
                  .over = past_trouble(judgement),
                  .headline = headline_of(judgement, analysis),
                  .summary = summary_of(judgement, analysis),
                  .evidence = evidence_for(judgement, analysis),
                  .advice = advice_on(judgement, analysis),
                  .origins = verdicts_by_origin(analysis)};
  for (const Origin& origin : analysis.origins) {
    verdict.slow += origin.findings.loads.slow.hit;
    verdict.loads += origin.findings.all_loads();
    verdict.failed += origin.findings.failed_loads + origin.findings.failed_calls;
  }
  if (is_real(verdict.cause) && judgement.blame.share(verdict.cause) > 0) {
    verdict.phase = judgement.blame.phase(verdict.cause);
    verdict.share = judgement.blame.share(verdict.cause);
  }
  if (judgement.second) verdict.second = {*judgement.second, judgement.blame.share(*judgement.second)};
  if (!verdict.origins.empty() && judgement.origin != nullptr) {
    verdict.evidence.insert(verdict.evidence.begin(), "It is worst on " + name_of(*judgement.origin, analysis) +
                                                          ", where these figures come from.");
  }
  allow_for_a_stuck_mount(verdict, analysis);
  return verdict;
}

}  // namespace pagewarm::verdict
