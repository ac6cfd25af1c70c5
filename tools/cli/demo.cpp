#include <fmt/core.h>

#include "base/escape.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tools/cli/demo.h"
#include "tools/cli/demo/demo_library.h"
#include "tools/terminal/layout.h"
#include "tools/terminal/progress_bar.h"

namespace pagewarm::cli {
namespace {

struct DemoOptions {
  std::string folder;
  demo::Shape shape;
  bool json = false;
};

Result<> make_demo(const DemoOptions& options) {
  terminal::ProgressBar bar("Drawing");
  const auto made = demo::make_library(options.folder, options.shape, [&](double done) { bar.update(done); });
  bar.clear();
  if (!made) return fail(made.error());
  if (options.json) {
    fmt::print("{{\"series\":{},\"chapters\":{},\"pages\":{},\"bytes\":{}}}\n", made->series, made->chapters,
               made->pages, made->bytes);
  } else {
    fmt::print("Made {} series, {} and {} ({}) in {}\n", made->series, counted(made->chapters, "chapter"),
               counted(made->pages, "page"), human_bytes(made->bytes), printable(options.folder));
  }
  return {};
}

}  // namespace

void add_demo(Commands& commands) {
  auto& options = commands.keep<DemoOptions>();
  CLI::App& command = commands.add({"demo", "Draw a small library of numbered pages, to try things on",
                                    "pagewarm demo /tmp/comics && pagewarmd --library /tmp/comics\n"
                                    "pagewarm demo /mnt/nas/trial --chapters 20 --pages 40"},
                                   [&] { return make_demo(options); });
  add_path(command, "DIR", options.folder, "A new or empty folder")->required();
  add_count(command, "--chapters", options.shape.chapters, 999, "In each series");
  add_count(command, "--pages", options.shape.pages, 999, "In each chapter");
  add_json_flag(command, options.json);
}

}  // namespace pagewarm::cli
