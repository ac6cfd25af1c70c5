#pragma once

#include "base/time.h"
#include "tools/bench/catalogue.h"
#include "tools/client/client.h"

namespace pagewarm::bench {

/// A daemon's library, from its listings. A listing moves no reader, so it starts no read-ahead.
class DaemonCatalogue final : public Catalogue {
 public:
  DaemonCatalogue(client::Client& daemon, Duration timeout) : daemon_(daemon), timeout_(timeout) {}

  Result<Place> look(const std::string& key) override;

 private:
  client::Client& daemon_;
  Duration timeout_;
};

}  // namespace pagewarm::bench
