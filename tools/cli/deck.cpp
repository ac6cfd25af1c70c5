#include "tools/cli/deck.h"

#include <fmt/core.h>

#include <thread>

#include "base/escape.h"
#include "base/numbers.h"
#include "tools/cli/status/status_text.h"
#include "tools/client/client.h"
#include "tools/client/library_path.h"

namespace pagewarm::cli {
namespace {

struct DeckOptions {
  client::Target target;
  std::string path, at;
  bool json = false;
};

Result<> change_deck(client::Client& daemon, const char* method, const DeckOptions& options) {
  const std::string& typed = options.path;
  const std::string query = options.at.empty() ? "" : "?at=" + url_encoded(options.at);
  const Result<api::Status> status = daemon.status();
  if (!status) return fail(status.error());
  for (const std::string& path : client::library_paths(typed, status->roots)) {
    // The daemon has a time limit of its own on the storage.
    const auto reply =
        daemon.call({.method = method, .route = "/api/deck/" + url_encoded(path) + query, .json = "{}", .timeout = {}});
    if (reply) return {};
    if (reply.error().fault != Fault::missing) return fail(reply.error());
  }
  if (std::string_view(method) == "PUT") return client::not_in_the_library(typed);
  return fail(Fault::missing,
              fmt::format("nothing of {} is on deck. `pagewarm deck` shows what is.", printable(typed)));
}

/// With a `method`, changes the deck first.
Result<> run_deck(const DeckOptions& options, const char* method) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  if (Result<> changed = method != nullptr ? change_deck(*daemon, method, options) : Result<>(); !changed)
    return changed;

  const auto is_on_its_way = [](const api::PlaceStatus& place) {
    return place.added && place.problem == api::place_is_on_its_way;
  };
  Result<api::Status> status = daemon->status();
  for (int tries = 0; method != nullptr && status && tries < 600 && std::ranges::any_of(status->deck, is_on_its_way);
       ++tries) {
    std::this_thread::sleep_for(100ms);
    status = daemon->status();
  }
  if (!status) return fail(status.error());
  fmt::print("{}", options.json ? api::deck_to_json(*status) + '\n' : deck_text(*status, terminal::Style(stdout)));
  return {};
}

}  // namespace

void add_deck(Commands& commands) {
  auto& options = commands.keep<DeckOptions>();
  const auto add_flags = [&](CLI::App& command) -> CLI::App& {
    add_json_flag(command, options.json);
    add_target_options(command, options.target);
    return command;
  };
  CLI::App& deck =
      add_flags(commands.add({"deck", "Show what is held in memory, so that it starts at once",
                              "pagewarm deck\npagewarm deck add \"Series/Volume 3.cbz\"\npagewarm deck remove Series"},
                             [&] { return run_deck(options, nullptr); }));
  CLI::App& add = add_flags(commands.add(deck,
                                         {"add", "Hold your place in a title, or else its start, until it is read",
                                          "pagewarm deck add Series\npagewarm deck add \"Series/Volume "
                                          "3.cbz/045.jpg\"\npagewarm deck add Film --at 1:02:03"},
                                         [&] { return run_deck(options, "PUT"); }));
  CLI::App& remove = add_flags(
      commands.add(deck, {"remove", "Let go of the places in a series or chapter", "pagewarm deck remove Series"},
                   [&] { return run_deck(options, "DELETE"); }));
  add.add_option("--at", options.at, "The time in a film or recording")
      ->type_name("H:MM:SS")
      ->check(
          [](const std::string& text) { return parse_clock_time(text) ? "" : "write it as 1:02:03, 62:03 or 3723"; });
  for (CLI::App* command : {&add, &remove}) {
    add_path(*command, "PATH", options.path, "As the library has it, or in full")->required();
  }
}

}  // namespace pagewarm::cli
