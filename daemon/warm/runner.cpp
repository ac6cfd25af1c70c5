#include "daemon/warm/runner.h"

#include <ranges>

#include "trace/measure.h"

namespace pagewarm::warm {

void Runner::run(TimePoint now) {
  const std::vector<plan::Read> reads = scheduler_.next(now);
  act_on(scheduler_.take_notices(), now);
  for (const plan::Read& read : reads) start(read);
  drop_idle_files();
}

void Runner::start(const plan::Read& read) {
  const Chapters::Entry& entry = chapters_.all().at(read.page.chapter);
  const formats::Chapter& chapter = *entry.chapter;
  const formats::Page& page = chapter.pages[read.page.page];
  StepJob job{.read = read,
              .path = entry.is_one_file() ? chapter.path : chapter.path.child(page.name),
              .stored = entry.is_one_file() ? std::optional(page.stored) : std::nullopt,
              .file = entry.file_of(read.page.page)};
  if (plan::brings_bytes(read.step)) idle_before_batch_.try_emplace(entry.id, pools_.note_use(chapter.path));

  const auto work = [&storage = storage_, job = std::move(job)] { return perform(storage, job); };
  const auto done = [this, read](StepResult result) {
    finish(read, std::move(result));
    progressed_();
  };
  if (!pools_.at(chapter.path, loop::Lane::warming).run(work, done)) {
    finish(read, {{.found = plan::Outcome::Found::failed}});
  }
}

void Runner::finish(const plan::Read& read, StepResult result) {
  scheduler_.finished(read, result.outcome, Clock::now());
  Chapters::Entry& entry = chapters_.all().at(read.page.chapter);
  if (result.outcome.found == plan::Outcome::Found::read) pools_.note_use(entry.chapter->path);

  // SMB's default mode drops a file's cache at its last close, and FUSE may at its next open, so there the descriptor
  // stays open until the reader has passed.
  const bool is_needed_again = scheduler_.ledger().page(read.page).state == plan::Ledger::Page::State::partial;
  if (result.file && (entry.needs_holding || entry.is_one_file() || is_needed_again)) {
    entry.files[entry.file_slot(read.page.page)] = std::move(result.file);
  } else {
    entry.files.erase(entry.file_slot(read.page.page));
  }
}

void Runner::act_on(const plan::Notices& notices, TimePoint now) {
  for (const plan::Batch& batch : notices.batches) report(batch, now);
  for (const plan::PageId& page : notices.released) {
    Chapters::Entry& entry = chapters_.all().at(page.chapter);
    if (!entry.is_one_file()) entry.files.erase(page.page);
  }
  for (const plan::ChapterId id : notices.retired) chapters_.remove(id);
  if (notices.wasted_bytes > 0) {
    trace::count(trace::Category::warm, "wasted", 1, notices.wasted_bytes);
    tracer_.write(trace::Waste{static_cast<std::int64_t>(notices.wasted_bytes)});
  }
}

void Runner::report(const plan::Batch& batch, TimePoint now) {
  const auto idle = idle_before_batch_.extract(batch.chapter);
  if (!tracer_.on()) return;
  tracer_.write_at(tracer_.ago(now - batch.ended),
                   trace::Ahead{
                       .tag = chapters_.all().at(batch.chapter).chapter->path.text(),
                       .files = static_cast<std::int64_t>(batch.pages),
                       .done = static_cast<std::int64_t>(batch.done),
                       .skipped = static_cast<std::int64_t>(batch.skipped),
                       .bytes = static_cast<std::int64_t>(batch.bytes),
                       .ms = to_ms(batch.ended - batch.began),
                       .replaced = batch.replaced,
                       .first_ms = batch.first_read ? std::optional(to_ms(*batch.first_read)) : std::nullopt,
                       .idle_s = idle ? std::optional(to_seconds(idle.mapped())) : std::nullopt,
                   });
}

// An idle descriptor on NFS turns a deleted file into a .nfsXXXX one, and blocks exit in an outage.
void Runner::drop_idle_files() {
  for (auto& [id, entry] : chapters_.all()) {
    const plan::Ledger::Chapter& books = scheduler_.ledger().chapter(id);
    if (!entry.needs_holding && !books.batch && books.reads == 0) entry.files.clear();
  }
  // Clients come before any cache. The newest chapters keep their files.
  std::size_t left = descriptor_limit() / 8;
  for (auto& [id, entry] : chapters_.all() | std::views::reverse) {
    while (entry.files.size() > left) entry.files.erase(std::prev(entry.files.end()));
    left -= entry.files.size();
  }
}

}  // namespace pagewarm::warm
