#include <gmock/gmock.h>

#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace pagewarm::support {
namespace {

/// A project whose folders are low, app/net and app, in that order.
class IncludeOrder : public testing::Test {
 protected:
  void SetUp() override {
    write_file(project_ / "CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.25)\n"
               "project(sample LANGUAGES NONE)\n"
               "include(\"" PAGEWARM_SOURCE
               "/cmake/include_order.cmake\")\n"
               "pagewarm_include_order(low app/net app)\n");
    for (const char* header : {"low/a.h", "app/net/b.h", "app/c.h", "tests/d.h"}) write_file(project_ / header, "");
    ASSERT_EQ(run({CMAKE_PROGRAM, "-G", CMAKE_GENERATOR, "-S", project_.path(), "-B", build_.path()}).status, 0);
  }

  Outcome build_with(const std::string& file, const std::string& header) {
    write_file(project_ / file, "#include <sys/stat.h>\n#include " + header + "  // Why; and why not.\n");
    Outcome outcome = run({CMAKE_PROGRAM, "--build", build_.path(), "--target", "include_order"});
    std::filesystem::remove(project_ / file);
    return outcome;
  }

  Scratch project_, build_;
};

TEST_F(IncludeOrder, AFolderMayIncludeItselfAndThoseAbove) {
  EXPECT_EQ(build_with("app/x.cpp", R"("app/net/b.h")").status, 0);
  EXPECT_EQ(build_with("app/net/inner/x.h", R"("app/net/b.h")").status, 0);
  EXPECT_EQ(build_with("app/net/x.h", R"("low/a.h")").status, 0);
}

TEST_F(IncludeOrder, AnyOtherIncludeIsRefusedByNameHoweverItIsWritten) {
  for (const auto& [file, header] : {std::pair{"low/x.h", R"("app/net/b.h")"},
                                     {"low/inner/x.cpp", "<app/c.h>"},
                                     {"app/net/x.cpp", R"("../c.h")"},
                                     {"app/x.cpp", R"("tests/d.h")"}}) {
    const Outcome outcome = build_with(file, header);
    EXPECT_NE(outcome.status, 0) << file;
    EXPECT_THAT(outcome.out + outcome.err, testing::HasSubstr(std::string(file) + " includes "));
  }
}

}  // namespace
}  // namespace pagewarm::support
