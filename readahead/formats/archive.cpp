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

class Converter {
 public:
  explicit Converter(const char* code_page) : state_(iconv_open("UTF-8", code_page)) {}
  Converter(const Converter&) = delete;
  ~Converter() {
    if (is_open()) iconv_close(state_);
  }

  /// Nothing if `name` is not valid in the code page, or the system lacks that.
  std::optional<std::string> to_utf8(std::string name) {
    std::string out(3 * name.size(), '\0');
    char *from = name.data(), *to = out.data();
    std::size_t from_left = name.size(), to_left = out.size();
    if (!is_open() || iconv(state_, &from, &from_left, &to, &to_left) == static_cast<std::size_t>(-1)) return {};
    out.resize(out.size() - to_left);
    return out;
  }

 private:
  [[nodiscard]] bool is_open() const { return reinterpret_cast<std::intptr_t>(state_) != -1; }

  iconv_t state_;
};

// "Pokémon" in CP437 is valid Shift-JIS too. But accents are sparse in a Western word, while at least every other byte
// of a Japanese one is beyond ASCII.
bool has_japanese_word(const std::string* name) {
  std::size_t letters = 0, beyond_ascii = 0;
  bool two_byte = false;
  for (const unsigned char byte : *name + ' ') {
    if (byte >= 0x80) {
      ++beyond_ascii;
      two_byte = two_byte || byte < 0xa0 || byte >= 0xe0;
    } else if ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') {
      ++letters;
    } else {
      if (two_byte && beyond_ascii >= letters) return true;
      letters = beyond_ascii = 0;
      two_byte = false;
    }
  }
  return false;
}

void decode_legacy_names(std::span<std::string* const> names) {
  Converter japanese("CP932"), western("CP437");
  const auto is_shift_jis = [&](const std::string* name) { return japanese.to_utf8(*name).has_value(); };
  Converter& converter =
      std::ranges::any_of(names, has_japanese_word) && std::ranges::all_of(names, is_shift_jis) ? japanese : western;
  for (std::string* name : names) *name = converter.to_utf8(*name).value_or(valid_utf8(*name));
}

// Percent-encoded, a longer name might not fit a request.
constexpr std::size_t max_member_name_bytes = 2048;

void decode_names(std::vector<Member>& members) {
  std::vector<std::string*> legacy;
  for (Member& member : members) {
    if (valid_utf8(member.name) != member.name) legacy.push_back(&member.name);
  }
  if (!legacy.empty()) decode_legacy_names(legacy);
}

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

void tidy_member_names(std::vector<Member>& members, std::size_t max_folders) {
  // Decoding comes first: in Shift-JIS the second half of a character may be a backslash.
  decode_names(members);
  for (Member& member : members) member.name = as_path(std::move(member.name), max_folders);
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
