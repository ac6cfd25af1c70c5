#include "readahead/storage/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace pagewarm::storage {
namespace {

std::uint64_t memory_page() { return static_cast<std::uint64_t>(getpagesize()); }

}  // namespace

std::uint64_t memory_pages_in(Extent extent) {
  return (extent.offset % memory_page() + extent.length + memory_page() - 1) / memory_page();
}

Mapping::Mapping(int fd, Extent extent) : first_(extent.offset / memory_page() * memory_page()) {
  constexpr off_t beyond_any_file = off_t{1} << 42;
  if (void* cold = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, fd, beyond_any_file); cold != MAP_FAILED) {
    unsigned char flag = 1;
    tells_residency_ = mincore(cold, 1, &flag) == 0 && (flag & 1) == 0;
    munmap(cold, 1);
  }
  length_ = static_cast<std::size_t>(std::min<std::uint64_t>(extent.end() - first_, SIZE_MAX));
  void* address = mmap(nullptr, length_, PROT_READ, MAP_SHARED, fd, static_cast<off_t>(first_));
  if (address == MAP_FAILED) return;
  address_ = static_cast<char*>(address);
  madvise(address_, length_, MADV_RANDOM);  // Or touching one cold page would read its surroundings.
}

Mapping::~Mapping() {
  if (address_ != nullptr) munmap(address_, length_);
}

char* Mapping::page_at(std::uint64_t offset) const {
  return address_ + std::min<std::uint64_t>(offset - first_, length_ - 1) / memory_page() * memory_page();
}

bool Mapping::is_cached(Extent extent) const {
  std::vector<unsigned char> flags(memory_pages_in(extent));
  return mincore(page_at(extent.offset), flags.size() * memory_page(), flags.data()) == 0 &&
         std::ranges::all_of(flags, [](unsigned char flag) { return (flag & 1) != 0; });
}

}  // namespace pagewarm::storage
