#include "tools/cli/doctor/examination.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>

#include "base/text.h"
#include "readahead/storage/system_storage.h"
#include "tools/cli/doctor/apart.h"
#include "tools/cli/doctor/machine.h"
#include "tools/cli/doctor/share.h"
#include "tools/cli/doctor/waiting.h"
#include "tools/client/client.h"

namespace pagewarm::cli::doctor {
namespace {

class Examination {
 public:
  explicit Examination(const Options& options) : options_(options), findings_(options.json) {}

  Result<> run() {
    const bool is_local = options_.target.url.empty();
    const std::string data = is_local ? client::data_folder(options_.target) : "";
    // The daemon's socket is in DATA, which may be on a dead mount too.
    const bool data_answers =
        is_local && apart("data", data, [&](const Say&) { std::ignore = access(data.c_str(), F_OK); });
    if (data_answers || !is_local) {
      if (Result<> asked = ask_daemon(); !asked) return asked;
    }
    choose_library();
    check_library();
    if (data_answers)
      apart("data", data, [&](const Say& say) { say(data_finding(data, answering_, status_.has_value())); });
    if (is_local) say_(memory_finding(storage::read_memory_room(), budget()));
    if (is_local) say_(rehearsal_finding());
    if (options_.wait) wait();
    return findings_.finish() ? Result<>() : fail(Fault::system, "");
  }

 private:
  Result<> ask_daemon() {
    Result<client::Client> daemon = client::Client::open(options_.target);
    if (!daemon && daemon.error().fault == Fault::invalid) return fail(daemon.error());
    const auto json = daemon ? daemon->call({.route = "/api/status", .timeout = 10s}) : fail(daemon.error());
    const auto status = json ? api::parse_status(*json) : fail(json.error());
    if (status) {
      check_daemon(*status, daemon->address(), say_);
      status_ = *status;
      daemon_.emplace(std::move(*daemon));
    } else if (options_.target.url.empty() && client::not_running(status.error())) {
      say_({Level::note, "daemon", "no pagewarmd is running with DATA at " + client::data_folder(options_.target)});
    } else {
      say_({options_.target.url.empty() ? Level::warning : Level::problem, "daemon", status.error().message});
    }
    return {};
  }

  void choose_library() {
    library_ = options_.folders;
    // Another machine's paths mean nothing here.
    if (!library_.empty() || !options_.target.url.empty()) return;
    if (status_) {
      for (const api::RootStatus& root : status_->roots) library_.push_back(root.folder);
    } else if (const char* named = std::getenv("LIBRARY")) {
      for (const std::string_view folder : split(named, ':')) library_.emplace_back(folder);
    }
    std::erase(library_, "");
    if (library_.empty()) say_({Level::problem, "library", "no library was named", "pagewarm doctor /path/to/comics"});
  }

  void check_library() {
    bool all_answer = true;
    for (const std::string& root : library_) {
      const bool answers = apart("library", root, [&](const Say& say) { examine_share(root, true, say); });
      if (answers) answering_.push_back(root);
      all_answer &= answers;
      const storage::SystemStorage storage({.folders = {root}});
      for (const storage::Mount& mount : storage.mounts()) {
        if (!answers || mount.id == storage.mount_of({})->id) continue;
        all_answer &= apart("library", mount.point, [&](const Say& say) { examine_share(mount.point, false, say); });
      }
    }
    if (status_ || !all_answer || library_.empty()) return;
    apart("watches", "the library", [&](const Say& say) { say(watches_finding(library_)); }, 3s);
  }

  /// What the daemon has seen of real readers outweighs a trial, and has been said already.
  void examine_share(const std::string& folder, bool is_root, const Say& say) const {
    if (!status_) return check_share(folder, is_root, std::nullopt, say);
    const auto known = std::ranges::find(
        status_->storage, storage::SystemStorage({.folders = {folder}}).mount_of({})->point, &api::MountStatus::point);
    if (known == status_->storage.end()) return check_share(folder, is_root, std::nullopt, say);
    check_share(folder, is_root, known->branches, [&say, known](const Finding& finding) {
      const bool is_said = (finding.check == "cache" && known->advice) || (finding.check == "hold" && known->holds) ||
                           (finding.check == "positions" && known->sees_cache);
      if (!is_said) say(finding);
    });
  }

  void wait() {
    const Duration limit = std::chrono::seconds(options_.wait_seconds);
    if (daemon_) return wait_with_daemon(*daemon_, library_, limit, say_);
    if (answering_.empty()) return;
    apart("wait", "the library", [&](const Say& say) { wait_without_daemon(answering_, limit, say); }, limit);
  }

  /// False, with a finding, if `place` does not answer. `extra` is how long the checks take by themselves.
  bool apart(const char* check, const std::string& place, const std::function<void(const Say&)>& checks,
             Duration extra = {}) {
    const Result<> done = run_apart(checks, std::chrono::seconds(options_.storage_seconds) + extra, say_);
    if (done) return true;
    const bool hangs = done.error().fault == Fault::timeout;
    say_({Level::problem, check, fmt::format("{}: {}", place, done.error().message),
          hangs ? "check the NAS and the network; a dead mount goes with umount -l" : ""});
    return false;
  }

  [[nodiscard]] std::optional<std::uint64_t> budget() const {
    return status_ ? std::optional(status_->read_ahead.budget_bytes) : std::nullopt;
  }

  const Options& options_;
  Findings findings_;
  const Say say_ = [this](const Finding& finding) { findings_.add(finding); };
  std::optional<client::Client> daemon_;
  std::optional<api::Status> status_;
  std::vector<std::string> library_, answering_;
};

}  // namespace

Result<> examine(const Options& options) { return Examination(options).run(); }

}  // namespace pagewarm::cli::doctor
