#include "daemon/progress/accounts.h"

#include <spdlog/spdlog.h>

#include <map>
#include <string>

#include "base/escape.h"
#include "daemon/signin/secrets.h"

namespace pagewarm::progress {
namespace {

/// A name, as the users file last showed it.
struct Account {
  std::string password_stamp, removal;
  bool is_absent = false;
  std::int64_t predecessors = 0;

  bool operator==(const Account&) const = default;
};

Account updated(Account account, const std::string& name, const api::Users& users) {
  const auto hash = users.hashes.find(name);
  if (hash == users.hashes.end()) {
    // An empty file locks everyone out, or is being rewritten.
    account.is_absent |= !users.names.empty() && !users.names.contains(name);
    return account;
  }
  const auto noted = users.removals.find(name);
  const std::string& removal = noted == users.removals.end() ? account.removal : noted->second;
  const std::string stamp = signin::digest_of({hash->second});
  const bool has_new_owner = stamp != account.password_stamp && (account.is_absent || removal != account.removal);
  return {stamp, removal, false, account.predecessors + (has_new_owner ? 1 : 0)};
}

Result<> set_aside(data::Database& database, const std::string& name, std::int64_t predecessor) {
  const std::string former = fmt::format("{}:{}", name, predecessor);
  bool any = false;
  Result<> ran = database.run("UPDATE OR REPLACE saved_page SET user = ?2 WHERE user = ?1 RETURNING 1", {name, former},
                              [&](const data::Database::Row&) { any = true; });
  if (ran && any)
    spdlog::info("{} is a new user; the removed one's saved pages are kept as {}", printable(name), printable(former));
  return ran;
}

Result<> update_account(data::Database& database, const std::string& name, const Account& before,
                        const Account& after) {
  return database.transaction([&] {
    Result<> ran =
        database.run("REPLACE INTO account VALUES (?1, ?2, ?3, ?4, ?5)",
                     {name, after.password_stamp, after.removal, std::int64_t{after.is_absent}, after.predecessors});
    return ran && after.predecessors > before.predecessors ? set_aside(database, name, after.predecessors) : ran;
  });
}

}  // namespace

Result<> adopt_users(data::Database& database, const api::Users& users) {
  std::map<std::string, Account> accounts;
  for (const std::string& name : users.names) accounts[name] = {};
  Result<> ran =
      database.run("SELECT user, password_stamp, removal, is_absent, predecessors FROM account", {},
                   [&](const data::Database::Row& row) {
                     accounts[row.bytes(0)] = {row.bytes(1), row.bytes(2), row.integer(3) != 0, row.integer(4)};
                   });
  for (const auto& [name, before] : accounts) {
    const Account after = updated(before, name, users);
    if (ran && after != before) ran = update_account(database, name, before, after);
  }
  return ran;
}

}  // namespace pagewarm::progress
