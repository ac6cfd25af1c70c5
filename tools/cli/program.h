#pragma once

namespace pagewarm::cli {

/// All of `pagewarm`. Returns its exit status. Apart from main.cpp, so that CLI11 is compiled once.
[[nodiscard]] int run_program(int argc, char** argv);

}  // namespace pagewarm::cli
