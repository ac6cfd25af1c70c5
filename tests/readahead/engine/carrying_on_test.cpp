#include <fmt/core.h>

#include <array>
#include <random>

#include "tests/readahead/engine/nights.h"

// One person goes through a series in sittings of any length, with any break between them.
namespace pagewarm::simulation {
namespace {

using Kernel = Simulation::Kernel;

constexpr std::size_t pages = 200, sittings = 8;

class CarryingOn : public testing::Test {
 protected:
  template <class Choice, std::size_t count>
  Choice one_of(const std::array<Choice, count>& choices) {
    return choices[random() % count];
  }

  Simulation::Knobs any_machine() {
    Simulation::Knobs knobs = sleepy(256);
    knobs.type = one_of(std::array{"nfs", "fuse"});
    knobs.kernel = one_of(std::array{Kernel::tells_all, Kernel::shows_flags});
    knobs.nas.kernel_read_ahead_bytes = one_of(std::array{0, 128 << 10, 1 << 20});
    knobs.nas.standby = one_of(std::array<Duration, 3>{10s, 90s, 15min});
    return knobs;
  }

  /// Says what happened in it.
  std::string take_a_break(Simulation& nas) {
    const Duration gap = one_of(std::array<Duration, 6>{5s, 40s, 3min, 20min, 2h, 24h});
    const bool evicts = gap >= 3min && random() % 3 > 0, reboots = evicts && random() % 4 == 0;
    nas.pass(gap / 2);
    if (evicts) nas.nas.evict();
    if (reboots) nas.reboot();
    const std::size_t operations = nas.nas.operations;
    nas.pass(gap / 2);
    EXPECT_TRUE(gap < 20min || reboots || nas.nas.operations == operations) << "the library was not left alone";
    return fmt::format("{} s away{}", to_seconds(gap), reboots ? ", rebooted" : evicts ? ", evicted" : "");
  }

  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): each round seeds it.
};

TEST_F(CarryingOn, NoSittingButTheFirstWaitsForTheDisks) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    random.seed(seed);
    Simulation nas(any_machine());
    const std::string extension = one_of(std::array{"", ".cbz", ".pdf", ".mkv", ".mkv", ".mp3"});
    const bool is_played = extension == ".mkv" || extension == ".mp3";
    nas.shelf.add_series("A", sittings + 1, pages, extension,
                         extension == ".mp3" ? 32 : one_of(std::array{256, 512, 1024}));
    nas.reads_raise_events = !is_played || nas.knobs.kernel != Kernel::tells_all || random() % 2 == 0;
    const Duration pace = is_played ? 1s : one_of(std::array<Duration, 4>{600ms, 1s, 3s, 8s});
    const std::string client = is_played || extension == ".pdf" || random() % 3 > 0 ? "" : "browser";

    std::string story = fmt::format("seed {}, A/*{}", seed, extension);
    for (std::size_t sitting = 0, at = 0; sitting < sittings; ++sitting) {
      const std::size_t count = random() % 3 == 0 ? pages - at % pages : 15 + random() % 120;
      story += fmt::format("; {} pages from {}", count, at);
      const auto waits = nas.sit({fmt::format("A/{}{}", at / pages + 1, extension), at % pages, count, pace, client});
      ASSERT_TRUE(sitting == 0 || longest(waits) < 1s) << story;

      at += count;
      if (is_played && at % pages >= pages * 95 / 100) at += pages - at % pages;  // What is left is credits.
      at -= std::min<std::size_t>(random() % 4, at % pages);
      story += "; " + take_a_break(nas);
    }
  }
}

}  // namespace
}  // namespace pagewarm::simulation
