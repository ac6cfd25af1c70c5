#include "daemon/server_places.h"

#include <algorithm>
#include <array>
#include <map>

#include "daemon/servers/kind.h"

namespace pagewarm::daemon {

std::vector<engine::Places::Listed> places_of(std::string_view kind, const std::vector<servers::Title>& titles) {
  using engine::Reason;
  constexpr std::array reasons{Reason::resume, Reason::next, Reason::is_new};
  // Taken once, so that a title which has not changed gives the same place.
  static const auto [started, started_ms] = std::pair(Clock::now(), epoch_ms_now());
  const bool copies_chapters = (*std::ranges::find(servers::kinds, kind, &servers::Kind::name))->copies_chapters;
  std::map<std::pair<std::string, Reason>, TimePoint> latest;
  std::vector<engine::Places::Listed> places;
  for (const servers::Title& title : titles) {
    const Reason reason = reasons[static_cast<std::size_t>(title.reason)];
    const std::int64_t at_ms = title.at_ms > 0 ? std::min(title.at_ms, epoch_ms_now()) : started_ms;
    TimePoint& when = latest.try_emplace({title.viewer, reason}, TimePoint::max()).first->second;
    when = std::min(started + 1ms * (at_ms - started_ms), when - 1ms);
    places.push_back({{.chapter = title.file,
                       .position = {.page = title.page, .began = title.page, .seconds = title.seconds},
                       .source = std::string(kind),
                       .reason = reason,
                       .viewer = title.viewer,
                       .when = when,
                       .is_neighbours = true,
                       .is_outrun = copies_chapters},
                      title.is_playing,
                      title.has_just_stopped});
  }
  return places;
}

}  // namespace pagewarm::daemon
