#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "daemon/api/status.h"
#include "daemon/api/users.h"
#include "daemon/data/folder.h"
#include "daemon/http/exchange.h"
#include "daemon/warm/workers.h"
#include "readahead/plan/engine.h"
#include "readahead/storage/memory_room.h"

namespace pagewarm::warm {

/// Who sent a request: clients are told apart by user, address and User-Agent. Nothing with `X-Read-Ahead: 0`.
[[nodiscard]] std::optional<plan::Client> client_of(const http::Request& request);

/// Runs the engine in the daemon: keeps its limits in step with free memory, stores the deck and the totals in DATA,
/// and says how it is doing. Loop thread only.
class Warmer {
 public:
  struct Options {
    bool on = true;  ///< While off, readers are still followed.
    std::optional<std::uint64_t> budget_bytes;
    std::uint64_t deck_bytes = 0;
    std::optional<std::size_t> fixed_limit;
    std::optional<double> bytes_per_second;
  };

  /// Reads DATA, so make it before the loop runs.
  Warmer(loop::Loop& loop, data::Folder& data, loop::StoragePools& pools, storage::SystemStorage& storage,
         library::Library& library, trace::Tracer& tracer, Options options);

  [[nodiscard]] plan::Engine& engine() { return engine_; }
  /// `listener` hears of each chapter that a reader is in, or may soon be.
  void on_chapter(std::function<void(const storage::Path&)> listener) { on_chapter_ = std::move(listener); }

  /// Forgets where removed users were, so that a later user of the same name is not shown it.
  void set_users(const api::Users& users);

  /// Whether `path` is in a chapter that a reader is in, or that is warmed for one.
  [[nodiscard]] bool is_near_a_reader(const storage::Path& path);
  /// For a read of the storage that the engine has no part in. Gives how long that mount had been unused.
  Duration note_io(const storage::Path& path);
  /// The series that readers have been in within the last `window`.
  [[nodiscard]] std::vector<storage::Path> series_read_within(Duration window);
  /// Fills in the readers, read-ahead, the deck, the totals, and what it knows of each mount.
  void describe(api::Status& status);

  /// Ends the helper processes and stores the deck. Blocks, for `limit` at most.
  void stop(Duration limit);

 private:
  void run();
  void apply(const storage::MemoryRoom& room);
  void review_memory();
  void describe_readers(api::Status& status);
  void describe_deck(api::Status& status);
  [[nodiscard]] api::Totals totals();

  void load();
  void save_soon();
  void save();

  const Options options_;
  data::Folder& data_;
  const std::string state_file_;
  storage::SystemStorage& storage_;
  std::function<void(const storage::Path&)> on_chapter_;
  Workers workers_;
  plan::Engine engine_;
  loop::WorkerPool memory_worker_;
  loop::Timer memory_timer_, save_timer_;
  api::SavedState loaded_;
  api::Users users_;
  std::optional<TimePoint> unsaved_since_;
  std::future<void> saving_;
  bool may_save_ = true, has_failed_to_save_ = false;
};

}  // namespace pagewarm::warm
