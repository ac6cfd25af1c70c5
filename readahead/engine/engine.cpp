#include "readahead/engine/engine.h"

#include <algorithm>

namespace pagewarm::engine {

Engine::Engine(Env& env)
    : chapters(env, {.looked_up = [this](const Chapter& chapter) { scheduler.update_all_near(chapter); },
                     .replaced =
                         [this](const Chapter& chapter) {
                           streams.forget([&](const Stream& each) { return each.window.chapter.get() == &chapter; });
                           deck.changed(chapter.path);
                         },
                     .touched = [this](const Chapter& chapter) { accesses.locator.touched(chapter); }}),
      account(env),
      fetcher(env, chapters, account),
      scheduler(env, chapters, fetcher),
      deck(env, chapters, scheduler),
      streams(env, chapters, scheduler,
              {std::bind_front(&Places::find, &deck.places), std::bind_front(&Places::bytes_in, &deck.places),
               std::bind_front(&Places::keep, &deck.places)}),
      accesses(env, chapters, streams, scheduler, fetcher, account),
      env_(env) {}

void Engine::changed(const Path& path) {
  chapters.disks.note_use(*chapters.disks.of(path));
  deck.changed(path);
  const ChapterPtr chapter = chapters.find(likely_chapter(path));
  if (!chapter) return;
  chapter->is_outdated = true;
  if (!chapter->shape) return;
  if (const std::optional<std::size_t> page = chapter->page_of(path)) fetcher.discard(*chapter, *page);
  if (chapter->path != path) return;
  for (std::size_t part = 0; part < chapter->parts.size(); ++part) fetcher.discard(*chapter, part);
  chapter->file = nullptr;
  accesses.locator.let_go(*chapter);
}

void Engine::arrived(const Path& path) {
  changed(path);
  if (const Path chapter = likely_chapter(path); !chapter.is_top()) deck.places.arrived(chapter);
}

void Engine::renamed(const Path& from, const Path& to) {
  deck.places.renamed(from, to);
  changed(from);
  changed(to);
}

void Engine::mounts_changed() {
  chapters.mounts_changed();
  deck.mounts_changed();
  env_.run_by(env_.now());
}

void Engine::set_limits(const Limits& limits) {
  if (std::exchange(env_.limits, limits).deck_bytes == limits.deck_bytes) return;
  deck.places.has_changed = true;
  env_.run_by(env_.now());
}

void Engine::run() {
  const TimePoint now = env_.now();
  if (accesses.end_silent_bursts()) env_.run_by(now + 100ms);
  if (now >= next_tick_) {
    next_tick_ = now + 1s;
    const std::array has_more{accesses.tick(), deck.tick(), scheduler.sweep()};
    chapters.forget_unused();
    is_at_rest_ = std::ranges::none_of(has_more, std::identity());
  } else {
    is_at_rest_ = false;
  }
  accesses.locator.run();
  scheduler.dispatch();
  env_.run_by(!is_at_rest_ ? next_tick_ : now + (chapters.all().empty() ? 1h : Duration(1min)));
}

}  // namespace pagewarm::engine
