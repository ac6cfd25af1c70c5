#include "tools/report/inputs.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_machines = 1000;

tl::unexpected<Error> cannot_read(int code, const fs::path& path) {
  Error error = fail_errno(code, "read " + printable(path.native())).value();
  if (code == EACCES)
    error.message += fmt::format(" (running as uid {}). Run as the user that pagewarmd runs as.", ::geteuid());
  return fail(Fault::system, std::move(error.message));
}

Result<std::vector<fs::path>> traces_in(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = lower_ascii(entry->path().filename().native());
    std::error_code ignored;
    if (!name.starts_with('.') && name.find(".jsonl") != std::string::npos && entry->is_regular_file(ignored)) {
      found.push_back(entry->path());
    }
  }
  if (error) return cannot_read(error.value(), folder);
  // While gzip is at work, or after gzip -k, a day is there twice.
  const std::set<fs::path> all(found.begin(), found.end());
  std::erase_if(found,
                [&](fs::path path) { return path.extension() == ".gz" && all.contains(path.replace_extension()); });
  std::ranges::sort(found);
  return found;
}

Result<std::vector<fs::path>> files_of(const fs::path& path) {
  std::error_code ignored;
  if (path == "-" || !fs::is_directory(path, ignored)) return std::vector{path};
  const fs::path folder = fs::is_directory(path / "perf", ignored) ? path / "perf" : path;
  auto found = traces_in(folder);
  if (found && found->empty()) {
    return fail(Fault::missing, fmt::format("{} holds no trace-*.jsonl. To record one: touch DATA/perf/trace.on, and "
                                            "read some pages.",
                                            printable(folder.native())));
  }
  return found;
}

/// What is left of a file's name without its date and extensions: "trace-" for the daemon's own.
std::string undated(std::string name) {
  constexpr std::string_view date = "0000-00-00";
  const auto fits = [](char c, char pattern) { return pattern == '0' ? c >= '0' && c <= '9' : c == pattern; };
  name = lower_ascii(name);
  name.resize(std::min(name.find(".jsonl"), name.size()));
  const auto found = std::ranges::search(name, date, fits);
  name.erase(found.begin(), found.end());
  return name;
}

class InputList {
 public:
  Result<> add(const fs::path& path) {
    struct stat status{};
    if ((path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status)) != 0)
      return cannot_read(errno, path);
    if (!files_.emplace(status.st_dev, status.st_ino).second) return {};
    if (path != "-" && ::access(path.c_str(), R_OK) != 0) return cannot_read(errno, path);
    inputs.files.push_back({.path = path,
                            .machine = machine_of(path),
                            .bytes = S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0});
    if (inputs.machines.size() <= max_machines) return {};
    return fail(Fault::broken, fmt::format("the files come from over {} machines, which is the limit", max_machines));
  }

  Inputs inputs;

 private:
  std::size_t machine_of(const fs::path& path) {
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    const std::string stem = undated(path.filename());
    std::error_code ignored;
    const auto [entry, is_new] = machines_.try_emplace(fs::weakly_canonical(folder, ignored) / stem, machines_.size());
    if (is_new) inputs.machines.push_back(path == "-" ? "stdin" : stem == "trace-" ? folder : path);
    return entry->second;
  }

  std::set<std::pair<dev_t, ino_t>> files_;
  std::map<fs::path, std::size_t> machines_;
};

}  // namespace

Result<Inputs> find_inputs(const std::vector<std::string>& paths) {
  InputList list;
  for (const std::string& path : paths) {
    const auto files = files_of(path);
    if (!files) return fail(files.error());
    for (const fs::path& file : *files) {
      if (auto added = list.add(file); !added) return fail(added.error());
    }
  }
  return list.inputs;
}

}  // namespace pagewarm::report
