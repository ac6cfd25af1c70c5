#include "tools/cli/warm.h"

#include "tools/cli/warm/warm_command.h"

namespace pagewarm::cli {

void add_warm(Commands& commands) {
  auto& options = commands.keep<warm::Options>();
  CLI::App& command =
      commands.add({"warm", "Read a series, a chapter or a page into the daemon's page cache now",
                    "pagewarm warm \"Amber Road\"\npagewarm warm \"/mnt/nas/comics/Amber Road/Chapter 3\""},
                   [&] { return warm::run(options); });
  add_path(command, "PATH", options.path, "As the library has it, or in full as the daemon sees it")->required();
  add_count(command, "--parallel", options.parallel, 32, "Files at once. More is quicker, but slows readers");
  add_json_flag(command, options.json);
  add_target_options(command, options.target);
}

}  // namespace pagewarm::cli
