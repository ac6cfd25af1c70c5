#pragma once

#include "readahead/deck/deck.h"
#include "readahead/follow/accesses.h"

namespace pagewarm::engine {

/// Following and keeping, wired together. It is told of reads and changes, and acts through an `Env`: it does no I/O,
/// and has no clock or thread. One thread only. docs/architecture.md explains it.
class Engine {
 public:
  explicit Engine(Env& env);

  /// A file or folder was written, added or deleted on this machine, so its disk is awake.
  void changed(const Path& path);
  /// A file has been made or written, or a file or folder was moved in from outside.
  void arrived(const Path& path);
  void renamed(const Path& from, const Path& to);
  void mounts_changed();
  void set_limits(const Limits& limits);
  /// Does what is due. Call it when the `Env` has been asked to.
  void run();

  Chapters chapters;
  Account account;
  Fetcher fetcher;
  Scheduler scheduler;
  Deck deck;
  Streams streams;
  Accesses accesses;

 private:
  Env& env_;
  TimePoint next_tick_;
  bool is_at_rest_ = false;
};

}  // namespace pagewarm::engine
