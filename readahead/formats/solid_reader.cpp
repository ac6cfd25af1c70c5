#include "readahead/formats/solid_reader.h"

#include <algorithm>
#include <utility>

#include "trace/measure.h"

namespace pagewarm::formats {
namespace {

constexpr std::uint64_t usual_dictionary_bytes = 16 << 20;  // What a decoder holds, with 7-Zip's defaults.
constexpr std::size_t max_kept_pages = 1024;

/// Marks the members that someone who reads `member` will want soon.
std::vector<bool> wanted_soon(const Archive& archive, std::size_t member, std::uint64_t max_bytes) {
  constexpr std::size_t pages_behind = 4;
  const std::vector<std::size_t>& pages = archive.pages();
  const std::size_t place = std::ranges::find(pages, member) - pages.begin();
  std::vector<bool> wanted(archive.members().size());
  std::uint64_t bytes = 0;
  for (std::size_t at = place - std::min(place, pages_behind); at < pages.size(); ++at) {
    bytes += std::min(archive.members()[pages[at]].size, max_page_bytes);
    if (bytes > max_bytes || at > place + max_kept_pages / 2) break;
    wanted[pages[at]] = true;
  }
  return wanted;
}

std::unique_ptr<Decoder> new_decoder(Decoder::Format format, const storage::File& file) {
  trace::count(trace::Category::archive, "solid start");
  return std::make_unique<Decoder>(format, FileStream({}, {0, file.attributes().size}));
}

}  // namespace

// Kept pages count against `memory`, and must leave most of it to pages that are being sent.
SolidReader::SolidReader(PageMemory memory)
    : memory_(std::move(memory)),
      max_kept_bytes_(memory_.limit_bytes() / 6),
      max_paused_(std::max<std::uint64_t>(max_kept_bytes_ / usual_dictionary_bytes, 1)) {}

Result<Unpacked> SolidReader::read(const std::shared_ptr<Source>& source, const Archive& archive, std::size_t member,
                                   storage::File& file) {
  if (Unpacked page = kept_page(source, member)) return page;
  const std::lock_guard turn(source->turn);
  if (Unpacked page = kept_page(source, member)) return page;

  Result<Unpacked> page = unpack_up_to(member, source, archive, decoder_before(source, member, file), file);
  if (page || page.error().fault != Fault::broken || source->format != Decoder::Format::seven_zip) return page;

  // Until it has unpacked something, libarchive skips whole blocks of a 7z, which is worth trying. But older versions
  // then report a truncated file if what remains to be skipped is a multiple of 64 KiB.
  std::unique_ptr<Decoder> decoder = new_decoder(source->format, file);
  while (decoder->entries_seen() < member) {
    const std::uint64_t size = archive.members()[decoder->entries_seen()].size;
    if (size > max_page_bytes || !decoder->advance(file) || !decoder->unpack(file, memory_, size)) return page;
    if (size > 0) break;
  }
  return unpack_up_to(member, source, archive, std::move(decoder), file);
}

Result<Unpacked> SolidReader::unpack_up_to(std::size_t member, const std::shared_ptr<Source>& source,
                                           const Archive& archive, std::unique_ptr<Decoder> decoder,
                                           storage::File& file) {
  const std::vector<bool> wanted = wanted_soon(archive, member, max_kept_bytes_ / 2);
  for (;;) {
    const std::size_t at = decoder->entries_seen();
    if (const Result<> moved = decoder->advance(file); !moved) return fail(moved.error());
    if (at != member && (!wanted[at] || kept_page(source, at))) continue;
    Result<Unpacked> page = decoder->unpack(file, memory_, archive.members()[at].size);
    if (page) keep(source, at, *page);
    if (at != member) continue;
    if (page) pause(source, std::move(decoder));
    return page;
  }
}

void SolidReader::release_unused(Duration idle) {
  const TimePoint limit = Clock::now() - idle;
  const std::lock_guard lock(mutex_);
  paused_.remove_if([&](const Paused& paused) { return paused.used <= limit; });
  kept_.remove_if([&](const Kept& kept) { return kept.used <= limit; });
}

Unpacked SolidReader::kept_page(const std::shared_ptr<Source>& source, std::size_t member) {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(kept_, [&](const Kept& kept) { return kept.source == source && kept.member == member; });
  if (found == kept_.end()) return nullptr;
  found->used = Clock::now();
  kept_.splice(kept_.begin(), kept_, found);
  return found->page;
}

void SolidReader::keep(const std::shared_ptr<Source>& source, std::size_t member, Unpacked page) {
  if (page->size() > max_kept_bytes_ / 2) return;
  const std::lock_guard lock(mutex_);
  kept_.push_front({source, member, std::move(page), Clock::now()});
  std::uint64_t bytes = 0;
  std::size_t count = 0;
  kept_.remove_if([&](const Kept& kept) {
    bytes += kept.page->size();
    return bytes > max_kept_bytes_ || ++count > max_kept_pages;
  });
}

/// The paused one that has least far to go, so that two readers of one archive each keep their own; or else a new one.
std::unique_ptr<Decoder> SolidReader::decoder_before(const std::shared_ptr<Source>& source, std::size_t member,
                                                     const storage::File& file) {
  const std::lock_guard lock(mutex_);
  auto best = paused_.end();
  for (auto paused = paused_.begin(); paused != paused_.end(); ++paused) {
    const std::size_t seen = paused->decoder->entries_seen();
    if (paused->source != source || seen > member) continue;
    if (best == paused_.end() || seen > best->decoder->entries_seen()) best = paused;
  }
  if (best == paused_.end()) return new_decoder(source->format, file);
  std::unique_ptr<Decoder> decoder = std::move(best->decoder);
  paused_.erase(best);
  return decoder;
}

void SolidReader::pause(const std::shared_ptr<Source>& source, std::unique_ptr<Decoder> decoder) {
  const std::lock_guard lock(mutex_);
  paused_.push_front({source, std::move(decoder), Clock::now()});
  if (paused_.size() > max_paused_) paused_.pop_back();
}

}  // namespace pagewarm::formats
