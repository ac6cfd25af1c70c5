#include "base/version.h"

namespace pagewarm {

std::string_view version() { return PAGEWARM_VERSION; }

}  // namespace pagewarm
