#include "tools/cli/doctor.h"

#include "tools/cli/doctor/examination.h"

namespace pagewarm::cli {

void add_doctor(Commands& commands) {
  auto& options = commands.keep<doctor::Options>();
  CLI::App& command =
      commands.add({"doctor", "Measure whether read-ahead can work on this library, and say what to mend", R"(
pagewarm doctor                  the running daemon's library
pagewarm doctor /mnt/nas/comics  before any daemon runs
pagewarm doctor --wait           whether pagewarmd notices your own app)"},
                   [&] { return doctor::examine(options); });
  add_path(command, "LIBRARY", options.folders, "By default the running daemon's, or else $LIBRARY");
  CLI::Option* wait = command.add_flag("--wait", options.wait, "Then wait for you to open a chapter in your own app");
  add_count(command, "--wait-seconds", options.wait_seconds, 86'400, "How long to wait for that")->needs(wait);
  add_count(command, "--storage-timeout", options.storage_seconds, 86'400,
            "Seconds until a silent mount counts as dead");
  add_json_flag(command, options.json);
  add_target_options(command, options.target);
}

}  // namespace pagewarm::cli
