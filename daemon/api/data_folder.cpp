#include "daemon/api/data_folder.h"

#include <cstdlib>

namespace pagewarm::api {

std::string default_data_folder() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/') {
    return std::string(state) + "/pagewarm";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? std::string(home) + "/.local/state/pagewarm" : std::string();
}

}  // namespace pagewarm::api
