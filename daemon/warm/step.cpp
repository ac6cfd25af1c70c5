#include "daemon/warm/step.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/escape.h"
#include "trace/measure.h"

namespace pagewarm::warm {
namespace {

using Found = plan::Outcome::Found;

Found failed(const Error& error) {
  spdlog::debug("read-ahead: {}", printable(error.message));
  return Found::failed;
}

Found read_part(storage::File& file, storage::Extent page, const plan::Read& read) {
  const storage::Residency residency = read.offset == 0 ? file.residency(page) : storage::Residency::cold;
  if (residency == storage::Residency::warm) return Found::cached;
  if (read.step == plan::Step::check) return residency == storage::Residency::cold ? Found::evicted : Found::unsure;

  const std::uint64_t offset = std::min(read.offset, page.length);
  const storage::Extent part{page.offset + offset, std::min(read.length, page.length - offset)};
  const trace::Interval interval = read.step == plan::Step::touch ? trace::Interval{trace::Category::warm, "touch"}
                                                                  : trace::Interval{trace::Category::warm, "fill"};
  const Result<> warmed = file.warm(part);
  interval.end(part.length);
  return warmed ? Found::read : failed(warmed.error());
}

plan::Outcome look_again(storage::Storage& storage, const StepJob& job) {
  std::ignore = storage.stat(job.path);
  const std::uint64_t size = job.file ? job.file->attributes().size : 0;
  const bool is_evicted = job.file && job.file->residency({0, size}) == storage::Residency::cold;
  return {is_evicted ? Found::evicted : Found::unsure, size};
}

}  // namespace

StepResult perform(storage::Storage& storage, const StepJob& job) {
  if (job.read.step == plan::Step::look) return {look_again(storage, job), job.file};
  const TimePoint began = Clock::now();
  const Result<std::shared_ptr<storage::File>> file = job.file ? job.file : storage.open(job.path);
  if (!file) return {{.found = failed(file.error())}};
  const storage::Extent page = job.stored.value_or(storage::Extent{0, (*file)->attributes().size});
  const Found found = read_part(**file, page, job.read);
  return {{found, page.length, Clock::now() - began}, found == Found::failed ? nullptr : *file};
}

}  // namespace pagewarm::warm
