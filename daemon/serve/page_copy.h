#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/descriptor.h"
#include "daemon/http/exchange.h"
#include "daemon/serve/version.h"
#include "readahead/library/library.h"

namespace pagewarm::serve {

/// One version of a page in this process's own memory, where no outage can reach it. It never changes. Any thread.
class PageCopy : public std::enable_shared_from_this<PageCopy> {
 public:
  /// From this size on a copy is held in a memfd, which costs a descriptor, and which a socket takes without copying.
  static constexpr std::uint64_t large_bytes = 128 << 10;

  /// Null if the page cannot be read whole, or changes meanwhile. Blocks.
  [[nodiscard]] static std::shared_ptr<const PageCopy> of(library::Library& library, const library::Item& item);

  PageCopy(const library::Item& item, std::string bytes);

  [[nodiscard]] bool is_of(const library::Item& item) const { return item.attributes == file_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] http::Selection select(const http::Request& request) const { return version_.select(request); }
  [[nodiscard]] http::Head head(const http::Selection& selection) const;
  [[nodiscard]] http::Chunk part(const http::Selection& selection) const;

 private:
  const storage::Attributes file_;
  const std::uint64_t size_;
  const Version version_;
  const std::string name_, whole_head_;
  const Descriptor memfd_;
  const std::string bytes_;  ///< Empty where there is a memfd.
};

}  // namespace pagewarm::serve
