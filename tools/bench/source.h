#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/api/status.h"
#include "tools/bench/catalogue.h"
#include "tools/bench/fetcher.h"
#include "tools/bench/settings.h"
#include "tools/client/client.h"

namespace pagewarm::bench {

/// Where the pages come from: --url, --urls or --files.
struct Source {
  std::string name;                        ///< As the command line gave it.
  std::unique_ptr<client::Client> daemon;  ///< Null if none is named.
  std::unique_ptr<Catalogue> catalogue;
  std::unique_ptr<Fetcher> fetcher;

  /// Fails on a wrong call, a bad list of URLs, or --data where no daemon answers.
  static Result<Source> open(const Settings& settings);

  [[nodiscard]] std::optional<api::Status> daemon_status() const;
};

}  // namespace pagewarm::bench
