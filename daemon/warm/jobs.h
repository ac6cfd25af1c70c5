#pragma once

#include "readahead/library/library.h"
#include "readahead/schedule/env.h"
#include "readahead/storage/inotify.h"
#include "readahead/storage/system_storage.h"

// What the engine's lookups and reads come to on the real storage. Each blocks, and runs on a worker.
namespace pagewarm::warm {

struct SocketHold : engine::Hold {
  storage::HeldPages pages;
  std::vector<std::shared_ptr<void>> pins;  ///< Dropping one may block.
};

Result<engine::Lookup> look_up_chapter(storage::Storage& storage, library::Library& library, const storage::Path& path,
                                       bool rehearses);
/// A read that no cache can answer: of a random page on that disk, which this drops from ours.
Result<engine::ReadJob> read_to_wake(storage::Storage& storage, library::Library& library, const storage::Mount& disk);
Result<engine::ReadResult> run_read_job(storage::Storage& storage, const engine::ReadJob& job);
/// Adds what the job has read to its hold, which is a `SocketHold`.
Result<engine::ReadResult> hold_pages(storage::SystemStorage& storage, storage::CacheHelper& helper,
                                      storage::InodePins& pins, const engine::ReadJob& job, engine::ReadResult read);
/// Holds an extent that has just been read, unless it has gone again.
storage::HeldPages try_to_hold(storage::Storage& storage, storage::CacheHelper& helper, const storage::Path& path,
                               storage::File& file, storage::Extent extent);

}  // namespace pagewarm::warm
