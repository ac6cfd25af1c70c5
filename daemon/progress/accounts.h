#pragma once

#include "base/result.h"
#include "daemon/api/users.h"
#include "daemon/data/database.h"

namespace pagewarm::progress {

/// Keeps a new user from the pages of a removed one of the same name. A name has a new owner when it is back with
/// another password after the users file has lacked it, or has noted its removal. The old owner's pages are then kept
/// under NAME:N, which can be nobody's name. Writes nothing unless the users have changed.
Result<> adopt_users(data::Database& database, const api::Users& users);

}  // namespace pagewarm::progress
