#pragma once

namespace pagewarm::verdict {

/// What a running daemon says of itself, and no event does. It changes the advice, and never the verdict.
struct Setup {
  bool has_servers = false, wakes_disks = false;
  bool is_deck_full = false;
};

}  // namespace pagewarm::verdict
