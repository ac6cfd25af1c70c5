#include "daemon/serve/buffers.h"

#include <algorithm>

namespace pagewarm::serve {

std::shared_ptr<std::string> Buffers::borrow(std::uint64_t wanted) {
  const std::size_t most = lent_bytes_ < plenty_bytes ? usual_bytes : scarce_bytes;
  const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(wanted, most));
  lent_bytes_ += size;
  return {new std::string(size, '\0'), [this, size](const std::string* returned) {
            delete returned;
            lent_bytes_ -= size;
          }};
}

}  // namespace pagewarm::serve
