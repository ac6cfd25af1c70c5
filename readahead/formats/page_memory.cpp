#include "readahead/formats/page_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "readahead/formats/archive.h"
#include "trace/measure.h"

namespace pagewarm::formats {

Result<Unpacked> PageMemory::unpack(std::uint64_t size, const Produce& produce) const {
  constexpr std::size_t step_bytes = 1 << 20;
  if (size > limit_bytes_) {
    return fail(Fault::broken, fmt::format("an entry unpacks to {}, and the memory limit leaves {} for that; raise the "
                                           "limit, or repack the archive as a ZIP without compression",
                                           human_bytes(size), human_bytes(limit_bytes_)));
  }
  trace::Scope measured{trace::Category::archive, "unpack"};
  const std::uint64_t used_before = used_bytes_->fetch_add(size);
  std::shared_ptr<std::string> page(new std::string, [used = used_bytes_, size](const std::string* bytes) {
    delete bytes;
    *used -= size;
  });
  if (used_before + size > limit_bytes_) {
    return fail(Fault::overloaded, fmt::format("unpacked pages waiting to be sent are at their limit of {}; try again",
                                               human_bytes(limit_bytes_)));
  }

  // One byte to spare shows a page that goes on, and lets the decoder reach its checksum.
  page->reserve(size + 1);
  std::size_t filled = 0;
  while (filled <= size) {
    if (filled == page->size()) page->resize(std::min<std::uint64_t>(filled + step_bytes, size + 1));
    const Result<std::size_t> count = produce(std::span(*page).subspan(filled));
    if (!count) return fail(count.error());
    if (*count == 0) break;
    filled += *count;
  }
  if (filled != size) return refuse_damaged("an entry does not unpack to its stated size");
  page->resize(size);
  measured.add_bytes(size);
  return page;
}

Result<Unpacked> checked(Result<Unpacked> page, std::uint32_t checksum) {
  if (page && crc32_of(**page) != checksum) return refuse_bad_checksum();
  return page;
}

}  // namespace pagewarm::formats
