#include "daemon/serve/version.h"

#include <fmt/core.h>

#include "readahead/library/file_names.h"

namespace pagewarm::serve {

// No inode in the tag: on SMB and FUSE those change with every mount.
Version::Version(const storage::Attributes& file, std::uint64_t size)
    : size_(size),
      modified_s_(file.modified_ns / 1'000'000'000),
      etag_(fmt::format("\"{:x}-{:x}\"", file.size, file.modified_ns)) {}

http::Selection Version::select(const http::Request& request) const {
  return http::select(request, {size_, etag_, modified_s_});
}

http::Head Version::head(std::string_view name, const http::Selection& selection, Duration lookup) const {
  http::Head head = http::head_for(selection, {size_, etag_, modified_s_});
  const std::string_view type = library::media_type(name);
  const auto hundredths = lookup / 10us;
  head.headers.reserve(head.headers.size() + 5);
  head.headers.emplace_back("Content-Type", type);
  head.headers.emplace_back("Cache-Control", "private, max-age=300");
  head.headers.emplace_back("Server-Timing", fmt::format("stat;dur={}.{:02}", hundredths / 100, hundredths % 100));
  // A library file must never run as a page of this origin. Browsers show a PDF in a sandbox of their own, and refuse
  // to show one at all inside this one.
  head.headers.emplace_back("X-Content-Type-Options", "nosniff");
  if (type != "application/pdf") head.headers.emplace_back("Content-Security-Policy", "sandbox");
  return head;
}

}  // namespace pagewarm::serve
