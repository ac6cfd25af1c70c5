#include "tools/cli/warm/warm_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/cli/warm/fetch.h"
#include "tools/cli/warm/survey.h"
#include "tools/client/library_path.h"
#include "tools/terminal/layout.h"
#include "tools/terminal/progress_bar.h"

namespace pagewarm::cli::warm {
namespace {

Result<std::vector<client::Client>> connect(const Options& options) {
  std::vector<client::Client> connections;
  while (std::ssize(connections) < options.parallel) {
    auto connection = client::Client::open(options.target);
    if (!connection) return fail(connection.error());
    connections.push_back(std::move(*connection));
  }
  return connections;
}

Result<Survey> survey_with_bar(client::Client& daemon, const api::Status& status, std::string_view typed) {
  terminal::ProgressBar bar("Listing");
  return survey(daemon, status.roots, typed, [&](std::size_t files) { bar.update(0, counted(files, "file")); });
}

Fetched fetch_with_bar(std::span<client::Client> connections, std::span<const File> files) {
  terminal::ProgressBar bar("Warming");
  const std::string of_all = counted(files.size(), "file");
  return fetch_all(connections, files, [&](double fraction, const Fetched& so_far) {
    bar.update(fraction, fmt::format("{} of {}, {}", so_far.files, of_all, human_bytes(so_far.bytes)));
  });
}

void warn_of_forgetful_mounts(const api::Status& status, std::span<const File> files) {
  std::set<const api::MountStatus*> used;
  for (const File& file : files) used.insert(client::mount_holding(file.path, status));
  for (const api::MountStatus* mount : used) {
    if (mount == nullptr || mount->retention == "kept") continue;
    const std::string doubt =
        fmt::format("{} may not keep what is warmed this way: pagewarm doctor tells", mount->point);
    fmt::print(stderr, "pagewarm: {}\n", printable(mount->advice.value_or(doubt)));
  }
}

void warn_if_over_budget(const api::Status& status, std::span<const File> files) {
  std::uint64_t bytes = 0;
  for (const File& file : files) bytes += file.size.value_or(0);
  if (const std::uint64_t budget = status.read_ahead.budget_bytes; budget > 0 && bytes > budget) {
    fmt::print(stderr,
               "pagewarm: {} is more than the daemon's read-ahead budget of {}, and may not all stay in memory\n",
               human_bytes(bytes), human_bytes(budget));
  }
}

void print_totals(const Fetched& fetched, Duration took, bool json) {
  if (json) {
    fmt::print("{{\"files\":{},\"bytes\":{},\"errors\":{},\"ms\":{:.1f}}}\n", fetched.files, fetched.bytes,
               fetched.problems.size(), to_ms(took));
  } else {
    fmt::print("Warmed {}, {}, in {}\n", counted(fetched.files, "file"), human_bytes(fetched.bytes),
               human_duration(took));
  }
}

Result<> summed_up(const std::vector<Error>& problems) {
  if (problems.empty()) return {};
  std::string message = counted(problems.size(), "error") + (problems.size() > 5 ? ", the first being:" : ":");
  for (const Error& problem : std::span(problems).first(std::min<std::size_t>(problems.size(), 5))) {
    message += "\n  " + problem.message;
  }
  if (std::ranges::any_of(problems, ends_the_run)) message += "\nThe rest was not tried.";
  return fail(Fault::system, message);
}

}  // namespace

Result<> run(const Options& options) {
  const TimePoint started = Clock::now();
  auto connections = connect(options);
  if (!connections) return fail(connections.error());
  const Result<api::Status> status = connections->front().status();
  if (!status) return fail(status.error());
  const Result<Survey> found = survey_with_bar(connections->front(), *status, options.path);
  if (!found) return fail(found.error());

  warn_if_over_budget(*status, found->files);
  Fetched fetched = fetch_with_bar(*connections, found->files);
  fetched.problems.insert(fetched.problems.begin(), found->problems.begin(), found->problems.end());
  print_totals(fetched, Clock::now() - started, options.json);
  if (fetched.files > 0) warn_of_forgetful_mounts(*status, found->files);
  return summed_up(fetched.problems);
}

}  // namespace pagewarm::cli::warm
