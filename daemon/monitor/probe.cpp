#include "daemon/monitor/probe.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace pagewarm::monitor {
namespace {

constexpr int max_picks = 8;
constexpr std::size_t first_chunk_bytes = 64 << 10, probe_chunk_bytes = 1 << 20;
constexpr std::uint64_t max_probe_bytes = 8 << 20;

struct ColdRead {
  Duration open{}, first{}, all_reads{};
  std::uint64_t bytes = 0;
  storage::Residency residency = storage::Residency::unknown;
};

Result<ColdRead> read_cold(storage::Storage& storage, const library::Sample& page) {
  ColdRead timed;
  const TimePoint began = Clock::now();
  const auto opened = storage.open(page.file);
  if (!opened) return fail(opened.error());
  timed.open = Clock::now() - began;

  storage::File& file = **opened;
  storage::Extent extent = page.extent.value_or(storage::Extent{0, file.attributes().size});
  extent.length = std::min(extent.length, max_probe_bytes);
  file.evict(extent);
  timed.residency = file.residency(extent);

  std::vector<char> buffer(probe_chunk_bytes);
  const TimePoint reading = Clock::now();
  for (std::size_t chunk = first_chunk_bytes; timed.bytes < extent.length; chunk = probe_chunk_bytes) {
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(chunk, extent.length - timed.bytes));
    file.request({extent.offset + timed.bytes, wanted});
    const Result<std::size_t> got = file.read(extent.offset + timed.bytes, std::span(buffer).first(wanted));
    if (!got) return fail(got.error());
    timed.all_reads = Clock::now() - reading;
    if (timed.bytes == 0) timed.first = timed.all_reads;
    timed.bytes += *got;
    if (*got < wanted) break;
  }
  return timed;
}

}  // namespace

StorageProbe::StorageProbe(loop::Loop& loop, storage::Storage& storage, library::Library& library,
                           trace::Tracer& tracer, Options options)
    : storage_(storage),
      library_(library),
      tracer_(tracer),
      options_(std::move(options)),
      worker_(loop, "probe", {}),
      timer_(loop, [this] { due(); }) {}

void StorageProbe::start() {
  if (options_.interval > Duration{}) timer_.every(options_.interval);
}

void StorageProbe::stop() { timer_.cancel(); }

void StorageProbe::due() {
  if (overdue_) tracer_.write(trace::Probe{.error = *overdue_});
  if (!std::exchange(is_under_way_, true)) pick(max_picks);
}

// One job runs at a time, so the worker's queue is never full.
loop::Deadline StorageProbe::deadline() {
  return {options_.timeout, [this](const Error& error) { overdue_ = error.message; }};
}

void StorageProbe::pick(int tries_left) {
  const auto choose = [&library = library_, seed = random_()] {
    const TimePoint began = Clock::now();
    Result<library::Sample> page = library.sample(seed, [](const storage::Path&) { return true; });
    return std::pair{std::move(page), Clock::now() - began};
  };
  const auto chosen = [this, tries_left](std::pair<Result<library::Sample>, Duration> picked) {
    auto& [page, took] = picked;
    overdue_.reset();
    if (page && timer_.is_set()) {
      if (!options_.is_near_a_reader(page->file)) return read(std::move(*page), took);
      if (tries_left > 1) return pick(tries_left - 1);
    }
    is_under_way_ = false;
    if (!page && page.error().fault != Fault::missing) tracer_.write(trace::Probe{.error = page.error().message});
  };
  worker_.run(choose, chosen, deadline());
}

// Picking may list a folder, which is a lookup too, and may be what wakes the disk.
void StorageProbe::read(library::Sample page, Duration picking) {
  const double idle_s = to_seconds(std::max(options_.note_io(page.file) - picking, Duration{}));
  const auto write = [this, picking, idle_s](const Result<ColdRead>& timed) {
    is_under_way_ = false;
    overdue_.reset();
    if (!timed) return tracer_.write(trace::Probe{.error = timed.error().message, .idle_s = idle_s});
    const Duration lookup = picking + timed->open, total = lookup + timed->all_reads;
    tracer_.write(trace::Probe{.stat_ms = to_ms(lookup),
                               .first_ms = to_ms(timed->first),
                               .ms = to_ms(total),
                               .bytes = static_cast<std::int64_t>(timed->bytes),
                               .cache = storage::name_of(timed->residency),
                               .idle_s = idle_s});
  };
  worker_.run([&storage = storage_, page = std::move(page)] { return read_cold(storage, page); }, write, deadline());
}

}  // namespace pagewarm::monitor
