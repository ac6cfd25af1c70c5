#include "trace/phases.h"

#include <cstdint>

namespace pagewarm::trace {
namespace {

/// Up to four letters or digits as one number, whatever their case, since every request is looked up by it.
constexpr std::uint32_t packed(Text extension) {
  std::uint32_t number = 0;
  for (const char letter : extension) number = number << 8 | static_cast<unsigned char>(letter) | 0x20;
  return number;
}

consteval auto extensions(const auto&... names) { return std::array{packed(names)...}; }

constexpr auto books = extensions("cbz", "zip", "cbr", "rar", "cb7", "7z", "cbt", "pdf", "epub");
constexpr auto video_and_audio =
    extensions("mkv", "webm", "mp4", "m4v", "mov", "3gp", "avi", "divx", "ts", "m2ts", "mts", "mpg", "mpeg", "vob",
               "ogv", "ogm", "wmv", "flv", "m4a", "m4b", "mp3", "mp2", "flac", "ogg", "oga", "opus", "aac", "mka",
               "wav", "aif", "aiff", "wma", "ape", "wv", "mpc", "dsf");

bool has_extension(Text path, const auto& among) {
  const Text end = path.substr(path.size() - std::min<std::size_t>(path.size(), 5));
  const std::size_t dot = end.rfind('.');
  return dot != Text::npos && std::ranges::find(among, packed(end.substr(dot + 1))) != among.end();
}

}  // namespace

bool names_a_whole_chapter(Text path) { return has_extension(path, books) || has_extension(path, video_and_audio); }

Request as_waited_for(Request request) {
  if (!request.first || !has_extension(request.path, video_and_audio)) return request;
  request.ms = *request.first;
  request.read_end = request.first;
  request.net_wait = 0;
  return request;
}

PhaseTimes phase_times(const Request& request) {
  constexpr std::size_t read_rest = 4, net_wait = 5, upstream = 6;
  PhaseTimes times;
  auto& ms = times.ms;
  times.finished[net_wait] = request.net_wait >= 0;
  times.finished[upstream] = request.upstream >= 0;
  ms[net_wait] = clamp_ms(request.net_wait.value_or(0));
  ms[upstream] = clamp_ms(request.upstream.value_or(request.access ? 0 : request.ms - ms[net_wait]));
  if (!request.access) return times;

  const std::array marks{&request.access, &request.stat, &request.open, &request.first, &request.read_end};
  float reached = 0;
  std::size_t next = 0;
  for (std::size_t phase = 0; phase < marks.size(); ++phase) {
    if (!*marks[phase]) continue;
    times.finished[phase] = *marks[phase] >= 0;
    reached += ms[phase] = clamp_ms(**marks[phase] - reached);
    next = phase + 1;
  }
  const float after_last_mark = clamp_ms(request.ms - reached);
  if (next == marks.size()) {
    // The client's wait may fall before the last read or after it. Only the first kind stretched the reads.
    ms[read_rest] = clamp_ms(ms[read_rest] - clamp_ms(ms[net_wait] - after_last_mark));
  } else if (request.aborted || request.status >= 499 || request.first) {
    ms[next] = clamp_ms(after_last_mark - ms[net_wait]);
  }
  if (request.disk) ms[read_rest] = std::min(ms[read_rest], clamp_ms(*request.disk));
  return times;
}

}  // namespace pagewarm::trace
