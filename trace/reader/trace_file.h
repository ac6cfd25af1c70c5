#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/result.h"
#include "trace/reader/line_parser.h"

struct gzFile_s;

namespace pagewarm::trace {

/// Cuts a trace, gzipped or not, into chunks of whole lines, in bounded memory. One thread at a time.
class TraceFile {
 public:
  /// "-" is standard input.
  static Result<TraceFile> open(const std::string& path);

  /// False at the end. Of a line past the limit, just enough is kept for the parser to see that it is.
  /// Fails on a read error, on damaged gzip data, and on an encoding or compression that it cannot read.
  Result<bool> read(Chunk& chunk);

  /// The path made printable, or "standard input".
  [[nodiscard]] const std::string& name() const { return name_; }
  /// How far into the file on disk reading has come.
  [[nodiscard]] std::uint64_t offset() const;
  /// The gzip data stopped short. What came before has been read.
  [[nodiscard]] bool truncated() const { return truncated_; }

 private:
  struct Close {
    void operator()(gzFile_s* file) const;
  };

  TraceFile() = default;
  Result<std::size_t> read_block(char* into);

  std::unique_ptr<gzFile_s, Close> file_;
  std::string name_;
  std::string unfinished_line_;
  bool started_ = false;
  bool truncated_ = false;
};

}  // namespace pagewarm::trace
