#include "daemon/serve/pipes.h"

#include <fcntl.h>

namespace pagewarm::serve {
namespace {

std::unique_ptr<Pipe> make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return nullptr;
  auto pipe = std::make_unique<Pipe>(Pipe{Descriptor(ends[0]), Descriptor(ends[1])});
  return fcntl(ends[1], F_SETPIPE_SZ, static_cast<int>(Pipe::capacity)) > 0 ? std::move(pipe) : nullptr;
}

}  // namespace

std::shared_ptr<Pipe> Pipes::borrow() {
  if (idle_.empty()) {
    std::unique_ptr<Pipe> made = lent_ < most ? make_pipe() : nullptr;
    if (!made) return nullptr;
    idle_.push_back(std::move(made));
  }
  Pipe* const pipe = idle_.back().release();
  idle_.pop_back();
  ++lent_;
  return {pipe, [this](Pipe* returned) {
            std::unique_ptr<Pipe> owned(returned);
            --lent_;
            if (owned->is_empty) idle_.push_back(std::move(owned));
          }};
}

}  // namespace pagewarm::serve
