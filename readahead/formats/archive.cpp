#include "readahead/formats/archive.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "readahead/formats/member_names.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/reading_order.h"

namespace pagewarm::formats {

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t before) {
  return static_cast<std::uint32_t>(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

Archive::Archive(Chapter chapter, Directory directory)
    : members_(std::move(directory.members)), extract_(std::move(directory.extract)) {
  tidy_member_names(members_, storage::max_depth - std::min(storage::max_depth, chapter.path.depth()));
  for (std::size_t member = 0; member < members_.size(); ++member) {
    if (!members_[member].name.empty()) by_name_.push_back(member);
    if (naming::is_page_name(members_[member].name)) pages_.push_back(member);
  }
  const auto name_of = [this](std::size_t member) -> std::string_view { return members_[member].name; };
  std::ranges::sort(by_name_, {}, name_of);
  naming::put_in_reading_order(pages_, naming::Names::pages, name_of);

  chapter.pages.reserve(pages_.size());
  for (const std::size_t page : pages_) chapter.pages.push_back({members_[page].name, members_[page].stored});
  for (const storage::Extent& extent : directory.opening) chapter.opening.push_back({chapter.path, extent});
  chapter_ = std::make_shared<const Chapter>(std::move(chapter));
}

std::optional<std::size_t> Archive::member_named(std::string_view name) const {
  const auto name_of = [this](std::size_t member) -> std::string_view { return members_[member].name; };
  const auto found = std::ranges::lower_bound(by_name_, name, {}, name_of);
  if (found == by_name_.end() || name_of(*found) != name) return std::nullopt;
  return *found;
}

Result<Content> Archive::extract(std::size_t member, storage::File& file) const {
  return extract_(*this, member, file);
}

std::size_t Archive::bytes() const {
  constexpr std::size_t kept_by_the_format = 64;
  std::size_t total = 0;
  for (const Member& member : members_) {
    total += sizeof(Member) + sizeof(Page) + kept_by_the_format + 2 * member.name.size();
  }
  return total;
}

tl::unexpected<Error> refuse_encrypted() {
  return fail(Fault::broken, "it is encrypted; repack it without a password");
}

tl::unexpected<Error> refuse_truncated() {
  return fail(Fault::broken, "it is truncated, or still downloading; it is picked up once it is whole");
}

tl::unexpected<Error> refuse_split() {
  return fail(Fault::broken, "it is one part of a split archive; repack the parts as one file");
}

tl::unexpected<Error> refuse_damaged(std::string_view detail) {
  return fail(Fault::broken, fmt::format("it is damaged, or still downloading ({})", detail));
}

tl::unexpected<Error> refuse_bad_checksum() { return refuse_damaged("it fails its checksum"); }

tl::unexpected<Error> refuse_too_many_entries() {
  static_assert(max_archive_entries == 100'000);
  return fail(Fault::broken, "it has more than the limit of 100,000 entries; split it into chapters");
}

tl::unexpected<Error> refuse_huge_directory() {
  return fail(Fault::broken, fmt::format("its list of entries is larger than the limit of {}; split it into chapters",
                                         human_bytes(max_directory_bytes)));
}

tl::unexpected<Error> refuse_huge_page(std::uint64_t size) {
  return fail(Fault::broken, fmt::format("an entry unpacks to {}, past the limit of {} MiB for one page",
                                         human_bytes(size), max_page_bytes >> 20));
}

}  // namespace pagewarm::formats
