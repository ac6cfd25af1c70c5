// DATA/sessions.

#include "daemon/signin/sessions.h"

#include "tests/fuzz/targets.h"

namespace pagewarm::fuzz {

bool sessions(std::string_view text) {
  using signin::Sessions;
  constexpr std::int64_t now = 1'800'000'000;
  Result<Sessions> stored = Sessions::parse(text);
  if (!stored) return false;
  const std::string saved = stored->text();
  require(Sessions::parse(saved).value().text() == saved, "what is saved is read back whole");

  const std::string user(text.substr(text.rfind('\n') + 1));
  const std::string token = stored->open(user, "hash", now);
  const Sessions restarted = Sessions::parse(stored->text()).value();
  const Sessions::Session* session = restarted.find(token, now);
  require(session != nullptr && session->user == user, "a session outlives a restart, whatever its user's name");
  require(session->belongs_to("hash") && !session->belongs_to("another"), "a session ends with its password");
  return saved != Sessions().text();
}

}  // namespace pagewarm::fuzz
