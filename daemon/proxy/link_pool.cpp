#include "daemon/proxy/link_pool.h"

#include <array>

namespace pagewarm::proxy {
namespace {

constexpr std::size_t max_idle_links = 32;
/// Node's and Apache's servers close an idle connection after 5 s. Closing first avoids the race with that.
constexpr Duration max_idle_time = 4s;

/// Between requests, anything that the service sends is an end or a mistake.
bool is_quiet(Link& link) {
  std::array<char, 1> byte;
  return !link.reader.holds_input() && link.socket.receive(byte) == 0 && !link.socket.at_end();
}

}  // namespace

LinkPtr LinkPool::take() {
  while (!idle_.empty()) {
    LinkPtr link = std::move(idle_.back().link);
    idle_.pop_back();
    if (is_quiet(*link)) return link;
  }
  return nullptr;
}

void LinkPool::keep(LinkPtr link) {
  if (idle_.size() == max_idle_links) idle_.pop_front();
  const auto idle = idle_.insert(idle_.end(), {std::move(link), Clock::now() + max_idle_time});
  idle->link->socket.hand_to([this, idle] { check(idle); });
  check(idle);
}

void LinkPool::check(std::list<Idle>::iterator idle) {
  if (!is_quiet(*idle->link) || !idle->link->socket.wait_until(idle->until)) idle_.erase(idle);
}

}  // namespace pagewarm::proxy
