#include "tools/client/target.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "daemon/api/data_folder.h"

namespace pagewarm::client {

std::string data_folder(const Target& target) {
  if (!target.data.empty()) return target.data;
  if (const char* data = std::getenv("DATA"); data != nullptr && *data != 0) return data;
  const std::string own = api::default_data_folder();
  const std::string service = "/var/lib/pagewarm";
  const bool own_in_use = !own.empty() && access(fmt::format("{}/{}", own, api::socket_name).c_str(), F_OK) == 0;
  return !own_in_use && access(service.c_str(), F_OK) == 0 ? service : own;
}

}  // namespace pagewarm::client
