#include "tests/soak/audience.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <optional>
#include <random>

namespace pagewarm::soak {
namespace {

constexpr int readers = 4;
constexpr Duration page_time = 200ms;

/// Reads a few chapters on end from a random one, again and again.
template <class Read>
void roam(const Stage& stage, std::uint32_t seed, const std::stop_token& stop, Read read) {
  std::mt19937 random(seed);
  for (std::size_t at = random(); !stop.stop_requested(); at = random() % 3 == 0 ? random() : at + 1) {
    read(stage.chapters[at % stage.chapters.size()]);
  }
}

class Reader {
 public:
  Reader(Stage& stage, Audience::Counts& counts) : stage_(stage), counts_(counts) {}

  void operator()(const Chapter& chapter) {
    // A new name for each chapter, so that the daemon has to forget readers.
    name_ = fmt::format("soak {} {}", gettid(), ++chapters_);
    ask({.target = "/api/list/" + chapter.path});
    ask({.target = "/api/progress/" + chapter.path});
    for (const Page& page : chapter.pages) {
      const std::string target = "/files/" + chapter.path + "/" + page.name;
      if (const std::optional<std::string> body = ask({.target = target})) {
        EXPECT_TRUE(*body == page.bytes) << target << " came whole, and wrong";
        ++counts_.pages;
      }
      if (ask({"PUT", "/api/progress/" + chapter.path, {}, R"({"page":")" + page.name + "\"}"})) ++counts_.saves;
      std::this_thread::sleep_for(page_time);
    }
    ask({"POST", "/api/client", {}, R"([{"e":"view","wait":3,"preloaded":true}])"});
  }

 private:
  /// The body, if the request succeeded.
  std::optional<std::string> ask(support::Request request) {
    const std::uint64_t act = stage_.act;
    request.headers.emplace("User-Agent", name_);
    support::Reply reply = fetch(request);
    if (reply.complete && reply.status < 300) return std::move(reply.body);
    client_.reset();
    ++counts_.refused;
    EXPECT_TRUE(act % 2 == 1 || act != stage_.act)
        << request.target << " got " << reply.status << " between faults: " << reply.body.substr(0, 200);
    return std::nullopt;
  }

  support::Reply fetch(const support::Request& request) {
    try {
      if (!client_) client_.emplace(stage_.daemon.port());
      return client_->fetch(request);
    } catch (const std::system_error& error) {
      return {.body = error.what()};
    }
  }

  Stage& stage_;
  Audience::Counts& counts_;
  std::optional<support::HttpClient> client_;
  std::string name_;
  int chapters_ = 0;
};

/// It drops each file from the cache afterwards, so that there is always something to warm.
void read_as_a_neighbour(const std::filesystem::path& file, std::size_t parts) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string part(140'000, '\0');
  for (; parts > 0; --parts) {
    std::ignore = read(opened.get(), part.data(), part.size());
    std::this_thread::sleep_for(page_time);
  }
  posix_fadvise(opened.get(), 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace

Audience::Audience(Stage& stage, std::uint32_t seed) {
  for (int reader = 1; reader <= readers; ++reader) {
    threads_.emplace_back([this, &stage, own = seed + reader](const std::stop_token& stop) {
      roam(stage, own, stop, Reader(stage, counts_));
    });
  }
  threads_.emplace_back([this, &stage, seed](const std::stop_token& stop) {
    roam(stage, seed, stop, [&](const Chapter& chapter) {
      const std::filesystem::path place = stage.nas.path() / chapter.path;
      for (const Page& page : chapter.pages) {
        ++counts_.neighbours_files;
        if (chapter.is_archive) return read_as_a_neighbour(place, chapter.pages.size());
        read_as_a_neighbour(place / page.name, 1);
      }
    });
  });
}

}  // namespace pagewarm::soak
