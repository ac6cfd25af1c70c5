#include "readahead/formats/archive.h"

#include <fmt/core.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/escape.h"
#include "base/text.h"
#include "readahead/naming/file_names.h"
#include "readahead/naming/reading_order.h"

namespace pagewarm::formats {
namespace {

/// From a code page to UTF-8.
class Converter {
 public:
  explicit Converter(const std::string& charset) : state_(iconv_open("UTF-8", charset.c_str())) {}
  Converter(const Converter&) = delete;
  ~Converter() {
    if (is_open()) iconv_close(state_);
  }

  [[nodiscard]] bool is_open() const { return reinterpret_cast<std::intptr_t>(state_) != -1; }

  /// Nothing if `name` is not valid in the code page.
  std::optional<std::string> to_utf8(std::string name) {
    constexpr auto failed = static_cast<std::size_t>(-1);
    if (!is_open()) return std::nullopt;
    std::string out(4 * name.size(), '\0');
    char *from = name.data(), *to = out.data();
    std::size_t from_left = name.size(), to_left = out.size();
    const bool converted = iconv(state_, &from, &from_left, &to, &to_left) != failed;
    // Some code pages hold a letter back in case an accent follows it.
    if (iconv(state_, nullptr, nullptr, &to, &to_left) == failed || !converted) return std::nullopt;
    out.resize(out.size() - to_left);
    return out;
  }

 private:
  iconv_t state_;
};

// Percent-encoded, a longer name might not fit a request.
constexpr std::size_t max_member_name_bytes = 2048;

/// Joining or numbering can make a hidden name of ones that were not: ".. (2).jpg" of a second "...jpg".
std::string unhidden(std::string path) {
  const std::size_t name = path.rfind('/') + 1;
  if (storage::is_hidden(std::string_view(path).substr(name))) path.insert(name, 1, '_');
  return path;
}

std::string as_path(std::string name, std::size_t max_folders) {
  if (name.size() > max_member_name_bytes) name = valid_utf8(name.substr(name.size() - max_member_name_bytes));
  std::ranges::replace(name, '\\', '/');
  std::ranges::replace(name, '\0', '_');
  if (name.ends_with('/')) return {};
  std::string path;
  std::size_t folders = 0;
  for (const std::string_view part : split(name, '/')) {
    if (part.empty() || part == "." || part == "..") continue;
    if (storage::is_hidden(part)) return {};
    if (!path.empty()) path += ++folders <= max_folders ? '/' : '_';
    path += part;
  }
  return unhidden(std::move(path));
}

void number_duplicates(std::vector<Member>& members) {
  struct Use {
    std::size_t first = 0, copies = 1;
  };
  std::unordered_map<std::string, Use> uses;
  for (std::size_t at = 0; at < members.size(); ++at) uses.try_emplace(members[at].name, Use{at});
  for (std::size_t at = 0; at < members.size(); ++at) {
    std::string& name = members[at].name;
    Use& use = uses[name];
    if (name.empty() || use.first == at) continue;
    const std::size_t extension = naming::extension_of(name).size();
    const std::size_t stem = name.size() - (extension > 0 ? extension + 1 : 0);
    std::string numbered;
    do {
      numbered = unhidden(fmt::format("{} ({}){}", name.substr(0, stem), ++use.copies, name.substr(stem)));
    } while (!uses.try_emplace(numbered, Use{at}).second);
    name = numbered;
  }
}

}  // namespace

bool is_known_charset(const std::string& charset) { return Converter(charset).to_utf8("1.jpg") == "1.jpg"; }

bool decode_member_names(std::vector<Member>& members, const std::string& charset) {
  const auto is_in_code_page = [](const Member& one) { return !one.is_utf8 && valid_utf8(one.name) != one.name; };
  if (std::ranges::none_of(members, is_in_code_page)) return false;
  Converter converter(charset);
  for (Member& member : members) {
    if (!member.is_utf8) member.name = converter.to_utf8(member.name).value_or(member.name);
  }
  return true;
}

void tidy_member_names(std::vector<Member>& members, std::size_t max_folders) {
  for (Member& member : members) member.name = as_path(valid_utf8(member.name), max_folders);
  number_duplicates(members);
}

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
