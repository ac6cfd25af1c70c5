#include "tests/race/preloader.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <system_error>

#include "base/descriptor.h"
#include "tests/race/media.h"

namespace pagewarm::race {

Preloaded preload(std::span<const servers::Entry> titles) {
  Preloaded mappings;
  for (const servers::Entry& entry : titles) {
    const Descriptor file(open(entry.path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::uint64_t size = std::filesystem::file_size(entry.path), second = size / (length_of(entry.path) / 1s);
    const std::uint64_t window = std::max<std::uint64_t>(20 * second, 8 << 20);
    const std::uint64_t at = static_cast<std::uint64_t>(entry.title.seconds.value_or(0)) * second;
    char* bytes = static_cast<char*>(mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0));
    if (bytes == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map " + entry.path);
    mappings.emplace_back(bytes, [size](void* start) { munmap(start, size); });
    const auto lock = [&](std::uint64_t from, std::uint64_t to) {
      if (mlock(bytes + from, std::min(to, size) - from) == 0) return;
      throw std::system_error(errno, std::generic_category(), "cannot lock " + entry.path + " in memory");
    };
    lock(0, window);
    lock(at - std::min(at, window), at + window);
    lock(size - (2 << 20), size);
  }
  return mappings;
}

}  // namespace pagewarm::race
