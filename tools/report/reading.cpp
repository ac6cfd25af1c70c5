#include "tools/report/reading.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/escape.h"
#include "tools/report/sorter.h"
#include "trace/reader/trace_file.h"
#include "trace/verdict/aggregator.h"

namespace pagewarm::report {
namespace {

using namespace verdict;

/// One thread at a time reads the file, and that keeps about this many busy parsing.
constexpr unsigned max_threads = 4;

/// Later sources share one origin on each machine.
constexpr std::size_t max_sources = 200;

/// What the threads share: the files, handed out a chunk at a time, and the result. Any thread.
class SharedReading {
 public:
  SharedReading(const Inputs& inputs, const std::function<void(double)>& progress)
      : inputs_(inputs), progress_(progress), lines_(inputs.files.size()) {
    for (const std::string& machine : inputs.machines) analysis_.origins.push_back({.machine = machine});
    for (const InputFile& file : inputs.files) total_bytes_ += file.bytes;
  }

  /// Which file the chunk is from. Nothing at the end, or once anything has failed.
  std::optional<std::size_t> next(trace::Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    for (; !error_ && current_ < inputs_.files.size(); next_file()) {
      const auto more = read(chunk);
      if (!more) error_ = more.error();
      if (more && *more) return current_;
    }
    return std::nullopt;
  }

  void parsed(std::size_t file, trace::LineCounts counts) {
    const std::scoped_lock lock(results_mutex_);
    for (trace::LineCounts* sum : {&lines_[file], &analysis_.lines}) {
      sum->read += counts.read;
      sum->skipped += counts.skipped;
    }
  }

  OriginId origin_of(std::size_t machine, std::string source) {
    const std::scoped_lock lock(results_mutex_);
    if (sources_.size() >= max_sources && !sources_.contains({machine, source})) source = "(other)";
    const auto [entry, is_new] =
        sources_.try_emplace({machine, source}, static_cast<OriginId>(analysis_.origins.size()));
    if (is_new) analysis_.origins.push_back({.machine = inputs_.machines[machine], .source = std::move(source)});
    return entry->second;
  }

  void finished(const Figures& figures, const Result<>& outcome) {
    const std::scoped_lock lock(mutex_, results_mutex_);
    analysis_.figures.merge(figures);
    if (!outcome && !error_) error_ = outcome.error();
  }

  Result<Analysis> result() && {
    if (error_) return fail(*error_);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (lines_[i].read > 0 || lines_[i].skipped == 0) continue;
      const std::string& path = inputs_.files[i].path;
      std::string problem = fmt::format("{} is not a trace: no line is one JSON object with \"t\" and \"k\"",
                                        path == "-" ? "standard input" : printable(path));
      if (analysis_.lines.read == 0)
        return fail(Fault::broken, problem +
                                       ".\nSaved reports go to --diff or --baseline. For a JSON array of events: jq -c "
                                       "'.[]' FILE | perf-report -");
      analysis_.warnings.push_back(std::move(problem));
    }
    return std::move(analysis_);
  }

 private:
  Result<bool> read(trace::Chunk& chunk) {
    if (!file_) {
      auto opened = trace::TraceFile::open(inputs_.files[current_].path);
      if (!opened) return fail(opened.error());
      file_ = std::move(*opened);
    }
    if (total_bytes_ > 0) {
      progress_(std::min(1.0, static_cast<double>(done_bytes_ + file_->offset()) / static_cast<double>(total_bytes_)));
    }
    return file_->read(chunk);
  }

  void next_file() {
    if (file_ && file_->truncated()) {
      analysis_.warnings.push_back(file_->name() + " is a gzip file that ends too soon; the rest of it was read");
    }
    file_.reset();
    done_bytes_ += inputs_.files[current_++].bytes;
  }

  const Inputs& inputs_;
  const std::function<void(double)>& progress_;

  std::mutex mutex_;  ///< Guards the files, the error and the warnings.
  std::size_t current_ = 0;
  std::optional<trace::TraceFile> file_;
  std::uint64_t done_bytes_ = 0, total_bytes_ = 0;
  std::optional<Error> error_;

  std::mutex results_mutex_;  ///< Guards the rest.
  std::vector<trace::LineCounts> lines_;
  std::map<std::pair<std::size_t, std::string>, OriginId> sources_;
  Analysis analysis_;
};

/// One thread's share.
class ReadingWorker {
 public:
  ReadingWorker(const Inputs& inputs, const Options& options, SharedReading& shared, Sorter& sorter)
      : inputs_(inputs), options_(options), shared_(shared), sorter_(sorter), aggregator_(options.slow_ms) {}

  void run() {
    const Result<> outcome = read_chunks();
    shared_.finished(aggregator_.figures, outcome);
  }

 private:
  Result<> read_chunks() {
    trace::LineParser parser([this](const trace::Line& line) { take(line); });
    trace::Chunk chunk;
    while (const auto file = shared_.next(chunk)) {
      machine_ = inputs_.files[*file].machine;
      source_.clear();
      aggregator_.records.reserve(Sorter::run_records);
      shared_.parsed(*file, parser.parse(chunk));
      // A chunk makes some hundreds of records. Handing over before the next could overflow spares a reallocation.
      if (aggregator_.records.size() < Sorter::run_records * 7 / 8) continue;
      if (auto added = sorter_.add(aggregator_.records); !added) return added;
    }
    return sorter_.add(aggregator_.records);
  }

  void take(const trace::Line& line) {
    if (line.t < options_.since || line.t >= options_.until) return;
    const trace::Text source = line.source.substr(0, 64);
    if (!source.empty() && source != source_) {
      source_ = source;
      source_origin_ = shared_.origin_of(machine_, source_);
    }
    aggregator_.add(line, source.empty() ? static_cast<OriginId>(machine_) : source_origin_);
  }

  const Inputs& inputs_;
  const Options& options_;
  SharedReading& shared_;
  Sorter& sorter_;
  Aggregator aggregator_;
  std::size_t machine_ = 0;
  std::string source_;  ///< The latest one, so that few lines need the shared table.
  OriginId source_origin_ = 0;
};

/// Hands the records to `sorter`, and returns the rest: lines, figures, warnings, and the origins by id.
Result<Analysis> read_lines(const Inputs& inputs, const Options& options, Sorter& sorter,
                            const std::function<void(double)>& progress) {
  SharedReading shared(inputs, progress);
  {
    const auto work = [&] { ReadingWorker(inputs, options, shared, sorter).run(); };
    std::vector<std::jthread> helpers;
    for (unsigned i = 1; i < std::min(std::thread::hardware_concurrency(), max_threads); ++i)
      helpers.emplace_back(work);
    work();
  }
  return std::move(shared).result();
}

}  // namespace

Result<Analysis> analyse(const Inputs& inputs, const Options& options) {
  constexpr double reading_share = 0.8;  // Of the time, roughly. The rest goes to correlating.
  Sorter sorter(options.sort_memory_bytes, options.temporary_folders);
  auto analysis = read_lines(inputs, options, sorter, [&](double done) { options.progress(done * reading_share); });
  if (!analysis) return analysis;

  analysis->slow_ms = options.slow_ms;
  Analyser analyser(std::move(*analysis), options.timelines);
  std::uint64_t done = 0;
  const auto drained = sorter.drain([&](const Record& record) {
    analyser.add(record);
    if (++done % Sorter::run_records != 0) return;
    options.progress(std::lerp(reading_share, 1.0, static_cast<double>(done) / static_cast<double>(sorter.size())));
  });
  if (!drained) return fail(drained.error());
  return std::move(analyser).finish();
}

}  // namespace pagewarm::report
