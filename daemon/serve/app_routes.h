#pragma once

#include "daemon/http/router.h"

namespace pagewarm::serve {

/// Serves the browser's files: the reader at `/`, the panel at `/perf`, the form at `/signin`, and what they load.
void add_app_routes(http::Router& router);

}  // namespace pagewarm::serve
