#include "tests/race/race.h"
#include "tests/support/process.h"
#include "tools/terminal/command_line.h"

namespace {

constexpr const char* description = R"(Measures pagewarmd against nginx and against itself, in alternating rounds.

  slow      blank pages on four kinds of simulated NAS     needs /dev/fuse
  squeeze   too little memory, and too little bandwidth    needs /dev/fuse and root
  cached    cached pages under wrk                         wants the machine to itself
  scale     100,000 and 1,000,000 pages                    needs /dev/fuse
)";

constexpr const char* examples = R"(
sudo tools/race.sh                                 every part, in about 20 minutes
sudo tools/race.sh --write-docs docs               and rewrite docs/performance.md's tables and chart
tools/race.sh slow --only tight --rounds 1
tools/race.sh cached --programs /usr/bin           the installed pagewarmd
)";

}  // namespace

int main(int argc, char** argv) {
  using namespace pagewarm;
  CLI::App app{description, "tools/race.sh"};
  race::Settings settings;
  std::string programs = support::program(""), docs;
  app.add_option("PART", settings.parts, "The parts to run (default: all)")->type_name("");
  app.add_option("--rounds", settings.rounds, fmt::format("Rounds of each part (default: {})", settings.rounds))
      ->type_name("N")
      ->check(CLI::Range(1, 100).description(""));
  app.add_option("--programs", programs, "The folder of the pagewarmd to measure (default: this build's)")
      ->type_name("DIR");
  auto* only =
      app.add_option("--only", settings.only, "Only this NAS of slow, or this case of squeeze")->type_name("NAME");
  app.add_option("--write-docs", docs, "Rewrite the marked tables in DIR/performance.md, and the chart in DIR/images")
      ->type_name("DIR")
      ->excludes(only);
  terminal::set_examples(app, examples);
  return terminal::run(app, argc, argv, [&] {
    settings.programs = std::filesystem::absolute(programs);
    settings.docs = docs;
    return race::run_race(settings);
  });
}
