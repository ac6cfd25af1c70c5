#pragma once

#include "daemon/http/router.h"
#include "daemon/serve/services.h"

namespace pagewarm::serve {

/// `PUT` and `DELETE /api/deck/PATH`. A change is on disk before it is acknowledged.
void add_deck_routes(http::Router& router, Services& services);

}  // namespace pagewarm::serve
