#pragma once

#include <list>

#include "base/time.h"
#include "daemon/proxy/link.h"

namespace pagewarm::proxy {

/// Connections to the service that are between requests. Loop thread only.
class LinkPool {
 public:
  /// The most recently used, whose socket the caller must hand to a new owner. Null if there is none.
  [[nodiscard]] LinkPtr take();
  void keep(LinkPtr link);

 private:
  struct Idle {
    LinkPtr link;
    TimePoint until;
  };

  void check(std::list<Idle>::iterator idle);

  std::list<Idle> idle_;
};

}  // namespace pagewarm::proxy
