#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "daemon/loop/worker_pool.h"
#include "daemon/signin/secrets.h"
#include "daemon/signin/throttle.h"
#include "daemon/signin/user_table.h"

namespace pagewarm::signin {

/// Checks passwords: a right one is hashed once and then remembered, and guessing is slowed. Loop thread only.
class Passwords {
 public:
  struct Verdict {
    enum Kind { right, wrong, too_soon, busy } kind;
    Duration wait{};  ///< For `too_soon`.
  };
  using Then = std::function<void(Verdict)>;

  Passwords(loop::Loop& loop, UserTable& users);

  /// `then` may be called at once.
  void check(const std::string& address, Credentials credentials, Then then);

 private:
  /// The digests under which one check is remembered and counted.
  struct Attempt {
    std::string address;
    std::string source;   ///< The address, or its IPv6 network.
    std::string account;  ///< The source and the user.
    std::string guess;    ///< The source, the user and the password.
  };

  [[nodiscard]] std::string proof_of(const Credentials& credentials, std::string_view hash) const;
  [[nodiscard]] bool is_proven(const Credentials& credentials) const;
  void hash(const Attempt& attempt, const Credentials& credentials);
  void settle(const Attempt& attempt, const std::string& user, Verdict::Kind kind);

  UserTable& users_;
  const std::string pepper_ = random_token();
  std::map<std::string, std::string> proofs_;         ///< By user: the last password that was right, with its hash.
  std::map<std::string, std::vector<Then>> hashing_;  ///< By guess: a browser sends the same one six times at once.
  Throttle by_account_{5}, by_source_{20};
  /// An app that repeats an outdated password learns nothing, so it slows only itself, and not its owner's other apps.
  Throttle by_guess_{5};
  loop::WorkerPool hashers_;
};

}  // namespace pagewarm::signin
