#include "readahead/storage/sightings.h"

#include <utility>

namespace pagewarm::storage {

void Sightings::found(const Path& file, BranchId branch) {
  const std::lock_guard lock(mutex_);
  place(file, branch);
}

void Sightings::used(const Path& file, BranchId branch, TimePoint now) {
  const std::lock_guard lock(mutex_);
  Sighting& sighting = place(file, branch);
  sighting.signaled = sighting.used = now;
}

bool Sightings::appeared(const Path& file, BranchId branch, TimePoint now) {
  const std::lock_guard lock(mutex_);
  const BranchId known = entry_for(file).branch;
  Sighting& sighting = known == no_branch ? place(file, branch) : entry_for(file);
  sighting.signaled = now;
  if (sighting.branch != branch) sighting.other = branch;
  return sighting.other != no_branch;
}

bool Sightings::vanished(const Path& file, BranchId branch, TimePoint now) {
  const std::lock_guard lock(mutex_);
  Sighting& sighting = entry_for(file);
  const BranchId left = sighting.branch == branch ? sighting.other : sighting.branch;
  sighting = {.branch = left, .signaled = now};
  if (left != no_branch) place(file, left);
  return left != no_branch;
}

void Sightings::forget(const Path& path) {
  const std::lock_guard lock(mutex_);
  if (Sighting* sighting = find(path)) *sighting = {};
}

Sightings::Sighting Sightings::of(const Path& path) const {
  const std::lock_guard lock(mutex_);
  const Sighting* sighting = find(path);
  return sighting != nullptr ? *sighting : Sighting{};
}

Sightings::Sighting* Sightings::find(const Path& path) const {
  const std::uint64_t key = hash_of(path.text());
  if (const auto found = recent_.find(key); found != recent_.end()) return &found->second;
  const auto old = older_.extract(key);
  return old ? &add(key, old.mapped()) : nullptr;
}

Sightings::Sighting& Sightings::add(std::uint64_t key, Sighting sighting) const {
  if (recent_.size() >= generation_size_) older_ = std::exchange(recent_, {});
  return recent_[key] = sighting;
}

Sightings::Sighting& Sightings::entry_for(const Path& path) {
  Sighting* known = find(path);
  return known != nullptr ? *known : add(hash_of(path.text()), {});
}

Sightings::Sighting& Sightings::place(const Path& file, BranchId branch) {
  entry_for(file.parent()).branch = branch;
  Sighting& sighting = entry_for(file);
  if (sighting.branch == branch) return sighting;
  sighting.other = std::exchange(sighting.branch, branch);
  sighting.used.reset();
  return sighting;
}

}  // namespace pagewarm::storage
