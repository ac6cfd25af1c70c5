#include "daemon/signin/sessions.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/escape.h"
#include "base/text.h"
#include "daemon/signin/secrets.h"

namespace pagewarm::signin {
namespace {

/// Then a line for each session: TOKEN_DIGEST PASSWORD_STAMP EXPIRES USER, the last percent-encoded.
constexpr std::string_view sessions_heading = "pagewarm sessions 1\n";

}  // namespace

bool Sessions::Session::belongs_to(std::string_view hash) const {
  return !hash.empty() && password_stamp == digest_of({hash});
}

Result<Sessions> Sessions::parse(std::string_view text) {
  if (!text.empty() && !text.starts_with(sessions_heading)) {
    return fail(Fault::broken, "it is damaged, or from a newer version of pagewarm");
  }
  Sessions sessions;
  for (const std::string_view line : split(text, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() != 4) continue;
    const auto expires = parse_number<std::int64_t>(fields[2]);
    const auto user = url_decoded(fields[3]);
    if (expires && user) sessions.by_digest_.emplace(fields[0], Session{*user, std::string{fields[1]}, *expires});
  }
  return sessions;
}

std::string Sessions::text() const {
  std::string text{sessions_heading};
  for (const auto& [digest, session] : by_digest_) {
    text += fmt::format("{} {} {} {}\n", digest, session.password_stamp, session.expires, url_encoded(session.user));
  }
  return text;
}

std::string Sessions::open(const std::string& user, std::string_view hash, std::int64_t now) {
  std::erase_if(by_digest_, [now](const auto& entry) { return entry.second.expires <= now; });
  std::vector<std::pair<std::int64_t, std::string>> own;
  for (const auto& [digest, session] : by_digest_) {
    if (session.user == user) own.emplace_back(session.expires, digest);
  }
  if (own.size() >= max_for_a_user) by_digest_.erase(std::ranges::min(own).second);

  std::string token = random_token();
  by_digest_[digest_of({token})] = {user, digest_of({hash}), now + lifetime.count()};
  return token;
}

const Sessions::Session* Sessions::find(std::string_view token, std::int64_t now) const {
  const auto found = by_digest_.find(digest_of({token}));
  return found != by_digest_.end() && found->second.expires > now ? &found->second : nullptr;
}

bool Sessions::close(std::string_view token) { return by_digest_.erase(digest_of({token})) > 0; }

}  // namespace pagewarm::signin
