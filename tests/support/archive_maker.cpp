#include "tests/support/archive_maker.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <clocale>
#include <functional>
#include <stdexcept>
#include <string_view>

#include "tests/support/scratch.h"

namespace pagewarm::support {
namespace {

std::string le(std::uint64_t value, int bytes) {
  std::string out;
  for (int at = 0; at < bytes; ++at) out += static_cast<char>(value >> (8 * at));
  return out;
}

std::string rar_number(std::uint64_t value) {
  return value < 0x80 ? le(value, 1) : le(value | 0x80, 1) + rar_number(value >> 7);
}

std::uint64_t crc_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string written_by_libarchive(const ArchivedFiles& files, const std::function<void(archive*)>& choose_format) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), before = uselocale(utf8);
  std::string out;
  archive* writer = archive_write_new();
  choose_format(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive*, void* target, const void* bytes, std::size_t size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  };
  bool written = archive_write_open(writer, &out, nullptr, append, nullptr) == ARCHIVE_OK;
  for (const ArchivedFile& file : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, file.name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, static_cast<la_int64_t>(file.bytes.size()));
    written = written && archive_write_header(writer, entry) == ARCHIVE_OK &&
              archive_write_data(writer, file.bytes.data(), file.bytes.size()) >= 0;
    archive_entry_free(entry);
  }
  written = archive_write_free(writer) == ARCHIVE_OK && written;
  freelocale(uselocale(before));
  if (!written) throw std::runtime_error("libarchive cannot write this archive");
  return out;
}

std::string zip_packed(const std::string& bytes, std::uint16_t method) {
  if (method == 12) {
    return written_by_libarchive({{"page", bytes}}, [](archive* writer) {
      archive_write_set_format_raw(writer);
      archive_write_add_filter_bzip2(writer);
    });
  }
  if (method != 8) return bytes;
  uLongf size = compressBound(bytes.size());
  std::string wrapped(size, '\0');
  compress(reinterpret_cast<Bytef*>(wrapped.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  constexpr std::size_t zlib_header = 2, zlib_trailer = 4;
  return wrapped.substr(zlib_header, size - zlib_header - zlib_trailer);
}

std::string zip_end(std::uint64_t entries, std::uint64_t size, std::uint64_t offset, const ZipStyle& style) {
  const std::string comment = le(style.comment.size(), 2) + style.comment;
  if (!style.zip64)
    return "PK\5\6" + le(0, 4) + le(entries, 2) + le(entries, 2) + le(size, 4) + le(offset, 4) + comment;
  const std::string record =
      "PK\6\6" + le(44, 8) + le(45, 2) + le(45, 2) + le(0, 8) + le(entries, 8) + le(entries, 8) + le(size, 8);
  const std::string locator = "PK\6\7" + le(0, 4) + le(offset + size, 8) + le(1, 4);
  return record + le(offset, 8) + locator + "PK\5\6" + le(0, 4) + std::string(12, '\xff') + comment;
}

std::string rar4_block(std::uint8_t type, std::uint16_t flags, const std::string& body) {
  const std::string header = le(type, 1) + le(flags, 2) + le(7 + body.size(), 2) + body;
  return le(crc_of(header), 2) + header;
}

std::string rar5_block(const std::string& body) {
  const std::string header = rar_number(body.size()) + body;
  return le(crc_of(header), 4) + header;
}

}  // namespace

ArchivedFiles numbered_pages(int pages, std::size_t page_size) {
  ArchivedFiles files;
  for (int page = 1; page <= pages; ++page) {
    const std::string name = std::to_string(page) + ".jpg";
    files.push_back({name, page_bytes(name, page_size)});
  }
  std::ranges::sort(files, {}, &ArchivedFile::name);
  return files;
}

std::string make_zip(const ArchivedFiles& files, const ZipStyle& style) {
  const int flags = (style.encrypted ? 1 : 0) | (style.data_descriptors ? 8 : 0);
  const std::string common = le(45, 2) + le(flags, 2) + le(style.method, 2) + le(0, 4);
  std::string out, directory;
  for (const ArchivedFile& file : files) {
    const std::string packed = zip_packed(file.bytes, style.method), crc = le(crc_of(file.bytes), 4);
    const std::uint64_t size = style.claimed_size.value_or(file.bytes.size()), offset = out.size();
    const std::string sizes = le(packed.size(), 4) + le(size, 4), name_size = le(file.name.size(), 2);
    const auto add = [](std::string& to, const auto&... parts) { (to.append(parts), ...); };
    add(out, "PK\3\4", common, style.data_descriptors ? std::string(12, '\0') : crc + sizes, name_size,
        le(style.local_extra.size(), 2), file.name, style.local_extra, packed);
    if (style.data_descriptors) add(out, "PK\7\10", crc, sizes);

    std::string extra = style.central_extra;
    if (style.zip64) add(extra, le(1, 2), le(24, 2), le(size, 8), le(packed.size(), 8), le(offset, 8));
    add(directory, "PK\1\2", le(45, 2), common, crc, style.zip64 ? std::string(8, '\xff') : sizes, name_size,
        le(extra.size(), 2), std::string(10, '\0'), le(style.zip64 ? 0xffffffff : offset, 4), file.name, extra);
  }
  return out + directory + zip_end(files.size(), directory.size(), out.size(), style);
}

std::string make_rar4(const ArchivedFiles& files, const RarStyle& style) {
  std::string out("Rar!\x1a\x07\0", 7);
  out += rar4_block(0x73, (style.volume ? 0x01 : 0) | (style.solid ? 0x08 : 0), le(0, 6));
  for (const ArchivedFile& file : files) {
    const bool continues = style.solid && &file != &files.front();
    const std::string size = le(file.bytes.size(), 4);
    std::string body = size + size;
    body += le(3, 1) + le(crc_of(file.bytes), 4) + le(0, 4) + le(20, 1) + le(0x30, 1);
    body += le(file.name.size(), 2) + le(0100644, 4) + file.name;
    out += rar4_block(0x74, 0x8000 | (style.encrypted ? 0x04 : 0) | (continues ? 0x10 : 0), body) + file.bytes;
  }
  return out + rar4_block(0x7b, 0x4000, "");
}

std::string make_rar5(const ArchivedFiles& files, const RarStyle& style) {
  std::string out("Rar!\x1a\x07\x01\0", 8);
  out += rar5_block(le(1, 1) + le(0, 1) + le((style.volume ? 1 : 0) | (style.solid ? 4 : 0), 1));
  const std::string extra = style.encrypted ? le(36, 1) + le(1, 1) + std::string(35, '\0') : "";
  for (const ArchivedFile& file : files) {
    const std::string size = rar_number(file.bytes.size());
    std::string body = le(2, 1) + (extra.empty() ? le(2, 1) : le(3, 1) + rar_number(extra.size())) + size;
    body += le(4, 1) + size + rar_number(0100644) + le(crc_of(file.bytes), 4) + le(0, 1) + le(1, 1);
    body += rar_number(file.name.size()) + file.name + extra;
    out += rar5_block(body) + file.bytes;
  }
  return out + rar5_block(le(5, 1) + le(0, 2));
}

std::string make_7z(const ArchivedFiles& files) {
  return written_by_libarchive(files, [](archive* writer) {
    archive_write_set_format_7zip(writer);
    archive_write_set_options(writer, "compression=deflate,compression-level=1");
  });
}

std::string make_tar(const ArchivedFiles& files, bool gzipped) {
  return written_by_libarchive(files, [&](archive* writer) {
    archive_write_set_format_pax_restricted(writer);
    if (gzipped) archive_write_add_filter_gzip(writer);
  });
}

}  // namespace pagewarm::support
