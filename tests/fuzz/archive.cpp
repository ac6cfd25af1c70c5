// An archive's bytes: the ZIP directory and RAR's headers, and then each page as a request would fetch it.

#include <algorithm>

#include "readahead/formats/signature.h"
#include "readahead/formats/zip_directory.h"
#include "readahead/library/library.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fake_storage.h"

namespace pagewarm::fuzz {
namespace {

bool lies_within(storage::Extent extent, std::uint64_t size) {
  return extent.offset <= size && extent.length <= size - extent.offset;
}

/// With a long prefix, as a self-extractor has, offsets shift and the tail no longer starts where the file does.
bool has_zip_directory(std::string_view bytes, std::uint64_t prefix) {
  const std::uint64_t size = prefix + bytes.size();
  const auto directory = formats::read_zip_directory(size, [&](storage::Extent extent) -> Result<std::string> {
    require(lies_within(extent, size), "only bytes of the file are asked for");
    require(extent.length <= formats::max_directory_bytes, "no read is larger than the limit");
    std::string part(std::min(extent.length, prefix - std::min(prefix, extent.offset)), '\0');
    return part.append(bytes.substr(std::max(extent.offset, prefix) - prefix, extent.length - part.size()));
  });
  if (!directory || !*directory) return false;
  const formats::ZipDirectory& zip = **directory;
  require(zip.members.size() == zip.packings.size() && zip.offset <= size, "a directory is whole");
  for (const formats::Member& member : zip.members) {
    require(lies_within(member.stored, zip.offset), "a member lies before the directory");
  }
  return true;
}

bool is_refused(const Error& error) {
  require(error.fault == Fault::broken || error.fault == Fault::overloaded, "a bad archive is the archive's fault");
  require(!error.message.empty(), "a refusal gives its cause");
  return true;
}

bool can_fetch(library::Library& shelf, const storage::Path& chapter, const library::Listing::Entry& listed) {
  const Result<storage::Path> path = storage::Path::parse(chapter.text() + '/' + listed.name);
  require(path.has_value(), "a listed page has a path");
  const Result<library::Item> item = shelf.find(*path);
  if (!item) return !is_refused(item.error());
  const Result<formats::Content> content = shelf.content_of(*item, **shelf.open(*item));
  if (!content) return !is_refused(content.error());
  require(content->unpacked || lies_within(content->extent, item->attributes.size), "a page lies within the file");
  require((content->unpacked ? content->unpacked->size() : content->extent.length) == listed.size,
          "a page is as long as its listing says");
  return true;
}

void check_what_is_warmed(const formats::Chapter& chapter) {
  const auto in_file = [&](storage::Extent extent) { return lies_within(extent, chapter.attributes.size); };
  require(std::ranges::all_of(chapter.opening, in_file, &formats::Range::extent), "the opening lies within the file");
  require(std::ranges::all_of(chapter.pages, in_file, &formats::Page::stored), "what is warmed lies within the file");
}

}  // namespace

bool archive(std::string_view bytes) {
  constexpr std::size_t max_pages = 8;
  if (has_zip_directory(bytes, 0)) has_zip_directory(bytes, formats::zip_tail_bytes);
  std::ignore = formats::rar4_checksum(bytes);
  std::ignore = formats::rar5_checksum(bytes);

  // The name decides which end of the file is looked at first.
  const storage::Path path = support::path_of(bytes.size() % 2 == 0 ? "A/1.cbz" : "A/1.cbr");
  support::FakeStorage nas;
  nas.put(path.text(), std::string(bytes));
  library::Library shelf(nas, {.unpacked_bytes = 1 << 20});
  const auto chapter = shelf.chapter_at(path);
  if (!chapter) return !is_refused(chapter.error());
  check_what_is_warmed(**chapter);

  const Result<library::Listing> listing = shelf.list(path);
  require(listing && listing->entries.size() == (*chapter)->pages.size(), "a chapter lists its pages");
  bool fetched_all = true;
  for (std::size_t at = 0; at < std::min(max_pages, listing->entries.size()); ++at) {
    fetched_all = can_fetch(shelf, path, listing->entries[at]) && fetched_all;
  }
  return fetched_all;
}

}  // namespace pagewarm::fuzz
