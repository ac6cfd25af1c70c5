#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "tools/bench/catalogue.h"

namespace pagewarm::race {

/// Requests a second, from wrk's report. Fails if any request did, since an error is quicker to serve than a page.
Result<double> rate_in(std::string_view report);

/// Has wrk ask for these pages of a server in turn, for two seconds, over 32 connections of one thread.
[[nodiscard]] double requests_per_second(const std::string& url, const bench::Chapter& pages);

}  // namespace pagewarm::race
