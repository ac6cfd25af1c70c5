#include "tests/support/scratch.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <system_error>

namespace pagewarm::support {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "pagewarm-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  path_ = name;
  fs::permissions(path_, fs::perms{0755});
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void write_file(const fs::path& file, std::string_view bytes) {
  fs::create_directories(file.parent_path());
  std::ofstream out(file, std::ios::binary);
  if (!(out << bytes << std::flush)) throw std::runtime_error("cannot write " + file.string());
}

std::string read_file(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

std::string page_bytes(std::string_view seed, std::size_t size) {
  std::uint64_t state = std::hash<std::string_view>{}(seed) | 1;
  std::string bytes(size + sizeof state, 0);
  char* const out = bytes.data();
  for (std::size_t at = 0; at < size; at += sizeof state) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    std::memcpy(out + at, &state, sizeof state);
  }
  bytes.replace(0, 4, "\xff\xd8\xff\xe0");
  bytes.resize(size);
  return bytes;
}

void make_chapter(const fs::path& folder, int pages, std::size_t page_size) {
  for (int page = 1; page <= pages; ++page) {
    const fs::path file = folder / fmt::format("{:03}.jpg", page);
    write_file(file, page_bytes(file.native(), page_size));
  }
}

fs::path make_library(const fs::path& root, const LibraryShape& shape) {
  fs::create_directories(root);
  for (int series = 0; series < shape.series; ++series) {
    const fs::path folder = root / std::string(1, static_cast<char>('A' + series));
    for (int chapter = 1; chapter <= shape.chapters; ++chapter) {
      make_chapter(folder / std::to_string(chapter), shape.pages, shape.page_size);
    }
  }
  return root;
}

}  // namespace pagewarm::support
