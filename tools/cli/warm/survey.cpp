#include "tools/cli/warm/survey.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/escape.h"
#include "daemon/api/listing.h"
#include "tools/client/library_path.h"

namespace pagewarm::cli::warm {
namespace {

using Entry = api::Listing::Entry;

constexpr std::size_t max_files = 1'000'000;

std::string without_outer_slashes(std::string path) {
  path.erase(path.find_last_not_of('/') + 1);
  return path.erase(0, path.find_first_not_of('/'));
}

std::string joined(std::string_view folder, std::string_view name) {
  return without_outer_slashes(fmt::format("{}/{}", folder, name));
}

// From its URL: the name that is shown has lost any byte that is not UTF-8.
std::string name_of(const Entry& entry) {
  const std::string url = without_outer_slashes(entry.url);
  return url_decoded(url.substr(url.rfind('/') + 1)).value_or(entry.name);
}

Result<api::Listing> list(client::Client& daemon, const std::string& path) {
  // The daemon has a time limit of its own on the storage.
  const auto reply = daemon.call({.route = "/api/list/" + url_encoded(path), .timeout = {}});
  if (!reply) return fail(reply.error());
  return api::parse_listing(*reply);
}

Result<Entry> look_up(client::Client& daemon, const std::string& path) {
  if (path.empty()) return Entry{.type = "folder"};
  const std::filesystem::path parts(path);
  const Result<api::Listing> parent = list(daemon, parts.parent_path());
  if (!parent) return fail(parent.error());
  for (const Entry& entry : parent->entries) {
    if (name_of(entry) == parts.filename()) return entry;
  }
  return fail(Fault::missing, "");
}

struct Walk {
  client::Client& daemon;
  const std::function<void(std::size_t)>& progress;
  Survey found;

  Result<> visit(const std::string& path, const Entry& entry) {
    if (found.files.size() >= max_files) {
      return fail(Fault::overloaded, fmt::format("that is over {} files: name a series or a chapter", max_files));
    }
    if (entry.type == "folder" || (entry.type == "chapter" && !entry.size)) return descend(path, entry);
    found.files.push_back({path, entry.size});
    return {};
  }

  Result<> descend(const std::string& path, const Entry& folder) {
    const Result<api::Listing> listing = list(daemon, path);
    if (!listing && ends_the_run(listing.error())) return fail(listing.error());
    if (!listing) {
      found.problems.push_back(listing.error());
      return {};
    }
    // A document, video or audio file whose size was not known.
    if (folder.type == "chapter" && listing->entries.empty()) found.files.push_back({path, std::nullopt});
    for (const Entry& entry : listing->entries) {
      if (entry.type == "file") continue;
      if (Result<> visited = visit(joined(path, name_of(entry)), entry); !visited) return visited;
    }
    progress(found.files.size());
    return {};
  }
};

}  // namespace

bool ends_the_run(const Error& error) { return client::not_running(error) || error.fault == Fault::timeout; }

Result<Survey> survey(client::Client& daemon, const std::vector<api::RootStatus>& roots, std::string_view typed,
                      const std::function<void(std::size_t)>& progress) {
  for (const std::string& path : client::library_paths(typed, roots)) {
    const Result<Entry> top = look_up(daemon, path);
    if (!top && top.error().fault == Fault::missing) continue;
    if (!top) return fail(top.error());
    Walk walk{daemon, progress, {}};
    if (const Result<> walked = walk.visit(path, *top); !walked) return fail(walked.error());
    return std::move(walk.found);
  }
  return client::not_in_the_library(typed);
}

}  // namespace pagewarm::cli::warm
