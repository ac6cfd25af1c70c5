#include "trace/reader/trace_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>
#include <utility>

#include "base/descriptor.h"
#include "base/escape.h"

namespace pagewarm::trace {
namespace {

using namespace std::string_view_literals;

/// Small enough to be in the processor's cache still when it is parsed.
constexpr unsigned block_bytes = 128 << 10;

struct Unreadable {
  std::string_view magic, what, converter;
};

constexpr std::array unreadable_formats{
    Unreadable{"\xff\xfe\0\0"sv, "UTF-32", "iconv -f UTF-32 -t UTF-8"},
    Unreadable{"\xff\xfe", "UTF-16", "iconv -f UTF-16 -t UTF-8"},
    Unreadable{"\xfe\xff", "UTF-16", "iconv -f UTF-16 -t UTF-8"},
    Unreadable{"{\0\"\0"sv, "UTF-16", "iconv -f UTF-16LE -t UTF-8"},
    Unreadable{"\0{\0\""sv, "UTF-16", "iconv -f UTF-16BE -t UTF-8"},
    Unreadable{"\x28\xb5\x2f\xfd", "compressed with zstd", "zstdcat"},
    Unreadable{"\3757zXZ", "compressed with xz", "xzcat"},
    Unreadable{"BZh", "compressed with bzip2", "bzcat"},
    Unreadable{"PK\3\4", "a ZIP archive", "unzip -p"},
};

Result<> check_format(std::string_view start, std::string_view name) {
  for (const Unreadable& format : unreadable_formats) {
    if (!start.starts_with(format.magic)) continue;
    return fail(Fault::broken, fmt::format("{} is {}, and a trace is UTF-8 text, plain or gzipped. Pipe it in: {} FILE "
                                           "| perf-report -",
                                           name, format.what, format.converter));
  }
  return {};
}

/// Shortens text that has no line feed, and returns its new size. A crash leaves runs of NULs of any length, with a
/// good line after them.
std::size_t squeeze(char* text, std::size_t size) {
  const char* end = std::unique(text, text + size, [](char a, char b) { return a == '\0' && b == '\0'; });
  return std::min<std::size_t>(end - text, max_line_bytes + 2);
}

}  // namespace

void TraceFile::Close::operator()(gzFile_s* file) const { gzclose(file); }

Result<TraceFile> TraceFile::open(const std::string& path) {
  TraceFile trace;
  trace.name_ = path == "-" ? "standard input" : printable(path);
  Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return fail_errno(errno, "open " + trace.name_);
  trace.file_.reset(gzdopen(file.get(), "rb"));
  if (!trace.file_) return fail_errno(ENOMEM, "open " + trace.name_);
  (void)file.release();
  gzbuffer(trace.file_.get(), block_bytes / 4);
  return trace;
}

Result<std::size_t> TraceFile::read_block(char* into) {
  const int got = gzread(file_.get(), into, block_bytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) return fail_errno(errno, "read " + name_);
  if (got < 0) return fail(Fault::broken, fmt::format("{} is a damaged gzip file; copy it again", name_));
  truncated_ = status == Z_BUF_ERROR;
  if (!std::exchange(started_, true)) {
    if (auto checked = check_format({into, static_cast<std::size_t>(got)}, name_); !checked) {
      return fail(checked.error());
    }
  }
  return static_cast<std::size_t>(got);
}

Result<bool> TraceFile::read(Chunk& chunk) {
  chunk.bytes.resize(max_line_bytes + 2 + block_bytes + Chunk::padding);
  char* const text = chunk.bytes.data();
  chunk.size = unfinished_line_.copy(text, unfinished_line_.size());
  unfinished_line_.clear();
  while (true) {
    const auto got = read_block(text + chunk.size);
    if (!got) return fail(got.error());
    if (*got == 0) return chunk.size > 0;
    const std::string_view block(text + chunk.size, *got);
    // A carriage return ends a line too, in a file that has no line feeds.
    std::size_t last = block.rfind('\n');
    if (last == std::string_view::npos) last = block.rfind('\r');
    if (last != std::string_view::npos) {
      unfinished_line_ = block.substr(last + 1);
      chunk.size += last + 1;
      return true;
    }
    chunk.size = squeeze(text, chunk.size + *got);
  }
}

std::uint64_t TraceFile::offset() const { return std::max<z_off_t>(gzoffset(file_.get()), 0); }

}  // namespace pagewarm::trace
