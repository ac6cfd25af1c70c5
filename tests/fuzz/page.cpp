// The start of a proxied page, in which the timing script is to be put, and the policy that comes with it.

#include "base/text.h"
#include "daemon/proxy/injection.h"
#include "tests/fuzz/targets.h"

namespace pagewarm::fuzz {
namespace {

bool policy_lets_script_in(std::string policy) {
  const http::Head reply{200, {{"Content-Type", "text/html"}, {"Content-Security-Policy", std::move(policy)}}};
  return proxy::may_take_script({.method = "GET"}, reply);
}

void check_policy(const std::string& policy) {
  require(policy_lets_script_in(policy) == policy_lets_script_in(lower_ascii(policy)), "letter case changes nothing");
  require(!policy_lets_script_in(policy + ",script-src 'none'"), "no policy overrules a second that forbids scripts");
}

void check_offset(std::string_view html, std::size_t offset) {
  require(offset <= html.size(), "the script goes within the page");
  const std::string_view before = html.substr(0, offset);
  require(before.substr(0, before.find_last_not_of(" \t\r\n\f") + 1).ends_with('>'), "the script follows a whole tag");
}

}  // namespace

bool page(std::string_view html) {
  constexpr std::size_t max_cuts = 64;
  check_policy(std::string(html.substr(0, html.find('\n'))));
  const proxy::Placement place = proxy::place_script(html);
  require(!place.needs_more || !place.offset, "an undecided page has no place");
  if (place.offset) check_offset(html, *place.offset);

  for (std::size_t size = 0; size < html.size(); size += 1 + html.size() / max_cuts) {
    const proxy::Placement early = proxy::place_script(html.substr(0, size));
    require(early.needs_more || (!place.needs_more && early.offset == place.offset),
            "the place does not depend on how the page arrives");
  }
  return place.offset.has_value();
}

}  // namespace pagewarm::fuzz
