#include "tools/cli/health.h"

#include <fmt/core.h>

#include "tools/client/client.h"

namespace pagewarm::cli {
namespace {

struct HealthOptions {
  client::Target target;
  bool ready = false;
  bool json = false;
};

Result<> check_health(const HealthOptions& options) {
  auto daemon = client::Client::open(options.target);
  if (!daemon) return fail(daemon.error());
  const auto reply = daemon->call({.route = options.ready ? "/readyz" : "/healthz", .timeout = 5s});
  // Never a wrong call: Docker reserves that exit status.
  if (!reply) return fail(Fault::system, reply.error().message);
  const std::string state = options.ready ? "ready" : "alive";
  fmt::print("{}\n", options.json ? fmt::format(R"({{"state":"{}"}})", state) : state);
  return {};
}

}  // namespace

void add_health(Commands& commands) {
  auto& options = commands.keep<HealthOptions>();
  CLI::App& health = commands.add({"health", "Exit with 0 if the daemon answers, whatever state its storage is in",
                                   "pagewarm health\nuntil pagewarm health --ready; do sleep 1; done"},
                                  [&] { return check_health(options); });
  health.add_flag("--ready", options.ready, "Also require that the library is indexed and watched");
  add_json_flag(health, options.json);
  add_target_options(health, options.target);
}

}  // namespace pagewarm::cli
