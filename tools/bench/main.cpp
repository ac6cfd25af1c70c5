#include <random>

#include "tools/bench/bench.h"
#include "tools/terminal/command_line.h"

namespace pagewarm::bench {
namespace {

constexpr const char* examples = R"(
perf-bench --url http://localhost:8484
perf-bench --url http://localhost:8484 --ab             what read-ahead gains
perf-bench --url http://nas:8484 --user NAME --password-env PASSWORD
perf-bench --urls komga.txt --json > before.json        any server; then change something, and
perf-bench --urls komga.txt --baseline before.json
perf-bench --files /mnt/nas/comics                      as Komga or Kavita would read it
)";

void add_source_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("What to read");
  client::Target& daemon = settings.daemon;
  auto* url = app.add_option("--url", daemon.url, "A pagewarmd")->type_name("URL");
  auto* urls = app.add_option("--urls", settings.urls, "Any server: page URLs, with a blank line between chapters");
  auto* files = app.add_option("--files", settings.files, "The library itself, as a neighbouring service reads it");
  urls->type_name("FILE")->excludes(url);
  files->type_name("DIR")->excludes(url, urls);
  auto* user = app.add_option("--user", daemon.user, "Sign in with HTTP Basic")->type_name("NAME");
  auto* password = app.add_option("--password-env", daemon.password_env, "The variable that holds the password");
  password->type_name("VAR")->needs(user);
  user->needs(password);
  app.add_option("--data", daemon.data, "With --urls or --files: the DATA of a daemon whose reads to count")
      ->type_name("DIR")
      ->excludes(url);
}

template <class Number>
void add_number(CLI::App& app, const std::string& flag, const std::string& unit, Number& number, int least, int most,
                const std::string& description) {
  app.add_option(flag, number, fmt::format("{} (default: {})", description, number))
      ->type_name(unit)
      ->check(CLI::Range(least, most).description(""));
}

void add_method_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("How");
  add_number(app, "--readers", "N", settings.readers, 1, 512, "Readers at once");
  add_number(app, "--chapters", "N", settings.chapters, 1, 1000, "Random chapters for each reader in a round");
  add_number(app, "--pages", "N", settings.pages, 1, 1'000'000, "Pages of each chapter, at most");
  add_number(app, "--think", "MS", settings.think_ms, 0, 3'600'000, "Time spent looking at a page");
  add_number(app, "--ahead", "N", settings.ahead, 0, 511, "Pages that a reader preloads");
  add_number(app, "--rounds", "N", settings.rounds, 1, 1000, "Rounds; with fewer than 6, no change is established");
  add_number(app, "--timeout", "SECONDS", settings.timeout_s, 1, 3600, "After this, a page is an error");
  app.add_option("--seed", settings.seed, "Draw the same chapters as an earlier run (default: random)")->type_name("N");
  app.add_flag("--ab", settings.ab, "Read each round twice: with read-ahead, and without");
  app.add_option("--max-load", settings.max_load, "Set aside rounds with a higher load average")
      ->type_name("N")
      ->check(CLI::Range(0.0, 1e6).description(""));
}

void add_output_options(CLI::App& app, Settings& settings) {
  app.option_defaults()->group("Output");
  app.add_flag("--json", settings.json, "Print the report as JSON");
  app.add_option("--baseline", settings.baseline, "Compare with a report that --json saved")->type_name("REPORT.json");
  app.add_flag("--quiet", settings.quiet, "Show no progress bar");
  app.option_defaults()->group("Options");
}

}  // namespace
}  // namespace pagewarm::bench

int main(int argc, char** argv) {
  using namespace pagewarm;
  CLI::App app{"Simulates readers who page through random chapters, and says how long they look at blank pages.",
               "perf-bench"};
  bench::Settings settings{.seed = std::random_device()() % 1'000'000};
  bench::add_source_options(app, settings);
  bench::add_method_options(app, settings);
  bench::add_output_options(app, settings);
  terminal::set_examples(app, bench::examples);
  return terminal::run(app, argc, argv, [&] { return bench::run_bench(settings); });
}
