#include "base/result.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace pagewarm {
namespace {

Fault fault_of(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG:
    case ELOOP:
      return Fault::missing;
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return Fault::overloaded;
    case ETIMEDOUT:
      return Fault::timeout;
    default:
      return Fault::system;
  }
}

}  // namespace

tl::unexpected<Error> fail_errno(int code, std::string_view doing) {
  const std::string cause = lower_ascii(std::generic_category().message(code));
  return fail(Error{fault_of(code), fmt::format("cannot {}: {}", doing, cause), code});
}

}  // namespace pagewarm
