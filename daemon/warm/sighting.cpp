#include "daemon/warm/sighting.h"

#include <fmt/core.h>

namespace pagewarm::warm {

std::string reader_of(const http::Request& request) {
  return fmt::format("{}\n{}\n{}", request.user, request.address,
                     request.header("User-Agent").value_or("").substr(0, 256));
}

bool moves_its_reader(const http::Request& request) { return request.header("X-Read-Ahead") != "0"; }

}  // namespace pagewarm::warm
