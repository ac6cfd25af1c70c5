#include "tools/cli/status.h"

#include <fmt/core.h>

#include "base/text.h"
#include "tools/cli/status/status_text.h"
#include "tools/client/client.h"

namespace pagewarm::cli {
namespace {

struct StatusOptions {
  client::Target target;
  bool json = false;
};

Result<> show_status(const StatusOptions& options) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  std::string json;
  const Result<api::Status> status = daemon->status(&json);
  if (!status) return fail(status.error());
  // The daemon's own text, so that a newer one's fields are not lost.
  fmt::print("{}", options.json ? fmt::format("{}\n", trimmed(json)) : status_text(*status, terminal::Style(stdout)));
  return {};
}

}  // namespace

void add_status(Commands& commands) {
  auto& options = commands.keep<StatusOptions>();
  CLI::App& command =
      commands.add({"status", "Show the library, the storage, who is reading and how read-ahead is doing",
                    "pagewarm status\npagewarm status --json | jq .readAhead.hitRate\n"
                    "pagewarm status --url http://nas:8484 --user NAME --password-env PASSWORD"},
                   [&] { return show_status(options); });
  add_json_flag(command, options.json);
  add_target_options(command, options.target);
}

}  // namespace pagewarm::cli
