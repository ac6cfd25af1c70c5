#include "readahead/deck/rank.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <ranges>

#include "readahead/naming/file_names.h"
#include "readahead/storage/extents.h"

namespace pagewarm::engine {
namespace {

using formats::Range;

/// How much of a place's chance is that of needing each tier.
constexpr std::array<double, tier_count> tier_shares{1, 1.0 / 8, 1.0 / 16};

/// Sets each entry's `burst` and `later`. The newest come first.
void find_bursts(std::span<const EntryPtr> entries, const Policy& policy) {
  std::deque<std::vector<Entry*>> bursts;
  std::map<std::tuple<std::string_view, std::string_view, naming::Medium>, std::multimap<TimePoint, std::size_t>> begun;
  for (const EntryPtr& entry : entries) {
    const Place& place = entry->place;
    auto& starts = begun[{place.source, place.user, naming::medium_of(place.chapter.name())}];
    const auto next = starts.lower_bound(place.when - 2s);
    const bool is_followed = next != starts.end() && next->first <= place.when + policy.sweep_gap;
    const std::size_t burst = is_followed ? starts.extract(next).mapped() : bursts.size();
    (is_followed ? bursts[burst] : bursts.emplace_back()).push_back(entry.get());
    if (place.is_inferred()) starts.emplace(place.when - place.position.took, burst);
  }
  for (const std::vector<Entry*>& burst : bursts) {
    for (std::size_t later = 0; later < burst.size(); ++later) {
      std::tie(burst[later]->burst, burst[later]->later) = std::pair(burst.size(), later);
    }
  }
}

// A backup reads on from many a place, and so does whoever comes back to one.
bool carries_on(const Entry& entry, const Place& origin, const Policy& policy) {
  const Place& place = entry.place;
  if (entry.burst > policy.sweep_chapters / 2) return false;
  if (!place.is_outrun) return place.attention >= policy.glance;
  const bool is_sound = naming::medium_of(place.chapter.name()) == naming::Medium::audio;
  return entry.start && place.when - place.position.took - origin.when >= 1min && (origin.is_outrun || is_sound);
}

double odds_of(const Entry& entry, const Policy& policy) {
  const Place& place = entry.place;
  if (place.source == source_added) return 1e9;
  if (place.reason == Reason::is_new) return policy.arrival_odds;
  if (place.source != source_read) return 1;
  // A backup begins at the start of each file.
  const Duration credit = place.position.began > place.position.pages / 8 ? policy.even_odds : policy.glance;
  const Duration attention = place.attention + entry.inherited + (place.is_outrun ? credit : place.unchecked);
  const double ratio = to_seconds(attention) / to_seconds(policy.even_odds);
  return ratio * ratio / (1 + ratio * ratio);
}

// Too low a guess would have every place planned, and so read, before any is held.
void guess_sizes(std::span<const EntryPtr> entries) {
  std::map<naming::Medium, std::vector<std::uint64_t>> known;
  for (const EntryPtr& entry : entries) {
    if (entry->start) known[naming::medium_of(entry->place.chapter.name())].push_back(entry->start->bytes[core_tier]);
  }
  for (auto& [medium, sizes] : known) std::ranges::sort(sizes);
  for (const EntryPtr& entry : entries) {
    const naming::Medium medium = naming::medium_of(entry->place.chapter.name());
    const std::vector<std::uint64_t>& sizes = known[medium];
    const std::uint64_t usual = medium == naming::Medium::video ? 24 << 20 : 8 << 20;
    entry->guessed_bytes = sizes.size() < 5 ? usual : std::max(sizes[sizes.size() / 2], usual);
  }
}

std::uint64_t bytes_of(const Entry& entry, std::size_t tier) {
  return entry.start ? entry.start->bytes[tier] : entry.guessed_bytes;
}

}  // namespace

void set_chances(std::vector<EntryPtr>& entries, TimePoint now, const Policy& policy) {
  std::ranges::sort(entries, std::greater(),
                    [](const EntryPtr& entry) { return std::pair(entry->place.when, entry->place.id); });
  find_bursts(entries, policy);

  std::unordered_map<PlaceId, Entry*> older;
  for (const EntryPtr& entry : entries | std::views::reverse) {
    const Place& place = entry->place;
    std::tie(entry->inherited, entry->successor) = std::pair(Duration{}, PlaceId{});
    older[place.id] = entry.get();
    const auto found = older.find(place.origin);
    if (found == older.end() || !carries_on(*entry, found->second->place, policy)) continue;
    Entry& origin = *found->second;
    const Duration away = place.when - place.position.took - origin.place.when;
    entry->inherited =
        origin.place.attention + origin.inherited + std::clamp(away, Duration{}, policy.max_return_credit);
    origin.successor = place.id;
  }

  std::map<std::tuple<std::string_view, Reason, std::string_view>, double> depths;
  for (const EntryPtr& entry : entries) {
    const Place& place = entry->place;
    const auto burst = static_cast<double>(entry->burst);
    const double rivals =
        1 + (place.is_outrun ? burst - 1 : static_cast<double>(entry->later)) * burst / policy.burst_scale;
    entry->odds = entry->successor != 0 ? 0 : odds_of(*entry, policy) / (rivals * rivals);
    const double staleness = place.is_inferred()
                                 ? to_seconds(now - place.when) / to_seconds(policy.age_scale)
                                 : depths[{place.source, place.reason, place.viewer}]++ / policy.depth_scale;
    entry->chance = entry->odds / std::pow(1 + staleness, 2);
  }
}

std::vector<Candidate> rank(std::span<const EntryPtr> entries, const Policy& policy) {
  guess_sizes(entries);
  std::vector<Candidate> candidates;
  for (const EntryPtr& entry : entries) {
    double value = INFINITY;
    for (std::size_t tier = 0; tier < tier_count && (entry->start || tier == core_tier); ++tier) {
      const double mb = static_cast<double>(std::max<std::uint64_t>(bytes_of(*entry, tier), 1)) / (1 << 20);
      const double share = tier == ahead_tier && entry->start->may_be_ahead ? 1 : tier_shares[tier];
      value = std::min(value, entry->chance * share / mb);
      // What someone has named, or has plainly been at, may have whatever memory is left. A tier that is held already
      // costs no read, so it stays for as long as its core is worth having.
      const bool is_free =
          !entry->place.is_inferred() || entry->odds >= 0.5 || (tier != core_tier && entry->holds[tier]);
      if (!is_free && value < policy.min_chance_per_mb * share) break;
      candidates.push_back({entry, tier, value});
    }
  }
  std::ranges::sort(candidates, std::greater(), [](const Candidate& each) {
    return std::tuple(each.chance_per_mb, each.entry->place.id, tier_count - each.tier);
  });
  return candidates;
}

bool Footprint::add(const Entry& entry, std::size_t tier, const Limits& limits) {
  const std::size_t sockets = std::max<std::size_t>(entry.descriptors[tier], bytes_of(entry, tier) > 0 ? 1 : 0);
  if (descriptors + sockets > limits.deck_descriptors) {
    has_run_out_of_descriptors = true;
    return false;
  }

  std::uint64_t more = entry.start ? 0 : bytes_of(entry, tier);
  std::unordered_map<std::string_view, std::vector<Extent>> added;
  for (const auto& [file, extent] : entry.start ? std::span(entry.start->tiers[tier]) : std::span<const Range>()) {
    const auto known = files_.find(file.text());
    for (const Extent& part : storage::outside(extent, known != files_.end() ? known->second : std::span<Extent>()))
      more += added[file.text()].emplace_back(part).length;
  }
  // ZFS has a cache of its own, so what is held is in memory twice.
  if (entry.disk && entry.disk->mount.type == "zfs") more *= 2;
  if (bytes + more > limits.deck_bytes) return false;

  bytes += more;
  descriptors += sockets;
  for (auto& [file, extents] : added) {
    std::vector<Extent>& known = files_[std::string(file)];
    extents.insert(extents.end(), known.begin(), known.end());
    known = storage::merged(std::move(extents));
  }
  return true;
}

}  // namespace pagewarm::engine
