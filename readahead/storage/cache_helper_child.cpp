#include "readahead/storage/cache_helper_child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include <array>
#include <fstream>
#include <map>
#include <thread>

#include "base/helper_process.h"
#include "readahead/storage/cache_helper.h"
#include "readahead/storage/mapping.h"

namespace pagewarm::storage::helper {
namespace {

using Words = std::vector<std::uint64_t>;

/// How the kernel sees a mapping.
struct Usage {
  std::uintptr_t end = 0;
  bool is_mapped = false, is_referenced = false;
};

/// By address. Reading smaps is the one way to see a page's referenced flag without privilege.
std::map<std::uintptr_t, Usage> read_usage() {
  std::map<std::uintptr_t, Usage> all;
  std::ifstream smaps("/proc/self/smaps");
  Usage* current = nullptr;
  const auto kb_in = [](const std::string& line) {
    return std::strtoul(line.c_str() + line.find(':') + 1, nullptr, 10);
  };
  for (std::string line; std::getline(smaps, line);) {
    if (std::isupper(line.front()) == 0) {
      char* rest = nullptr;
      current = &all[std::strtoul(line.c_str(), &rest, 16)];
      current->end = std::strtoul(rest + 1, nullptr, 16);
    } else if (line.starts_with("Rss:")) {
      current->is_mapped = kb_in(line) > 0;
    } else if (line.starts_with("Referenced:")) {
      current->is_referenced = kb_in(line) > 0;
    }
  }
  return all;
}

bool clear_referenced_flags() {
  const Descriptor file(open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC));
  return write(file.get(), "3", 1) == 1;
}

/// A pipe, to have the kernel touch memory: where the file has shrunk that is an error, and not a signal.
class Pipe {
 public:
  Pipe() {
    int ends[2] = {-1, -1};
    std::ignore = pipe2(ends, O_CLOEXEC | O_NONBLOCK);
    out.reset(ends[0]);
    in.reset(ends[1]);
  }

  bool fault_in(const char* address) const {
    char byte = 0;
    return write(in.get(), address, 1) == 1 && read(out.get(), &byte, 1) == 1;
  }

  Descriptor out, in;
};

/// A file whose armed sentinels are each a mapping of their own, so that smaps has a line for each.
class WatchedFile {
 public:
  WatchedFile(int fd, std::uint64_t size, std::span<const std::uint64_t> sentinels)
      : mapping_(fd, {0, size}),
        size_(size),
        sentinels_(sentinels.begin(), sentinels.end()),
        is_armed_(sentinels.size()) {}

  void inspect(bool wants_residency, std::span<const std::uint64_t> arms, const std::map<std::uintptr_t, Usage>& usage,
               const Pipe& pipe, Words& reply) {
    const bool tells = mapping_ && mapping_.tells_residency();
    Words flags(mapping_ ? sentinels_.size() : 0);
    // Whoever has opened it has read something. If nothing shows, this file system's cache is elsewhere.
    bool shows_any = tells && (mapping_.is_cached({0, 1}) || mapping_.is_cached({size_ - 1, 1}));
    for (std::size_t at = 0; at < flags.size(); ++at) {
      if (tells && wants_residency && mapping_.is_cached({sentinels_[at], 1})) flags[at] |= resident, shows_any = true;
      const auto after = usage.upper_bound(reinterpret_cast<std::uintptr_t>(page_of(at)));
      if (!is_armed_[at] || after == usage.begin()) continue;
      const Usage& use = std::prev(after)->second;
      flags[at] |= (use.is_mapped ? was_mapped : Flag{}) | (use.is_referenced ? referenced : Flag{});
    }

    for (const std::uint64_t arm : arms) {
      const std::size_t at = arm / 2;
      if (at >= flags.size()) continue;
      const bool is_cached =
          (flags[at] & was_mapped) != 0 || (tells ? mapping_.is_cached({sentinels_[at], 1}) : arm % 2 == 1);
      if (!is_cached) continue;
      // A flag that its surroundings lack splits it off.
      if (!is_armed_[at]) is_armed_[at] = madvise(page_of(at), 1, MADV_DONTDUMP) == 0;
      if (is_armed_[at] && ((flags[at] & was_mapped) != 0 || pipe.fault_in(page_of(at)))) flags[at] |= mapped;
    }
    for (std::size_t at = 0; at < flags.size(); ++at) {
      if (!is_armed_[at] || (flags[at] & mapped) != 0) continue;
      is_armed_[at] = false;
      madvise(page_of(at), 1, MADV_DONTNEED);
      madvise(page_of(at), 1, MADV_DODUMP);
    }

    reply.insert(reply.end(), {wants_residency && shows_any ? 1U : 0U, flags.size()});
    reply.insert(reply.end(), flags.begin(), flags.end());
  }

 private:
  [[nodiscard]] char* page_of(std::size_t sentinel) const { return mapping_.page_at(sentinels_[sentinel]); }

  const Mapping mapping_;
  const std::uint64_t size_;
  const Words sentinels_;
  std::vector<bool> is_armed_;
};

/// Puts one byte of each memory page into the socket, by reference. The errno is EAGAIN once the socket is full.
Words hold_extent(int fd, Extent extent, bool only_if_cached, int socket) {
  const auto unit = static_cast<std::uint64_t>(getpagesize());
  std::uint64_t at = extent.offset / unit * unit;
  const auto stopped_by = [&](int error) { return Words{static_cast<std::uint64_t>(error), at}; };
  const Mapping mapping(fd, extent);
  if (!mapping) return stopped_by(errno);
  if (only_if_cached && !mapping.is_cached(extent)) return stopped_by(ENODATA);
  const Pipe pipe;
  while (at < extent.end()) {
    std::array<iovec, 16> bytes;  // What any pipe has room for.
    std::size_t count = 0;
    for (; count < bytes.size() && at + count * unit < extent.end(); ++count) {
      bytes[count] = {mapping.page_at(at + count * unit), 1};
    }
    auto offset = static_cast<loff_t>(at);
    const ssize_t lent = CacheHelper::holds_quietly()
                             ? vmsplice(pipe.in.get(), bytes.data(), count, SPLICE_F_NONBLOCK)
                             : splice(fd, &offset, pipe.in.get(), nullptr, 1, SPLICE_F_NONBLOCK);
    if (lent <= 0) return stopped_by(lent < 0 ? errno : EIO);
    const ssize_t queued = splice(pipe.out.get(), nullptr, socket, nullptr, lent, SPLICE_F_NONBLOCK);
    if (queued != lent) return stopped_by(queued < 0 ? errno : EAGAIN);
    at += lent * unit;
  }
  return stopped_by(0);
}

Words inspect_all(std::map<std::uint64_t, WatchedFile>& files, std::span<const std::uint64_t> request) {
  static const bool can_clear = clear_referenced_flags();
  const Pipe pipe;
  const std::map<std::uintptr_t, Usage> usage = read_usage();
  std::map<std::uint64_t, WatchedFile> named;
  Words reply;
  for (; request.size() >= 3; request = request.subspan(3 + request[2])) {
    const auto file = named.insert(files.extract(request[0])).position;
    if (file == named.end()) {
      reply.insert(reply.end(), {0, 0});
    } else {
      file->second.inspect(request[1] != 0, request.subspan(3, can_clear ? request[2] : 0), usage, pipe, reply);
    }
  }
  clear_referenced_flags();
  files = std::move(named);
  return reply;
}

}  // namespace

void serve(int socket) {
  // The daemon may be killed while this thread hangs in the storage.
  std::thread([socket] {
    pollfd hangup{socket, POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(poll(&hangup, 1, -1));
    _exit(0);
  }).detach();

  std::map<std::uint64_t, WatchedFile> files;
  while (std::optional<Message> request = receive_message(socket)) {
    const std::span<const std::uint64_t> words = std::span(request->words).subspan(1);
    std::vector<Descriptor>& given = request->descriptors;
    given.resize(2);
    Words reply;
    if (request->words[0] == map) {
      files.try_emplace(words[0], given[0].get(), words[1], words.subspan(2));
    } else if (request->words[0] == inspect) {
      reply = inspect_all(files, words);
    } else {
      reply = hold_extent(given[0].get(), {words[0], words[1]}, words[2] != 0, given[1].get());
    }
    given.clear();
    if (!send_message(socket, reply)) break;
  }
  _exit(0);
}

}  // namespace pagewarm::storage::helper
