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
  command.add_option("LIBRARY", options.folders, "By default the running daemon's, or else $LIBRARY")->type_name("");
  CLI::Option* wait = command.add_flag("--wait", options.wait, "Then wait for you to open a chapter in your own app");
  command.add_option("--wait-seconds", options.wait_seconds, "How long to wait for that")
      ->check(CLI::Range(1, 86'400).description(""))
      ->capture_default_str()
      ->type_name("N")
      ->needs(wait);
  command.add_option("--storage-timeout", options.storage_seconds, "Seconds until a silent mount counts as dead")
      ->check(CLI::Range(1, 86'400).description(""))
      ->capture_default_str()
      ->type_name("N");
  add_json_flag(command, options.json);
  add_target_options(command, options.target);
}

}  // namespace pagewarm::cli
