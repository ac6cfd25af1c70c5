#include "tests/race/race.h"
#include "tests/support/process.h"
#include "tools/terminal/command_line.h"

int main(int argc, char** argv) {
  using namespace pagewarm;
  CLI::App app{"The program behind tools/race.sh, whose --help explains these.", "tools/race.sh"};
  race::Settings settings;
  std::string programs = support::program(""), docs;
  app.add_option("PART", settings.parts);
  app.add_option("--rounds", settings.rounds)->check(CLI::Range(1, 100));
  app.add_option("--programs", programs);
  auto* only = app.add_option("--only", settings.only);
  app.add_option("--write-docs", docs)->excludes(only);
  return terminal::run(app, argc, argv, [&] {
    settings.programs = std::filesystem::absolute(programs);
    settings.docs = docs;
    return race::run_race(settings);
  });
}
