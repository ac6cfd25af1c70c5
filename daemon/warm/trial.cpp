#include "daemon/warm/trial.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/time.h"

namespace pagewarm::warm {
namespace {

long times_this_thread_slept() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// Zero for a read that never slept: it came from memory, however long a busy machine kept it from a core.
std::optional<Duration> timed_read(storage::File& file, storage::Extent extent) {
  const long slept = times_this_thread_slept();
  const TimePoint began = Clock::now();
  if (!file.warm(extent)) return std::nullopt;
  return times_this_thread_slept() == slept ? Duration{} : Clock::now() - began;
}

std::optional<Helps> one_trial(storage::Storage& storage, const storage::Path& path, int quarter) {
  std::shared_ptr<storage::File> file = storage.open(path).value_or(nullptr);
  if (!file) return std::nullopt;
  const storage::Extent extent{file->attributes().size / 4 * quarter, 64 << 10};
  const std::optional<Duration> cold = timed_read(*file, extent);
  if (!cold || *cold < 3ms) return std::nullopt;
  const auto is_quick = [&] {
    return file->residency(extent) == storage::Residency::warm || timed_read(*file, extent).value_or(0s) < *cold / 2;
  };
  if (!is_quick()) return Helps::nobody;
  if (storage.mount_of(path)->retention() != storage::Retention::until_open) return Helps::everyone;

  if (file.use_count() > 1) return std::nullopt;
  file.reset();
  file = storage.open(path).value_or(nullptr);
  if (!file) return std::nullopt;
  return is_quick() ? Helps::everyone : Helps::own_readers;
}

}  // namespace

// A busy machine can make any one read slow, so only a no that comes three times is believed.
std::optional<Helps> try_warming(storage::Storage& storage, const storage::Path& path) {
  Helps best = Helps::nobody;
  for (int quarter = 0; quarter < 3 && best != Helps::everyone; ++quarter) {
    const std::optional<Helps> found = one_trial(storage, path, quarter);
    if (!found) return std::nullopt;
    best = std::min(best, *found);
  }
  return best;
}

}  // namespace pagewarm::warm
