#pragma once

#include <sys/types.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/result.h"
#include "base/time.h"

// A child process that does what could hang or crash the daemon, and the messages that the two exchange.
namespace pagewarm {

struct Message {
  std::vector<std::uint64_t> words;
  std::vector<Descriptor> descriptors;  ///< Two at most.
};

/// Each blocks. Receiving gives nothing if the other end has closed, timed out, or sent what is no message.
[[nodiscard]] bool send_message(int socket, std::span<const std::uint64_t> words,
                                std::span<const int> descriptors = {});
[[nodiscard]] std::optional<Message> receive_message(int socket);
[[nodiscard]] bool send_bytes(int socket, std::span<const char> bytes);
[[nodiscard]] bool receive_bytes(int socket, std::span<char> bytes);

/// The child has a socket as its standard input, and no output.
class HelperProcess {
 public:
  HelperProcess() = default;
  HelperProcess(const HelperProcess&) = delete;
  /// Kills the child. One that is stuck in the kernel is reaped whenever it ends.
  ~HelperProcess();

  /// Runs `program` with `name` as its only argument. A send or receive fails after `patience`. Call it once.
  Result<> start(const std::string& program, const char* name, char* const* environment, std::chrono::seconds patience);
  [[nodiscard]] int socket() const { return socket_.get(); }
  /// False if the child is stuck in the kernel, and so still there. Blocks for a moment; any thread.
  bool kill();

 private:
  Descriptor socket_;
  std::mutex mutex_;
  pid_t child_ = 0;  ///< Until it has been reaped.
};

}  // namespace pagewarm
