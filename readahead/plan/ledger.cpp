#include "readahead/plan/ledger.h"

#include <algorithm>

namespace pagewarm::plan {

ChapterId Ledger::add(const ChapterShape& shape, TimePoint now) {
  Chapter& chapter = chapters_[++last_id_];
  chapter = {.mount = shape.mount, .is_one_file = shape.is_one_file, .usual_bytes = 512 << 10, .last_wanted = now};
  for (const std::uint64_t bytes : shape.page_bytes) chapter.pages.push_back({.bytes = bytes});
  return last_id_;
}

void Ledger::retire(ChapterId id) {
  const Chapter& chapter = chapters_.at(id);
  while (!chapter.kept.empty()) release({id, *chapter.kept.begin()});
  if (chapter.batch) close_batch(id, true);
  chapters_.erase(id);
  notices_.retired.push_back(id);
}

std::uint64_t Ledger::expected_bytes(PageId id) const {
  const Chapter& holder = chapter(id.chapter);
  const std::uint64_t known = holder.pages[id.page].bytes;
  return known > 0 ? known : holder.usual_bytes;
}

// The first fill reserves the whole page: half a page helps nobody.
std::uint64_t Ledger::cost(const Read& read) const {
  const Page& target = page(read.page);
  if (!brings_bytes(read.step)) return 0;
  return std::max(read.step == Step::touch ? read.length : target.bytes, target.unread) - target.unread;
}

void Ledger::started(const Read& read, TimePoint now) {
  Chapter& chapter = chapters_.at(read.page.chapter);
  Page& page = chapter.pages[read.page.page];
  set_unread(page, page.unread + cost(read));
  page.is_busy = true;
  ++chapter.reads;
  if (chapter.kept.insert(read.page.page).second && !chapter.is_one_file) ++totals_.kept_files;
  if (read.step == Step::look || read.step == Step::touch) page.looked_up = now;
  if (!brings_bytes(read.step)) return;
  if (read.step == Step::touch || page.state != Page::State::partial) page.done = 0;
  page.state = Page::State::partial;
  if (!chapter.batch) chapter.batch = {.chapter = read.page.chapter, .began = now, .ended = now};
}

void Ledger::finished(const Read& read, const Outcome& outcome, TimePoint now) {
  Chapter& chapter = chapters_.at(read.page.chapter);
  Page& page = chapter.pages[read.page.page];
  page.is_busy = false;
  --chapter.reads;
  if (read.step == Step::look && outcome.found != Outcome::Found::evicted) return;
  page.since = now;
  if (outcome.found != Outcome::Found::failed) page.bytes = outcome.page_bytes;
  if (!brings_bytes(read.step)) {
    checked(page, outcome.found);
  } else {
    chapter.batch->ended = now;
    advanced(chapter, read, outcome);
  }
}

void Ledger::checked(Page& page, Outcome::Found found) {
  if (found != Outcome::Found::evicted && found != Outcome::Found::unsure) return;
  page.state = Page::State::partial;
  page.done = 0;
}

void Ledger::advanced(Chapter& chapter, const Read& read, const Outcome& outcome) {
  Page& page = chapter.pages[read.page.page];
  Batch& batch = *chapter.batch;
  if (outcome.found == Outcome::Found::read) {
    page.done = std::min(read.offset + read.length, page.bytes);
    const std::uint64_t bytes = page.done - std::min(read.offset, page.done);
    batch.bytes += bytes;
    totals_.warmed_bytes += bytes;
    if (!batch.first_read) batch.first_read = outcome.took;
    if (read.step == Step::touch) {
      chapter.usual_bytes = (chapter.usual_bytes + page.bytes) / 2;
      page.touch_took = outcome.took;
    }
  }
  if (page.state != Page::State::partial) return;  // Its reader got there first.

  if (outcome.found == Outcome::Found::failed) {
    page.state = Page::State::failed;
    set_unread(page, 0);
    ++batch.failed;
  } else if (outcome.found == Outcome::Found::cached) {
    page.state = Page::State::warm;
    set_unread(page, 0);
    ++batch.skipped;
  } else if (page.done == page.bytes) {
    page.state = Page::State::warm;
    set_unread(page, std::min(page.unread, page.bytes));
    ++batch.done;
  }
}

void Ledger::count_visit(PageId id) {
  const Page::State state = page(id).state;
  if (state != Page::State::taken) ++(state == Page::State::warm ? totals_.hits : totals_.misses);
}

void Ledger::take(PageId id, TimePoint now) {
  Chapter& chapter = chapters_.at(id.chapter);
  Page& page = chapter.pages[id.page];
  if (chapter.batch && (page.state == Page::State::cold || page.state == Page::State::partial))
    ++chapter.batch->skipped;
  page.state = Page::State::taken;
  page.since = now;
  set_unread(page, 0);
}

void Ledger::add_waiters(PageId id, int change) {
  if (const auto found = chapters_.find(id.chapter); found != chapters_.end()) {
    found->second.pages[id.page].waiters += change;
  }
}

void Ledger::release(PageId id) {
  Chapter& chapter = chapters_.at(id.chapter);
  Page& page = chapter.pages[id.page];
  const std::uint64_t wasted = chapter.is_read_unseen ? 0 : std::min(page.unread, page.done);
  totals_.wasted_bytes += wasted;
  notices_.wasted_bytes += wasted;
  set_unread(page, 0);
  if (page.state != Page::State::taken) page.state = Page::State::cold;
  if (chapter.kept.erase(id.page) > 0 && !chapter.is_one_file) --totals_.kept_files;
  notices_.released.push_back(id);
}

void Ledger::close_batch(ChapterId id, bool abandoned) {
  Batch batch = *std::exchange(chapters_.at(id).batch, std::nullopt);
  const std::size_t settled = batch.done + batch.skipped + batch.failed;
  batch.replaced = abandoned && settled < batch.pages;
  batch.pages = std::max(batch.pages, settled);
  notices_.batches.push_back(batch);
}

void Ledger::set_unread(Page& page, std::uint64_t bytes) {
  totals_.unread_bytes += bytes - page.unread;
  page.unread = bytes;
}

}  // namespace pagewarm::plan
