#include "readahead/deck/start.h"

#include <algorithm>
#include <map>

#include "readahead/formats/sliced.h"
#include "readahead/naming/file_names.h"
#include "readahead/storage/extents.h"

namespace pagewarm::engine {
namespace {

using naming::Medium;
using Shape = formats::Chapter;

/// Seconds or pages: the core from `from` to `to`, with the tier behind and the tier ahead on either side.
template <class Unit>
struct Reach {
  Unit first{}, from{}, at{}, to{}, end{};
};

class Planner {
 public:
  Planner(Files& files, const Place& place, Duration horizon, const Policy& policy, const Limits& limits)
      : files_(files), place_(place), horizon_(horizon), policy_(policy), limits_(limits) {}

  Result<StartPtr> plan(const Files::Found& found) {
    const Shape& shape = *found.shape;
    const bool is_the_same = found.is_the_same;
    start_ = {.planned_for = place_.position, .size = found.size, .series = shape.series, .has_moved_on = !is_the_same};
    start_.is_sliced = shape.kind == Shape::Kind::sliced;
    Position position = is_the_same ? place_.position : Position{.pace = place_.position.pace};
    // In a file that has been replaced by another encoding, the same share is the same scene.
    for (std::size_t* page : {&position.page, &position.began}) {
      if (start_.is_sliced && position.pages > 0) *page = *page * shape.pages.size() / position.pages;
      *page = std::min(*page, shape.pages.size() - 1);
    }
    position.pages = shape.pages.size();
    const Result<> planned =
        medium_of(shape) == Medium::print ? plan_pages(shape, position) : plan_playback(shape, position);
    if (!planned) return fail(planned.error());

    for (auto& [file, tiers] : extents_) {
      std::vector<Extent> earlier;
      for (std::size_t tier = 0; tier < tier_count; ++tier) {
        for (const Extent& extent : storage::merged(tiers[tier])) {
          for (const Extent& part : storage::outside(extent, earlier)) {
            start_.tiers[tier].push_back({file, part});
            start_.bytes[tier] += part.length;
          }
        }
        earlier.insert(earlier.end(), tiers[tier].begin(), tiers[tier].end());
        earlier = storage::merged(std::move(earlier));
      }
    }
    return std::make_shared<const Start>(std::move(start_));
  }

 private:
  static Medium medium_of(const Shape& shape) { return naming::medium_of(shape.path.name()); }
  void add(Tier tier, const Path& file, Extent extent) { extents_[file][tier].push_back(extent); }

  /// Trouble with the next chapter leaves the place its own.
  void add_next(const Shape& shape, const std::function<Result<Start::Span>(const Shape&)>& add_start) {
    const ShapePtr next = files_.chapter_after(shape).value_or(nullptr);
    const bool is_alike = next && (medium_of(*next) == Medium::print) == (medium_of(shape) == Medium::print);
    if (const auto span = is_alike ? add_start(*next) : fail(Error{})) start_.next = *span;
    start_.lacks_next = !start_.next;
  }

  Result<> plan_pages(const Shape& shape, const Position& position) {
    constexpr Duration quickest_page = 200ms;
    constexpr std::size_t core_ahead = 3, max_ahead = 512;
    const std::size_t page = position.page, read = page - position.began + 1, around = policy_.pages_around;
    const bool is_told = position.certainty == Position::Certainty::told;
    const auto ahead =
        std::clamp<std::size_t>(horizon_ / std::max(position.pace, quickest_page) + 1, around, max_ahead);
    start_.is_outrun =
        is_told ? place_.is_a_servers() && place_.is_outrun
                : position.is_at_the_end() && 2 * read > position.pages && position.took < 2 * read * quickest_page;
    const auto is_taken_whole = [&](const Shape& each) {
      const std::uint64_t bytes =
          each.kind != Shape::Kind::folder
              ? each.attributes.size
              : each.pages.size() * files_.size_of(each.path.child(each.pages[0].name)).value_or(0);
      return start_.is_outrun && bytes <= policy_.whole_chapter_bytes;
    };

    const std::size_t preloaded = is_told ? 2 : around * 2 / 3;
    const auto back = [&](std::size_t pages) { return page - std::min(page, pages); };
    const Result<Start::Span> here = add_pages(
        shape, is_taken_whole(shape) ? Reach<std::size_t>{.at = page, .to = position.pages, .end = position.pages}
                                     : Reach{back(std::max(around, preloaded)), back(preloaded), page,
                                             page + core_ahead, page + 1 + ahead});
    if (!here) return fail(here.error());
    start_.here = *here;
    if (page + ahead < position.pages && !is_near_the_end(page, position.pages)) return {};
    const std::size_t more = std::max(page + 1 + ahead, position.pages + around) - position.pages;
    add_next(shape, [&](const Shape& next) {
      return add_pages(next, {.to = core_ahead, .end = is_taken_whole(next) ? next.pages.size() : more});
    });
    return {};
  }

  Result<Start::Span> add_pages(const Shape& shape, Reach<std::size_t> reach) {
    // Some services read the start of every entry each time that they open an archive.
    constexpr std::size_t header_bytes = 12 << 10, max_headers = 1024;
    const std::size_t pages = shape.pages.size();
    for (const formats::Range& range : shape.opening) add(core_tier, range.file, range.extent);
    for (std::size_t page = 0;
         place_.is_neighbours && shape.kind == Shape::Kind::archive && page < std::min(pages, max_headers); ++page) {
      const Extent stored = shape.pages[page].stored;
      add(core_tier, shape.path, {stored.offset, std::min<std::uint64_t>(stored.length, header_bytes)});
    }
    for (std::size_t page = reach.first; page < std::min(reach.end, pages); ++page) {
      const Tier tier = page < reach.from ? behind_tier : page < reach.to ? core_tier : ahead_tier;
      if (shape.kind != Shape::Kind::folder) {
        add(tier, shape.path, shape.pages[page].stored);
        continue;
      }
      const Path file = shape.path.child(shape.pages[page].name);
      const Result<std::uint64_t> size = files_.size_of(file);
      if (!size) return fail(size.error());
      add(tier, file, {0, *size});
    }
    return Start::Span{shape.path,
                       shape.attributes,
                       pages,
                       reach.first,
                       reach.at,
                       std::min(reach.to, pages),
                       std::min(reach.end, pages)};
  }

  // The reads show where playing began and how far the player's buffer got. Whoever watched is between the two, and no
  // further on than the time that has passed.
  Result<> plan_playback(const Shape& shape, const Position& position) {
    const Result<std::unique_ptr<formats::Player>> opened = files_.play(shape.path);
    if (!opened) return fail(opened.error());
    formats::Player& player = **opened;
    const double duration = player.duration(), took = to_seconds(position.took);
    const auto time_at = [&](std::uint64_t offset) {
      return position.seconds || position.page == 0 ? std::min(position.seconds.value_or(0), duration)
                                                    : player.time_at(offset);
    };
    const Result<double> began = time_at(shape.pages[position.began].stored.offset);
    const Result<double> buffered =
        position.is_at_the_end() && !position.seconds ? duration : time_at(shape.pages[position.page].stored.end());
    if (!began || !buffered) return fail(began ? buffered.error() : began.error());
    start_.is_outrun = (*buffered == duration || position.took < policy_.glance) && *buffered - *began > 2 * took + 10;
    const double at = std::min(*buffered, *began + took);

    const bool is_finished = medium_of(shape) == Medium::video && !position.seconds && at >= duration * 0.97;
    start_.seconds = at;
    start_.here = {shape.path, shape.attributes, position.pages, position.page, position.page};
    if (!is_finished) {
      const Result<Start::Span> here = add_playback(shape, player, reach_in(shape, duration, *began, at, *buffered));
      if (!here) return fail(here.error());
      start_.here = *here;
      // The server waits five seconds for a remux that is stuck on the disk to quit.
      if (place_.is_a_servers() && at > 0 && medium_of(shape) == Medium::video) {
        const std::uint64_t bytes =
            std::min({policy_.false_start_bytes, limits_.deck_bytes / 4, shape.attributes.size});
        add(behind_tier, shape.path, {0, bytes});
      }
    }
    if (*buffered < duration * 0.9 && at + to_seconds(horizon_) < duration) return {};
    add_next(shape, [&](const Shape& next) -> Result<Start::Span> {
      const Result<std::unique_ptr<formats::Player>> its = files_.play(next.path);
      return its ? add_playback(next, **its, reach_in(next, (*its)->duration(), 0, 0, 0)) : fail(its.error());
    });
    if (is_finished && start_.next) {
      start_.here = *std::exchange(start_.next, std::nullopt);
      start_.seconds = 0;
      start_.has_moved_on = true;
    }
    return {};
  }

  [[nodiscard]] Reach<double> reach_in(const Shape& shape, double duration, double began, double at, double buffered) {
    constexpr double rewind = 30, core_behind = 15;
    const auto seconds_in = [&](std::uint64_t bytes) {
      return duration * static_cast<double>(bytes) / static_cast<double>(shape.attributes.size);
    };
    // Once the reads have reached the end they say nothing more of the time.
    const double horizon = to_seconds(horizon_), behind = to_seconds(policy_.video_behind);
    const bool has_run_out = buffered == duration;
    if (medium_of(shape) == Medium::audio) {
      const double most = seconds_in(std::min(policy_.sound_span_bytes, limits_.deck_bytes / 4));
      const double around = std::min(to_seconds(policy_.sound_around), most / 2);
      // A sitting that carried on from another began only about where that one stopped.
      const bool is_sure_of_beginning =
          at == buffered ? began == at
                         : place_.origin == 0 && place_.attention + place_.unchecked <= place_.position.took + 5s;
      // The first reads of a sitting can be missed, and a megabyte is minutes of speech.
      const double margin = place_.is_inferred() ? std::max(rewind, seconds_in(2 << 20)) : rewind;
      const double from = std::max(at - around, is_sure_of_beginning ? began : 0) - margin;
      const double to = std::min(buffered, at + around) + horizon;
      start_.may_be_ahead |= has_run_out;
      return {from, from, at, to, has_run_out ? std::max(to, std::max(from, 0.0) + most) : to};
    }
    const double most = seconds_in(policy_.player_buffer_bytes);
    const bool has_the_rest = has_run_out && duration - at <= most;
    start_.may_be_ahead |= has_the_rest;
    const double latest = has_the_rest ? duration : std::min(buffered, at + behind);
    return {at - std::clamp(most, core_behind, behind), at - core_behind, at, at + horizon,
            std::max(at + horizon, std::min(latest + horizon, at + 2 * most))};
  }

  Result<Start::Span> add_playback(const Shape& shape, formats::Player& player, const Reach<double>& reach) {
    const Result<std::array<std::uint64_t, 3>> offsets = rehearse(shape.path, player, reach);
    if (!offsets) return fail(offsets.error());
    for (const auto& [file, head] : shape.opening) {
      add(core_tier, file, head);
      if (head.length < formats::companion_head_bytes) continue;
      if (const auto companion = files_.play(file)) std::ignore = rehearse(file, **companion, reach);
    }
    const auto [at, to, end] = *offsets;
    const std::size_t page = page_at(shape, at), pages = shape.pages.size();
    const auto first =
        static_cast<std::size_t>(static_cast<double>(page) * std::max(reach.first, 0.0) / std::max(reach.at, 1.0));
    const auto page_after = [&](double seconds, std::uint64_t offset) {
      return seconds >= player.duration() ? pages : std::max(page_at(shape, offset), page + 1);
    };
    return Start::Span{
        shape.path, shape.attributes, pages, first, page, page_after(reach.to, to), page_after(reach.end, end)};
  }

  /// Gives the offsets of `at`, `to` and `end`.
  Result<std::array<std::uint64_t, 3>> rehearse(const Path& file, formats::Player& player, const Reach<double>& reach) {
    // A browser has Jellyfin make the first segments before it asks for the place.
    const double lead_in = place_.is_a_servers() ? 15 : 1;
    for (const Extent& extent : player.opening()) add(core_tier, file, extent);
    std::vector<std::uint64_t> offsets;
    for (const auto& [tier, from, to] : {std::tuple(core_tier, 0.0, lead_in),
                                         {core_tier, reach.from, reach.at},
                                         {core_tier, reach.at, reach.to},
                                         {ahead_tier, reach.to, reach.end},
                                         {ahead_tier, reach.end, reach.end},
                                         {behind_tier, reach.first, reach.from}}) {
      const Result<formats::Player::Played> played = player.play(from, to);
      if (!played) return fail(played.error());
      // A tier that is no wider than the core would hold only what its own seek has read.
      const bool is_empty =
          (tier == ahead_tier && reach.end <= reach.to) || (tier == behind_tier && reach.first >= reach.from);
      for (const Extent& extent : played->extents) add(is_empty ? core_tier : tier, file, extent);
      offsets.push_back(played->offset);
    }
    return std::array{offsets[2], offsets[3], offsets[4]};
  }

  Files& files_;
  const Place& place_;
  const Duration horizon_;
  const Policy& policy_;
  const Limits& limits_;
  Start start_;
  std::map<Path, std::array<std::vector<Extent>, tier_count>> extents_;
};

bool is_current(Files& files, const Start& start, const Files::Found& found) {
  const auto is = [](const Start::Span& span, const ShapePtr& shape) {
    return shape && span.chapter == shape->path && span.attributes == shape->attributes;
  };
  const bool was_finished = start.has_moved_on && found.is_the_same;
  if (!was_finished && !is(start.here, found.shape)) return false;
  if (!was_finished && !start.next && !start.lacks_next) return true;
  const Result<ShapePtr> next = files.chapter_after(*found.shape);
  return !next || (start.lacks_next ? !*next : is(was_finished ? start.here : *start.next, *next));
}

}  // namespace

Result<StartPtr> plan_start(Files& files, const Place& place, const StartPtr& previous, Duration horizon,
                            const Policy& policy, const Limits& limits) {
  const Result<Files::Found> found = files.find(place.chapter, place.size);
  if (!found) return fail(found.error());
  if (previous && previous->planned_for == place.position && is_current(files, *previous, *found)) return previous;
  return Planner(files, place, horizon, policy, limits).plan(*found);
}

}  // namespace pagewarm::engine
