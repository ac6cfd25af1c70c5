#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/numbers.h"
#include "tests/race/parts.h"
#include "tests/support/process.h"
#include "tests/support/skip.h"
#include "tools/bench/interrupt.h"
#include "tools/bench/machine.h"
#include "tools/terminal/command_line.h"

namespace pagewarm::race {
namespace {

struct Part {
  std::string name;
  Findings (*run)(const Settings&);
  std::vector<std::string> programs;
  bool has_nas = true, has_rounds = true, needs_root = false;
};

const std::array all_parts{
    Part{.name = "headline", .run = race_headline, .programs = {"ffmpeg"}, .has_rounds = false, .needs_root = true},
    Part{.name = "evening", .run = race_evening, .programs = {"ffmpeg"}, .has_rounds = false},
    Part{.name = "slow", .run = race_slow, .programs = {"nginx"}},
    Part{.name = "squeeze", .run = race_squeeze, .needs_root = true},
    Part{.name = "cached", .run = race_cached, .programs = {"nginx", "wrk"}, .has_nas = false},
    Part{.name = "scale", .run = race_scale},
};

class Race {
 public:
  Settings settings;
  std::vector<std::string> part_names;
  std::string docs;

  /// Checks what every part needs before it runs the first.
  [[nodiscard]] Result<> run() const try {
    if (access(settings.pagewarmd.c_str(), X_OK) != 0) return fail_errno(errno, "run " + settings.pagewarmd.string());
    if (!settings.only.empty() && (part_names.size() != 1 || (part_names[0] != "slow" && part_names[0] != "squeeze"))) {
      return fail(Fault::invalid, "--only goes with one part, slow or squeeze");
    }
    bench::catch_every_interrupt();
    for (const auto step : {&Race::check_needs, &Race::run_part}) {
      for (const Part& part : all_parts) {
        if (!part_names.empty() && std::ranges::count(part_names, part.name) == 0) continue;
        if (Result<> done = (this->*step)(part); !done) return done;
      }
    }
    return {};
  } catch (const std::exception& error) {
    // Ctrl-C reaches the servers too, and their end may be the first sign of it.
    return fail(Fault::system, bench::is_interrupted() ? "interrupted" : error.what());
  }

 private:
  [[nodiscard]] bool uses_real_jellyfin(const Part& part) const { return settings.jellyfin && !part.has_rounds; }
  [[nodiscard]] std::string section_of(const Part& part) const {
    return part.name + (uses_real_jellyfin(part) ? "-jellyfin" : "");
  }

  [[nodiscard]] Result<> check_needs(const Part& part) const {
    const auto lacks = [&](const std::string& what) { return fail(Fault::system, part.name + " " + what); };
    if (part.needs_root && !support::is_root()) {
      return lacks("needs root, to lock or limit memory: use sudo, or name the other parts");
    }
    for (const std::string& program : part.programs) {
      if (!support::on_path(program)) return lacks("needs " + program + ": run tools/install-deps.sh --race");
    }
    if (part.has_nas && !support::why_no_fuse().empty()) {
      return lacks(fmt::format("{}\nIt takes /dev/fuse, and root or fusermount3.", trimmed(support::why_no_fuse())));
    }
    return docs.empty() ? Result<>() : check_docs(docs, section_of(part));
  }

  /// A real disk behind the simulated NAS would add its own delays, and takes minutes to remove a large library.
  [[nodiscard]] std::string scratch_folder_for(const Part& part) const {
    struct statvfs room{};
    // tmpfs counts each hard link as a file.
    const bool fits = statvfs("/dev/shm", &room) == 0 && room.f_favail >= 750'000 &&
                      std::uint64_t{room.f_bavail} * room.f_frsize >= 1000 << 20;
    return part.has_nas && fits && access("/dev/shm", W_OK) == 0 ? "/dev/shm" : on_disk_;
  }

  [[nodiscard]] Result<> run_part(const Part& part) const {
    setenv("TMPDIR", scratch_folder_for(part).c_str(), 1);
    const TimePoint start = Clock::now();
    const bench::LoadMeter meter;
    Findings findings = part.run(settings);
    const std::string kernel = bench::machine_facts().at("kernel");
    // Threads that wait for the simulated NAS count towards the load average, so the CPU's share says more.
    findings.markdown += fmt::format(
        "\n`tools/race.sh {}{}`: {}{}; Linux {} on {}, {:.0f}% busy.\n", part.name,
        uses_real_jellyfin(part) ? " --jellyfin-url URL" : "",
        part.has_rounds ? fmt::format("the median (and range) of {}. ", counted(settings.rounds, "round")) : "",
        trimmed(support::run({settings.pagewarmd, "--version"}).out), kernel.substr(0, kernel.find('-')),
        counted(bench::core_count(), "core"), meter.read().cpu.value_or(0));
    fmt::print("## {}, in {}\n\n{}\n", part.name, human_duration(Clock::now() - start), findings.markdown);
    std::fflush(stdout);
    return docs.empty() ? Result<>() : write_docs(docs, section_of(part), findings);
  }

  std::string on_disk_ = std::filesystem::temp_directory_path();
};

}  // namespace
}  // namespace pagewarm::race

int main(int argc, char** argv) {
  using namespace pagewarm;
  CLI::App app{"The program behind tools/race.sh, whose --help explains these.", "tools/race.sh"};
  race::Race race;
  std::string programs = support::program(""), jellyfin_url;
  std::vector<std::string> known_parts(race::all_parts.size());
  std::ranges::transform(race::all_parts, known_parts.begin(), &race::Part::name);
  app.add_option("PART", race.part_names)->check(CLI::IsMember(known_parts));
  app.add_option("--rounds", race.settings.rounds)->check(CLI::Range(1, 100));
  app.add_option("--programs", programs);
  app.add_option("--jellyfin-url", jellyfin_url);
  app.add_option("--write-docs", race.docs)->excludes(app.add_option("--only", race.settings.only));
  return terminal::run(app, argc, argv, [&]() -> Result<> {
    race.settings.pagewarmd = std::filesystem::absolute(programs) / "pagewarmd";
    if (!jellyfin_url.empty()) {
      const char* key = std::getenv("JELLYFIN_KEY");
      const auto server = servers::parse_server(servers::jellyfin, jellyfin_url, key != nullptr ? key : "");
      if (!server) return fail(server.error());
      race.settings.jellyfin = *server;
    }
    return race.run();
  });
}
