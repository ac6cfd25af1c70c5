#include "readahead/deck/rank.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "readahead/naming/file_names.h"
#include "readahead/storage/extents.h"

namespace pagewarm::engine {
namespace {

/// How much of a place's chance is that of needing each tier.
constexpr std::array<double, tier_count> tier_shares{1, 1.0 / 8, 1.0 / 16};

double attention_to(const Place& place, const Policy& policy) {
  return to_seconds(place.attention + (place.is_outrun ? policy.whole_file_credit : place.unchecked));
}

double odds_of(const Place& place, const Policy& policy) {
  if (place.source == source_added) return 1e9;
  if (place.reason == Reason::is_new) return policy.arrival_odds;
  if (place.source != source_read) return 1;
  const double ratio = attention_to(place, policy) / to_seconds(policy.even_odds);
  return ratio * ratio / (1 + ratio * ratio);
}

}  // namespace

void set_chances(std::vector<EntryPtr>& entries, const Policy& policy) {
  using Class = std::tuple<std::string_view, Reason, std::string_view, std::string_view, naming::Medium, int>;
  std::ranges::sort(entries, std::greater(),
                    [](const EntryPtr& entry) { return std::pair(entry->place.when, entry->place.id); });
  std::map<Class, int> depths;
  for (const EntryPtr& entry : entries) {
    const Place& place = entry->place;
    // Under 1 s, 8 s, a minute, 8 minutes, and longer.
    const int order = std::min(static_cast<int>(std::log2(1 + 8 * attention_to(place, policy)) / 3), 4);
    int& depth =
        depths[{place.source, place.reason, place.user, place.viewer, naming::medium_of(place.chapter.name()), order}];
    entry->chance = odds_of(place, policy) / std::pow(1 + depth / policy.depth_scale, 2);
    // A film that has been watched to its end takes no place from one that has not.
    if (!entry->start || entry->start->bytes[core_tier] > 0) ++depth;
  }
}

std::uint64_t bytes_of(const Entry& entry, std::size_t tier) {
  if (entry.start) return entry.start->bytes[tier];
  return naming::medium_of(entry.place.chapter.name()) == naming::Medium::video ? 24 << 20 : 8 << 20;
}

std::vector<Candidate> rank(std::span<const EntryPtr> entries, const Policy& policy) {
  std::vector<Candidate> candidates;
  for (const EntryPtr& entry : entries) {
    double value = INFINITY;
    for (std::size_t tier = 0; tier < tier_count && (entry->start || tier == core_tier); ++tier) {
      const double mb = static_cast<double>(std::max<std::uint64_t>(bytes_of(*entry, tier), 1)) / (1 << 20);
      const double share = tier == ahead_tier && entry->start->may_be_ahead ? 1 : tier_shares[tier];
      value = std::min(value, entry->chance * share / mb);
      // A server's lists are short and are meant, so they may have whatever memory is left.
      if (entry->place.is_inferred() && value < policy.min_chance_per_mb * share) break;
      candidates.push_back({entry, tier, value});
    }
  }
  std::ranges::sort(candidates, std::greater(), [](const Candidate& each) {
    return std::tuple(each.chance_per_mb, each.entry->place.id, tier_count - each.tier);
  });
  return candidates;
}

std::uint64_t Footprint::new_bytes(const Start& start, std::size_t tier) const {
  std::map<Path, std::vector<Extent>> shared;
  for (const Start::Span* span : {&start.here, start.next ? &*start.next : &start.here}) {
    const auto [first, last] = tiers_.equal_range(span->chapter.text());
    for (const auto& [other, its_tier] : std::ranges::subrange(first, last) | std::views::values) {
      if (other == &start) continue;
      for (const auto& [file, extent] : other->tiers[its_tier]) shared[file].push_back(extent);
    }
  }
  if (shared.empty()) return start.bytes[tier];
  for (auto& [file, extents] : shared) extents = storage::merged(std::move(extents));
  std::uint64_t more = 0;
  for (const auto& [file, extent] : start.tiers[tier]) {
    for (const Extent& part : storage::outside(extent, shared[file])) more += part.length;
  }
  return more;
}

bool Footprint::add(const Entry& entry, std::size_t tier, const Limits& limits) {
  const Start* start = entry.start.get();
  std::uint64_t more = start != nullptr ? new_bytes(*start, tier) : bytes_of(entry, tier);
  // ZFS has a cache of its own, so what is held is in memory twice.
  if (entry.disk && entry.disk->mount.type == "zfs") more *= 2;
  const std::size_t sockets = entry.holds[tier] ? entry.holds[tier]->descriptors : bytes_of(entry, tier) > 0 ? 1 : 0;
  if (bytes + more > limits.deck_bytes || descriptors + sockets > limits.deck_descriptors) return false;
  bytes += more;
  descriptors += sockets;
  if (start != nullptr) tiers_.emplace(start->here.chapter.text(), std::pair(start, tier));
  if (start != nullptr && start->next) tiers_.emplace(start->next->chapter.text(), std::pair(start, tier));
  return true;
}

}  // namespace pagewarm::engine
