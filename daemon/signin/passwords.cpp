#include "daemon/signin/passwords.h"

#include <arpa/inet.h>
#include <spdlog/spdlog.h>

#include "base/escape.h"

namespace pagewarm::signin {
namespace {

/// One IPv6 customer has a whole /64 to send from.
std::string source_of(const std::string& address) {
  in6_addr ip{};
  if (::inet_pton(AF_INET6, address.c_str(), &ip) != 1) return address;
  return {reinterpret_cast<const char*>(&ip), sizeof ip / 2};
}

}  // namespace

Passwords::Passwords(loop::Loop& loop, UserTable& users)
    : users_(users), hashers_(loop, "passwords", {.threads = 1, .queue = 64}) {}

std::string Passwords::proof_of(const Credentials& credentials, std::string_view hash) const {
  return digest_of({pepper_, credentials.password, hash});
}

bool Passwords::is_proven(const Credentials& credentials) const {
  const auto proof = proofs_.find(credentials.user);
  return proof != proofs_.end() && proof->second == proof_of(credentials, users_.hash_of(credentials.user));
}

void Passwords::check(const std::string& address, Credentials credentials, Then then) {
  const TimePoint now = Clock::now();
  Attempt attempt{address, source_of(address)};
  attempt.account = digest_of({attempt.source, credentials.user});
  // A right password waits too. Otherwise the quick answer would tell a guesser which one it is.
  const Duration account_wait = by_account_.wait(attempt.account, now);
  if (account_wait == Duration{} && is_proven(credentials)) return then({Verdict::right});

  attempt.guess = digest_of({pepper_, attempt.account, credentials.password});
  if (const auto running = hashing_.find(attempt.guess); running != hashing_.end()) {
    return running->second.push_back(std::move(then));
  }
  const bool is_repeat = by_guess_.remembers(attempt.guess, now);
  Duration wait = std::max(account_wait, by_guess_.wait(attempt.guess, now));
  if (wait == Duration{} && !is_repeat) {
    by_account_.count(attempt.account, now);
    wait = by_source_.wait(attempt.source, now);
  }
  if (wait > Duration{}) return then({Verdict::too_soon, wait});

  if (!is_repeat) by_source_.count(attempt.source, now);
  by_guess_.count(attempt.guess, now);
  hashing_[attempt.guess].push_back(std::move(then));
  // The user may have been added a moment ago.
  users_.refresh([this, attempt, credentials = std::move(credentials)] { hash(attempt, credentials); });
}

void Passwords::hash(const Attempt& attempt, const Credentials& credentials) {
  const std::string own{users_.hash_of(credentials.user)};
  const auto work = [password = credentials.password, hash = own.empty() ? std::string{users_.any_hash()} : own] {
    return password_matches(password, hash);
  };
  const auto done = [this, attempt, own, user = credentials.user, proof = proof_of(credentials, own)](bool matches) {
    const bool is_right = matches && !own.empty() && users_.hash_of(user) == own;
    if (is_right) proofs_[user] = proof;
    settle(attempt, user, is_right ? Verdict::right : Verdict::wrong);
  };
  if (!hashers_.run(work, done)) settle(attempt, credentials.user, Verdict::busy);
}

void Passwords::settle(const Attempt& attempt, const std::string& user, Verdict::Kind kind) {
  if (kind == Verdict::right) {
    by_guess_.forget(attempt.guess);
    by_account_.forget(attempt.account);
    by_source_.refund(attempt.source);
  } else if (kind == Verdict::wrong) {
    // An unknown name is often a password typed in the wrong box.
    const std::string who = users_.hash_of(user).empty() ? "an unknown user" : printable(user);
    spdlog::warn("sign-in failed from {} for {}", attempt.address, who);
  }
  const auto waiters = hashing_.extract(attempt.guess);
  for (const Then& then : waiters.mapped()) then({kind});
}

}  // namespace pagewarm::signin
