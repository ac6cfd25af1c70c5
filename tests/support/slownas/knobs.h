#pragma once

#include "base/time.h"

namespace pagewarm::support {

/// How the slow NAS behaves. The defaults answer at once. Sent to its process as plain bytes.
struct Knobs {
  Duration round_trip{};     ///< Every lookup, stat, open and listing.
  Duration seek{};           ///< The first read of an open file, and any jump over 2 MiB.
  int spindles = 64;         ///< Seeks served at once, first come first served.
  double mb_per_second = 0;  ///< Shared by all reads. 0 is unlimited.
  unsigned stall_every = 0;  ///< One file in this many, chosen by name, stalls on its first read...
  Duration stall{};          ///< ...for this long, without holding a spindle.
  Duration standby{};        ///< The disks sleep after this long without a read...
  Duration spin_up{};        ///< ...and take this long to wake.
  bool asleep = false;       ///< They also go to sleep when this is set, until the next read.
  bool keep_cache = true;    ///< False: every open drops the file's cache, as on many FUSE mounts.
  Duration attributes = 3s;  ///< How long the kernel trusts a lookup, as NFS's acregmin. Fixed when mounting.
  bool hang = false;         ///< Nothing answers, as on a dead hard mount.
  bool hang_reads = false;   ///< Only reads hang.
  bool read_errors = false;  ///< Reads fail with EIO.
  bool stale = false;        ///< Everything fails with ESTALE, and files opened before stay stale afterwards.
};

}  // namespace pagewarm::support
