#include "daemon/warm/waits.h"

namespace pagewarm::warm {

Waits::Handle Waits::begin(const storage::Path& path, TimePoint now) {
  const std::optional<Chapters::Place> place = chapters_.place_of(path);
  const std::optional<plan::PageId> page = place ? place->page_id() : std::nullopt;
  const plan::Scheduler::Wait ticket = scheduler_.wait_began(mounts_.at(path).id, page, now);
  if (page && !place->entry->is_one_file()) hurry(*page, path);
  return waits_.insert(waits_.end(), {path, ticket, page ? place->entry->file_of(page->page) : nullptr});
}

void Waits::end(Handle wait) {
  scheduler_.wait_ended(wait->ticket);
  waits_.erase(wait);
}

void Waits::catch_up() {
  for (Wait& wait : waits_) {
    const std::optional<Chapters::Place> place = wait.ticket.page ? std::nullopt : chapters_.place_of(wait.path);
    if (place && place->page) scheduler_.wait_placed(wait.ticket, *place->page_id());
  }
}

// A neighbour waits for our read, which has the page's first bytes locked, and only then starts its own. Each open file
// may pay a seek or a stall, so it would wait twice, unless the rest is asked for behind ours.
void Waits::hurry(plan::PageId page, const storage::Path& path) {
  const plan::Ledger::Page& books = scheduler_.ledger().page(page);
  if (!books.is_busy || books.state != plan::Ledger::Page::State::partial || books.waiters > 1) return;
  const auto work = [&storage = storage_, path] {
    constexpr std::uint64_t most_bytes = 8 << 20;
    if (const auto file = storage.open(path)) std::ignore = (*file)->warm({0, most_bytes});
  };
  std::ignore = pools_.at(path, loop::Lane::foreground).run(work, [] {});
}

}  // namespace pagewarm::warm
