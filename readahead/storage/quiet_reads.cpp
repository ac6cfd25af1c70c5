#include "readahead/storage/quiet_reads.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace pagewarm::storage {
namespace {

std::optional<ssize_t> submit_and_wait(aio_context_t context, iocb* request) {
  if (syscall(SYS_io_submit, context, 1L, &request) != 1) return std::nullopt;
  io_event event{};
  while (syscall(SYS_io_getevents, context, 1L, 1L, &event, nullptr) != 1) {
    if (errno != EINTR) return -errno;
  }
  return event.res;
}

}  // namespace

QuietReads::~QuietReads() {
  for (const aio_context_t context : idle_) syscall(SYS_io_destroy, context);
}

std::optional<ssize_t> QuietReads::read(int fd, std::span<char> out, std::uint64_t offset) {
  const aio_context_t context = take_context();
  if (context == 0) return std::nullopt;
  iocb request{};
  request.aio_lio_opcode = IOCB_CMD_PREAD;
  request.aio_fildes = fd;
  request.aio_buf = reinterpret_cast<std::uintptr_t>(out.data());
  request.aio_nbytes = out.size();
  request.aio_offset = static_cast<std::int64_t>(offset);
  const std::optional<ssize_t> result = submit_and_wait(context, &request);
  const std::lock_guard lock(mutex_);
  idle_.push_back(context);
  return result;
}

aio_context_t QuietReads::take_context() {
  aio_context_t context = 0;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    context = idle_.back();
    idle_.pop_back();
    return context;
  }
  return syscall(SYS_io_setup, 1U, &context) == 0 ? context : 0;
}

}  // namespace pagewarm::storage
