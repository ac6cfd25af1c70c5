#include "daemon/serve/page_copy.h"

#include <sys/mman.h>
#include <unistd.h>

#include "daemon/http/message_writer.h"

namespace pagewarm::serve {
namespace {

Descriptor memfd_holding(std::string_view bytes) {
  Descriptor fd(memfd_create("page", MFD_CLOEXEC));
  return fd && write(fd.get(), bytes.data(), bytes.size()) == std::ssize(bytes) ? std::move(fd) : Descriptor();
}

std::string lines_of(const http::Head& head) {
  std::string lines;
  for (const auto& [name, value] : head.headers) http::append_header(lines, name, value);
  return lines;
}

}  // namespace

std::shared_ptr<const PageCopy> PageCopy::of(library::Library& library, const library::Item& item) {
  const Result<library::Content> content = library.open(item);
  if (!content) return nullptr;
  if (content->unpacked) return std::make_shared<const PageCopy>(item, *content->unpacked);

  std::string bytes(item.size, '\0');
  const Result<std::size_t> got = content->file->read(content->extent.offset, bytes);
  if (!got || *got != item.size) return nullptr;
  if (content->file->attributes() != item.attributes || content->file->was_rewritten()) return nullptr;
  return std::make_shared<const PageCopy>(item, std::move(bytes));
}

PageCopy::PageCopy(const library::Item& item, std::string bytes)
    : file_(item.attributes),
      size_(bytes.size()),
      version_(file_, size_),
      name_(item.path.name()),
      whole_head_(lines_of(version_.head(name_, {200, 0, size_}, 0s))),
      memfd_(size_ >= large_bytes ? memfd_holding(bytes) : Descriptor()),
      bytes_(memfd_ ? std::string() : std::move(bytes)) {}

http::Head PageCopy::head(const http::Selection& selection) const {
  return selection.status == 200 ? http::Head{.lines = whole_head_} : version_.head(name_, selection, 0s);
}

http::Chunk PageCopy::part(const http::Selection& selection) const {
  if (!memfd_) return {shared_from_this(), std::string_view(bytes_).substr(selection.offset, selection.length)};
  return {.owner = shared_from_this(),
          .pipe = memfd_.get(),
          .piped = static_cast<std::size_t>(selection.length),
          .offset = selection.offset};
}

}  // namespace pagewarm::serve
