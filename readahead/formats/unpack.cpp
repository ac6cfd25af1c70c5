#include "readahead/formats/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <utility>

#include "base/text.h"
#include "readahead/formats/archive.h"
#include "trace/measure.h"

namespace pagewarm::formats {
namespace {

/// libarchive converts names to the thread's character set, and drops those that do not fit it.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

int enable_format(::archive* reader, Decoder::Format format) {
  switch (format) {
    case Decoder::Format::zip:
      return archive_read_support_format_zip_streamable(reader);
    case Decoder::Format::rar4:
      return archive_read_support_format_rar(reader);
    case Decoder::Format::rar5:
      return archive_read_support_format_rar5(reader);
    case Decoder::Format::seven_zip:
      return archive_read_support_format_7zip(reader);
    case Decoder::Format::gzipped_tar:
      // Anything but OK means that it would run another program.
      if (archive_read_support_filter_gzip(reader) != ARCHIVE_OK) return ARCHIVE_FATAL;
      [[fallthrough]];
    default:
      return archive_read_support_format_tar(reader);
  }
}

}  // namespace

Result<std::string> read_extent(storage::File& file, storage::Extent extent) {
  std::string bytes(extent.length, '\0');
  if (bytes.empty()) return bytes;
  file.request(extent);
  const Result<std::size_t> count = file.read(extent.offset, bytes);
  if (!count) return fail(count.error());
  if (*count < bytes.size()) return refuse_truncated();
  return bytes;
}

FileStream::FileStream(std::string prefix, storage::Extent extent, std::uint64_t first_block_bytes)
    : prefix_(std::move(prefix)),
      extent_(extent),
      block_bytes_(std::clamp(first_block_bytes, min_block_bytes, max_block_bytes)) {}

Result<std::string_view> FileStream::next(storage::File& file) {
  if (position_ < prefix_.size()) return std::string_view(prefix_).substr(std::exchange(position_, prefix_.size()));
  const std::uint64_t done = position_ - prefix_.size();
  Result<std::string> block = read_extent(file, {extent_.offset + done, std::min(block_bytes_, extent_.length - done)});
  if (!block) return fail(block.error());
  block_ = std::move(*block);
  position_ += block_.size();
  block_bytes_ = std::min(2 * block_bytes_, max_block_bytes);
  return std::string_view(block_);
}

void FileStream::seek(std::uint64_t position) {
  if (position != position_) block_bytes_ = min_block_bytes;
  position_ = std::min(position, size());
}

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

struct Decoder::Callbacks {
  static la_ssize_t read(::archive*, void* context, const void** out) {
    Decoder& self = *static_cast<Decoder*>(context);
    const Result<std::string_view> block = self.stream_.next(*self.file_);
    if (!block) {
      self.storage_error_ = block.error();
      return ARCHIVE_FATAL;
    }
    *out = block->data();
    return static_cast<la_ssize_t>(block->size());
  }

  static la_int64_t skip(::archive*, void* context, la_int64_t bytes) {
    FileStream& stream = static_cast<Decoder*>(context)->stream_;
    const std::uint64_t before = stream.position();
    stream.seek(before + bytes);
    return static_cast<la_int64_t>(stream.position() - before);
  }

  static la_int64_t seek(::archive*, void* context, la_int64_t offset, int whence) {
    FileStream& stream = static_cast<Decoder*>(context)->stream_;
    const std::uint64_t base = whence == SEEK_CUR ? stream.position() : whence == SEEK_END ? stream.size() : 0;
    stream.seek(base + offset);
    return static_cast<la_int64_t>(stream.position());
  }
};

Decoder::Decoder(Format format, FileStream stream) : format_(format), stream_(std::move(stream)) {}

Decoder::~Decoder() { archive_read_free(archive_); }

int Decoder::open() {
  archive_ = archive_read_new();
  if (enable_format(archive_, format_) != ARCHIVE_OK) return ARCHIVE_FATAL;
  archive_read_set_read_callback(archive_, Callbacks::read);
  archive_read_set_skip_callback(archive_, Callbacks::skip);
  archive_read_set_seek_callback(archive_, Callbacks::seek);
  archive_read_set_callback_data(archive_, this);
  return archive_read_open1(archive_);
}

Result<std::optional<Decoder::Header>> Decoder::next(storage::File& file) {
  const Utf8Locale locale;
  file_ = &file;
  if (archive_ == nullptr && open() != ARCHIVE_OK) return failure();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_, &entry);
  if (storage_error_) return failure();
  if (status == ARCHIVE_EOF) return std::nullopt;
  // A warning is about the name, which is then given as stored.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return failure();
  if (archive_entry_is_encrypted(entry) != 0) return refuse_encrypted();
  ++entries_seen_;

  const char* name = archive_entry_pathname(entry);
  const bool is_file = archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
  return Header{is_file && name != nullptr ? name : "", static_cast<std::uint64_t>(archive_entry_size(entry)),
                static_cast<std::uint64_t>(archive_read_header_position(archive_)),
                static_cast<std::uint64_t>(archive_filter_bytes(archive_, 0)), archive_entry_sparse_count(entry) > 0};
}

Result<> Decoder::advance(storage::File& file) {
  const auto header = next(file);
  if (!header) return fail(header.error());
  if (!*header) return refuse_truncated();
  return {};
}

Result<Unpacked> Decoder::unpack(storage::File& file, const PageMemory& memory, std::uint64_t size) {
  file_ = &file;
  return memory.unpack(size, [this](std::span<char> out) -> Result<std::size_t> {
    const la_ssize_t count = archive_read_data(archive_, out.data(), out.size());
    if (count < 0 || storage_error_) return failure();
    return static_cast<std::size_t>(count);
  });
}

tl::unexpected<Error> Decoder::failure() const {
  if (storage_error_) return fail(*storage_error_);
  const char* text = archive_error_string(archive_);
  const std::string_view said = text != nullptr ? trimmed(text) : "libarchive gives no reason";
  const auto mentions = [lower = lower_ascii(said)](const char* word) { return lower.find(word) != std::string::npos; };
  // The text is all there is to go by: after a failed open, archive_read_has_encrypted_entries reads out of bounds.
  if (mentions("encrypt")) return refuse_encrypted();
  if (mentions("unrecognized archive")) return refuse_damaged("it is not the kind of archive that it starts as");
  if (mentions("truncated")) return refuse_truncated();
  if (mentions("crc") || mentions("checksum")) return refuse_bad_checksum();
  if (mentions("solid") && format_ == Format::rar4) {
    return fail(Fault::broken, "it is a solid RAR 4 archive, which libarchive cannot read; repack it as ZIP or RAR 5");
  }
  if (mentions("support") || mentions("codec") || mentions("method")) {
    return fail(Fault::broken,
                fmt::format("it is compressed in a way that libarchive cannot read ({}); repack it as an "
                            "ordinary ZIP",
                            said));
  }
  return refuse_damaged(said);
}

}  // namespace pagewarm::formats
