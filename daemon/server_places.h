#pragma once

#include <vector>

#include "daemon/servers/title.h"
#include "readahead/deck/places.h"

namespace pagewarm::daemon {

/// A server's titles as the deck's places. Each viewer's keep their order, whatever their dates.
[[nodiscard]] std::vector<engine::Places::Listed> places_of(std::string_view kind,
                                                            const std::vector<servers::Title>& titles);

}  // namespace pagewarm::daemon
