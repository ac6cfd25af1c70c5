#pragma once

#include "daemon/http/exchange.h"
#include "daemon/serve/services.h"

namespace pagewarm::serve {

/// Answers a GET or HEAD of a file or page, and moves its reader there. The socket asks for each chunk in turn, so a
/// slow client costs one chunk, and time spent on the storage and on the client never overlap.
void send_file(Services& services, const http::ExchangePtr& exchange, storage::Path path);

}  // namespace pagewarm::serve
