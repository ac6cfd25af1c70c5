#include "readahead/formats/code_pages.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/escape.h"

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

}  // namespace

void decode_legacy_names(std::span<std::string* const> names) {
  Converter japanese("CP932"), western("CP437");
  const auto is_shift_jis = [&](const std::string* name) { return japanese.to_utf8(*name).has_value(); };
  Converter& converter =
      std::ranges::any_of(names, has_japanese_word) && std::ranges::all_of(names, is_shift_jis) ? japanese : western;
  for (std::string* name : names) *name = converter.to_utf8(*name).value_or(valid_utf8(*name));
}

}  // namespace pagewarm::formats
