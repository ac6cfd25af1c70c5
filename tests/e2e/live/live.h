#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/json.h"

namespace pagewarm::support {

/// A daemon on a library whose names must show up nowhere.
class Live : public testing::Test {
 protected:
  static std::filesystem::path make_private_library(const Scratch& folder) {
    make_chapter(folder / "Private/1", 5, 1000);
    return folder.path();
  }

  void read_pages(int pages) const {
    HttpClient client(daemon_.port());
    for (int page = 0; page < pages; ++page) client.get("/files/Private/1/00" + std::to_string(page % 5 + 1) + ".jpg");
  }

  [[nodiscard]] Json ask(const std::string& name) const { return json_of(daemon_.get("/api/profiler/" + name)); }

  [[nodiscard]] int pages_in_hotspots() const {
    const Json table = ask("hotspots");
    for (const Json& row : table["hotspots"]) {
      if (row["category"] == "request" && row["name"] == "page") return row["count"];
    }
    return 0;
  }

  [[nodiscard]] bool has_listeners(int count) const {
    return eventually([&] { return ask("state")["listeners"] == count; });
  }

  Scratch library_;
  Daemon daemon_{{.library = make_private_library(library_)}};
};

}  // namespace pagewarm::support
