#include "tools/cli/live/ask.h"

#include <string_view>

namespace pagewarm::cli::live {

Result<> follow_samples(client::Client& daemon, const std::function<void(const api::Samples&)>& got,
                        const std::function<bool()>& cancelled) {
  constexpr std::size_t longest_line = 16 << 20;
  constexpr std::string_view data = "data: ";
  std::string unread;
  const auto take = [&](std::string_view piece) {
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1)) {
      unread += piece.substr(0, end);
      if (unread.starts_with(data)) {
        if (const auto page = api::Wire<api::Samples>::read(unread.substr(data.size()))) got(*page);
      }
      unread.clear();
    }
    unread += piece;
    return unread.size() <= longest_line;
  };
  const auto ended =
      daemon.call({.route = "/api/profiler/stream?record=1", .timeout = {}, .on_body = take, .cancelled = cancelled});
  if (cancelled()) return {};
  if (!ended) return fail(ended.error());
  return fail(Fault::system, "pagewarmd ended the stream: it is stopping");
}

}  // namespace pagewarm::cli::live
