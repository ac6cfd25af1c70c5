#pragma once

#include <map>

#include "readahead/follow/streams.h"

namespace pagewarm::engine {

/// Counts the sittings that begin on a sleeping disk, and those of them that wait for it. Nobody can be asked, so a
/// start has waited if its reads fell silent during the wake-up and went on just as that ended. A player that got there
/// by reading through all of a held place was only filling its buffer, though how much that spared it is not known.
class Starts {
 public:
  Starts(Env& env, Streams& streams, Account& account) : env_(env), streams_(streams), account_(account) {}

  /// A client has opened, or asked for, something in which it has no live stream.
  void begin(const Client& client, const ChapterPtr& chapter, const Path& file);
  /// Bytes have come after a `silence`. It is `measured` if that is known to have been a wait.
  void note_read(const Chapter& chapter, Duration silence, bool is_measured);
  /// False once none is left to judge.
  bool tick();

 private:
  struct Sitting {
    Client client;
    ChapterPtr chapter;
    Path file;
    TimePoint began;
    Duration idle{};
    std::optional<Duration> silence;  ///< The longest. Nothing until it has read.
    TimePoint silence_ended;
    bool is_measured = false;
  };

  void judge(const Sitting& sitting);

  Env& env_;
  Streams& streams_;
  Account& account_;
  std::map<DiskPtr, Sitting> sittings_;
};

}  // namespace pagewarm::engine
