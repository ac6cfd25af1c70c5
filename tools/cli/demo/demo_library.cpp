#include "tools/cli/demo/demo_library.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/escape.h"
#include "tools/cli/demo/page.h"

namespace pagewarm::cli::demo {
namespace {

namespace fs = std::filesystem;

enum class Form { folders, volumes, archives };

struct Series {
  std::string_view name;
  Form form;
  Palette palette;
};

constexpr std::array all_series{
    Series{
        "Amber Road", Form::folders, {{{38, 20, 44}, {112, 44, 74}, {214, 96, 77}, {248, 186, 116}, {255, 250, 238}}}},
    Series{
        "Blue Hour", Form::folders, {{{12, 18, 44}, {36, 62, 120}, {88, 130, 190}, {190, 200, 228}, {252, 250, 246}}}},
    Series{
        "Cedar Pass", Form::volumes, {{{12, 34, 34}, {30, 86, 78}, {92, 156, 124}, {206, 218, 160}, {254, 252, 238}}}},
    Series{"Dusk Ferry",
           Form::archives,
           {{{26, 18, 50}, {76, 52, 122}, {170, 104, 166}, {244, 180, 186}, {255, 249, 244}}}},
};

struct File {
  std::string name, bytes;
};

Result<> make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return fail_errno(error.value(), "make " + printable(folder.native()));
  return {};
}

Result<> write_new(const fs::path& file, std::string_view bytes) {
  if (Result<> made = make_folders(file.parent_path()); !made) return made;
  const Descriptor out(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  while (!bytes.empty()) {
    const ssize_t written = out ? write(out.get(), bytes.data(), bytes.size()) : -1;
    if (written < 0) return fail_errno(errno, "write " + printable(file.native()));
    bytes.remove_prefix(written);
  }
  return {};
}

std::string zipped(const std::vector<File>& files) {
  std::string bytes;
  const auto append = [](archive*, void* to, const void* more, std::size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(more), size);
    return static_cast<la_ssize_t>(size);
  };
  const std::unique_ptr<archive, int (*)(archive*)> zip(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(zip.get());
  archive_write_zip_set_compression_store(zip.get());
  archive_write_set_bytes_per_block(zip.get(), 0);
  archive_write_open(zip.get(), &bytes, nullptr, append, nullptr);
  for (const File& file : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), file.name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(file.bytes));
    archive_write_header(zip.get(), entry.get());
    archive_write_data(zip.get(), file.bytes.data(), file.bytes.size());
  }
  archive_write_close(zip.get());
  return bytes;
}

/// Named from the series' folder.
std::vector<File> chapter_files(const Series& series, int chapter, int pages) {
  const std::string name = fmt::format("Chapter {}", chapter);
  std::string folder = series.form == Form::archives ? "" : name + "/";
  if (series.form == Form::volumes) folder.insert(0, fmt::format("Volume {}/", (chapter + 1) / 2));
  std::vector<File> files;
  for (int page = 1; page <= pages; ++page) {
    files.push_back({fmt::format("{}{:03}.png", folder, page), draw_page(series.palette, chapter, page)});
  }
  if (series.form == Form::archives) return {{name + ".cbz", zipped(files)}};
  return files;
}

}  // namespace

Result<Made> make_library(const fs::path& folder, Shape shape, const std::function<void(double)>& progress) {
  if (const Result<> made = make_folders(folder); !made) return fail(made.error());
  if (std::error_code unreadable; !fs::is_empty(folder, unreadable)) {
    if (unreadable) return fail_errno(unreadable.value(), "list " + printable(folder.native()));
    return fail(Fault::forbidden, fmt::format("{} is not empty, and the demo is never mixed with other files. Name a "
                                              "new or empty folder.",
                                              printable(folder.native())));
  }
  Made made{.series = all_series.size()};
  for (const Series& series : all_series) {
    for (int chapter = 1; chapter <= shape.chapters; ++chapter) {
      for (const File& file : chapter_files(series, chapter, shape.pages)) {
        if (const Result<> done = write_new(folder / series.name / file.name, file.bytes); !done)
          return fail(done.error());
        made.bytes += file.bytes.size();
      }
      made.pages += shape.pages;
      progress(static_cast<double>(++made.chapters) / static_cast<double>(made.series * shape.chapters));
    }
  }
  return made;
}

}  // namespace pagewarm::cli::demo
