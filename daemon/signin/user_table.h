#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "daemon/api/users.h"
#include "daemon/signin/file_job.h"

namespace pagewarm::signin {

/// Who may sign in: the users file, as last read. It is read again only when a request wants that, so an idle daemon
/// keeps no disk awake. While it cannot be read, its last contents stand. Loop thread only.
class UserTable {
 public:
  using Listener = std::function<void(const api::Users&)>;

  /// `changed`, if set, hears of the users when they are loaded and at each change, before any of them is let in.
  UserTable(loop::Loop& loop, std::string path, Listener changed);

  /// Blocks. Fails unless the file names someone who can sign in.
  [[nodiscard]] Result<> load();

  /// It was read within the last second.
  [[nodiscard]] bool is_fresh(TimePoint now) const { return now - read_at_ < 1s; }
  void refresh(std::function<void()> then) { reading_.run(std::move(then)); }

  /// Empty for an unknown name.
  [[nodiscard]] std::string_view hash_of(std::string_view user) const;
  /// Somebody's, so that an unknown name can be refused in the usual time.
  [[nodiscard]] std::string_view any_hash() const;
  [[nodiscard]] bool is_first(std::string_view user) const { return user == users_.first; }

 private:
  void take(const Result<std::string>& text);
  void adopt(std::string text, api::Users users);

  const std::string path_;
  const Listener changed_;
  std::string text_, last_error_;
  api::Users users_;
  TimePoint read_at_;
  loop::WorkerPool worker_;  ///< Its own, since the file may be on any disk.
  FileJob reading_;
};

}  // namespace pagewarm::signin
