#pragma once

#include <string>
#include <string_view>

// Where the daemon and the commands find each other.
namespace pagewarm::api {

/// In DATA: plain HTTP with the same routes as the TCP listener, and no sign-in.
inline constexpr std::string_view socket_name = "pagewarmd.sock";

/// DATA when none is given: $XDG_STATE_HOME/pagewarm, or ~/.local/state/pagewarm. Empty without a home folder.
[[nodiscard]] std::string default_data_folder();

}  // namespace pagewarm::api
