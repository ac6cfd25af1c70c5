#include "daemon/monitor/mode_file.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>
#include <fstream>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::monitor {
namespace {

std::string mode_file_in(const std::string& data) { return data + "/profiler-mode"; }

}  // namespace

api::Mode read_mode_file(const std::string& data) {
  std::ifstream file(mode_file_in(data));
  if (!file) return api::Mode::signpost;
  std::string start(256, ' ');
  file.read(start.data(), std::ssize(start));
  const std::string_view text = trimmed(std::string_view(start).substr(start.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  const Result<api::Mode> mode = api::parse_mode(trimmed(text.substr(0, text.find('\n'))));
  if (!mode) spdlog::warn("{}: {}. Using signpost.", printable(mode_file_in(data)), mode.error().message);
  return mode.value_or(api::Mode::signpost);
}

Result<> write_mode_file(const std::string& data, api::Mode mode) {
  const std::string path = mode_file_in(data), draft = path + ".new";
  const std::string text = std::string(api::name_of(mode)) + "\n";
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file || ::write(file.get(), text.data(), text.size()) != std::ssize(text) || ::fsync(file.get()) != 0 ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    return fail_errno(errno, "write " + path);
  }
  return {};
}

}  // namespace pagewarm::monitor
