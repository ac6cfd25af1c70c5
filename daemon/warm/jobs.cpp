#include "daemon/warm/jobs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <random>

#include "readahead/formats/rehearsal.h"
#include "readahead/naming/file_names.h"
#include "trace/measure.h"

namespace pagewarm::warm {
namespace {

using engine::ReadResult;
using storage::Residency;
using Call = storage::OwnCalls::Call;

rusage usage_of_this_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage;
}

/// Counts preemption too, since a FUSE server on this core may answer before its caller has gone to sleep.
long context_switches_in(const std::function<void()>& call) {
  const rusage before = usage_of_this_thread();
  call();
  const rusage after = usage_of_this_thread();
  return after.ru_nvcsw - before.ru_nvcsw + after.ru_nivcsw - before.ru_nivcsw;
}

Result<ReadResult> warm_extents(const engine::FilePtr& file, const engine::ReadJob& job, Duration open_time) {
  const TimePoint began = Clock::now();
  if (job.rest.length > 0 && file->residency(job.rest) == Residency::warm)
    return ReadResult{ReadResult::Found::cached, file, open_time};

  const trace::Interval interval =
      job.is_head ? trace::Interval{trace::Category::warm, "touch"} : trace::Interval{trace::Category::warm, "fill"};
  const long slept = usage_of_this_thread().ru_nvcsw;
  std::uint64_t bytes = 0;
  bool was_cold = false;
  for (const storage::Extent& extent : job.extents) {
    const Residency residency = file->residency(extent);
    if (residency == Residency::warm) continue;
    was_cold = was_cold || residency == Residency::cold;
    if (const Result<> warmed = file->warm(extent); !warmed) return fail(warmed.error());
    bytes += std::min(extent.length, file->attributes().size - std::min(file->attributes().size, extent.offset));
  }
  interval.end(bytes);
  // A read that never slept came from memory, however long a busy machine kept it from a core.
  const Duration took = Clock::now() - began;
  const bool has_slept = usage_of_this_thread().ru_nvcsw > slept;
  if (was_cold || (has_slept && took >= 1ms)) return ReadResult{ReadResult::Found::fetched, file, open_time, took};
  return ReadResult{has_slept ? ReadResult::Found::brief : ReadResult::Found::quick, file, open_time, took};
}

/// Where the kernel does not tell, time cannot either: the layer below a FUSE mount answers from its own cache in
/// microseconds. But a cached read waits for nothing that a second read, or a look at the file's size, would not.
bool is_cached(storage::File& file, std::uint64_t offset) {
  if (const Residency residency = file.residency({offset, 1}); residency != Residency::unknown)
    return residency == Residency::warm;
  char byte = 0;
  const auto read = [&] { std::ignore = file.read(offset, {&byte, 1}); };
  const long first = context_switches_in(read), second = context_switches_in(read);
  return first <= std::min(second, context_switches_in([&] { lseek(file.descriptor(), 0, SEEK_END); }));
}

/// A hold can fail without a word: some file systems copy where others lend, and some drop a file's cache at each open.
bool outlives_eviction(storage::SystemStorage& storage, const engine::ReadJob& job, storage::File& file) {
  constexpr int majority = 3;
  const storage::Extent held{job.extents.front().offset, 1};
  int stayed = 0, went = 0;
  while (std::max(stayed, went) < majority) {
    file.evict(held);
    const storage::OwnCalls::Scope opening(storage.own_calls(), storage.location_of(job.path).value_or(""), Call::open);
    const Descriptor again(open(fmt::format("/proc/self/fd/{}", file.descriptor()).c_str(), O_RDONLY | O_CLOEXEC));
    ++(is_cached(file, held.offset) ? stayed : went);
  }
  return stayed == majority;
}

/// Where FUSE knows files by path, one that has been replaced shares its cache with its successor. So it is read no
/// further, and what it has put there goes.
bool is_replaced(storage::Storage& storage, const storage::Path& path, storage::File& file) {
  return storage.mount_of(path)->is_fuse() && file.was_rewritten();
}

}  // namespace

Result<engine::Lookup> look_up_chapter(storage::Storage& storage, library::Library& library, const storage::Path& path,
                                       bool rehearses) {
  const trace::Scope measured{trace::Category::warm, "look up"};
  // Opened first, so that reading its directory and warming it share one descriptor, and one first seek.
  const TimePoint began = Clock::now();
  const engine::FilePtr file =
      naming::is_chapter_file_name(path.name()) ? storage.open(path).value_or(nullptr) : nullptr;
  const Duration open_time = Clock::now() - began;
  const Result<engine::ShapePtr> shape = library.chapter_at(path);
  if (!shape) return fail(shape.error());
  if (!rehearses || !file || naming::medium_of(path.name()) == naming::Medium::print)
    return engine::Lookup{*shape, file, open_time};

  formats::Chapter rehearsed = **shape;
  // These reads stand back for nobody, so the probe is ffmpeg's usual short one.
  if (const auto player = formats::rehearse(path.name(), file, {.max_probe_bytes = 5 << 20, .max_bytes = 64 << 20})) {
    for (const auto& extents :
         {(*player)->opening(), (*player)->play(0, 0).value_or(formats::Player::Played{}).extents}) {
      for (const storage::Extent& extent : extents) rehearsed.opening.push_back({path, extent});
    }
  }
  return engine::Lookup{std::make_shared<const formats::Chapter>(std::move(rehearsed)), file, open_time};
}

Result<engine::ReadJob> read_to_wake(storage::Storage& storage, library::Library& library, const storage::Mount& disk) {
  constexpr int max_tries = 8;
  const auto is_on_it = [&](const storage::Path& path) {
    const auto found = storage.find_disk(path, [](const storage::Mount&) { return true; });
    return found && *found == disk;
  };
  std::mt19937_64 random(std::random_device{}());
  for (int tries = 0; tries < max_tries; ++tries) {
    const Result<library::Sample> sample = library.sample(random(), is_on_it);
    const Result<engine::FilePtr> file = sample ? storage.open(sample->file) : fail(sample.error());
    if (!file) continue;
    const storage::Extent extent{random() % std::max<std::uint64_t>((*file)->attributes().size, 1), 1};
    (*file)->evict(extent);
    if ((*file)->residency(extent) != Residency::warm) return engine::ReadJob{sample->file, *file, {extent}};
  }
  return fail(Fault::missing, "no file was found on " + disk.point);
}

Result<ReadResult> run_read_job(storage::Storage& storage, const engine::ReadJob& job) {
  const TimePoint began = Clock::now();
  const Result<engine::FilePtr> file = job.file ? job.file : storage.open(job.path);
  if (!file) return fail(file.error());
  const Duration open_time = Clock::now() - began;

  if (!is_replaced(storage, job.path, **file)) {
    Result<ReadResult> result = warm_extents(*file, job, open_time);
    if (!is_replaced(storage, job.path, **file)) return result;
  }
  (*file)->evict({0, (*file)->attributes().size});
  return fail(Fault::system, job.path.text() + " is being written to");
}

Result<ReadResult> hold_pages(storage::SystemStorage& storage, storage::CacheHelper& helper, storage::InodePins& pins,
                              const engine::ReadJob& job, ReadResult read) {
  const trace::Scope measured{trace::Category::warm, "hold"};
  auto& hold = static_cast<SocketHold&>(*job.hold);
  std::optional<storage::OwnCalls::Scope> reading;
  if (!storage::CacheHelper::holds_quietly())
    reading.emplace(storage.own_calls(), storage.location_of(job.path).value_or(""), Call::read);
  for (const storage::Extent& extent : job.extents) {
    if (const Result<> held = helper.hold(*read.file, extent, hold.pages); !held) return fail(held.error());
  }
  if (job.ends_hold) hold.pages.sender.reset();

  // The first job for each file is given none that is open.
  const std::shared_ptr<const storage::Mount> mount = storage.mount_of(job.path);
  if (auto pin = job.file ? nullptr : pins.pin(read.file->descriptor(), *mount)) hold.pins.push_back(std::move(pin));
  hold.descriptors = hold.pages.sockets.size() + (mount->is_fuse() ? 0 : hold.pins.size());
  read.has_held = !job.tests_hold || outlives_eviction(storage, job, *read.file);
  return read;
}

storage::HeldPages try_to_hold(storage::Storage& storage, storage::CacheHelper& helper, const storage::Path& path,
                               storage::File& file, storage::Extent extent) {
  const trace::Scope measured{trace::Category::warm, "hold"};
  storage::HeldPages pages;
  std::ignore = helper.hold(file, extent, pages, /*only_if_cached=*/true);
  pages.sender.reset();
  if (is_replaced(storage, path, file)) {
    pages.sockets.clear();
    file.evict({0, file.attributes().size});
  }
  return pages;
}

}  // namespace pagewarm::warm
