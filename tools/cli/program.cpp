#include "tools/cli/program.h"

#include "tools/cli/commands.h"
#include "tools/cli/deck.h"
#include "tools/cli/demo.h"
#include "tools/cli/doctor.h"
#include "tools/cli/health.h"
#include "tools/cli/profiling.h"
#include "tools/cli/status.h"
#include "tools/cli/trace.h"
#include "tools/cli/user.h"
#include "tools/cli/warm.h"
#include "tools/cli/why.h"
#include "tools/terminal/command_line.h"

namespace pagewarm::cli {

int run_program(int argc, char** argv) {
  CLI::App program{"Looks into a running pagewarmd, and tells it what to do.", "pagewarm"};
  terminal::set_examples(program, R"(
pagewarm status                  what the daemon is doing
pagewarm why                     why pages were slow in the last hour
pagewarm doctor                  whether read-ahead can work here, and what to mend
pagewarm trace on                record, for perf-report
pagewarm COMMAND --help          more about one command)");

  Commands commands(program);
  add_status(commands);
  add_why(commands);
  add_doctor(commands);
  add_trace(commands);
  add_warm(commands);
  add_deck(commands);
  add_profiling(commands);
  add_user(commands);
  add_demo(commands);
  add_health(commands);
  return terminal::run(program, argc, argv, [&] { return commands.run(); });
}

}  // namespace pagewarm::cli
