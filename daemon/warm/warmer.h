#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/http/exchange.h"
#include "daemon/warm/deck_store.h"
#include "daemon/warm/workers.h"
#include "readahead/storage/memory_room.h"

namespace pagewarm::warm {

/// Who sent a request: clients are told apart by user, address and User-Agent. Nothing with `X-Read-Ahead: 0`.
[[nodiscard]] std::optional<engine::Client> client_of(const http::Request& request);

/// Runs the engine in the daemon, and keeps its limits in step with free memory. Loop thread only.
class Warmer {
 public:
  struct Options {
    bool on = true;  ///< While off, readers are still followed.
    std::optional<std::uint64_t> budget_bytes, deck_bytes;
    std::optional<std::size_t> fixed_limit;
    std::optional<double> bytes_per_second;
  };

  Warmer(loop::Loop& loop, data::Folder& data, loop::StoragePools& pools, storage::SystemStorage& storage,
         library::Library& library, trace::Tracer& tracer, Options options);

  [[nodiscard]] engine::Engine& engine() { return engine_; }
  [[nodiscard]] DeckStore& store() { return store_; }
  [[nodiscard]] bool has_deck() const { return workers_.limits.has_deck; }
  /// `listener` hears of each chapter that a reader is in, or may soon be.
  void on_chapter(std::function<void(const storage::Path&)> listener) { on_chapter_ = std::move(listener); }
  void mounts_changed();
  /// Reads a little from each disk that may be asleep.
  void wake_disks();

  /// Whether `path` is in a chapter that a reader is in, or that is warmed for one.
  [[nodiscard]] bool is_near_a_reader(const storage::Path& path) const;
  /// For a read of the storage that the engine has no part in. Gives how long that disk had been unused.
  Duration note_io(const storage::Path& path);
  /// The series that readers have been in within the last `window`.
  [[nodiscard]] std::vector<storage::Path> series_read_within(Duration window) const;
  void describe(api::Status& status) const;

  /// Ends the helper processes and stores the deck. Blocks, for `limit` at most.
  void stop(Duration limit);

 private:
  void run();
  void apply(const storage::MemoryRoom& room);
  void review_memory();
  void keep_lookups();

  const Options options_;
  loop::StoragePools& pools_;
  storage::SystemStorage& storage_;
  library::Library& library_;
  std::function<void(const storage::Path&)> on_chapter_;
  Workers workers_;
  engine::Engine engine_;
  DeckStore store_;
  loop::WorkerPool memory_worker_;
  loop::Timer memory_timer_, lookups_timer_;
};

}  // namespace pagewarm::warm
