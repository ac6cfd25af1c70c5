#pragma once

#include "daemon/http/router.h"
#include "daemon/serve/services.h"

namespace pagewarm::serve {

/// Adds `/files/`, `/api/list/`, `/api/deck/` and `/api/ahead`. `services` must outlive the router's last request.
void add_library_routes(http::Router& router, Services& services);

}  // namespace pagewarm::serve
