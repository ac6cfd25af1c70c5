#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace pagewarm {

/// What kind of thing went wrong. Over HTTP each has its own status.
enum class Fault {
  invalid,     ///< The caller asked for something malformed.
  forbidden,   ///< The caller may not have it.
  missing,     ///< It is not there.
  broken,      ///< It is there, but damaged, encrypted or past a limit.
  system,      ///< The storage, the network or the kernel failed.
  overloaded,  ///< A bound was reached. Trying later may work.
  timeout,
};

struct Error {
  Fault fault = Fault::system;
  std::string message;  ///< Names the thing, the cause and, where there is one, the way out.
  int code = 0;         ///< errno, when a system call failed.
};

/// A value, or the reason why there is none.
template <class T = void>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;
};

[[nodiscard]] inline tl::unexpected<Error> fail(Error error) { return tl::unexpected<Error>(std::move(error)); }

[[nodiscard]] inline tl::unexpected<Error> fail(Fault fault, std::string message) {
  return fail(Error{fault, std::move(message)});
}

/// "cannot open A/1.jpg: permission denied", from `doing` ("open A/1.jpg") and an errno.
[[nodiscard]] tl::unexpected<Error> fail_errno(int code, std::string_view doing);

}  // namespace pagewarm
