#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/scratch.h"
#include "tests/support/slownas/knobs.h"
#include "tests/support/socket.h"

namespace pagewarm::support {

/// A call that got past the kernel's caches and reached the NAS. It is logged on arrival, before any delay or hang.
struct Operation {
  std::string name;  ///< stat, readlink, list, open, read or close; or wake, once a spin-up is over.
  pid_t thread = 0;  ///< The caller's, where the kernel tells.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::string path;  ///< Such as "A/1/001.jpg".
};

/// A read-only FUSE mount that is as slow or as broken as its knobs say. Start the test with NEEDS_FUSE().
/// Write files under `source()` and read them under `path()`. Declare it before a Daemon that uses it.
/// However the test ends, the mount goes, and calls that hang in it fail.
class SlowNas {
 public:
  /// `mountpoint` is made if need be. By default it is in a scratch folder.
  explicit SlowNas(const Knobs& knobs = {}, const std::filesystem::path& mountpoint = {});
  ~SlowNas() { unmount(); }

  [[nodiscard]] std::filesystem::path source() const { return scratch_ / "source"; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Replaces all the knobs. They hold when this returns.
  void set(const Knobs& knobs);

  /// Leaves an empty folder, as a share that is not mounted does.
  void unmount();
  /// Mounts again, with nothing cached.
  void mount(const Knobs& knobs = {});

  /// In order of arrival: all of them, or those of one name.
  [[nodiscard]] std::vector<Operation> operations(std::string_view name = "") const;
  /// From one file, or from all below a folder. Empty is the whole share.
  [[nodiscard]] std::uint64_t bytes_read(std::string_view path = "") const;
  /// Whether every byte of this file, or of each file below this folder, has been asked for.
  [[nodiscard]] bool fully_read(std::string_view path) const;
  /// The three above then start afresh.
  void forget_operations();

 private:
  [[nodiscard]] bool send(const Knobs& knobs);

  Scratch scratch_;
  std::filesystem::path path_;
  std::optional<Socket> server_;
  std::size_t forgotten_bytes_ = 0;
};

}  // namespace pagewarm::support
