#include "daemon/signin/secrets.h"

#include <crypt.h>
#include <sodium.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "base/text.h"

namespace pagewarm::signin {
namespace {

using Bits = std::array<unsigned char, 32>;

void start_sodium() {
  static const bool is_ready = ::sodium_init() >= 0;
  if (!is_ready) throw std::runtime_error("cannot start libsodium");
}

std::string hex_of(const Bits& bits) {
  std::string hex(bits.size() * 2, '\0');
  ::sodium_bin2hex(hex.data(), hex.size() + 1, bits.data(), bits.size());
  return hex;
}

}  // namespace

std::string random_token() {
  start_sodium();
  Bits bits;
  ::randombytes_buf(bits.data(), bits.size());
  return hex_of(bits);
}

std::string digest_of(std::initializer_list<std::string_view> parts) {
  start_sodium();
  std::string input;
  for (const std::string_view part : parts) input.append(std::to_string(part.size())).append(":").append(part);
  Bits bits;
  ::crypto_generichash(bits.data(), bits.size(), reinterpret_cast<const unsigned char*>(input.data()), input.size(),
                       nullptr, 0);
  return hex_of(bits);
}

bool password_matches(const std::string& password, const std::string& hash) {
  if (password.find('\0') != std::string::npos) return false;
  const auto scratch = std::make_unique<crypt_data>();
  const char* hashed = ::crypt_rn(password.c_str(), hash.c_str(), scratch.get(), sizeof *scratch);
  return hashed != nullptr && std::strlen(hashed) == hash.size() &&
         ::sodium_memcmp(hashed, hash.data(), hash.size()) == 0;
}

std::optional<Credentials> parse_basic(std::string_view authorization) {
  constexpr std::string_view scheme = "Basic ";
  if (!equal_ignoring_case(authorization.substr(0, scheme.size()), scheme)) return std::nullopt;
  const std::string_view encoded = authorization.substr(scheme.size());
  std::string plain(encoded.size(), '\0');
  std::size_t size = 0;
  if (::sodium_base642bin(reinterpret_cast<unsigned char*>(plain.data()), plain.size(), encoded.data(), encoded.size(),
                          " =", &size, nullptr, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0) {
    return std::nullopt;
  }
  plain.resize(size);
  const std::size_t colon = plain.find(':');
  if (colon == std::string::npos) return std::nullopt;
  return Credentials{plain.substr(0, colon), plain.substr(colon + 1)};
}

}  // namespace pagewarm::signin
