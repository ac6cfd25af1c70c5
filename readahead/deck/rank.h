#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "readahead/deck/entry.h"

// One number decides what is held: the chance that a place is started soon, for each byte that it takes.
//
//   chance = odds / rivals² / (1 + staleness)²
//
// The odds come from who named the place or, for one that was read, from the attention that it has had. Its rivals are
// the places that were read straight before and after it: a backup, a scan or shuffled music leaves a burst of many,
// and someone stopped at one of them at most, which is likely to be the last. Staleness is age, or for a server's place
// how far down its viewer's list it is, so that one person's long list pushes out nobody else's. A place that another
// has carried on from has no chance at all. Nothing here asks whether a person did the reading.
namespace pagewarm::engine {

/// Sets each entry's chance, and puts the newest first.
void set_chances(std::vector<EntryPtr>& entries, TimePoint now, const Policy& policy);

/// Counts the memory and descriptors that some tiers take. Bytes that several have in common count once.
class Footprint {
 public:
  /// Unless that would take it past the limits.
  bool add(const Entry& entry, std::size_t tier, const Limits& limits);

  std::uint64_t bytes = 0;
  std::size_t descriptors = 0;
  bool has_run_out_of_descriptors = false;

 private:
  std::unordered_map<std::string, std::vector<Extent>> files_;  ///< Merged.
};

struct Candidate {
  EntryPtr entry;
  std::size_t tier = 0;
  double chance_per_mb = 0;
};

/// The tiers that are worth their bytes, the best first.
[[nodiscard]] std::vector<Candidate> rank(std::span<const EntryPtr> entries, const Policy& policy);

}  // namespace pagewarm::engine
